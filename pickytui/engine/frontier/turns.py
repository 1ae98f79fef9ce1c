"""Further turns for a lease: a GET after a HEAD, another proxy, a redirect of robots.txt, or a page's resource."""

from collections.abc import Callable

from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Lease, RobotsRequest
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.model.batch import Batch
from pickytui.model.reasons import Reason
from pickytui.model.urls import split

#: Two workers may each be waiting for a host of the other's, so after this long one gives its own up.
_LONGEST_BORROWING = 15


class FurtherTurns:
    def __init__(
        self, scheduler: Scheduler, in_flight: InFlight, batch: Batch, now: Callable[[], float], *, shared: bool
    ) -> None:
        self._is_shared = shared
        self._scheduler, self._in_flight, self._batch, self._now = scheduler, in_flight, batch, now
        self._borrowing: dict[Lease, float] = {}  # Since when each has waited for its origin to be loaded.

    def request(self, lease: Lease, url: str) -> None:
        self._scheduler.end_turn(lease)
        self._in_flight.running.discard(lease)
        self._in_flight.waiting.add(lease)
        lease.url = url
        if not self._line_up(lease):
            self._borrowing[lease] = self._now()
            self._ask_for_origins()

    def cancel(self, lease: Lease) -> None:
        if lease in self._in_flight.waiting:
            self._in_flight.waiting.remove(lease)
            lease.target.waiting = tuple(other for other in lease.target.waiting if other is not lease)
            if self._borrowing.pop(lease, None) is not None:
                self._ask_for_origins()

    def hosts_loaded(self) -> None:
        for lease in list(self._borrowing):
            if self._line_up(lease):
                del self._borrowing[lease]

    def tick(self) -> list[Lease]:
        """Ask again for the origins that another worker has. Returns the leases that have waited too long for one."""
        if self._borrowing:
            self._ask_for_origins()
        overdue = [lease for lease, since in self._borrowing.items() if self._now() > since + _LONGEST_BORROWING]
        for lease in overdue:
            if self._is_shared:
                lease.queue.host.leaving = True
        return overdue

    def are_blocked(self) -> bool:
        """Whether a lease waits for something that no timer brings."""
        return bool(self._borrowing) or any(lease.target.host.paused for lease in self._in_flight.waiting)

    def _ask_for_origins(self) -> None:
        self._batch.borrow = [split(lease.url)[0] for lease in self._borrowing]

    def _line_up(self, lease: Lease) -> bool:
        queue = self._scheduler.by_origin.get(split(lease.url)[0])
        if queue is None or (queue.host.leaving and queue.host is not lease.target.host):
            return False
        lease.target = queue
        queue.waiting += (lease,)
        if queue.host.paused and queue.host is not lease.queue.host and isinstance(lease.work, RobotsRequest):
            trouble = f"its robots.txt redirects to {queue.host.name}, which is paused"
            self._batch.update_origin(lease.queue.id, trouble=trouble, trouble_reason=Reason.ROBOTS.value)
        self._scheduler.wake(queue)
        return True
