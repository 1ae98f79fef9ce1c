"""Telling a broken URL from a host that is down, and that from our own network being down.

The evidence is a probe: asking again for a page that is known to work.
"""

import random
from collections import deque

from pickytui.engine.context import Context
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.model.batch import DeadOrigin
from pickytui.model.reasons import UNREACHED, Cause, Reason
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.politeness import hold_time, retry_wait
from pickytui.rules.retries import has_retry_left, is_server_trouble, looks_down, turns_robots_away
from pickytui.util.units import show_seconds

_UNTIL_RELEASED = 86_400.0


def _blamed(cause: Cause, status: int | None) -> Reason:
    """The reason to store for an origin in trouble. One that turns robots away is not down."""
    return Reason.UNVERIFIED if turns_robots_away(status, cause) else cause.reason


def _is_refusal(queue: OriginQueue, result: Result) -> bool:
    """On a revisit it is judged as an incident."""
    return result.status == 403 and queue.in_scope and not result.job.flags & UrlFlag.REVISIT


class Health:
    def __init__(self, context: Context, in_flight: InFlight) -> None:
        self._settings, self._batch, self._now = context
        self._in_flight = in_flight
        self._recent: dict[bool, deque[OriginQueue]] = {True: deque(maxlen=2), False: deque(maxlen=2)}  # By `in_scope`.

    def served(self, queue: OriginQueue, url: str) -> None:
        if queue.health.add_witness(url):
            self._batch.update_origin(queue.id, good_urls=" ".join(queue.health.good_urls))
        if queue not in (recent := self._recent[queue.in_scope]):
            recent.appendleft(queue)

    def probes_for_failure(self, queue: OriginQueue, result: Result) -> list[str]:
        """Pages that are known to work, if the result cannot be judged without asking. Set `lease.is_up`."""
        if not is_server_trouble(result) or (result.status == 429 and not queue.in_scope):
            return []
        return queue.health.probes_for(result, self._settings.current.retries, queue.host.counts.queued)

    def probe_for_refusal(self, queue: OriginQueue, result: Result) -> str | None:
        """A page that is known to work, after many answers of 403. Set `lease.is_up`."""
        return queue.health.probe_for_refusal() if _is_refusal(queue, result) else None

    def probe_of_network(self, queue: OriginQueue, result: Result) -> str | None:
        """A URL on another host, from which any answer shows that our own network is up. Set `lease.is_up`."""
        if result.cause and result.cause.reason in UNREACHED:
            return self.probe_for_miss(queue, permanent=result.permanent)
        is_last = is_server_trouble(result) and not has_retry_left(result, self._settings.current.retries)
        return self._other_site(queue) if is_last and result.status is None else None

    def probe_for_miss(self, queue: OriginQueue, *, permanent: bool) -> str | None:
        return self._other_site(queue) if not permanent and self.is_last_miss(queue, permanent=False) else None

    def _other_site(self, queue: OriginQueue) -> str | None:
        """What to ask for before an outside origin that never answered is called dead."""
        if queue.in_scope or queue.health.has_answered:
            return None
        # Another outside site comes first, since the crawl's own may be on this side of the outage.
        others = (other for other in (*self._recent[False], *self._recent[True]) if other is not queue)
        return next((f"{other.origin}/robots.txt" for other in others if not other.host.paused), None)

    def answered(self, queue: OriginQueue) -> None:
        """The origin is up."""
        if queue.health.needs_user:
            return  # This page was under way when the login was found to be lost.
        if queue.health.holds or queue.health.misses:
            self._batch.update_origin(queue.id, holds=0, held_until=0, trouble=None, trouble_reason=None)
        if queue.health.holds:
            self._batch.log("host", queue.origin, "answers again", self._now())
        queue.health.recover()

    def gave_answer(self, lease: Lease, result: Result) -> None:
        """The server has answered about the URL. If it has in fact shut us out, the result becomes a retry."""
        queue, health = lease.queue, lease.queue.health
        if not _is_refusal(queue, result):
            self.answered(queue)
        elif lease.is_up is False or (health.holds and health.held_until > self._now() and not health.needs_user):
            result.state, result.retry_at = State.QUEUED, result.at
            if health.held_until <= self._now():
                self._batch.requeue += health.refused
                health.refused, health.good_probes = (), 0
                self._hold(queue, Reason.UNVERIFIED, f"{result.cause}, and a page that worked is refused too")
        else:
            health.refused = () if lease.is_up else (*health.refused, result.job.id)
            health.good_probes += bool(lease.is_up)
            self.answered(queue)

    def is_last_miss(self, queue: OriginQueue, *, permanent: bool) -> bool:
        return permanent or queue.health.misses >= self._settings.current.retries or queue.health.holds > 0

    def missed(self, lease: Lease, cause: Cause, what: str = "", *, permanent: bool, status: int | None = None) -> None:
        """Nothing was reached, through no fault of a URL. Back off, and hold when the retries are spent.

        `what` names the request, if it was for no page.
        """
        queue, now, trouble = lease.queue, self._now(), f"{cause}, for {what}" if what else str(cause)
        reason = _blamed(cause, status)
        if lease.is_up is None and lease.started < queue.health.troubled_at:
            return  # It was under way when the trouble was first seen.
        queue.health.troubled_at = now
        if not self.is_last_miss(queue, permanent=permanent):
            queue.health.misses += 1
            queue.health.rest_until = now + retry_wait(queue.health.misses, random.random())
            self._batch.update_origin(
                queue.id, held_until=queue.health.rest_until, trouble=trouble, trouble_reason=reason.value
            )
            self._batch.log("error", queue.origin, f"{trouble}; it will be tried again", now)
        elif lease.is_up is False:
            trouble += ", and a site that worked is gone too, so our own network may be down"
            self._hold(queue, Reason.DISCONNECTED, trouble)
        elif queue.in_scope or (queue.health.has_answered and not queue.health.holds):
            self._hold(queue, reason, trouble)
        else:  # Links to it are only being tested, and its being down is the answer.
            queue.health.misses, queue.suspended = 0, True
            self._batch.update_origin(queue.id, held_until=0, trouble=None, trouble_reason=None)
            if turns_robots_away(status, cause):
                cause = Cause(Reason.UNVERIFIED, trouble)
            self._batch.dead_origins.append(DeadOrigin(queue.id, cause, list(self._in_flight.ids(queue))))

    def failed(self, lease: Lease, result: Result, cause: Cause) -> None:
        """The server failed on a URL. The result becomes a retry if one is left, or if the host is to blame."""
        queue, retries = lease.queue, self._settings.current.retries
        if lease.bad_witnesses:
            queue.health.good_urls = tuple(url for url in queue.health.good_urls if url not in lease.bad_witnesses)
            self._batch.update_origin(queue.id, good_urls=" ".join(queue.health.good_urls))
        if lease.is_up is False or queue.health.has_witness_for(result):
            excused = self._judge_by_probe(lease, result, cause)
        else:
            queue.health.unprobed = 0 if lease.is_up else queue.health.unprobed + 1
            excused = looks_down(result, retries, queue.host.counts.queued) and self._blames_host(lease, result, cause)
        if excused or has_retry_left(result, retries):
            result.state = State.QUEUED
            result.retry_at = result.at + retry_wait(result.job.attempts + 1, random.random())

    def _judge_by_probe(self, lease: Lease, result: Result, cause: Cause) -> bool:
        """Returns whether the URL is excused."""
        queue = lease.queue
        if lease.is_up:
            queue.health.good_probes += 1
            self.answered(queue)
            return False
        if lease.is_up is None and result.status == 429:
            return self._blames_host(lease, result, cause)
        queue.health.unprobed += 1
        queue.health.failed += (result.job.id,)
        if lease.is_up is False and queue.health.held_until <= self._now():
            self._batch.requeue += queue.health.failed
            queue.health.failed, queue.health.good_probes = (), 0
            self._hold(queue, _blamed(cause, result.status), f"{cause}, and a page that worked fails too")
        return queue.health.held_until > self._now()

    def _blames_host(self, lease: Lease, result: Result, cause: Cause) -> bool:
        queue, now = lease.queue, self._now()
        if not queue.in_scope or (result.job.attempts and not queue.health.holds):
            return False
        queue.health.failed += (result.job.id,)
        if lease.started < queue.health.troubled_at:  # Requests that fail side by side are one piece of evidence.
            return queue.health.held_until > now
        queue.health.troubled_at = now
        queue.health.failing += 1
        if not queue.health.has_failed_everywhere:
            return False
        self._batch.requeue += queue.health.failed
        queue.health.failed = ()
        self._hold(queue, _blamed(cause, result.status), f"{cause}, after several failures in a row")
        return True

    def hold_until_released(self, queue: OriginQueue, cause: Cause) -> None:
        """For trouble that time does not mend."""
        if not queue.health.needs_user or queue.health.held_until <= self._now():
            queue.health.needs_user = True
            self._hold(queue, cause.reason, str(cause), _UNTIL_RELEASED)

    def _hold(self, queue: OriginQueue, reason: Reason, trouble: str, seconds: float | None = None) -> None:
        queue.health.holds += 1
        seconds = seconds or hold_time(queue.health.holds)
        queue.health.held_until = self._now() + seconds
        self._batch.update_origin(
            queue.id,
            holds=queue.health.holds,
            held_until=queue.health.held_until,
            trouble=trouble,
            trouble_reason=reason.value,
        )
        self._batch.log("held", queue.origin, f"{trouble}; held for {show_seconds(seconds)}", self._now())
