"""Which failures are worth another try, and which of them tell against the whole host."""

from pickytui.model.reasons import BROKEN_OFF, Cause, Reason
from pickytui.model.values import Result, State

#: Statuses below 500 that say nothing of the page itself.
TRY_LATER = (408, 425, 429)
_DOWN = (429, 502, 503, 504, *range(520, 531))  # From 520 on, a CDN says that it cannot reach the site.
NOT_FOUND = (404, 410)
NEVER_WORKS = (501, 505, 999)
MANY_QUEUED = 25
TURNED_AWAY = (401, 402, 403, 429, 999)


def is_server_trouble(result: Result) -> bool:
    """Whether the site was reached and failed, rather than gave its answer about the page."""
    if result.state is not State.FAILED or result.cause is None:
        return False
    status = result.status or 0
    return result.cause.reason in BROKEN_OFF or (
        result.cause.reason is Reason.STATUS and (status >= 500 or status in TRY_LATER)
    )


def looks_down(result: Result, retries: int, queued: int) -> bool:
    """A 500 is usually one URL's fault, so it tells against the host only while much else is at stake."""
    much_at_stake = retries > 0 and queued >= MANY_QUEUED
    return result.status is None or result.status in _DOWN or (result.status == 500 and much_at_stake)


def turns_robots_away(status: int | None, cause: Cause) -> bool:
    """Whether a failure says nothing of how the URL answers a person."""
    return cause.reason is Reason.CHALLENGE or status in TURNED_AWAY


def has_retry_left(result: Result, retries: int) -> bool:
    return result.job.attempts < retries and result.status not in NEVER_WORKS
