"""Judging again what was kept out: once in each recrawl, and once in each round of a watch."""

import time
from typing import Any

from peewee import fn

from pickytui.model.compression import unpack_text
from pickytui.model.reasons import Reason
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.families import is_combination
from pickytui.rules.fingerprints import fingerprints
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.content import BODY_FOR_TEXT
from pickytui.store.schema import IS_QUEUED, IS_TRAPPED, ZERO, Content, Control, Derived, Page, Tally, Trap, Url, Visit
from pickytui.store.writer.url_updates import judge_again, requeue
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.views import ViewTrials

_SAMPLES = 3
_SIBLINGS = 1000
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


def judge_sample(urls: UrlWriter, views: ViewTrials, result: Result) -> bool:
    """Nothing is stored of a held URL's answer. If it brings something new, its family is crawled and judged afresh.

    Returns whether that is so.
    """
    db, job = urls.db, result.job
    if not result.parsed or job.family is None or job.family not in urls.rules.traps:
        return False
    is_view = bool(job.flags & UrlFlag.VIEW)
    if views.is_view(result, _unknown_links(urls, result)) if is_view else _repeats_family(db, result):
        return False
    views.forget(job.family)
    urls.log("trap", urls.rules.traps.pop(job.family), f"no longer held: {job.url} brings something new")
    judge_again(urls, IS_TRAPPED & (Url.family == job.family))
    db.execute(Trap.delete().where(Trap.id == job.family))
    return True


def _unknown_links(urls: UrlWriter, result: Result) -> list[str]:
    known, flags = urls.look_up(result.page.keys), result.job.flags & UrlFlag.TRUSTED | UrlFlag.FOLLOW | UrlFlag.LINKED
    links = zip(result.page.links, result.page.keys, strict=True)
    unknown = (url for url, key in links if key not in known and key not in result.page.embedded)
    return [url for url in unknown if not urls.rules.refusal(url, result.job.depth + 1, 0, flags, None)]


def _repeats_family(db: Database, result: Result) -> bool:
    job, unseen = result.job, set(result.page.fingerprints)
    by_word = not job.flags & UrlFlag.VOUCHED and is_combination(job.url, job.family)
    siblings = (
        Url.select(Page.id)
        .join(Page, on=Page.url_id == Url.id)
        .where(Url.host_id == job.host_id, Url.family == job.family)
    )
    for page_id in db.column(siblings.order_by(Url.id.desc()).limit(_SIBLINGS)):
        stored = Page.select(Page.title, Content.text, BODY_FOR_TEXT).join(Content, on=Content.id == Page.id)
        title, *packed = db.row(stored.where(Page.id == page_id))
        unseen -= fingerprints(title or "", unpack_text(*packed), by_word=by_word)
        if not unseen:
            break
    return not unseen
