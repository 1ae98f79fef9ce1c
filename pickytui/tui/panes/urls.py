"""Any list of URLs: all pages, a host's, an error's, a trap's, or those that link to a page."""

from pickytui.config.selectors import as_text, names_in
from pickytui.model.urls import WEB, split, without_scheme
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import STATE_TONES, Cell, Column, count, status_tone
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection, UrlLists
from pickytui.tui.window import Loaded
from pickytui.util.units import show_bytes, show_clock, show_seconds

ALL_URLS = "All URLs"


def _outcome(row: UrlRow) -> Cell:
    if row.is_stale:
        return "stale", "warn"
    if row.status and row.state in ("fetched", "failed"):
        return str(row.status), "bad" if row.state == "failed" else status_tone(row.status)
    return row.state, STATE_TONES.get(row.state, "")


def _about(row: UrlRow) -> Cell:
    if row.cause and not row.title:
        return str(row.cause), "bad" if row.state == "failed" else "dim"
    return (f"→ {without_scheme(row.redirect_to)}", "accent") if row.redirect_to else row.title or ""


class UrlsPane(Pane[UrlRow]):
    empty = "URLs appear here as the crawl finds them."
    counts_rows = is_long = True

    def __init__(
        self, open_crawl: OpenCrawl, title: str, urls: Listing[UrlRow], *, one_host: bool = False, id: str | None = None
    ) -> None:
        self._title, self._urls, self._one_host = title, urls, one_host
        self._own = names_in(open_crawl.status.settings.extract)
        self._values: dict[int | None, dict[str, str | None]] = {}  # Of the user's columns, by page id.
        super().__init__(open_crawl, id=id)

    def heading(self) -> str:
        return self._title

    def source(self) -> Listing[UrlRow]:
        db, shown = self.open_crawl.crawl.db, [column.order or "" for column in self.shown_columns]
        return queries.with_own_orders(db, queries.matching_columns(db, self._urls, shown), self._own)

    def complete(self, loaded: Loaded[UrlRow]) -> Loaded[UrlRow]:
        if self._own:
            self._values = queries.columns_of(self.open_crawl.crawl.db, (row for _, row in loaded.rows))
        return loaded

    def tick(self) -> None:
        if (own := names_in(self.open_crawl.status.settings.extract)) != self._own:
            self._own = own
            self.take_columns()
            self.reload()
        super().tick()

    def _own_column(self, name: str) -> Column[UrlRow]:
        title = name.upper()
        return Column(
            title,
            lambda row: as_text(self._values.get(row.page_id, {}).get(name)),
            max(len(title) + 1, 10),
            1,
            f"own:{name}",
        )

    def exported(self) -> UrlLists:
        if self.filter or self._title == ALL_URLS:
            return self.filtered_urls(self._title, self.source())
        fetched = [(f"{self._title}, fetched", self._urls.filtered("state:fetched"))] if self._one_host else []
        return [*fetched, (self._title, self._urls)]

    def select(self, row: UrlRow) -> Selection:
        return Selection.of_url(row.url)

    def _address(self, row: UrlRow) -> str:
        return split(row.url)[1] if self._one_host and row.url.startswith(WEB) else self.open_crawl.short(row.url)

    def columns(self) -> list[Column[UrlRow]]:
        return [
            Column("STATUS", _outcome, 7, 0, "status"),
            Column("URL", self._address, 12, 1, "url", keep_end=True),
            Column("TITLE OR REASON", _about, 12, 1, "title", needs=60),
            *map(self._own_column, self._own),
            Column("DEPTH", lambda row: str(row.depth), 6, 0, "depth", right=True, needs=72),
            Column("LINKS IN", lambda row: count(row.inlinks), 9, 0, "inlinks", right=True, needs=100),
            Column("SIZE", lambda row: show_bytes(row.size) if row.size else "", 9, 0, "size", right=True, needs=110),
            Column("TYPE", lambda row: (row.content_type or "", "dim"), 16, 0, "content_type", needs=130),
            Column("LANG", lambda row: (row.language or "", "dim"), 5, 0, "language", needs=140),
            Column(
                "TOOK",
                lambda row: show_seconds(row.seconds) if row.seconds else "",
                7,
                0,
                "seconds",
                right=True,
                is_optional=True,
            ),
            Column(
                "FETCHED",
                lambda row: show_clock(row.fetched_at) if row.fetched_at else "",
                9,
                0,
                "fetched_at",
                is_optional=True,
            ),
            Column(
                "CANONICAL",
                lambda row: self.open_crawl.short(row.canonical or ""),
                12,
                1,
                "canonical",
                keep_end=True,
                is_optional=True,
            ),
            Column("NOINDEX", lambda row: ("yes" if row.noindex else "", "warn"), 8, 0, "noindex", is_optional=True),
        ]
