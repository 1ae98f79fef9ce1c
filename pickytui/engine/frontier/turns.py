"""Further turns for a lease: a GET after a HEAD, another proxy, a redirect of robots.txt, or a page's resource."""

from collections.abc import Callable

from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Lease, ResourceRequest, RobotsRequest
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.model.batch import Batch
from pickytui.model.reasons import Reason
from pickytui.model.urls import split
from pickytui.model.values import Job

#: Two workers may each be waiting for a host of the other's, so after this long one gives its own up.
_LONGEST_BORROWING = 15
_LONGEST_FOR_A_RESOURCE, _LONGEST_FOR_ANOTHER_HOST = 120, 15


class FurtherTurns:
    def __init__(
        self, scheduler: Scheduler, in_flight: InFlight, batch: Batch, now: Callable[[], float], *, shared: bool
    ) -> None:
        self._is_shared = shared
        self._scheduler, self._in_flight, self._batch, self._now = scheduler, in_flight, batch, now
        self._borrowing: dict[Lease, float] = {}  # Since when each has waited for its origin to be loaded.
        self._revoked: list[Lease] = []

    def request(self, lease: Lease, url: str) -> None:
        """End this turn and line up for one at the URL's origin. `acquire` gives the lease again when that is due."""
        self._scheduler.end_turn(lease)
        self._in_flight.running.discard(lease)
        self._in_flight.waiting.add(lease)
        lease.url = url
        if not self._line_up(lease):
            self._borrowing[lease] = self._now()
            self._ask_for_origins()
        if self._must_give_way(lease):
            self._revoked.append(lease)

    def _must_give_way(self, lease: Lease) -> bool:
        """A URL that waits out a Retry-After would keep its place under a page limit from other hosts."""
        if isinstance(lease.work, ResourceRequest):  # It keeps a tab of the browser waiting.
            is_own = lease.target.host is lease.queue.host
            longest = _LONGEST_FOR_A_RESOURCE if is_own else _LONGEST_FOR_ANOTHER_HOST
            return lease.target.host.pace.not_before > self._now() + longest
        is_told_to_wait = lease.target.host.pace.not_before > self._now()
        return lease.is_outdated or (is_told_to_wait and isinstance(lease.work, Job) and not lease.is_probing)

    def revoke_waiting(self) -> None:
        self._revoked += filter(self._must_give_way, self._in_flight.waiting)

    def take_revoked(self) -> list[Lease]:
        """Leases that will not get the turn that they wait for. They must be released."""
        revoked, self._revoked = self._revoked, []
        return revoked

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

    def tick(self) -> None:
        """Ask again for the origins that another worker has, and revoke the leases that have waited too long."""
        if self._borrowing:
            self._ask_for_origins()
        overdue = [lease for lease, since in self._borrowing.items() if self._now() > since + _LONGEST_BORROWING]
        for lease in overdue:
            if self._is_shared:
                lease.queue.host.leaving = True
        self._revoked += overdue
        self.revoke_waiting()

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
