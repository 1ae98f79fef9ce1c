"""The screens of a crawl, and the way down from one to the next."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from pickytui.store import queries
from pickytui.store.queries.rows import HostRow, UrlRow
from pickytui.tui.dialogs.why import WhyDialog
from pickytui.tui.panes.details import HeadersPane, LinksOutPane, RobotsFilePane
from pickytui.tui.panes.errors import ErrorsPane, cause_words
from pickytui.tui.panes.events import LogPane, RobotsPane
from pickytui.tui.panes.hosts import HostsPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.queue import QueuePane
from pickytui.tui.panes.summary import HostSummary, Summary, UrlSummary
from pickytui.tui.panes.traps import TrapsPane
from pickytui.tui.panes.tree import TreePane
from pickytui.tui.panes.urls import UrlsPane
from pickytui.tui.panes.workers import WorkersPane
from pickytui.tui.screens.steering import SteeringScreen
from pickytui.tui.session import Session

_URL_HINTS = "enter open, w why, / filter, x exclude, e export, s sort, n next, r retry, y copy, u undo"
_HINTS: dict[type, str] = {
    HostsPane: "p pause, a add, enter open, e export, +/- delay, tab pane, space pause host, / filter, h host, "
    "d drop, c settings, u undo, z zoom",
    QueuePane: "p pause, x exclude, n next, w why, enter open, a add, / filter, e export, u undo, z zoom, f freeze",
    RobotsPane: "p pause, w why, enter open, / filter, f freeze, z zoom, a add, e export, y copy",
    ErrorsPane: "p pause, enter open, r retry, R retry all, w why, / filter, e export, z zoom",
    TreePane: "enter open or close, x exclude, w why, / filter, s sort, y copy",
    TrapsPane: "r release, enter open, x exclude, w why, u undo, / filter",
    WorkersPane: "p pause, S stop, s sort, / filter, y copy",
    LogPane: "/ filter, f freeze, enter open, w why, y copy",
}


class CrawlScreen(SteeringScreen):
    def hints(self) -> str:
        return _HINTS.get(type(self.pane), _URL_HINTS)

    def action_open(self) -> None:
        if not (isinstance(self.pane, TreePane) and self.pane.toggle()):
            self.attempt(lambda: self._open(self.pane.selection()))

    def _open(self, chosen: Selection) -> None:
        session, crawl = self.session, self.session.crawl
        screen: CrawlScreen
        if chosen.group and chosen.group.kind != "held":
            title = f"{cause_words(chosen.group)} on {chosen.group.host}"
            screen = ListScreen(
                session, self.view, UrlsPane(session, title, queries.urls_of_error(crawl.db, chosen.group))
            )
        elif chosen.trap:
            pane = UrlsPane(session, f"Held in {chosen.trap.pattern}", queries.urls_of_trap(crawl.db, chosen.trap.id))
            screen = ListScreen(session, self.view, pane)
        elif chosen.url:
            screen = UrlScreen(session, self.view, queries.known(crawl.db, chosen.url))
        elif chosen.host:
            screen = HostScreen(session, self.view, queries.host(crawl.db, chosen.host))
        else:
            return
        self.app.push_screen(screen)

    async def action_why(self) -> None:
        chosen = self.selection()
        await self.app.push_screen(WhyDialog(self.session, chosen.url, chosen.host))

    async def action_why_any(self) -> None:
        await self.app.push_screen(WhyDialog(self.session))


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


class _SubjectScreen(CrawlScreen):
    """About one host or URL. The keys act on it, unless the cursor is on another."""

    subject: Selection

    def selection(self) -> Selection:
        chosen = super().selection()
        return chosen if chosen.url else Selection(self.subject.url, self.subject.host, text=chosen.text)

    def pulse(self) -> None:
        super().pulse()
        for summary in self.query(Summary):
            summary.pulse()


class HostScreen(_SubjectScreen):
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


class UrlScreen(_SubjectScreen):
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


def view_screen(session: Session, view: str) -> CrawlScreen:
    if view == "pages":
        return ListScreen(session, view, UrlsPane(session, "All URLs", session.crawl.urls()))
    panes: dict[str, type[Pane[Any]]] = {"tree": TreePane, "traps": TrapsPane, "log": LogPane, "workers": WorkersPane}
    return ListScreen(session, view, panes[view](session))
