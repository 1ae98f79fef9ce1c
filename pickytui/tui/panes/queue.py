"""The queue: what is being fetched, and what comes next."""

from collections import Counter

from pickytui.results.status.activity import activity_of
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import HostRow, UrlRow
from pickytui.tui.cells import STATE_TONES, Cell, Column
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import Loaded
from pickytui.util.units import show_countdown

_ACTIVE_SHOWN = 3


class QueuePane(Pane[UrlRow]):
    hints = "p pause, x exclude, n next, w why, enter open, a add, / filter, e export, u undo, z zoom, f freeze"
    empty = "URLs that wait their turn appear here."

    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__(open_crawl, id="queue")
        self._hosts: dict[int | None, HostRow] = {}
        self._places: dict[int, int] = {}  # How many URLs of its host go before each, where that is known.

    def heading(self) -> str:
        return f"Queue ({self.open_crawl.status.queued:,})"

    def source(self) -> Listing[UrlRow]:
        return queries.queue(self.open_crawl.crawl.db)

    def exported(self) -> tuple[str, Listing[UrlRow]]:
        return ("queued URLs", self.source()) if self.filter else super().exported()

    def select(self, row: UrlRow) -> Selection:
        return Selection.of_url(row.url)

    def complete(self, loaded: Loaded[UrlRow]) -> Loaded[UrlRow]:
        crawl, plain = self.open_crawl.crawl, not (self.filter or self.order or loaded.more_before)
        if plain and self.window.following:  # What is in flight goes on top, wherever it stood.
            active = queries.urls_at(crawl.db, list(self.open_crawl.status.active)[:_ACTIVE_SHOWN]).filtered(
                "visit:queued"
            )
            first = active.sorted_by("turn").after(None, _ACTIVE_SHOWN)
            loaded = loaded._replace(rows=first + [pair for pair in loaded.rows if pair not in first])
        ids = list({row.host_id or 0 for _, row in loaded.rows})
        self._hosts = {host.id: host for host in queries.hosts_by_id(crawl.db, ids).first(len(ids))}
        ahead, places = Counter[int | None](), {}
        for _, row in loaded.rows if plain else ():
            places[row.id] = ahead[row.host_id]
            ahead[row.host_id] += 1
        self._places = places
        return loaded

    def columns(self) -> list[Column[UrlRow]]:
        return [
            Column("URL", lambda row: self.open_crawl.short(row.url), 12, 1, "url", keep_end=True),
            Column("DEPTH", lambda row: str(row.depth), 6, 0, "depth", right=True, needs=50),
            Column("WHEN", self._when, 9, right=True),
        ]

    def _when(self, row: UrlRow) -> Cell:
        status, now, host = self.open_crawl.status, self.open_crawl.now, self._hosts.get(row.host_id)
        if row.url in status.active:
            return f"▶ {show_countdown(now - status.active[row.url])}", "good"
        if host is None:
            return ""
        activity = activity_of(host, status, now)
        if activity.state in ("paused", "held", "limit", "stopped"):
            return activity.state, STATE_TONES[activity.state]
        turn = max(activity.until or now, now)
        if row.attempts:
            return f"↻ in {show_countdown(max(row.not_before, turn) - now)}", "warn"
        if row.id not in self._places:
            return "later", "dim"
        usual = activity.delay.seconds if activity.delay.source != "Retry-After" else status.settings.delay
        wait = turn - now + self._places[row.id] * usual
        return f"in {show_countdown(wait)}" if wait else "soon", "dim"
