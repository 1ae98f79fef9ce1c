"""The further events that listeners of the HTTP API get: what is waited for, and what is being fetched."""

from collections.abc import Callable

from pickytui.engine.frontier.frontier import Frontier
from pickytui.model.batch import Batch
from pickytui.model.values import Job
from pickytui.util.units import show_seconds


class DetailedLog:
    def __init__(self, frontier: Frontier, batch: Batch, now: Callable[[], float]) -> None:
        self._frontier, self._batch, self._now = frontier, batch, now
        self._announced: dict[int, int] = {}  # The id of the latest URL, by origin.

    def hosts_committed(self, host_ids: list[int]) -> None:
        for job, seconds in self._frontier.upcoming(host_ids):
            self._waiting(job, seconds)

    def fetching(self, job: Job) -> None:
        self._waiting(job, 0)
        self._batch.log("fetching", job.url, "", self._now())

    def _waiting(self, job: Job, seconds: float) -> None:
        if self._announced.get(job.origin_id) != job.id:
            self._announced[job.origin_id] = job.id
            data = {"delay_s": round(seconds, 3), "queue": self._frontier.queued}
            self._batch.log("waiting", job.url, f"in {show_seconds(seconds)}", self._now(), data)
