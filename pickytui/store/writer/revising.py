"""Changing URLs that are known: a shorter way, a place in the queue, or a new verdict when the rules change."""

from typing import Any, NamedTuple

from pickytui.model.packing import unpack_links
from pickytui.model.reasons import BY_RULE, Reason
from pickytui.model.urls import split, url_key
from pickytui.model.values import Job, State, UrlFlag
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_QUEUED, ZERO, Content, Control, Page, Url, literal
from pickytui.store.writer.urls import UrlWriter, state_columns

_REVIEW_STEP = 500
_ACTS = UrlFlag.ACTS_BY_TEXT | UrlFlag.ACTS_BY_MARKUP
_UNLINKED = 1 << 30  # By --order links, the priority of a URL that nothing links to.


class _JudgedRow(NamedTuple):
    id: int
    url: str
    depth: int
    hops: int
    flags: int
    family: int | None
    state: str
    reason: str
    detail: str


_JUDGED = Url.select(*(getattr(Url, name) for name in _JudgedRow._fields))


@prepared
def _improve(db: Database, depth: int, priority: int, flags: int, id_: int) -> Any:
    kept = Url.flags.bin_and(literal(UrlFlag.REVISIT)).bin_or(flags)  # A watch sets that without our knowing.
    return Url.update(depth=depth, priority=db.least(Url.priority, priority), flags=kept).where(Url.id == id_)


@prepared
def _set_view(_db: Database, id_: int, kind: int) -> Any:
    return Url.update(family=kind, flags=Url.flags.bin_or(literal(UrlFlag.VIEW))).where(Url.id == id_, IS_QUEUED)


@prepared
def _skipped(db: Database, ids: list[int]) -> Any:
    return _JUDGED.where(db.among(Url.id, ids), Url.state == literal(State.SKIPPED))


@prepared
def _links_of(db: Database, url_ids: list[int]) -> Any:
    pages = Page.select(Page.url_id, Page.redirect_to, Content.links).join(Content, on=Content.id == Page.id)
    return pages.where(db.among(Page.url_id, url_ids), Content.links.is_null(False))


def improve(urls: UrlWriter, improved: list[tuple[int, int, int]]) -> None:
    """Record a shorter way or new flags for URLs, given as (key, depth, flags), and what follows from that."""
    db, by_links = urls.db, urls.rules.settings.order == "links"
    while improved:
        for key, _, _ in improved if db.is_shared else ():  # They may have been read before the lock was ours.
            urls.known.pop(key, None)
        known, changed, shortened = urls.look_up([key for key, _, _ in improved]), [], {}
        for key, depth, flags in improved:
            url = known.get(key)
            if url is None or (depth >= url.depth and not flags & ~url.flags):
                continue
            if depth < url.depth:
                url.depth = shortened[url.id] = depth
            if flags:
                url.flags = (url.flags & ~UrlFlag.WITHDRAWN) | flags
            db.execute(_improve(db, url.depth, _UNLINKED if by_links else url.depth, url.flags, url.id))
            changed.append(url.id)
        judge_skipped_again(urls, changed)
        if acting := [known[key].id for key, _, flags in improved if flags & _ACTS and key in known]:
            _refuse_queued(urls, acting)
        improved = _children(urls, shortened) if shortened else []


def _refuse_queued(urls: UrlWriter, ids: list[int]) -> None:
    """These have turned out to act, and an engine may have them at hand."""
    queued = urls.db.among(Url.id, ids) & IS_QUEUED
    urls.outdated.update(urls.db.column(Url.select(Url.origin_id).where(queued)))
    judge_again(urls, queued)


def hold_as_view(urls: UrlWriter, job: Job) -> None:
    """Put a queued URL into the family that `ViewTrials.label` found for it."""
    urls.db.execute(_set_view(urls.db, job.id, job.family))
    urls.known.pop(job.key, None)


