"""Hosts and delays."""

from pickytui.results.status.activity import TROUBLES, Activity, Condition, activity_of
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import HostRow
from pickytui.tui.cells import STATE_TONES, Cell, Column, count
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_bytes, show_countdown, show_seconds

_BAR = 4


class HostsPane(Pane[HostRow]):
    hints = "enter open, a add, e export, tab pane, / filter, w why, u undo, ctrl+f search"
    empty = "Each host appears here with its delay and its next turn. Press a to add a seed."

    def __init__(self, open_crawl: OpenCrawl, filter_: str = "") -> None:
        super().__init__(open_crawl, id="hosts")
        self.filter = filter_
        self._latest: tuple[HostRow, float, Activity] | None = None

    def heading(self) -> str:
        total, troubled = self.open_crawl.status.hosts, self.open_crawl.troubled
        states = ", ".join(f"{one.hosts:,} {one.state}" for one in troubled) if total > 1 else ""
        return f"Hosts and delays ({total:,}{': ' if states else ''}{states})"

    def source(self) -> Listing[HostRow]:
        return queries.hosts(self.open_crawl.crawl.db)

    def select(self, row: HostRow) -> Selection:
        return Selection(host=row.name)

    def filter_names(self) -> list[str]:
        return [*super().filter_names(), "state"]

    def offered_filters(self) -> list[str]:
        shown = (self._activity(host).state for _, host in self.window.rows)  # These may be newer than the counts.
        states = [*(one.state for one in self.open_crawl.troubled), *(state for state in shown if state in TROUBLES)]
        return [f'"{state}"' if " " in state else str(state) for state in dict.fromkeys(states)]

    def columns(self) -> list[Column[HostRow]]:
        return [
            Column("HOST", lambda host: host.name, 12, 3, "name"),
            Column("STATE", self._state, 11),
            Column("NEXT", self._countdown, 9),
            Column("DELAY", self._delay, 15, 1, "delay"),
            Column("QUEUE", lambda host: count(host.queued), 6, 0, "queued", right=True),
            Column("DONE", lambda host: count(host.fetched), 6, 0, "fetched", right=True, needs=72),
            Column("ERR", lambda host: count(host.failed, "bad"), 5, 0, "failed", right=True),
            Column("SKIP", lambda host: count(host.skipped), 6, 0, "skipped", right=True, needs=84),
            Column("SIZE", lambda host: show_bytes(host.bytes), 9, 0, "bytes", right=True, needs=100),
            Column("WHY", self._why, 30, 6, needs=135),
        ]

    def _activity(self, host: HostRow) -> Activity:
        now, latest = self.open_crawl.now, self._latest
        if latest is None or latest[0] is not host or latest[1] != now:
            latest = self._latest = host, now, activity_of(host, self.open_crawl.status, now)
        return latest[2]

    def _shows_cause(self, activity: Activity) -> bool:
        """Without room for the column WHY, the cause of a trouble takes that of the countdown and the delay."""
        has_cause = activity.state in (*TROUBLES, Condition.AT_LIMIT) or (
            activity.state is Condition.WAITING and not (activity.is_routine or activity.until)
        )
        return has_cause and not any(column.title == "WHY" for column, _ in self._widths)

    def _state(self, host: HostRow) -> list[Cell]:
        activity = self._activity(host)
        is_plain = activity.state is not Condition.WAITING or activity.is_routine
        state: Cell = str(activity.state), STATE_TONES.get(activity.state, "") if is_plain else "warn"
        return [state, f": {activity.words}"] if self._shows_cause(activity) else [state]

    def _why(self, host: HostRow) -> Cell:
        activity = self._activity(host)
        return activity.words, "dim" if activity.is_routine else ""

    def _countdown(self, host: HostRow) -> Cell | None:
        activity = self._activity(host)
        if self._shows_cause(activity) or activity.state is Condition.REFUSED:
            return None
        left = (activity.until or 0) - self.open_crawl.now
        if activity.until is None or left <= 0:
            return ""
        filled = round(_BAR * min(left / max(activity.until - activity.since, 0.001), 1))
        return f"{'█' * filled}{'░' * (_BAR - filled)} {show_countdown(left)}", STATE_TONES.get(
            activity.state, "accent"
        )

    def _delay(self, host: HostRow) -> Cell | None:
        if self._shows_cause(self._activity(host)):
            return None
        delay = self._activity(host).delay
        source = "capped" if delay.source == "Crawl-delay capped" else delay.source
        asked = f" from {show_seconds(host.crawl_delay or 0)}" if source == "capped" else ""
        return f"{show_seconds(delay.seconds)} {source}{asked}", "" if source == "--delay" else "warn"
