"""Hosts and delays."""

from pickytui.results.status.activity import Activity, activity_of
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import HostRow
from pickytui.tui.cells import STATE_TONES, Cell, Column, count
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_bytes, show_countdown, show_seconds

_BAR = 4


class HostsPane(Pane[HostRow]):
    hints = (
        "p pause, a add, enter open, e export, +/- delay, tab pane, space pause host, / filter, "
        "h host, d drop, c settings, u undo, z zoom"
    )
    empty = "Each host appears here with its delay and its next turn. Press a to add a seed."

    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__(open_crawl, id="hosts")
        self._latest: tuple[HostRow, float, Activity] | None = None

    def heading(self) -> str:
        return f"Hosts and delays ({self.open_crawl.status.hosts:,})"

    def source(self) -> Listing[HostRow]:
        return queries.hosts(self.open_crawl.crawl.db)

    def select(self, row: HostRow) -> Selection:
        return Selection(host=row.name)

    def columns(self) -> list[Column[HostRow]]:
        return [
            Column("HOST", lambda host: host.name, 12, 3, "name"),
            Column("STATE", self._state, 8),
            Column("NEXT", self._countdown, 9),
            Column("DELAY", self._delay, 16, 1, "delay"),
            Column("QUEUE", lambda host: count(host.queued), 6, 0, "queued", right=True),
            Column("DONE", lambda host: count(host.fetched), 6, 0, "fetched", right=True, needs=72),
            Column("ERR", lambda host: count(host.failed, "bad"), 5, 0, "failed", right=True),
            Column("SKIP", lambda host: count(host.skipped), 6, 0, "skipped", right=True, needs=84),
            Column("SIZE", lambda host: show_bytes(host.bytes), 9, 0, "bytes", right=True, needs=100),
            Column("WHY", lambda host: (self._activity(host).words, "dim"), 30, 6, needs=135),
        ]

    def _activity(self, host: HostRow) -> Activity:
        now = self.open_crawl.now
        if self._latest is None or self._latest[0] is not host or self._latest[1] != now:
            self._latest = host, now, activity_of(host, self.open_crawl.status, now)
        return self._latest[2]

    def _state(self, host: HostRow) -> Cell:
        state = self._activity(host).state
        return state, STATE_TONES.get(state, "")

    def _countdown(self, host: HostRow) -> Cell:
        activity = self._activity(host)
        left = (activity.until or 0) - self.open_crawl.now
        if activity.until is None or left <= 0:
            return ""
        filled = round(_BAR * min(left / max(activity.until - activity.since, 0.001), 1))
        return f"{'█' * filled}{'░' * (_BAR - filled)} {show_countdown(left)}", STATE_TONES.get(
            activity.state, "accent"
        )

    def _delay(self, host: HostRow) -> Cell:
        delay = self._activity(host).delay
        source = "capped" if delay.source == "Crawl-delay capped" else delay.source
        asked = f" from {show_seconds(host.crawl_delay or 0)}" if source == "capped" else ""
        return f"{show_seconds(delay.seconds)} {source}{asked}", "" if source == "--delay" else "warn"
