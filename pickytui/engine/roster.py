"""Which hosts the engine has in memory: as many as keep it busy. Where a crawl has more, they take turns."""

from collections.abc import Collection

from pickytui.engine.budget import Budget
from pickytui.engine.frontier import Frontier
from pickytui.engine.hosts import Host
from pickytui.store.backlog import Backlog

FEWEST_HOSTS = 1000
MOST_HOSTS = 20_000
TURNS_A_STAY = 20
_SWEEP_EVERY = 0.5


class Roster:
    def __init__(self, frontier: Frontier, backlog: Backlog, budget: Budget) -> None:
        self._frontier, self._backlog, self._budget = frontier, backlog, budget
        self._after, self._swept_at = 0, 0.0
        self._unvisited = True  # Some host with work may have been left out since the latest pass began.
        self._passing = False

    @property
    def has_more(self) -> bool:
        return self._unvisited or self._passing

    def reload(self) -> None:
        """A command may have changed any host. Those that the user has just asked for come in at once."""
        urgent = self._backlog.urgent_hosts() if self.has_more and self._frontier.hosts else ()
        self._frontier.load(self._backlog.origins_of([*self._frontier.hosts, *urgent]))
        self._unvisited = True

    def welcome(self, lane_ids: Collection[int]) -> None:
        """These origins have been given work."""
        frontier = self._frontier
        room = len(frontier.hosts) < FEWEST_HOSTS
        frontier.load(row for row in self._backlog.origins_beside(lane_ids) if room or row.host_id in frontier.hosts)
        self._unvisited = self._unvisited or not room

    def borrow(self, host_id: int) -> bool:
        """Bring in a host that a robots.txt redirects to. Returns False if that has to wait."""
        self._frontier.load(self._backlog.origins_of([host_id]))
        return True

    def tend(self, now: float, unsaved: Collection[Host]) -> None:
        """Go on through the hosts that have work, and let go of those that have had their stay."""
        frontier = self._frontier
        if not self.has_more:
            return
        if len(frontier.hosts) >= FEWEST_HOSTS // 2 and now > self._swept_at + _SWEEP_EVERY:
            self._swept_at = now
            for host in [
                host for host in frontier.hosts.values() if self._may_leave(host, now) and host not in unsaved
            ]:
                frontier.forget(host)
                self._unvisited = self._unvisited or (host.turns > 0 and host.queued > 0)
        room = min(self._most(now) - len(frontier.hosts), FEWEST_HOSTS)
        if room > 0:
            if not self._passing:
                self._after, self._unvisited = 0, False
            ids = self._backlog.hosts_with_work(self._after, room, unmapped=frontier.settings.sitemaps)
            frontier.load(self._backlog.origins_of([id_ for id_ in ids if id_ not in frontier.hosts]))
            self._after, self._passing = ids[-1] if ids else 0, len(ids) == room

    def _most(self, now: float) -> int:
        starved = (self._frontier.next_due(with_holds=False) or now + 1) > now
        return MOST_HOSTS if starved else FEWEST_HOSTS

    def _may_leave(self, host: Host, now: float) -> bool:
        if host.turns < TURNS_A_STAY and host.queued and not host.paused:
            held = all(lane.holds and lane.held_until > now for lane in host.lanes)
            if not (held or self._budget.is_full(host)):
                return False
        return host.is_at_rest
