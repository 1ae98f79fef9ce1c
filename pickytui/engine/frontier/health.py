"""Telling a broken URL from a host that is down, and that from our own network being down.

The evidence is a probe: asking again for a page that is known to work.
"""

import random
from collections import deque
from collections.abc import Callable

from pickytui.config.settings import SettingsHolder
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.model.batch import Batch, DeadOrigin
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import split
from pickytui.model.values import Result, State
from pickytui.rules.politeness import hold_time, retry_wait
from pickytui.rules.retries import MANY_QUEUED, NEVER_WORKS, has_retry_left, looks_down, turns_robots_away
from pickytui.util.units import show_seconds

_SUSPICIOUS = 3  # Failures in a row. For a probe, each good one doubles this, up to four times.
# Where no page is known to work, three more URLs are tried from these places in the queue. Broken URLs
# come in runs; a host is taken to be down only if those fail too.
_SAMPLES = (1.0, 0.5, 0.25)
_WITNESSES = 2  # One page that worked may break like any other.
_UNTIL_RELEASED = 86_400.0


def sample_position(queue: OriginQueue) -> float | None:
    extra = queue.failing - _SUSPICIOUS
    return _SAMPLES[extra % len(_SAMPLES)] if extra >= 0 else None


def _is_home(url: str) -> bool:
    """A cache may go on serving the home page of a site that is down, so that is the weakest witness."""
    return split(url)[1] == "/"


