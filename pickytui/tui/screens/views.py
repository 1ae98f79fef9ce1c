"""The screens of a crawl, and the way down from one to the next."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from pickytui.store import queries
from pickytui.store.queries.rows import HostRow, UrlRow
from pickytui.tui.panes.details import HeadersPane, LinksOutPane, RobotsFilePane
from pickytui.tui.panes.errors import ErrorsPane, cause_words
from pickytui.tui.panes.events import LogPane, RobotsPane
from pickytui.tui.panes.hosts import HostsPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.queue import QueuePane
from pickytui.tui.panes.summary import HostSummary, UrlSummary
from pickytui.tui.panes.traps import TrapsPane
from pickytui.tui.panes.tree import TreePane
from pickytui.tui.panes.urls import UrlsPane
from pickytui.tui.panes.workers import WorkersPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.session import Session


class Overview(CrawlScreen):
    def body(self) -> Iterable[Widget]:
        session = self.session
        return (
            HostsPane(session),
            RobotsPane(session, id="robots"),
            QueuePane(session),
            ErrorsPane(session, id="errors"),
        )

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


class UrlScreen(CrawlScreen):
    def __init__(self, session: Session, view: str, row: UrlRow) -> None:
        super().__init__(session, view)
        self._url_id, self.subject = row.id, Selection.of_url(row.url)

    def body(self) -> Iterable[Widget]:
        session, id_ = self.session, self._url_id
        links_in = UrlsPane(session, "Links in", queries.links_to(session.crawl.db, id_), id="links-in")
        links_in.empty = "No crawled page links here."
        return UrlSummary(session, id_), HeadersPane(session, id_), links_in, LinksOutPane(session, id_)

    def hints(self) -> str:
        return "esc back, w why, tab pane, enter open link, y copy, r retry, n next, x exclude, / filter, z zoom"


def screen_about(session: Session, view: str, chosen: Selection) -> CrawlScreen | None:
    """The screen that Enter leads down to."""
    db = session.crawl.db
    if chosen.group and chosen.group.kind != "held":
        title = f"{cause_words(chosen.group)} on {chosen.group.host}"
        return ListScreen(session, view, UrlsPane(session, title, queries.urls_of_error(db, chosen.group)))
    if chosen.trap:
        title = f"Held in {chosen.trap.pattern}"
        return ListScreen(session, view, UrlsPane(session, title, queries.urls_of_trap(db, chosen.trap.id)))
    if chosen.url:
        return UrlScreen(session, view, queries.known(db, chosen.url))
    return HostScreen(session, view, queries.host(db, chosen.host)) if chosen.host else None


def view_screen(session: Session, view: str) -> CrawlScreen:
    if view == "pages":
        return ListScreen(session, view, UrlsPane(session, "All URLs", session.crawl.urls()))
    panes: dict[str, type[Pane[Any]]] = {"tree": TreePane, "traps": TrapsPane, "log": LogPane, "workers": WorkersPane}
    return ListScreen(session, view, panes[view](session))
