"""Keeping each watched URL's next visit, and queueing those that are due. `rules/schedule.py` has the policy."""

import time
from typing import Any

from cachetools import LRUCache
from peewee import JOIN, fn

from pickytui.model.links import LinkKind, unpack_links
from pickytui.model.urls import split, url_key
from pickytui.model.values import Result, UrlFlag
from pickytui.rules.schedule import Plan, Seen, allowance, are_hints, hinted, next_visit
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.changes import is_left_behind, slow_round
from pickytui.store.schema import IS_FRESH, IS_QUEUED, WAS_REQUESTED, Content, Host, Origin, Page, Totals, Url, Visit
from pickytui.store.writer.url_updates import revisit
from pickytui.store.writer.urls import UrlWriter
from pickytui.util.units import parse_date

_PLANNED_AT_ONCE = 2000
_ORIGINS_AT_ONCE = 200
_VISITS_AT_ONCE = 32
_BUSY_FOR = 5.0  # An origin that has other work is looked at again after its next result, or after this long.
_FIRST_SEEDS = 20  # In a longer list, only the home pages count as seeds that may tell of others.
_FEED_TYPES = ("rss+xml", "atom+xml", "feed+json")
_FIRST_DUE = Visit.select(fn.min(Visit.due)).where(Visit.origin_id == Origin.id)
_PLAN = [getattr(Visit, name) for name in Plan._fields]
_SAVE = f"""INSERT INTO visit (id, origin_id, {", ".join(Plan._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
    {", ".join(f"{name} = excluded.{name}" for name in Plan._fields)}"""


@prepared
def _plans(db: Database, ids: list[int]) -> Any:
    return Visit.select(Visit.id, Visit.origin_id, *_PLAN).where(db.among(Visit.id, ids))


@prepared
def _update_due(db: Database, origin_ids: list[int]) -> Any:
    return Origin.update(due=_FIRST_DUE).where(db.among(Origin.id, origin_ids))


@prepared
def _next_due(_db: Database) -> Any:
    return Origin.select(fn.min(Origin.due)).where(Origin.due.is_null(False))


def _dates(packed_links: bytes | None) -> dict[str, float]:
    dated = ((url, text) for url, _, text, kind in unpack_links(packed_links).anchors() if kind == LinkKind.ENTRY)
    return {url: moment for url, text in dated if (moment := parse_date(text)) is not None}


