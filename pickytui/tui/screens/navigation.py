"""The screens of a crawl, and the way down from one to the next."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from pickytui.store import queries
from pickytui.store.queries.rows import HostRow
from pickytui.tui.cells import shares
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.details import RobotsFilePane
from pickytui.tui.panes.errors import ErrorsPane, cause_words
from pickytui.tui.panes.events import LogPane, RobotsPane
from pickytui.tui.panes.hosts import HostsPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.queue import QueuePane
from pickytui.tui.panes.summary import HostSummary
from pickytui.tui.panes.text import Place
from pickytui.tui.panes.traps import TrapsPane
from pickytui.tui.panes.tree import TreePane
from pickytui.tui.panes.urls import UrlsPane
from pickytui.tui.panes.workers import WorkersPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.page import PageScreen

_FRAME = 3  # A pane's borders, and the titles of its columns.
_TICKS_TO_SHRINK = 12


class Overview(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str) -> None:
        super().__init__(open_crawl, screen_name)
        self._wanted = deque[list[int]](maxlen=_TICKS_TO_SHRINK)
        self._heights: list[int] = []

    def body(self) -> Iterable[Widget]:
        open_crawl = self.open_crawl
        return (
            HostsPane(open_crawl),
            RobotsPane(open_crawl, id="robots"),
            QueuePane(open_crawl),
            ErrorsPane(open_crawl, id="errors"),
        )

    def tick(self) -> None:
        super().tick()
        if self.panes:
            self._fit_panes()

    def _fit_panes(self) -> None:
        """Each row of panes gets the height that it needs. It shrinks only after a while, so that nothing jumps."""
        hosts, robots, queue, errors = (_FRAME + max(len(pane.window.rows), 1) for pane in self.panes)
        rows = [hosts, max(robots, queue), errors] if self.has_class("wide") else [hosts, robots, max(queue, errors)]
        self._wanted.append(rows)
        grid = self.area
        heights = shares([max(column) for column in zip(*self._wanted, strict=True)], grid.size.height, 1)
        if heights != self._heights and grid.size.height:
            self._heights = heights
            grid.styles.grid_rows = list(map(str, heights))

    def leave(self) -> None:
        """There is no screen to go back to."""


class ListScreen(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str, pane: Pane[Any]) -> None:
        super().__init__(open_crawl, screen_name)
        self._only = pane

    def body(self) -> Iterable[Widget]:
        return [self._only]

    def hints(self) -> str:
        return "esc back, " + super().hints()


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
        return "esc back, enter open, space pause host, +/- delay, w why, / filter, h host, x exclude, e export, z zoom"


def screen_about(open_crawl: OpenCrawl, screen_name: str, chosen: Selection) -> CrawlScreen | None:
    """The screen that Enter leads down to."""
    db = open_crawl.crawl.db
    if chosen.urls:
        return ListScreen(open_crawl, screen_name, UrlsPane(open_crawl, chosen.text or "URLs", chosen.urls))
    if chosen.group and chosen.group.kind != "held":
        title = f"{cause_words(chosen.group)} on {chosen.group.host}"
        return ListScreen(open_crawl, screen_name, UrlsPane(open_crawl, title, queries.urls_of_error(db, chosen.group)))
    if chosen.trap:
        title = f"Held in {chosen.trap.pattern}"
        return ListScreen(
            open_crawl, screen_name, UrlsPane(open_crawl, title, queries.urls_of_trap(db, chosen.trap.id))
        )
    if chosen.url:
        row = queries.known(db, chosen.url)
        if chosen.is_link:  # As a browser would, it ends where the redirects do.
            row = queries.redirects_from(db, row)[-1]
        return PageScreen(
            open_crawl, screen_name, row, Place(chosen.phrase, chosen.fragment), "history" if chosen.is_change else None
        )
    return HostScreen(open_crawl, screen_name, queries.host(db, chosen.host)) if chosen.host else None


def screen_named(open_crawl: OpenCrawl, screen_name: str) -> CrawlScreen:
    if screen_name == "pages":
        return ListScreen(open_crawl, screen_name, UrlsPane(open_crawl, "All URLs", open_crawl.crawl.urls()))
    panes: dict[str, type[Pane[Any]]] = {"tree": TreePane, "traps": TrapsPane, "log": LogPane, "workers": WorkersPane}
    return ListScreen(open_crawl, screen_name, panes[screen_name](open_crawl))
