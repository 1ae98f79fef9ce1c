"""Any list of URLs: all pages, a host's, an error's, a trap's, or those that link to a page."""

from pickytui.model.urls import WEB, split, without_scheme
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import STATE_TONES, Cell, Column, count, status_tone
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.session import Session
from pickytui.util.units import show_bytes


def _outcome(row: UrlRow) -> Cell:
    if row.status and row.state in ("fetched", "failed"):
        return str(row.status), "bad" if row.state == "failed" else status_tone(row.status)
    return row.state, STATE_TONES.get(row.state, "")


def _about(row: UrlRow) -> Cell:
    if row.cause and not row.title:
        return str(row.cause), "bad" if row.state == "failed" else "dim"
    return (f"→ {without_scheme(row.redirect_to)}", "accent") if row.redirect_to else row.title or ""


class UrlsPane(Pane[UrlRow]):
    empty = "URLs appear here as the crawl finds them."

    def __init__(
        self, session: Session, title: str, urls: Listing[UrlRow], *, one_host: bool = False, id: str | None = None
    ) -> None:
        self._title, self._urls, self._one_host = title, urls, one_host
        super().__init__(session, id=id)

    def heading(self) -> str:
        return self._title

    def source(self) -> Listing[UrlRow]:
        return self._urls

    def exported(self) -> tuple[str, Listing[UrlRow]]:
        return self._title, self._urls

    def select(self, row: UrlRow) -> Selection:
        return Selection.of_url(row.url)

    def _address(self, row: UrlRow) -> str:
        return split(row.url)[1] if self._one_host and row.url.startswith(WEB) else self.session.short(row.url)

    def columns(self) -> list[Column[UrlRow]]:
        return [
            Column("STATUS", _outcome, 7, 0, "status"),
            Column("URL", self._address, 12, 1, "url", keep_end=True),
            Column("TITLE OR REASON", _about, 12, 1, "title", needs=60),
            Column("DEPTH", lambda row: str(row.depth), 6, 0, "depth", right=True, needs=72),
            Column("LINKS IN", lambda row: count(row.inlinks), 9, 0, "inlinks", right=True, needs=100),
            Column("SIZE", lambda row: show_bytes(row.size) if row.size else "", 9, 0, "size", right=True, needs=110),
            Column("TYPE", lambda row: (row.content_type or "", "dim"), 16, 0, "content_type", needs=130),
            Column("LANG", lambda row: (row.language or "", "dim"), 5, 0, "language", needs=140),
        ]
