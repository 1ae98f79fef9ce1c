"""A polite web crawler that you can watch, steer and question. These names are its public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pickytui.version import __version__

__all__ = [
    "Checked",
    "Crawl",
    "Page",
    "Parsed",
    "PickyError",
    "UsageError",
    "__version__",
    "check",
    "compare",
    "crawl",
    "export",
    "records",
    "report",
    "watch",
]

if TYPE_CHECKING:
    from pickytui.answers import compare, export, records, report
    from pickytui.api import crawl
    from pickytui.checking.library import check
    from pickytui.checking.verdict import Checked
    from pickytui.errors import PickyError, UsageError
    from pickytui.hooks.page import Page, Parsed
    from pickytui.store.crawl import Crawl
    from pickytui.watching import watch
else:
    _HOMES = {"crawl": "api", "Crawl": "store.crawl", "Page": "hooks.page", "Parsed": "hooks.page"}
    _HOMES |= dict.fromkeys(("compare", "export", "records", "report"), "answers")
    _HOMES |= {"watch": "watching", "check": "checking.library", "Checked": "checking.verdict"}

    def __getattr__(name: str) -> Any:
        """They load on first use, so that the command line starts at once."""
        if name not in __all__:
            raise AttributeError(f"module 'pickytui' has no attribute {name!r}")
        return getattr(import_module(f"pickytui.{_HOMES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return __all__