class Health:
    def __init__(self, settings: SettingsHolder, in_flight: InFlight, batch: Batch, now: Callable[[], float]) -> None:
        self._settings, self._in_flight, self._batch, self._now = settings, in_flight, batch, now

        self._recent: dict[bool, deque[OriginQueue]] = {True: deque(maxlen=2), False: deque(maxlen=2)}  # By `in_scope`.

    def served(self, queue: OriginQueue, url: str) -> None:
        """Remember a page that works. The store gets the first few, and so is not written to for each."""
        stored = queue.good_urls
        if url not in stored:
            queue.good_urls = tuple(sorted((url, *stored), key=_is_home))[:_WITNESSES]
            if len(stored) < _WITNESSES or any(map(_is_home, stored)):
                self._batch.update_origin(queue.id, good_urls=" ".join(queue.good_urls))
        queue.has_answered = True
        if queue not in (recent := self._recent[queue.in_scope]):
            recent.appendleft(queue)

    def probes_for_failure(self, queue: OriginQueue, result: Result) -> list[str]:
        """What to ask for, until one works, before a server's failure is settled."""
        if result.status in NEVER_WORKS or (result.status == 429 and not queue.in_scope):
            return []
        is_final = not has_retry_left(result, self._settings.current.retries)
        is_suspicious = queue.holds > 0 or queue.unprobed + 1 >= _SUSPICIOUS << min(queue.good_probes, 4)
        # A 500 can wait for a later probe to bring it back, unless the crawl may end before that.
        cannot_wait = is_final and (result.status != 500 or queue.host.counts.queued < MANY_QUEUED)
        if not (cannot_wait or (is_suspicious and result.status != 429)):
            return []
        others = [url for url in queue.good_urls if url not in (result.job.url, result.job.fetch_as)]
        # The home page overrules another witness only after a hold.
        return others[:1] + [url for url in others[1:] if queue.holds or not _is_home(url)]

    def probe_of_network(self, queue: OriginQueue, result: Result | None, *, permanent: bool) -> str | None:
        """What to ask for before an outside origin that never answered is called dead. `result` is None for a miss."""
        if queue.in_scope or queue.has_answered or permanent:
            return None
        if result is None and not self.is_last_miss(queue, permanent=False):
            return None
        if result and (result.status is not None or has_retry_left(result, self._settings.current.retries)):
            return None
        # Another outside site comes first, since the crawl's own may be on this side of the outage.
        others = (other for other in (*self._recent[False], *self._recent[True]) if other is not queue)
        return next((f"{other.origin}/robots.txt" for other in others if not other.host.paused), None)

    def answered(self, queue: OriginQueue) -> None:
        """The origin is up."""
        if queue.needs_user:
            return  # This page was under way when the login was found to be lost.
        if queue.holds or queue.misses:
            self._batch.update_origin(queue.id, holds=0, held_until=0, trouble=None, trouble_reason=None)
        if queue.holds:
            self._batch.log("host", queue.origin, "answers again", self._now())
        queue.misses = queue.failing = queue.holds = queue.unprobed = 0
        queue.failed, queue.held_until = (), 0

    def is_last_miss(self, queue: OriginQueue, *, permanent: bool) -> bool:
        return permanent or queue.misses >= self._settings.current.retries or queue.holds > 0

    def missed(self, lease: Lease, cause: Cause, what: str = "", *, permanent: bool, status: int | None = None) -> None:
        """Nothing was reached, through no fault of a URL. Back off, and hold when the retries are spent."""
        queue, now, trouble = lease.queue, self._now(), f"{what}{cause}"
        if lease.is_up is None and lease.started < queue.troubled_at:
            return  # It was under way when the trouble was first seen.
        queue.troubled_at = now
        if not self.is_last_miss(queue, permanent=permanent):
            queue.misses += 1
            queue.rest_until = now + retry_wait(queue.misses, random.random())
            self._batch.update_origin(
                queue.id, held_until=queue.rest_until, trouble=trouble, trouble_reason=cause.reason.value
            )
            self._batch.log("error", queue.origin, f"{trouble}; it will be tried again", now)
        elif lease.is_up is False:
            trouble += ", and a site that worked is gone too, so our own network may be down"
            self._hold(queue, Cause(Reason.DISCONNECTED), trouble)
        elif queue.in_scope or (queue.has_answered and not queue.holds):
            self._hold(queue, cause, trouble)
        else:  # Links to it are only being tested, and its being down is the answer.
            queue.misses, queue.suspended = 0, True
            self._batch.update_origin(queue.id, held_until=0, trouble=None, trouble_reason=None)
            if turns_robots_away(status, cause):
                cause = Cause(Reason.UNVERIFIED, trouble)
            self._batch.dead_origins.append(DeadOrigin(queue.id, cause, list(self._in_flight.ids(queue))))

    def failed(self, lease: Lease, result: Result, cause: Cause) -> None:
        """The server failed on a URL. The result becomes a retry if one is left, or if the host is to blame."""
        queue, retries = lease.queue, self._settings.current.retries
        if lease.bad_witnesses:
            queue.good_urls = tuple(url for url in queue.good_urls if url not in lease.bad_witnesses)
            self._batch.update_origin(queue.id, good_urls=" ".join(queue.good_urls))
        has_witness = any(
            url != result.job.url and (result.status == 500 or not _is_home(url)) for url in queue.good_urls
        )
        if lease.is_up is False or has_witness:
            excused = self._judge_by_probe(lease, result, cause)
        else:
            queue.unprobed = 0 if lease.is_up else queue.unprobed + 1
            excused = looks_down(result, retries, queue.host.counts.queued) and self._blames_host(lease, result, cause)
        if excused or has_retry_left(result, retries):
            result.state = State.QUEUED
            result.retry_at = result.at + retry_wait(result.job.attempts + 1, random.random())

    def _judge_by_probe(self, lease: Lease, result: Result, cause: Cause) -> bool:
        """Returns whether the URL is excused."""
        queue = lease.queue
        if lease.is_up:
            queue.good_probes += 1
            self.answered(queue)
            return False
        if lease.is_up is None and result.status == 429:
            return self._blames_host(lease, result, cause)
        queue.unprobed += 1
        queue.failed += (result.job.id,)
        if lease.is_up is False and queue.held_until <= self._now():
            self._batch.requeue += queue.failed
            queue.failed, queue.good_probes = (), 0
            self._hold(queue, cause, f"{cause}, and a page that worked fails too")
        return queue.held_until > self._now()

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
