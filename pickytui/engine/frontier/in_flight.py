"""The one count of work that has begun and is not yet committed."""

from collections import Counter
from collections.abc import Collection

from pickytui.engine.frontier.queues import Host, Lease, OriginQueue
from pickytui.model.values import Job


class InFlight:
    """A URL is here from the moment that it leaves its queue until its result is committed, or it is put back."""

    def __init__(self) -> None:
        self.running: set[Lease] = set()  # Each takes one of the --concurrency slots.
        self.waiting: set[Lease] = set()  # For another turn. These take none.
        self.rendering: set[Lease] = set()  # With the browser, or in line for it. These take none either.
        self.unsaved_hosts: set[Host] = set()
        self._ids: dict[int, set[int]] = {}  # By origin.
        self._on_trial: set[int | None] = set()  # The families on trial that have a sample here.
        self._counts = Counter[tuple[int | None, bool]]()  # By host id or None for all, and by being a retry.

    def add(self, job: Job) -> None:
        self._ids.setdefault(job.origin_id, set()).add(job.id)
        if job.on_trial:
            self._on_trial.add(job.on_trial)
        self._counts[None, job.attempts > 0] += 1
        self._counts[job.host_id, job.attempts > 0] += 1

    def remove(self, job: Job) -> None:
        self._ids[job.origin_id].remove(job.id)
        self._on_trial.discard(job.on_trial)
        if not self._ids[job.origin_id]:
            del self._ids[job.origin_id]
        for key in ((None, job.attempts > 0), (job.host_id, job.attempts > 0)):
            self._counts[key] -= 1
            if not self._counts[key]:
                del self._counts[key]

    def has_sample(self, job: Job) -> bool:
        return job.on_trial in self._on_trial

    def ids(self, queue: OriginQueue) -> Collection[int]:
        return self._ids.get(queue.id, ())

    def count(self, host: Host | None = None, *, retry: bool) -> int:
        return self._counts.get((host.id if host else None, retry), 0)

    def count_started(self) -> int:
        """The URLs that are being worked on or await their commit. The others wait for a turn or the browser."""
        waiting = sum(isinstance(lease.work, Job) for lease in self.waiting)
        return self.count(retry=False) + self.count(retry=True) - waiting - len(self.rendering)

    def busy_hosts(self) -> set[int]:
        """The ids of the hosts that must stay in memory."""
        leases = self.running | self.waiting | self.rendering
        leased = {queue.host.id for lease in leases for queue in (lease.queue, lease.target)}
        return leased.union((id_ for id_, _ in self._counts if id_), (host.id for host in self.unsaved_hosts))
