"""A polite web crawler that you can watch, steer and question. These names are its public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pickytui.version import __version__

__all__ = [
    "Checked",
    "Crawl",
    "Fetched",
    "Page",
    "Parsed",
    "PickyError",
    "UsageError",
    "__version__",
    "check",
    "compare",
    "crawl",
    "crawls",
    "export",
    "fetch",
    "html_report",
    "pages",
    "records",
    "report",
    "search",
    "watch",
]

if TYPE_CHECKING:
    from pickytui.api.check import check
    from pickytui.api.crawl import crawl
    from pickytui.api.fetch import Fetched, fetch
    from pickytui.api.results import compare, crawls, export, html_report, pages, records, report, search
    from pickytui.api.watch import watch
    from pickytui.ci.verdict import Checked
    from pickytui.errors import PickyError, UsageError
    from pickytui.hooks.page import Page, Parsed
    from pickytui.store.crawl import Crawl
else:
    _HOMES = {"Crawl": "store.crawl", "Page": "hooks.page", "Parsed": "hooks.page", "Checked": "ci.verdict"}
    _HOMES |= {name: f"api.{name}" for name in ("crawl", "watch", "check", "fetch")} | {"Fetched": "api.fetch"}
    _HOMES |= dict.fromkeys(
        ("compare", "crawls", "export", "html_report", "pages", "records", "report", "search"), "api.results"
    )

    def __getattr__(name: str) -> Any:
        """The names load on first use, so that the command line starts at once."""
        if name not in __all__:
            raise AttributeError(f"module 'pickytui' has no attribute {name!r}")
        return getattr(import_module(f"pickytui.{_HOMES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return __all__
