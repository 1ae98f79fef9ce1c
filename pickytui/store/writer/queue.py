"""Reading the queue for the engine: hosts with work, and their next URLs."""

import json
from collections.abc import Iterable
from typing import Any

from peewee import JOIN, SQL, Select, fn

from pickytui.model.compression import unpack
from pickytui.model.queue import Counts, HostQuery, LoadedHosts, NextUrls, OriginRow, Remaining, UrlQuery
from pickytui.model.reasons import Reason
from pickytui.model.urls import split
from pickytui.model.values import Errand, Job, OldPage, State, UrlFlag
from pickytui.rules.admission import Rules
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.errands import errands
from pickytui.store.queries.host_rows import is_full
from pickytui.store.schema import (
    IS_FRESH,
    IS_QUEUED,
    IS_RETRY,
    IS_TRAPPED,
    ZERO,
    Content,
    Host,
    Origin,
    Page,
    RobotsFile,
    Url,
    literal,
)
from pickytui.store.writer.families import FamilyWriter
from pickytui.store.writer.link_texts import LinkTexts

_RETRIES_AT_ONCE = 16
_SAMPLED_AMONG = 2000
_URGENT_URLS = 100
_COUNT = fn.count(SQL("*"))
_ORIGINS = Host.select(
    *(Origin.id, Origin.name, Host.id, Host.name, Host.queued, Host.done, Host.retrying),
    *(Origin.robots_at, Origin.crawl_delay, Origin.holds, Origin.held_until),
    *(Host.paused, Host.own_delay, Host.own_limit, Host.strain, Host.last_end, Host.stretch, Host.not_before),
    *(Host.address, Host.proxy, Host.language, Origin.good_urls, Origin.member_url),
    RobotsFile.select(RobotsFile.private).where(RobotsFile.id == Origin.id),
    Host.dropped,
).join(Origin, on=Origin.host_id == Host.id)

# Hosts


@prepared
def _origins_of(db: Database, host_ids: list[int]) -> Any:
    return _ORIGINS.where(db.among(Host.id, host_ids))


@prepared
def _hosts_of(db: Database, origin_ids: list[int]) -> Any:
    return Origin.select(Origin.host_id).where(db.among(Origin.id, origin_ids))


@prepared
def _counts(db: Database, host_ids: list[int]) -> Any:
    counts = Host.select(Host.id, Host.queued, Host.done, Host.retrying, Host.bytes)
    return counts.where(db.among(Host.id, host_ids))


def load_hosts(db: Database, query: HostQuery) -> LoadedHosts:
    def origins_of(host_ids: list[int]) -> list[OriginRow]:
        return list(map(OriginRow._make, db.rows(_origins_of(db, host_ids)))) if host_ids else []

    scanned, urgent = [], []
    if query.scan_limit:
        with_work = Host.select(Host.id).where(Host.id > query.scan_after, Host.queued > ZERO)
        scanned = db.column(with_work.order_by(Host.id).limit(query.scan_limit))
    if query.urgent:
        queued = Url.select(Url.host_id).where(IS_QUEUED).limit(_URGENT_URLS)
        urgent = db.column(queued.where(Url.priority == ZERO).order_by(Url.id.desc()))
        urgent += db.column(queued.where(Url.priority < ZERO).order_by(Url.priority))
    by_origin = origins_of(hosts_of(db, query.origin_ids))
    return LoadedHosts(origins_of([*query.host_ids, *urgent, *scanned]), by_origin, scanned)


def hosts_of(db: Database, origin_ids: Iterable[int]) -> list[int]:
    return db.column(_hosts_of(db, ids)) if (ids := list(origin_ids)) else []


def host_counts(db: Database, host_ids: Iterable[int]) -> dict[int, Counts]:
    return {id_: Counts(*counts) for id_, *counts in db.rows(_counts(db, ids))} if (ids := list(host_ids)) else {}


def remaining_hosts(db: Database, host_limit: int | None) -> Remaining:
    counts = Host.select(
        _COUNT, fn.count(SQL("*")).filter(Host.paused != ZERO), fn.count(SQL("*")).filter(is_full(host_limit))
    )
    return Remaining(*db.row(counts.where(Host.queued > ZERO)))


def pages_by_language(db: Database) -> dict[str, int]:
    counts = Page.select(Page.language, _COUNT).where(Page.size > ZERO).group_by(Page.language)
    return {language or "": count for language, count in db.rows(counts)}


def pages_by_language_of_hosts(db: Database) -> dict[str, int]:
    """Much the same, and much quicker: all pages of a host count for the language of its latest."""
    counts = Host.select(Host.language, fn.sum(Host.fetched)).where(Host.fetched > ZERO).group_by(Host.language)
    return {language or "": count for language, count in db.rows(counts)}


@prepared
def _robots_file(_db: Database, origin_id: int) -> Any:
    return RobotsFile.select(RobotsFile.body, RobotsFile.private).where(RobotsFile.id == origin_id)


def robots_file(db: Database, origin_id: int) -> tuple[bytes | None, bool]:
    """The stored robots.txt, if there is one, and whether a private address served it."""
    row = db.row(_robots_file(db, origin_id))
    return (unpack(row[0]), bool(row[1])) if row else (None, False)


