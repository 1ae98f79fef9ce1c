"""The screens of a crawl, and the way down from one to the next."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from pickytui.store import queries
from pickytui.store.queries.rows import HostRow
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.details import RobotsFilePane
from pickytui.tui.panes.events import LogPane
from pickytui.tui.panes.hosts import HostsPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.summary import HostSummary
from pickytui.tui.panes.text import Place
from pickytui.tui.panes.traps import TrapsPane
from pickytui.tui.panes.tree import TreePane
from pickytui.tui.panes.urls import ALL_URLS, UrlsPane
from pickytui.tui.panes.workers import WorkersPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.page import PageScreen


class ListScreen(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str, pane: Pane[Any]) -> None:
        super().__init__(open_crawl, screen_name)
        self._only = pane

    def body(self) -> Iterable[Widget]:
        return [self._only]


class HostScreen(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str, host: HostRow) -> None:
        super().__init__(open_crawl, screen_name)
        self._host, self.subject = host, Selection(host=host.name)

    def body(self) -> Iterable[Widget]:
        open_crawl, id_ = self.open_crawl, self._host.id
        urls = UrlsPane(
            open_crawl,
            f"URLs of {self._host.name}",
            queries.urls_of_host(open_crawl.crawl.db, id_),
            one_host=True,
            id="urls",
        )
        return HostSummary(open_crawl, id_), RobotsFilePane(open_crawl, id_), urls

    def first_pane(self) -> Pane[Any]:
        return self.panes[-1]

    def hints(self) -> str:
        return "enter open, w why, / filter, e export, tab pane"


def screen_about(open_crawl: OpenCrawl, screen_name: str, chosen: Selection) -> CrawlScreen | None:
    """The screen that Enter leads down to."""
    db = open_crawl.crawl.db
    if chosen.urls:
        return ListScreen(open_crawl, screen_name, UrlsPane(open_crawl, chosen.text or "URLs", chosen.urls))
    if chosen.hosts:
        return ListScreen(open_crawl, screen_name, HostsPane(open_crawl, f'state:"{chosen.hosts}"'))
    if chosen.fix:
        from pickytui.tui.screens.problems import FindingsScreen

        return FindingsScreen(open_crawl, screen_name, *chosen.fix)
    if chosen.url:
        row = queries.known(db, chosen.url)
        if chosen.is_link:  # As a browser would, it ends where the redirects do.
            row = queries.redirects_from(db, row)[-1]
        return PageScreen(
            open_crawl, screen_name, row, Place(chosen.phrase, chosen.fragment), "history" if chosen.is_change else None
        )
    return HostScreen(open_crawl, screen_name, queries.host(db, chosen.host)) if chosen.host else None


def screen_of_tab(open_crawl: OpenCrawl, name: str) -> CrawlScreen:
    """The screens that need the audit or the reports take long to load, so each is loaded when it is wanted."""
    lists: dict[str, type[Pane[Any]]] = {"tree": TreePane, "traps": TrapsPane, "log": LogPane, "workers": WorkersPane}
    screen: CrawlScreen
    if name == "pages" or name in lists:
        pane = lists[name](open_crawl) if name in lists else UrlsPane(open_crawl, ALL_URLS, open_crawl.crawl.urls())
        screen = ListScreen(open_crawl, name, pane)
    elif name == "changes":
        from pickytui.tui.screens.changes import ChangesScreen

        screen = ChangesScreen(open_crawl, name)
    elif name in ("problems", "summary"):
        from pickytui.tui.screens.problems import ProblemsScreen
        from pickytui.tui.screens.summary import SummaryScreen

        screen = (ProblemsScreen if name == "problems" else SummaryScreen)(open_crawl, name)
    else:
        from pickytui.tui.screens.results import ReportScreen

        screen = ReportScreen(open_crawl, name)
    screen.is_tab = True
    return screen