def _children(urls: UrlWriter, depths: dict[int, int]) -> list[tuple[int, int, int]]:
    """What pages already fetched link to, each with the depth that the shorter way gives it."""
    return [
        (url_key(url), depths[id_] if redirect else depths[id_] + 1, 0)
        for id_, redirect, links in urls.db.rows(_links_of(urls.db, list(depths)))
        for url in unpack_links(links).urls
    ]


def judge_skipped_again(urls: UrlWriter, ids: list[int]) -> None:
    _judge_again(urls, urls.db.rows(_skipped(urls.db, ids)) if ids else [])


def judge_again(urls: UrlWriter, condition: Any) -> None:
    """Let the URLs that meet a peewee condition meet today's rules."""
    _judge_again(urls, urls.db.rows(_JUDGED.where(condition)))


def _judge_again(urls: UrlWriter, rows: list[Any]) -> None:
    rows = [
        row
        for row in map(_JudgedRow._make, rows)
        if row.state == State.QUEUED or (row.state == State.SKIPPED and _may_come_back(urls, row))
    ]
    causes = [urls.rules.refusal(row.url, row.depth, row.hops, row.flags, row.family) for row in rows]
    changes = [
        (*state_columns(cause), host_id, origin_id, row.id)
        for row, (cause, host_id, origin_id) in zip(rows, urls.place([row.url for row in rows], causes), strict=True)
        if cause != ((row.reason, row.detail) if row.state == State.SKIPPED else None)
    ]
    if changes:
        urls.counters.write(urls.db)  # The trigger takes these URLs out of counters that must hold them by now.
        urls.db.execute_many(
            """UPDATE url SET state = ?, reason = ?, detail = ?, host_id = ?, origin_id = ?,
                attempts = 0, status = NULL WHERE id = ?""",
            changes,
        )


def _may_come_back(urls: UrlWriter, row: _JudgedRow) -> bool:
    rules = urls.rules
    if row.reason == Reason.TYPE:
        return rules.settings.downloads(row.detail, split(row.url)[1])
    if row.reason == Reason.TESTED:
        return not (rules.only_tests(row.url, row.flags) or rules.refusal(row.url, 0, 0, row.flags, None))
    return row.reason in BY_RULE


def reorder(urls: UrlWriter, condition: Any) -> None:
    """Give queued URLs the place that --order calls for. Seeds, and what was moved to the front, keep theirs."""
    place = literal(_UNLINKED) - Url.inlinks if urls.rules.settings.order == "links" else Url.depth
    moved = Url.update(priority=place).where(condition, IS_QUEUED, Url.priority > ZERO, Url.priority != place)
    urls.woken.update(urls.db.column(moved.returning(Url.origin_id)))


def requeue(urls: UrlWriter, condition: Any, *, reset_attempts: bool = True) -> int:
    """Queue URLs again. Returns how many."""
    urls.counters.write(urls.db)
    changes: dict[str, object] = {"state": State.QUEUED.value, "reason": None, "detail": None, "status": None}
    changes |= {"not_before": 0, "attempts": 0} if reset_attempts else {"not_before": 0}
    query = Url.update(**changes).where(Url.origin_id.is_null(False), condition)
    origins = urls.db.column(query.returning(Url.origin_id))
    urls.woken.update(origins)
    return len(origins)


def review_step(urls: UrlWriter, size: int = _REVIEW_STEP) -> bool:
    """Do a little of the review that `ask_for_review` began, if one is under way. Returns whether more is left."""
    after = urls.db.value(Control.select(Control.review_after))
    if after is None:
        return False
    last = after + size
    step = (Url.id > after) & (Url.id <= last)
    judge_again(urls, step & Url.state.in_([State.QUEUED.value, State.SKIPPED.value]))
    reorder(urls, step)
    more = urls.db.exists(Url.select().where(Url.id > last))
    urls.db.execute(Control.update(review_after=last if more else None))
    return more


def ask_for_review(db: Database) -> None:
    """Have every waiting or refused URL judged again. That goes in steps, and outlives a crash."""
    db.execute(Control.update(review_after=0))
