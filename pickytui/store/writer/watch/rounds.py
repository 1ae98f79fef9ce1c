"""Judging again what was kept out: once in each recrawl, and once in each round of a watch."""

import time
from typing import Any

from peewee import fn

from pickytui.model.reasons import Reason
from pickytui.model.values import State
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_QUEUED, IS_TRAPPED, ZERO, Control, Derived, Tally, Trap, Url, Visit
from pickytui.store.writer.url_updates import requeue
from pickytui.store.writer.urls import UrlWriter

_SAMPLES = 3
_SHARE = 100  # A watch spends at most one part in so many on beginning rounds.


@prepared
def _latest_round(db: Database) -> Any:
    return Derived.select(db.greatest(Derived.round_at, Control.select(Control.created_at)))


def begin_round(urls: UrlWriter, older_than: float) -> int:
    """Queue a few of the URLs that robots.txt or a trap kept out, if the latest round is so old. Returns how many."""
    db = urls.db
    if 0 <= db.now() - db.value(_latest_round(db)) < older_than:
        return 0
    db.execute(Derived.update(round_at=db.now()))
    urls.counters.write(db)
    samples = _refused_by_robots(urls)
    for family in db.column(Trap.select(Trap.id).where(Trap.released == ZERO, Trap.count > ZERO)):
        held = Url.select(Url.id).where(IS_TRAPPED, Url.family == family)
        # A key is a hash, so they come from all over the family.
        samples += db.column(
            held.order_by(IS_QUEUED.desc(), fn.coalesce(Url.tried_at, ZERO), Url.key + ZERO).limit(_SAMPLES)
        )
    return requeue(urls, db.among(Url.id, samples) & ~IS_QUEUED)


def _refused_by_robots(urls: UrlWriter) -> list[int]:
    """One URL of each origin that no other visit would have its robots.txt read for."""
    db, other = urls.db, Url.alias()
    hosts = Tally.select(Tally.host_id).where(Tally.state == State.SKIPPED.value, Tally.reason == Reason.ROBOTS.value)
    refused = Url.select(Url.origin_id, fn.min(Url.id)).where(Url.host_id.in_(hosts), Url.reason == Reason.ROBOTS.value)
    firsts = dict(db.rows(refused.group_by(Url.origin_id)))
    visited: Any
    if urls.rules.settings.watch:
        visited = Visit.select(Visit.origin_id).where(db.among(Visit.origin_id, list(firsts)), Visit.due.is_null(False))
    else:
        visited = other.select(other.origin_id).where(other.queued == 1, other.host_id.in_(hosts))
    return [firsts[origin_id] for origin_id in firsts.keys() - set(db.column(visited.distinct()))]


class WatchRounds:
    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._not_before = urls, 0.0

    def due_at(self) -> float:
        db, settings = self._urls.db, self._urls.rules.settings
        if not settings.watch:
            return float("inf")
        now = db.now()
        latest: float = db.value(_latest_round(db))
        return max(latest + settings.every if latest <= now else 0, now + self._not_before - time.monotonic())

    def begin_if_due(self) -> None:
        if self.due_at() <= self._urls.db.now():
            started = time.monotonic()
            begin_round(self._urls, self._urls.rules.settings.every)
            self._not_before = started + _SHARE * (time.monotonic() - started)
