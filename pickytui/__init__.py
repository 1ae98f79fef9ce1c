"""A polite web crawler that you can watch, steer and question. These names are its public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pickytui.version import __version__

__all__ = ["Crawl", "Page", "Parsed", "PickyError", "UsageError", "__version__", "crawl", "export", "records"]

if TYPE_CHECKING:
    from pickytui.answers import export, records
    from pickytui.api import crawl
    from pickytui.errors import PickyError, UsageError
    from pickytui.hooks.page import Page, Parsed
    from pickytui.store.crawl import Crawl
else:
    _HOMES = {"crawl": "api", "Crawl": "store.crawl", "Page": "hooks.page", "Parsed": "hooks.page"}
    _HOMES |= dict.fromkeys(("export", "records"), "answers")

    def __getattr__(name: str) -> Any:
        """They load on first use, so that the command line starts at once."""
        if name not in __all__:
            raise AttributeError(f"module 'pickytui' has no attribute {name!r}")
        return getattr(import_module(f"pickytui.{_HOMES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return __all__
