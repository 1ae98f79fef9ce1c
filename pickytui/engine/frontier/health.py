"""Telling a host that is down from a URL that is broken, and holding the host when it is."""

import random
from collections.abc import Callable

from pickytui.config.settings import SettingsHolder
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.model.batch import Batch, DeadOrigin
from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import Result, State
from pickytui.rules.politeness import hold_time, retry_wait
from pickytui.rules.retries import has_retry_left, looks_down, turns_robots_away
from pickytui.util.units import show_seconds

# After three URLs fail in a row, three more are tried from these places in the queue. Broken URLs
# come in runs; a host is taken to be down only if those fail too.
_SUSPICIOUS = 3
_SAMPLES = (1.0, 0.5, 0.25)
_UNTIL_RELEASED = 86_400.0


def sample_position(queue: OriginQueue) -> float | None:
    extra = queue.failing - _SUSPICIOUS
    return _SAMPLES[extra % len(_SAMPLES)] if extra >= 0 else None


class Health:
    def __init__(self, settings: SettingsHolder, in_flight: InFlight, batch: Batch, now: Callable[[], float]) -> None:
        self._settings, self._in_flight, self._batch, self._now = settings, in_flight, batch, now

    def answered(self, queue: OriginQueue) -> None:
        """A page was served, so the origin is up."""
        if queue.needs_user:
            return  # This page was under way when the login was found to be lost.
        if queue.holds or queue.misses:
            self._batch.update_origin(queue.id, holds=0, held_until=0, trouble=None, trouble_reason=None)
        if queue.holds:
            self._batch.log("host", queue.origin, "answers again", self._now())
        queue.misses = queue.failing = queue.holds = 0
        queue.failed, queue.held_until = (), 0

    def is_last_miss(self, queue: OriginQueue, *, permanent: bool) -> bool:
        return permanent or queue.misses >= self._settings.current.retries or queue.holds > 0

    def missed(self, lease: Lease, cause: Cause, what: str = "", *, permanent: bool, status: int | None = None) -> None:
        """Nothing was reached, through no fault of a URL. Back off, and hold when the retries are spent."""
        queue, now, trouble = lease.queue, self._now(), f"{what}{cause}"
        if lease.started < queue.troubled_at:
            return  # It was under way when the trouble was first seen.
        queue.troubled_at = now
        if not self.is_last_miss(queue, permanent=permanent):
            queue.misses += 1
            queue.rest_until = now + retry_wait(queue.misses, random.random())
            self._batch.update_origin(
                queue.id, held_until=queue.rest_until, trouble=trouble, trouble_reason=cause.reason.value
            )
            self._batch.log("error", queue.origin, f"{trouble}; it will be tried again", now)
        elif queue.in_scope:
            self._hold(queue, cause, trouble)
        else:  # Links to it are only being tested, and its being down is the answer.
            queue.misses, queue.suspended = 0, True
            self._batch.update_origin(queue.id, held_until=0, trouble=None, trouble_reason=None)
            if turns_robots_away(status, cause):
                cause = Cause(Reason.UNVERIFIED, trouble)
            self._batch.dead_origins.append(DeadOrigin(queue.id, cause, list(self._in_flight.ids(queue))))

    def failed(self, lease: Lease, result: Result, cause: Cause) -> None:
        """The server failed on a URL. The result becomes a retry if one is left, or if the host is to blame."""
        retries = self._settings.current.retries
        excused = looks_down(result, retries, lease.queue.host.counts.queued) and self._blames_host(
            lease, result, cause
        )
        if excused or has_retry_left(result, retries):
            result.state = State.QUEUED
            result.retry_at = result.at + retry_wait(result.job.attempts + 1, random.random())

    def _blames_host(self, lease: Lease, result: Result, cause: Cause) -> bool:
        queue, now = lease.queue, self._now()
        if not queue.in_scope or (result.job.attempts and not queue.holds):
            return False
        queue.failed += (result.job.id,)
        if lease.started < queue.troubled_at:  # Requests that fail side by side are one piece of evidence.
            return queue.held_until > now
        queue.troubled_at = now
        queue.failing += 1
        if queue.failing < _SUSPICIOUS + len(_SAMPLES):
            return False
        self._batch.requeue += queue.failed
        queue.failed = ()
        self._hold(queue, cause, f"several URLs in a row failed, the last with: {cause}")
        return True

    def hold_until_released(self, queue: OriginQueue, cause: Cause) -> None:
        """For trouble that time does not mend."""
        if not queue.needs_user or queue.held_until <= self._now():
            queue.needs_user = True
            self._hold(queue, cause, str(cause), _UNTIL_RELEASED)

    def _hold(self, queue: OriginQueue, cause: Cause, trouble: str, seconds: float | None = None) -> None:
        queue.holds += 1
        seconds = seconds or hold_time(queue.holds)
        queue.held_until = self._now() + seconds
        self._batch.update_origin(
            queue.id, holds=queue.holds, held_until=queue.held_until, trouble=trouble, trouble_reason=cause.reason.value
        )
        self._batch.log("held", queue.origin, f"{trouble}; held for {show_seconds(seconds)}", self._now())
