"""Libraries that come with an extra."""

from importlib import import_module
from typing import Any

from pickytui.errors import PickyError


def need(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise PickyError(
            f"this needs {package}, of the extra \"{extra}\"; in pickytui's folder run: pip install '.[{extra}]'"
        ) from None
