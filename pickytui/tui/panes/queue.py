"""The queue: what is being fetched, and what comes next. Filtered or sorted, it is all that waits."""

from pickytui.results.status.upcoming import upcoming
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import Cell, Column
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection, UrlLists
from pickytui.tui.window import ListSource, Source
from pickytui.util.text import plural
from pickytui.util.units import show_countdown

_NEXT = 60
_SOON = 0.3  # Seconds. The display is no more exact than that.


class QueuePane(Pane[UrlRow]):
    hints = "w why, enter open, / filter, tab pane, a add, u undo"
    is_long = True

    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__(open_crawl, id="queue")
        self._turns: dict[int, float] = {}  # By the URL's id.

    def heading(self) -> str:
        return f"Queue ({self.open_crawl.status.queued:,})"

    def _held(self) -> str:
        held = [one for one in self.open_crawl.troubled if one.queued]
        hosts, urls = sum(one.hosts for one in held), sum(one.queued for one in held)
        return f"{urls:,} held on {plural(hosts, 'host')}" if held else ""

    def footing(self) -> list[str]:
        self.empty = "No URL can be fetched now." if self.open_crawl.status.queued else "Nothing is queued."
        return [self._held(), *super().footing()]

    def source(self) -> Listing[UrlRow]:
        return queries.queue(self.open_crawl.crawl.db)

    def current_source(self) -> Source[UrlRow]:
        return super().current_source() if self.filter or self.order else ListSource(self._next)

    def _next(self) -> list[UrlRow]:
        crawl = self.open_crawl.crawl
        turns = upcoming(crawl, self.open_crawl.status, crawl.db.now(), _NEXT)
        self._turns = {turn.row.id: turn.at for turn in turns}
        return [turn.row for turn in turns]

    def exported(self) -> UrlLists:
        return self.filtered_urls("queued", self.source())

    def select(self, row: UrlRow) -> Selection:
        return Selection.of_url(row.url)

    def columns(self) -> list[Column[UrlRow]]:
        return [
            Column("URL", lambda row: self.open_crawl.short(row.url), 12, 1, "url", keep_end=True),
            Column("DEPTH", lambda row: str(row.depth), 6, 0, "depth", right=True, needs=50),
            Column("WHEN", self._when, 7, right=True),
        ]

    def _when(self, row: UrlRow) -> Cell:
        status, now = self.open_crawl.status, self.open_crawl.now
        if row.url in status.active:
            return f"▶ {show_countdown(now - status.active[row.url])}", "good"
        if status.state != "running" or self.filter or self.order:
            return ""
        if (wait := self._turns.get(row.id, 0) - now) < _SOON:
            return "soon", "dim"
        return (f"↻ {show_countdown(wait)}", "warn") if row.attempts else (f"in {show_countdown(wait)}", "dim")
