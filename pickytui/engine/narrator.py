"""A fuller log, for listeners of the HTTP API: what is waited for, what is being fetched, and what a page brought."""

from collections.abc import Iterable

from pickytui.engine.frontier import Frontier
from pickytui.engine.hosts import Lane, Turn
from pickytui.model.values import Job, Result
from pickytui.rules.politeness import delay_for, next_turn
from pickytui.rules.robots import Robots
from pickytui.store.backlog import Backlog
from pickytui.store.ledger import Ledger
from pickytui.util.text import plural
from pickytui.util.units import show_seconds


class Narrator:
    def __init__(self, ledger: Ledger, backlog: Backlog, frontier: Frontier) -> None:
        self._ledger, self._backlog, self._frontier = ledger, backlog, frontier
        self._announced: dict[int, str] = {}
        ledger.prunes = False  # A listener may be any distance behind.

    def _waiting(self, lane: Lane, url: str, seconds: float) -> None:
        if self._announced.get(lane.id) != url:
            self._announced[lane.id] = url
            data = {"delay_s": round(seconds, 3), "queue": self._backlog.totals().queued}
            self._ledger.log("waiting", url, f"in {show_seconds(seconds)}", data)

    def resting(self, lanes: Iterable[Lane], now: float) -> None:
        for lane in lanes:
            if not (lane.out or lane.awaits_robots) and lane.robots_at:
                for job in lane.jobs[-1:] or self._backlog.fresh(lane.id, (), 1):
                    self._waiting(lane, job.url, max(next_turn(self._frontier.settings, lane.host.pace) - now, 0))

    def starting(self, turn: Turn) -> None:
        if isinstance(turn.work, Job):
            self._waiting(turn.lane, turn.work.url, 0)
            self._ledger.log("fetching", turn.work.url, "")

    def stored(self, result: Result, queued: list[str]) -> None:
        found = len(result.page.links)
        data = {"found": found, "new": len(queued), "queue_len": self._backlog.totals().queued}
        self._ledger.log("links_found", result.job.url, f"{plural(found, 'link')}, {len(queued):,} new", data)

    def about_robots(self, lane: Lane, parsed: Robots) -> dict[str, object]:
        delay = delay_for(self._frontier.settings, lane.host.pace).seconds
        return {"disallowed": parsed.disallowed(1000), "robots_delay": parsed.crawl_delay, "effective_delay": delay}