# URLs


def _jobs(db: Database, index: str, origin_id: int, in_flight: list[int]) -> Any:
    referrer = Url.alias()
    columns = (
        *(Url.id, Url.key, Url.url, Url.host_id, Url.origin_id, Url.fetch_as, Url.depth, Url.priority, Url.hops),
        *(Url.flags, Url.family, Url.attempts, Url.not_before, Url.referrer_id, referrer.url, referrer.family),
        *(fn.coalesce(IS_TRAPPED, SQL("FALSE")), Url.tried_at.is_null(False)),
    )
    joined = Select([db.indexed_by(Url, index)], columns).join(
        referrer, JOIN.LEFT_OUTER, referrer.id == Url.referrer_id
    )
    return joined.where(Url.origin_id == origin_id, ~db.among(Url.id, in_flight))


@prepared
def _fresh(db: Database, origin_id: int, in_flight: list[int], limit: int, skip: int) -> Any:
    fresh = _jobs(db, "url_fresh", origin_id, in_flight).where(IS_FRESH)
    return fresh.order_by(Url.priority, Url.id).limit(limit).offset(skip)


@prepared
def _retries(db: Database, origin_id: int, in_flight: list[int]) -> Any:
    return _jobs(db, "url_retry", origin_id, in_flight).where(IS_RETRY).order_by(Url.not_before).limit(_RETRIES_AT_ONCE)


@prepared
def _count_fresh(db: Database, origin_id: int) -> Any:
    fresh = Select([db.indexed_by(Url, "url_fresh")], [Url.id]).where(Url.origin_id == origin_id, IS_FRESH)
    return Select([fresh.limit(_SAMPLED_AMONG).alias("fresh")], [_COUNT])


@prepared
def _validators(db: Database, url_ids: list[int], parse_fingerprint: int) -> Any:
    """A page that was parsed under other settings has none, since more may be wanted of it now.

    Nor has one whose latest answer was not believed: that may have replaced its saved file.
    """
    pages = Page.select(Page.url_id, Content.etag, Content.modified).join(Content, on=Content.id == Page.id)
    is_doubted = fn.coalesce(Url.error, literal("")).in_([literal(Reason.DOUBTED), literal(Reason.BLANK)])
    pages = (
        pages.switch(Page).join(Url, on=Url.id == Page.url_id).where(~is_doubted, Url.state == literal(State.FETCHED))
    )
    return pages.where(db.among(Page.url_id, url_ids), Page.parse_fingerprint == parse_fingerprint, Page.status < 300)


@prepared
def _renderings(db: Database, url_ids: list[int]) -> Any:
    pages = Page.select(Page.url_id, Content.rendering).join(Content, on=Content.id == Page.id)
    return pages.where(db.among(Page.url_id, url_ids), Content.rendering.is_null(False))


@prepared
def _old_pages(db: Database, url_ids: list[int]) -> Any:
    pages = Page.select(Page.url_id, Page.digest, Page.noindex, Page.canonical)
    return pages.where(db.among(Page.url_id, url_ids), Page.status < 300, Page.redirect_to.is_null())


def next_urls(db: Database, rules: Rules, families: FamilyWriter, texts: LinkTexts, query: UrlQuery) -> NextUrls:
    """An origin's next URLs, each judged by the rules as they are now."""
    skip = 0
    if query.position is not None:
        skip = int(max(db.value(_count_fresh(db, query.origin_id)) - len(query.in_flight) - 1, 0) * query.position)
    fresh = [Job(*row) for row in db.rows(_fresh(db, query.origin_id, query.in_flight, query.limit, skip))]
    retries = (
        [Job(*row) for row in db.rows(_retries(db, query.origin_id, query.in_flight))] if query.with_retries else []
    )
    revisits, carries_login = {}, rules.logins.carries_login(query.origin)
    for job in (*fresh, *retries):
        job.only_test = rules.only_tests(job.url, job.flags)
        if rules.settings.full_referer and job.referrer:
            job.referrer_is_public = not rules.logins.carries_login(split(job.referrer)[0])
        if carries_login:
            texts.label(job)
        job.refusal = rules.refusal(job.url, job.depth, job.hops, job.flags)
        families.label(job)
        if job.flags & UrlFlag.REVISIT:
            revisits[job.id] = job
    if with_errands := {job.key: job for job in (*fresh, *retries) if job.flags & UrlFlag.HAS_ERRAND}:
        stored = errands(db, list(with_errands))
        for key, job in with_errands.items():
            job.errand = stored.get(key, Errand())
    if revisits and rules.settings.may_render:
        for id_, rendering in db.rows(_renderings(db, list(revisits))):
            revisits[id_].was_rendered = json.loads(rendering)["rendered"]
    if revisits:
        for id_, digest, noindex, canonical in db.rows(_old_pages(db, list(revisits))):
            revisits[id_].old_page = OldPage(digest, bool(noindex), canonical)
        for id_, etag, modified in db.rows(_validators(db, list(revisits), rules.settings.parse_fingerprint)):
            headers = {"If-None-Match": etag, "If-Modified-Since": modified}
            revisits[id_].validators = {name: value for name, value in headers.items() if value}
    return NextUrls(query, fresh, retries, rules.scope.reaches(query.origin))
