"""Which hosts are in memory: as many as keep the engine busy. Where a crawl has more, they take turns."""

from collections.abc import Iterable

from pickytui.engine.context import Context
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.limits import Limits
from pickytui.engine.frontier.queues import Host
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.model.batch import Batch, CommitResult
from pickytui.model.queue import HostQuery, LoadedHosts, OriginRow

FEWEST_HOSTS = 1000
MOST_HOSTS = 20_000  # While none of those in memory is due.
TURNS_BEFORE_LEAVING = 20
_SWEEP_EVERY = 0.5


class HostLoader:
    """Scans the stored hosts in the order of their ids, again and again while any with work is left out."""

    def __init__(self, context: Context, scheduler: Scheduler, limits: Limits, in_flight: InFlight) -> None:
        self._settings, self._batch, self._now = context
        self._scheduler, self._limits, self._in_flight = scheduler, limits, in_flight
        self._host_ids: list[int] = []  # To be loaded, or loaded again.
        self._origin_ids: set[int] = set()  # Given work, and not in memory.
        self._is_due = self._urgent = False
        self._left_out = True  # Some host with work may have been left out since the latest scan began.
        self._scanned_to: int | None = None  # None between scans.
        self._swept_at = 0.0

    @property
    def has_more(self) -> bool:
        return self._left_out or self._scanned_to is not None

    @property
    def has_query(self) -> bool:
        return bool(self._is_due or self._host_ids or self._origin_ids)

    def tick(self) -> None:
        self._is_due = self._is_due or self.has_more

    def control_changed(self) -> None:
        """A command may have changed any host. Those that the user has just asked for come in at once."""
        self._host_ids += self._scheduler.hosts
        self._urgent = self.has_more and bool(self._scheduler.hosts)
        self._left_out = self._is_due = True

    def committed(self, batch: Batch, result: CommitResult) -> None:
        self._host_ids += result.claimed
        self._origin_ids |= result.woken - self._scheduler.queues.keys()

    def query(self) -> HostQuery:
        """No commit may be under way, or come before `loaded`."""
        query = HostQuery(self._host_ids, list(self._origin_ids), self._urgent)
        if not (self._is_due and self.has_more):
            return query
        self._sweep()
        room = min(self._capacity() - len(self._scheduler.hosts), FEWEST_HOSTS)
        if room <= 0:
            return query
        if self._scanned_to is None:
            self._left_out = False
        return query._replace(scan_after=self._scanned_to or 0, scan_limit=room)

    def loaded(self, query: HostQuery, answer: LoadedHosts) -> list[OriginRow]:
        """Returns the rows to take in."""
        self._answered()
        if query.scan_limit:
            self._scanned_to = answer.scanned[-1] if len(answer.scanned) == query.scan_limit else None
        if len(self._scheduler.hosts) < FEWEST_HOSTS:
            return answer.origins + answer.by_origin
        self._left_out = self._left_out or bool(answer.by_origin)
        return answer.origins + self._of_loaded_hosts(answer.by_origin)

    def balance(self, answer: LoadedHosts) -> None:
        """Called once the rows have been taken in."""

    def _answered(self) -> None:
        self._host_ids, self._origin_ids, self._is_due, self._urgent = [], set(), False, False

    def _of_loaded_hosts(self, rows: Iterable[OriginRow]) -> list[OriginRow]:
        return [row for row in rows if row.host_id in self._scheduler.hosts]

    def _capacity(self) -> int:
        due = self._scheduler.next_due(with_holds=False)
        return FEWEST_HOSTS if due is not None and due <= self._now() else MOST_HOSTS

    def _at_rest(self, hosts: Iterable[Host]) -> list[Host]:
        busy = self._in_flight.busy_hosts()
        return [host for host in hosts if host.gate is not None and host.id not in busy]

    def _sweep(self) -> None:
        """Let go of the hosts that have had their turns, or can do nothing now."""
        hosts, now = self._scheduler.hosts, self._now()
        if len(hosts) < FEWEST_HOSTS // 2 or now < self._swept_at + _SWEEP_EVERY:
            return
        self._swept_at = now
        for host in self._at_rest(hosts.values()):
            is_held = all(queue.health.holds and queue.health.held_until > now for queue in host.queues)
            is_stuck = is_held or host.paused or not host.counts.queued or self._limits.is_full(host)
            if is_stuck or host.turns >= TURNS_BEFORE_LEAVING:
                self._scheduler.remove(host)
                self._left_out = self._left_out or (host.turns > 0 and host.counts.queued > 0)
