"""Changing URLs that are known: a shorter way, a place in the queue, or a new verdict when the rules change."""

from typing import Any, NamedTuple

from peewee import Case, fn

from pickytui.model.links import unpack_links
from pickytui.model.reasons import BY_RULE, Cause, Reason
from pickytui.model.urls import split, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.rules.link_structure import DOUBTFUL
from pickytui.rules.yields import MOST_TIERS, TIER
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_QUEUED, WAS_REQUESTED, ZERO, Content, Control, Page, Url, literal
from pickytui.store.writer.urls import Placed, UrlWriter

_REVIEW_STEP = 500
_ACTS = UrlFlag.ACTS_BY_TEXT | UrlFlag.ACTS_BY_MARKUP | DOUBTFUL
_UNLINKED = 1 << 30  # By --order links, the priority of a URL that nothing links to.
#: What a URL's row gets when it is queued for a revisit.
AS_REVISIT = {
    "queued": 1,
    "attempts": 0,
    "not_before": 0,
    "priority": 0,
    "flags": Url.flags.bin_or(literal(UrlFlag.REVISIT | UrlFlag.VOUCHED)),
}


def _count_in_url(mark: str) -> Any:
    return fn.length(Url.url) - fn.length(fn.replace(Url.url, mark, ""))


#: `rules.yields.first_priority`, of a row. What a family has wasted is added when the URL comes to the front.
_BY_YIELD = Url.depth + literal(TIER) * Case(
    None,
    [(_count_in_url("?") == ZERO, ZERO), (_count_in_url("&") >= literal(MOST_TIERS), literal(MOST_TIERS))],
    _count_in_url("&") + literal(1),
)


class _JudgedRow(NamedTuple):
    id: int
    url: str
    depth: int
    hops: int
    flags: int
    family: int | None
    queued: bool
    state: str
    reason: str | None
    detail: str | None
    error: str | None
    error_detail: str | None
    was_requested: bool


_JUDGED = Url.select(*(getattr(Url, name) for name in _JudgedRow._fields[:-1]), WAS_REQUESTED)
_MAY_BE_JUDGED = IS_QUEUED | (Url.state == literal(State.SKIPPED)) | Url.error.is_null(False)


@prepared
def _improve(db: Database, depth: int, priority: int, keeps_tier: int, flags: int, id_: int) -> Any:
    place = Url.priority / literal(TIER) * literal(TIER) * keeps_tier + priority
    kept = Url.flags.bin_and(literal(UrlFlag.REVISIT)).bin_or(flags)  # A watch sets that without our knowing.
    return Url.update(depth=depth, priority=db.least(Url.priority, place), flags=kept).where(Url.id == id_)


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
            keeps_tier = int(url.depth > 0 and not by_links)
            db.execute(_improve(db, url.depth, _UNLINKED if by_links else url.depth, keeps_tier, url.flags, url.id))
            changed.append(url.id)
        judge_skipped_again(urls, changed)
        if acting := [known[key].id for key, _, flags in improved if flags & _ACTS and key in known]:
            _refuse_queued(urls, acting)
        improved = _children(urls, shortened) if shortened else []


def _refuse_queued(urls: UrlWriter, ids: list[int]) -> None:
    """Refuse URLs that have turned out to act, and an engine may have them at hand."""
    queued = urls.db.among(Url.id, ids) & IS_QUEUED
    urls.outdated.update(urls.db.column(Url.select(Url.origin_id).where(queued)))
    judge_again(urls, queued)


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


