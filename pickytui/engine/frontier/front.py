"""The front of an origin's queue. The rest is in the store."""

from collections.abc import Collection
from dataclasses import dataclass, field

from pickytui.model.queue import NextUrls
from pickytui.model.values import Job


@dataclass(slots=True)
class Front:
    fresh: list[Job] = field(default_factory=list)  # In both lists, the next is the last.
    retries: list[Job] = field(default_factory=list)
    has_more: bool = True  # The store may have URLs that are not here.
    read_at: float | None = None  # Where in the queue `fresh` was read, if not at its front.
    generation: int = 0  # Rises whenever what was read from the store may be out of date.

    def put_first(self, job: Job) -> None:
        (self.retries if job.attempts else self.fresh).append(job)

    def discard(self) -> None:
        self.fresh, self.retries, self.has_more = [], [], True
        self.generation += 1

    def fill(self, answer: NextUrls, in_flight: Collection[int]) -> bool:
        """Take what was read. Returns False if it must be read again."""
        query = answer.query
        # Turns went on meanwhile, so some of these have left, and some that the query left out have come back.
        returned = [job for job in (*self.fresh, *self.retries) if job.id in query.in_flight]
        self.fresh = [job for job in reversed(answer.fresh) if job.id not in in_flight]
        self.retries = [job for job in reversed(answer.retries) if job.id not in in_flight]
        for job in returned:
            self.put_first(job)
        self.has_more, self.read_at = len(answer.fresh) == query.limit, query.position
        misses_some = len(returned) < sum(id_ not in in_flight for id_ in query.in_flight)  # Put back as outdated.
        return not misses_some and bool(self.retries or not answer.retries)
