"""An engine's record of itself: when it began, that it is still there, and how it ended."""

import json
from typing import Any

from pickytui.model.batch import Heartbeat
from pickytui.model.values import CLOCK_SLACK, Ending
from pickytui.rules.robots import MAX_AGE
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_RETRY, ZERO, Host, Incident, Origin, Run, Url, Visit
from pickytui.store.writer import events

_DAY = 86_400
_RETRY_WAIT = 2.0


@prepared
def _beat(db: Database, now: float, elapsed: float, active: str | None) -> Any:
    return Run.update(seen_at=now, elapsed=db.greatest(Run.elapsed, elapsed), active=active)


def elapsed(db: Database) -> float:
    return float(db.value(Run.select(Run.elapsed)))


def begin(db: Database, *, shares_delays: bool) -> None:
    """Call this for the first engine of a run."""
    started, ending, seen_at = db.row(Run.select(Run.started_at, Run.ending, Run.seen_at))
    now = db.now()
    if seen_at is not None and seen_at > now + CLOCK_SLACK:
        restart_waits(db, seen_at)
        seen_at = now
    db.execute(Run.update(ending=None, message=None, active=None, started_at=now, seen_at=now))
    db.execute(Origin.update(held_until=0, holds=0).where(Origin.held_until > ZERO))  # A new run tries again.
    if started is not None and ending in (None, Ending.ERROR):  # The last requests may have gone unrecorded.
        restart_delays(db, now)
    elif seen_at and shares_delays:
        restart_delays(db, seen_at)
    events.note(db, "status", "", "engine started")


def restart_delays(db: Database, moment: float) -> None:
    """Count every host's delay from this moment, since it is not known whose turn was the last."""
    db.execute(Host.update(last_end=moment).where((Host.queued > ZERO) | (Host.last_end > moment - _DAY)))


def restart_waits(db: Database, clock_was: float) -> None:
    """The clock has jumped from that time. Each wait starts again, so none is cut short or endless."""
    now = db.now()
    is_waiting = Host.not_before > min(clock_was, now)
    db.execute(Host.update(not_before=Host.not_before - Host.last_end + now, last_end=now).where(is_waiting))
    db.execute(Host.update(shared_due=0, last_end=now).where(Host.last_end > min(clock_was, now) - _DAY))
    db.execute(Url.update(not_before=now + _RETRY_WAIT).where(IS_RETRY, Url.not_before > now + _RETRY_WAIT))
    db.execute(Origin.update(robots_at=now - MAX_AGE).where(Origin.robots_at > now))
    for time in (Origin.held_until, Origin.watched_since, Visit.news_at, Incident.began_at, Incident.round_at):
        db.execute(time.model.update({time: now}).where(time > now))


def beat(db: Database, heartbeat: Heartbeat, recrawl_at: float | None, *, may_rest: bool) -> None:
    """An engine that may now rest for long says so with a null in place of an empty list of requests."""
    is_current = heartbeat.recrawl_at == recrawl_at  # Otherwise a recrawl has just set the time back.
    active = None if db.is_shared else json.dumps(heartbeat.active)  # Each worker has a row for its own.
    if may_rest and not heartbeat.active:
        active = None
    db.execute(_beat(db, db.now(), heartbeat.elapsed if is_current else 0.0, active))


def end(db: Database, ending: Ending, message: str) -> None:
    """Call this for the last engine of a run."""
    db.execute(Run.update(ending=ending.value, message=message, active=None))
    events.note(db, "done", ending.value, message)