def _judge_again(urls: UrlWriter, selected: list[Any]) -> None:
    unanswered, answered = [], []
    for row in map(_JudgedRow._make, selected):
        if row.state == State.QUEUED or (row.state == State.SKIPPED and _may_come_back(urls, row)):
            unanswered.append(row)
        elif row.was_requested and (row.queued or row.error in BY_RULE):
            answered.append(row)
    states = [
        (int(not cause), State.SKIPPED.value if cause else State.QUEUED.value, *_columns(cause), *place, row.id)
        for row, (cause, *place) in zip(unanswered, _verdicts(urls, unanswered), strict=True)
        if cause != ((row.reason, row.detail) if row.state == State.SKIPPED else None)
    ]
    visits = [
        (int(not cause), *_columns(cause), row.id)
        for row, (cause, _, _) in zip(answered, _verdicts(urls, answered), strict=True)
        if cause != (None if row.queued else (row.error, row.error_detail))
    ]
    if states or visits:
        urls.counters.write(urls.db)  # The trigger takes these URLs out of counters that must hold them by now.
    urls.db.execute_many(
        """UPDATE url SET queued = ?, state = ?, reason = ?, detail = ?, host_id = ?, origin_id = ?, attempts = 0,
            status = NULL, error = NULL, error_detail = NULL, error_status = NULL WHERE id = ?""",
        states,
    )
    urls.db.execute_many(  # A rule ends the visits to a URL. It does not undo what they found.
        "UPDATE url SET queued = ?, error = ?, error_detail = ?, error_status = NULL, attempts = 0 WHERE id = ?", visits
    )


def _verdicts(urls: UrlWriter, rows: list[_JudgedRow]) -> list[Placed]:
    causes = [urls.rules.refusal(row.url, row.depth, row.hops, row.flags, row.family) for row in rows]
    return urls.place([row.url for row in rows], causes)


def _columns(cause: Cause | None) -> tuple[str | None, str | None]:
    return (cause.reason.value, cause.detail) if cause else (None, None)


def _may_come_back(urls: UrlWriter, row: _JudgedRow) -> bool:
    rules = urls.rules
    if row.reason == Reason.TYPE:
        return rules.settings.downloads(row.detail or "", split(row.url)[1])
    if row.reason == Reason.TESTED:
        return not (rules.only_tests(row.url, row.flags) or rules.refusal(row.url, 0, 0, row.flags, None))
    return row.reason in BY_RULE


def reorder(urls: UrlWriter, condition: Any) -> None:
    """Give queued URLs the place that --order calls for. Seeds, and what was moved to the front, keep theirs."""
    order = urls.rules.settings.order
    place = literal(_UNLINKED) - Url.inlinks if order == "links" else _BY_YIELD if order == "yield" else Url.depth
    moved = Url.update(priority=place).where(condition, IS_QUEUED, Url.priority > ZERO, Url.priority != place)
    urls.woken.update(urls.db.column(moved.returning(Url.origin_id)))


def requeue(urls: UrlWriter, condition: Any) -> int:
    """Queue URLs again. What is known of them stays. Returns how many."""
    return _queue(urls, condition, attempts=0)


def revisit(urls: UrlWriter, condition: Any) -> int:
    """Queue URLs ahead of new ones, to be compared with what is known of them. Returns how many."""
    return _queue(urls, condition, **AS_REVISIT)


def ask_again(urls: UrlWriter, condition: Any) -> None:
    """Queue URLs whose latest answer has turned out not to be their own, as while their host was going down."""
    is_first = Url.flags.bin_and(literal(UrlFlag.REVISIT)) == ZERO
    withdrawn = {name: Case(None, [(is_first, None)], getattr(Url, name)) for name in ("reason", "detail", "status")}
    state = Case(None, [(is_first, literal(State.QUEUED))], Url.state)
    _queue(urls, condition, state=state, failures=urls.db.greatest(Url.failures - literal(1), ZERO), **withdrawn)


def _queue(urls: UrlWriter, condition: Any, **changes: object) -> int:
    urls.counters.write(urls.db)
    query = Url.update(**{"queued": 1, "not_before": 0} | changes).where(Url.origin_id.is_null(False), condition)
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
    judge_again(urls, step & _MAY_BE_JUDGED)
    reorder(urls, step)
    more = urls.db.exists(Url.select().where(Url.id > last))
    urls.db.execute(Control.update(review_after=last if more else None))
    return more


def ask_for_review(db: Database) -> None:
    """Have every waiting or refused URL judged again. That goes in steps, and outlives a crash."""
    db.execute(Control.update(review_after=0))
