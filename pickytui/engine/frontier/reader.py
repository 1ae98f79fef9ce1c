"""What the frontier wants read from the store, and taking that in.

No commit may be under way, or come between a query and its answer.
"""

from dataclasses import dataclass

from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.loader import HostLoader
from pickytui.engine.frontier.login import LoginTracker
from pickytui.engine.frontier.picker import Picker
from pickytui.engine.frontier.queues import Host, OriginQueue
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.engine.frontier.turns import FurtherTurns
from pickytui.model.batch import Batch
from pickytui.model.queue import Counts, HostQuery, LoadedHosts, NextUrls, OriginRow, UrlQuery


@dataclass
class Reader:
    _scheduler: Scheduler
    _loader: HostLoader
    _picker: Picker
    _turns: FurtherTurns
    _login: LoginTracker
    _in_flight: InFlight
    _batch: Batch
    _is_shared: bool

    @property
    def is_needed(self) -> bool:
        return self._loader.has_query or bool(self._picker.to_read)

    def host_query(self) -> HostQuery | None:
        return self._loader.query() if self._loader.has_query else None

    def add_hosts(self, query: HostQuery, answer: LoadedHosts) -> None:
        queues = [self._take_in(row) for row in self._loader.loaded(query, answer)]
        for queue in queues:
            self._picker.has_grown(queue)
            self._scheduler.wake(queue)
        self._turns.hosts_loaded()
        self._loader.balance(answer)

    def _take_in(self, row: OriginRow) -> OriginQueue:
        """Of an origin that is here already, only what a command or another worker can change is taken."""
        queue = self._scheduler.queues.get(row.id) or self._scheduler.add(row)
        host, unsaved = queue.host, self._batch.origins.get(row.id, {})
        host.paused, host.own_limit, host.counts = row.paused, row.own_limit, Counts(row.queued, row.done, row.retrying)
        host.pace, host.dropped = host.pace._replace(own_delay=row.own_delay), row.dropped
        self._login.describe(queue)
        if "robots_at" not in unsaved:
            queue.robots.fetched_at = row.robots_at
        if "holds" not in unsaved:
            if queue.health.holds and not row.holds:  # Released by the user.
                queue.health.release()
                host.pace = host.pace._replace(strain=0)
                self._login.released(queue)
            queue.health.holds, queue.health.held_until = row.holds, row.held_until if row.holds else 0
        return queue

    def url_queries(self) -> list[UrlQuery]:
        return self._picker.queries()

    def add_urls(self, answers: list[NextUrls]) -> None:
        for answer in answers:
            self._picker.fill(answer)

    def take_unresolved(self) -> Host | None:
        """A host that shares its delay by address, and so gets no turn until `set_address`."""
        unresolved = self._scheduler.unresolved
        return unresolved.pop() if unresolved else None

    def set_address(self, host: Host, address: str) -> None:
        host.address = address
        if self._is_shared:  # Another worker may have that address. So it is given back, and claimed with it.
            host.leaving = True
            self._in_flight.unsaved_hosts.add(host)
        if host.gate is None and self._scheduler.hosts.get(host.id) is host:
            self._scheduler.assign_gate(host)
            for queue in host.queues:
                self._scheduler.wake(queue)
