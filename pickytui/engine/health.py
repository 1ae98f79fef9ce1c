"""Telling a host that is down from a URL that is broken, and holding the host when it is."""

import random

from pickytui.engine.hosts import Lane, Turn
from pickytui.model.reasons import Cause, Reason
from pickytui.rules.politeness import hold_time, retry_wait
from pickytui.store.ledger import Ledger
from pickytui.util.units import show_seconds

# After three URLs fail in a row, three more are tried from these places in the queue. Broken URLs
# come in runs; a host is taken to be down only if those fail too.
_SUSPICIOUS = 3
_SAMPLES = (1.0, 0.5, 0.25)


def sample_position(lane: Lane) -> float | None:
    extra = lane.failing - _SUSPICIOUS
    return _SAMPLES[extra % len(_SAMPLES)] if extra >= 0 else None


class Health:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.given_back: list[int] = []  # To be queued again, once their failures are committed.

    def answered(self, lane: Lane) -> None:
        """A page was served, so the origin is up."""
        if lane.holds or lane.misses:
            with self._ledger.transaction():
                self._ledger.save_origin(lane.id, holds=0, held_until=0, trouble=None, trouble_reason=None)
                if lane.holds:
                    self._ledger.log("host", lane.origin, "answers again")
        lane.misses = lane.failing = lane.holds = 0
        lane.failed, lane.held_until = (), 0

    def _is_outside(self, lane: Lane) -> bool:
        """Links to such a site are only being tested, and its being down is the answer."""
        return not self._ledger.intake.rules.scope.reaches(lane.origin)

    def is_last_miss(self, lane: Lane, cause: Cause) -> bool:
        retries = self._ledger.intake.rules.settings.retries
        return lane.misses >= retries or bool(lane.holds) or "certificate" in cause.detail

    def missed(self, lane: Lane, turn: Turn, cause: Cause, now: float, what: str = "") -> None:
        """Nothing was reached, through no fault of a URL. Back off, and hold when the retries are spent."""
        if turn.started < lane.troubled_at:
            return  # It was under way when the trouble was first seen.
        lane.troubled_at = now
        if self.is_last_miss(lane, cause) and self._is_outside(lane):
            lane.misses, lane.jobs = 0, []
            with self._ledger.transaction():
                self._ledger.save_origin(lane.id, held_until=0, trouble=None, trouble_reason=None)
                self._ledger.fail_queued(lane.id, cause, lane.out)
            return
        if self.is_last_miss(lane, cause):
            self._hold(lane, cause.reason, f"{what}{cause}", now)
            return
        lane.misses += 1
        lane.rest_until = now + retry_wait(lane.misses, random.random())
        with self._ledger.transaction():
            self._ledger.save_origin(
                lane.id, held_until=lane.rest_until, trouble=f"{what}{cause}", trouble_reason=cause.reason
            )
            self._ledger.log("error", lane.origin, f"{what}{cause}; it will be tried again")

    def failed(self, turn: Turn, url_id: int, first_try: bool, cause: Cause, now: float) -> bool:
        """A URL failed as it would on a host that is down. Returns whether the host takes the blame."""
        lane = turn.lane
        if not (first_try or lane.holds) or self._is_outside(lane):
            return False
        lane.failed += (url_id,)
        if turn.started < lane.troubled_at:  # Requests that fail side by side are one piece of evidence.
            return lane.held_until > now
        lane.troubled_at = now
        lane.failing += 1
        if lane.failing < _SUSPICIOUS + len(_SAMPLES):
            return False
        self.given_back += lane.failed
        lane.failed = ()
        self._hold(lane, cause.reason, f"several URLs in a row failed, the last with: {cause}", now)
        return True

    def _hold(self, lane: Lane, reason: Reason, trouble: str, now: float) -> None:
        lane.holds += 1
        lane.held_until = now + hold_time(lane.holds)
        with self._ledger.transaction():
            self._ledger.save_origin(
                lane.id, holds=lane.holds, held_until=lane.held_until, trouble=trouble, trouble_reason=reason
            )
            self._ledger.log("held", lane.origin, f"{trouble}; held for {show_seconds(hold_time(lane.holds))}")
