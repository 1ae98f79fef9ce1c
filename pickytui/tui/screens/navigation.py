"""The screens of a crawl, and the way down from one to the next."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from pickytui.store import queries
from pickytui.store.queries.rows import HostRow
from pickytui.tui.cells import shares
from pickytui.tui.open_crawl import Session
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
    def __init__(self, session: Session, view: str) -> None:
        super().__init__(session, view)
        self._wanted = deque[list[int]](maxlen=_TICKS_TO_SHRINK)
        self._heights: list[int] = []

    def body(self) -> Iterable[Widget]:
        session = self.session
        return (
            HostsPane(session),
            RobotsPane(session, id="robots"),
            QueuePane(session),
            ErrorsPane(session, id="errors"),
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
        """This is the top."""


class ListScreen(CrawlScreen):
    def __init__(self, session: Session, view: str, pane: Pane[Any]) -> None:
        super().__init__(session, view)
        self._only = pane

    def body(self) -> Iterable[Widget]:
        return [self._only]

    def hints(self) -> str:
        return "esc back, " + super().hints()


class HostScreen(CrawlScreen):
    def __init__(self, session: Session, view: str, host: HostRow) -> None:
        super().__init__(session, view)
        self._host, self.subject = host, Selection(host=host.name)

    def body(self) -> Iterable[Widget]:
        session, id_ = self.session, self._host.id
        urls = UrlsPane(
            session, f"URLs of {self._host.name}", queries.urls_of_host(session.crawl.db, id_), one_host=True, id="urls"
        )
        return HostSummary(session, id_), RobotsFilePane(session, id_), urls

    def first_pane(self) -> Pane[Any]:
        return self.panes[-1]

    def hints(self) -> str:
        return "esc back, enter open, space pause host, +/- delay, w why, / filter, h host, x exclude, e export, z zoom"


def screen_about(session: Session, view: str, chosen: Selection) -> CrawlScreen | None:
    """The screen that Enter leads down to."""
    db = session.crawl.db
    if chosen.urls:
        return ListScreen(session, view, UrlsPane(session, chosen.text or "URLs", chosen.urls))
    if chosen.group and chosen.group.kind != "held":
        title = f"{cause_words(chosen.group)} on {chosen.group.host}"
        return ListScreen(session, view, UrlsPane(session, title, queries.urls_of_error(db, chosen.group)))
    if chosen.trap:
        title = f"Held in {chosen.trap.pattern}"
        return ListScreen(session, view, UrlsPane(session, title, queries.urls_of_trap(db, chosen.trap.id)))
    if chosen.url:
        row = queries.known(db, chosen.url)
        if chosen.is_link:  # As a browser would, it ends where the redirects do.
            row = queries.redirects_from(db, row)[-1]
        return PageScreen(
            session, view, row, Place(chosen.phrase, chosen.fragment), "history" if chosen.is_change else None
        )
    return HostScreen(session, view, queries.host(db, chosen.host)) if chosen.host else None


def view_screen(session: Session, view: str) -> CrawlScreen:
    if view == "pages":
        return ListScreen(session, view, UrlsPane(session, "All URLs", session.crawl.urls()))
    panes: dict[str, type[Pane[Any]]] = {"tree": TreePane, "traps": TrapsPane, "log": LogPane, "workers": WorkersPane}
    return ListScreen(session, view, panes[view](session))