class VisitWriter:
    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db = urls, urls.db
        self._planned_up_to: int | None = None  # How far a search for URLs that have no visit has come.
        self._touched: set[int] = set()  # Origins.
        self._loads = LRUCache[int, tuple[float, float]](50_000)  # By origin: its visits a round, and until when.
        self._warned: set[int] = set()  # Hosts.
        self._paced_for: float | None = None  # The --every by which the origins' times were worked out.

    def control_changed(self) -> None:
        self._planned_up_to = 0 if self._urls.rules.settings.watch else None
        self._warned.clear()

    def due_at(self) -> float:
        if not self._urls.rules.settings.watch:
            return float("inf")
        return 0 if self._planned_up_to is not None else self._db.value(_next_due(self._db)) or float("inf")

    # After a visit

    def note(self, result: Result, old_links: bytes | None, *, found_new: bool, has_changed: bool) -> None:
        job, now = result.job, self._db.now()
        stored = self._db.row(_plans(self._db, [job.id]))
        has_dates = bool(result.page.lists and old_links) and self._take_hints(result, old_links)
        is_list = result.page.lists in ("pages", "sitemaps")
        if result.status == 304:
            kind = self._db.value(Page.select(Page.content_type).where(Page.url_id == job.id))
            is_list = _looks_like_a_list(kind or "", job.flags, has_links=bool(old_links))
        # Where only a link's address is new, it is most likely a token that differs at every visit.
        only_links_differ = not is_list and result.difference is not None and result.difference.fields == ["links"]
        has_news = has_dates or (found_new and not only_links_differ)
        seen = Seen(is_list, _is_hub_seed(job.id, job.url, job.flags), has_news, has_changed)
        plan = next_visit(job.id, stored and Plan._make(stored[2:]), seen, self._urls.rules.settings.every, now)
        self._save([(job.id, job.origin_id, plan)])

    def plan_again(self, url_ids: list[int], origin_id: int) -> None:
        """For visits that brought no answer to go by."""
        db, settings = self._db, self._urls.rules.settings
        if settings.watch and url_ids:
            stored = {id_: Plan._make(plan) for id_, _, *plan in db.rows(_plans(db, url_ids))}
            now = db.now()
            self._save(
                [(id_, origin_id, next_visit(id_, stored.get(id_), Seen(), settings.every, now)) for id_ in url_ids]
            )

    def _take_hints(self, result: Result, old_links: bytes | None) -> bool:
        """A date counts if it is newer than the one before, or, where there was none, than the latest visit."""
        if result.page.packed_links == old_links:
            return False
        db, before, dates = self._db, _dates(old_links), _dates(result.page.packed_links)
        if not are_hints(sum(date > before.get(url, date) for url, date in dates.items()), len(dates)):
            return False
        newer = {url_key(url): (date, url in before) for url, date in dates.items() if date > before.get(url, 0)}
        rows = (
            db.rows(Url.select(Url.id, Url.key, Url.fetched_at).where(db.among(Url.key, list(newer)))) if newer else []
        )
        ids = [id_ for id_, key, fetched_at in rows if fetched_at and (newer[key][1] or newer[key][0] > fetched_at)]
        plans = [
            (id_, origin_id, Plan._make(rest)) for id_, origin_id, *rest in (db.rows(_plans(db, ids)) if ids else ())
        ]
        self._save([(id_, origin_id, hinted(plan, db.now())) for id_, origin_id, plan in plans if plan.due is not None])
        return bool(ids)

    def _save(self, plans: list[tuple[int, int, Plan]]) -> None:
        rows = [(id_, origin_id, *plan[:3], *map(int, plan[3:])) for id_, origin_id, plan in plans]
        self._db.execute_many(_SAVE, rows)
        self._touched.update(origin_id for _, origin_id, _ in plans)

    # Before the next

    def write(self, *, is_running: bool) -> None:
        """Call this in each commit, after its results."""
        db, settings = self._db, self._urls.rules.settings
        if not settings.watch:
            return
        if self._paced_for != settings.every:
            self._paced_for = settings.every
            db.execute(Origin.update(paced_to=None, due=_FIRST_DUE).where(Origin.paced_to.is_null(False)))
        if self._planned_up_to is not None:
            self._plan_some(self._planned_up_to)
        if self._touched:
            db.execute(_update_due(db, list(self._touched)))
            self._touched = set()
        due = Origin.select(Origin.id, Origin.host_id, Origin.paced_to).where(Origin.due <= db.now())
        for origin_id, host_id, paced_to in db.rows(due.order_by(Origin.due).limit(_ORIGINS_AT_ONCE)):
            self._queue_due(origin_id, host_id, paced_to or 0, is_running=is_running)

    def _plan_some(self, after: int) -> None:
        """For URLs that were fetched before the watch began, or planned under a longer --every."""
        db, every, now = self._db, self._urls.rules.settings.every, self._db.now()
        has_links = fn.EXISTS(Content.select(Content.id).where(Content.id == Page.id, Content.links.is_null(False)))
        urls = Url.select(Url.id, Url.origin_id, Url.url, Url.flags, Url.tried_at, Page.content_type, has_links)
        urls = (
            urls.join(Visit, JOIN.LEFT_OUTER, on=Visit.id == Url.id)
            .switch(Url)
            .join(Page, JOIN.LEFT_OUTER, on=Page.url_id == Url.id)
        )
        is_unplanned = (Visit.due.is_null() & ~IS_QUEUED) | (Visit.due > now + every / Visit.boost)
        last, plans = after + _PLANNED_AT_ONCE, []
        for id_, origin_id, url, flags, tried_at, kind, links in db.rows(
            urls.where(Url.id.between(after + 1, last), WAS_REQUESTED, Url.origin_id.is_null(False), is_unplanned)
        ):
            seen = Seen(_looks_like_a_list(kind or "", flags, has_links=bool(links)), _is_hub_seed(id_, url, flags))
            plan = next_visit(id_, None, seen, every, now)
            plans.append((id_, origin_id, plan._replace(due=min(plan.due, (tried_at or 0) + every))))
        self._save(plans)
        self._planned_up_to = last if db.exists(Url.select().where(Url.id > last)) else None

    def _queue_due(self, origin_id: int, host_id: int, paced_to: float, *, is_running: bool) -> None:
        """A few at a time, and only when the origin has nothing else to do. So new pages and hints never wait long."""
        db, now, every = self._db, self._db.now(), self._urls.rules.settings.every
        origin = Origin.id == origin_id
        if not is_running or self._has_work(origin_id, host_id):
            db.execute(Origin.update(due=now + _BUSY_FOR).where(origin))
            return
        count, gap, start = allowance(paced_to, self._load_of(origin_id, host_id), every, now, _VISITS_AT_ONCE)
        due = Visit.select(Visit.id).where(Visit.origin_id == origin_id, Visit.due <= now).order_by(Visit.due)
        ids = self._without_those_left_behind(db.column(due.limit(count))) if count else []
        if ids:
            db.execute(Visit.update(due=None).where(db.among(Visit.id, ids)))
            if revisit(self._urls, db.among(Url.id, ids) & WAS_REQUESTED & ~IS_QUEUED):
                self._urls.outdated.update([origin_id] if self._is_at_limit(host_id, len(ids)) else [])
        paced_to = start + gap * len(ids)
        first = db.value(Visit.select(fn.min(Visit.due)).where(Visit.origin_id == origin_id))
        since = fn.coalesce(Origin.watched_since, now)
        db.execute(
            Origin.update(due=first and max(first, paced_to + gap), paced_to=paced_to, watched_since=since).where(
                origin
            )
        )

    def _without_those_left_behind(self, ids: list[int]) -> list[int]:
        """URLs that are left behind miss this round, and come back when something links to them again."""
        db = self._db
        if left := db.column(Url.select(Url.id).where(db.among(Url.id, ids), is_left_behind(db))):
            db.execute(
                Visit.update(due=db.now() + self._urls.rules.settings.every, boost=1).where(db.among(Visit.id, left))
            )
        return [id_ for id_ in ids if id_ not in left]

    def _is_at_limit(self, host_id: int, spare: int = 0) -> bool:
        db, settings = self._db, self._urls.rules.settings
        done, own_limit = db.row(Host.select(Host.done, Host.own_limit).where(Host.id == host_id))
        limits = [(done, settings.max_pages_per_host if own_limit is None else own_limit)]
        if settings.max_pages is not None:
            limits.append((db.value(Totals.select(Totals.done + Totals.retrying)), settings.max_pages))
        return any(limit is not None and used + spare >= limit for used, limit in limits)

    def _has_work(self, origin_id: int, host_id: int) -> bool:
        """What a page limit has left in the queue is none."""
        db, fresh = self._db, Url.select().where(Url.origin_id == origin_id, IS_FRESH)
        self._urls.counters.write(db)
        return db.exists(fresh) and not self._is_at_limit(host_id)

    def _load_of(self, origin_id: int, host_id: int) -> float:
        load, good_until = self._loads.get(origin_id, (0, 0))
        if (started := time.monotonic()) > good_until:
            load = self._db.value(Visit.select(fn.sum(Visit.boost)).where(Visit.origin_id == origin_id)) or 1
            if host_id not in self._warned and (words := slow_round(self._db, self._urls.rules.settings, host_id)):
                self._warned.add(host_id)
                self._urls.log("watch", *words)
            self._loads[origin_id] = load, started + 1000 * (time.monotonic() - started)
        return float(load)


def _looks_like_a_list(content_type: str, flags: int, *, has_links: bool) -> bool:
    """For a sitemap or a feed whose body was not read this time."""
    if flags & UrlFlag.SITEMAP:
        return bool(content_type) and "html" not in content_type
    is_data = content_type.endswith(("xml", "json")) and "html" not in content_type
    return content_type.endswith(_FEED_TYPES) or (is_data and has_links)


def _is_hub_seed(url_id: int, url: str, flags: int) -> bool:
    return bool(flags & UrlFlag.SEED) and (url_id <= _FIRST_SEEDS or split(url)[1] == "/")
