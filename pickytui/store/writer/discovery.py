"""How URLs enter the store, and how they are judged again when the rules or their route change.

The engine and the commands share this, so a URL meets the same rules whoever brings it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

from peewee import fn

from pickytui.model.packing import unpack_links
from pickytui.model.reasons import BY_RULE, Cause, Reason
from pickytui.model.urls import WEB, host_of, split, url_key
from pickytui.model.values import Event, Job, ParsedPage, State, UrlFlag
from pickytui.rules.families import family_of, grows_from
from pickytui.rules.scope import site_key
from pickytui.store.backends.database import Database, SharedDatabase, prepared
from pickytui.store.queries import load_rules
from pickytui.store.schema import IS_QUEUED, ZERO, Content, Control, Page, Seed, Tally, Url, literal
from pickytui.store.writer import events
from pickytui.store.writer.counters import Counters
from pickytui.store.writer.origin_ids import OriginIds
from pickytui.store.writer.verdicts import StoredRobots

_REMEMBERED = 100_000
_REVIEW_STEP = 500
_OUTSIDE = (Reason.SCOPE, Reason.SCHEME, Reason.INVALID)  # Such a URL gets no host.
_ACTS = UrlFlag.ACTS_BY_TEXT | UrlFlag.ACTS_BY_MARKUP
_FRONT = -1  # The priority of a URL that goes before all others.
_UNLINKED = 1 << 30  # By --order links, the priority of a URL that nothing links to.
_Judged = tuple[Cause | None, int | None, int | None]  # A refusal, if any, with the ids of the host and the origin.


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


@dataclass(slots=True)
class Known:
    id: int
    depth: int
    flags: int
    family: int | None


class Discovery(NamedTuple):
    """How a group of URLs was found."""

    depth: int
    flags: int
    parent_id: int | None = None
    referrer_id: int | None = None
    hops: int = 0
    first: bool = False  # Go to the front of the queue.
    family: int | None = None  # Links within this family are not vouched for.
    growing: tuple[str, int] | None = None  # Paths that grow from this URL join this family.
    language: str | None = None
    inlinks: int = 0  # What a new URL starts with. Counting its first link here saves writing its row twice.
    only_new: bool = False  # Leave known URLs as they are.


class Added(NamedTuple):
    ids: list[int]  # Of all the URLs, new or not.
    queued: list[str]  # The new ones that were not refused.
    new: list[int]  # The ids of all new ones.


@prepared
def _known(db: Database, keys: list[int]) -> Any:
    return Url.select(Url.key, Url.id, Url.depth, Url.flags, Url.family).where(db.among(Url.key, keys))


@prepared
def _newest_url(_db: Database) -> Any:
    return Url.select(fn.max(Url.id))


@prepared
def _seeds_among(db: Database, urls: list[str]) -> Any:
    return Seed.select(Seed.url).where(db.among(Seed.url, urls))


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


class UrlWriter:
    """Its methods that write run inside `transaction`. A robots.txt older than `robots_max_age` is not asked."""

    def __init__(self, db: Database, robots_max_age: float = float("inf")) -> None:
        self.db = db
        self.rules = load_rules(db)
        self.robots = StoredRobots(db, robots_max_age)
        self.counters = Counters()
        self.events: list[Event] = []
        self.woken: set[int] = set()  # The origins whose queue has changed.
        self.outdated: set[int] = set()  # The origins whose URLs an engine must read again before it goes on.
        self._known: dict[int, Known] = {}  # By key. A plain dict, since every link of every page is looked up in it.
        self._absent: set[int] = set()  # Keys that this transaction has looked for in vain.
        self._next_id: int | None = None
        self._spare_ids: list[int] = []
        self._has_sequence = db.is_shared and db.format() > 1
        self._origins = OriginIds(db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db.transaction():
            yield
            self.flush()

    def flush(self) -> None:
        """Write what was gathered. After this, others may write."""
        self.counters.write(self.db)
        events.append(self.db, self.events)
        self.events, self._absent, self._next_id, self._spare_ids = [], set(), None, []
        if self.db.is_shared:
            self._known.clear()

    def read_again(self, keys: list[int]) -> None:
        """Other workers may have changed these URLs, and added any that was absent."""
        for key in keys:
            self._known.pop(key, None)
        self.look_up(keys)
        self._absent.clear()

    def roll_back(self) -> None:
        """The transaction has been, so forget all that it did."""
        self.counters, self._origins = Counters(), OriginIds(self.db)
        self.woken.clear()
        self.events.clear()
        self.flush()

    def reload(self) -> None:
        """A command has been at the store, so read everything afresh."""
        self.rules = load_rules(self.db)
        self._known.clear()
        self.robots.forget()

    def log(self, kind: str, subject: str, message: str, data: Mapping[str, object] | None = None) -> None:
        self.events.append(Event.of(kind, subject, message, self.db.now(), data))

    def origin_ids(self, origin: str) -> tuple[int, int]:
        """The ids of an origin's host and of the origin, which are added if they are new."""
        return self._origins.ids([origin])[origin]

    def look_up(self, keys: Iterable[int]) -> dict[int, Known]:
        """A mapping that holds each of these keys that the store has."""
        known = self._known
        if len(known) > _REMEMBERED:
            known.clear()
        if missing := set(keys).difference(known) - self._absent:
            for key, *rest in self.db.rows(_known(self.db, list(missing))):
                known[key] = Known(*rest)
            self._absent |= missing.difference(known)
        return known

    # Adding URLs

    def add_links(self, page: ParsedPage, discovery: Discovery, part: slice = slice(None)) -> Added:
        """Add a page's links, or a part of them. Those that are only embedded, were vetoed or act are flagged so."""
        urls, keys = page.links[part], page.keys[part]
        if not (page.embedded or page.vetoed or page.acting or page.referring_links):
            return self.add(urls, keys, discovery)
        groups: dict[int, dict[int, str]] = {}
        for url, key in zip(urls, keys, strict=True):
            kind = UrlFlag.VETOED if key in page.vetoed else UrlFlag.EMBEDDED if key in page.embedded else None
            flags = discovery.flags if kind is None else (discovery.flags & ~UrlFlag.LINKED) | kind
            acting = page.acting.get(key, 0)
            if acting & UrlFlag.SCRIPTED:
                flags &= ~UrlFlag.LINKED
            if key in page.referring_links:
                flags = (flags & ~UrlFlag.REFERRING) | page.referring_links[key]
            groups.setdefault(flags | acting, {})[key] = url
        added = Added([], [], [])
        for flags, group in groups.items():
            more = self.add(list(group.values()), list(group), discovery._replace(flags=flags))
            added = Added(added.ids + more.ids, added.queued + more.queued, added.new + more.new)
        return added

    def add(self, urls: Sequence[str], keys: Sequence[int], discovery: Discovery) -> Added:
        """Add distinct URLs. Those that are known may gain a shorter way or new flags."""
        found = list(map(self._known.get, keys))
        if not all(found):
            found = list(map(self.look_up(keys).get, keys))
        depth, family = discovery.depth, discovery.family
        flags = discovery.flags & ~UrlFlag.REFERRING
        flags_in_family = flags & ~UrlFlag.VOUCHED
        ids = [known.id for known in found if known]
        improved = [
            (key, depth, gained)
            for key, known in zip(keys, found, strict=True)
            if known
            and (
                (gained := (flags_in_family if known.family == family else flags) & ~known.flags) or depth < known.depth
            )
        ]
        added = Added([], [], [])
        if len(ids) < len(keys):
            is_new = [known is None for known in found]
            added = self._insert(list(compress(urls, is_new)), list(compress(keys, is_new)), discovery)
        if improved and not discovery.only_new:
            self.improve(improved)
        return added._replace(ids=ids + added.ids)

    def add_seeds(self, urls: Sequence[str], discovery: Discovery) -> int:
        """Queue seeds and widen the scope to them. Returns how many were not seeds before."""
        db, scope, distinct = self.db, self.rules.scope, dict[int, str]()
        for url in urls:
            distinct.setdefault(url_key(url), url)
        outside = Tally.select().where(Tally.state == State.SKIPPED.value, Tally.host_id == ZERO, Tally.count > ZERO)
        has_outside_urls = self.counters.has_outside_urls or db.exists(outside)
        if has_outside_urls and not all(scope.holds(*split(url)) for url in distinct.values()):
            ask_for_review(db)
        old, is_typed = set(db.column(_seeds_among(db, list(distinct.values())))), int(discovery.parent_id is None)
        new = [(url, site_key(host_of(url)), is_typed) for url in distinct.values() if url not in old]
        db.write_rows("INSERT INTO seed (url, site, typed) VALUES {}", new)
        scope.remember(distinct.values())
        flags = discovery.flags | UrlFlag.SEED | UrlFlag.FOLLOW | UrlFlag.VOUCHED
        self.add(list(distinct.values()), list(distinct), discovery._replace(flags=flags))
        return len(new)

    def send_as(self, url: str, spelling: str) -> None:
        self.db.execute(Url.update(fetch_as=spelling).where(Url.key == url_key(url), IS_QUEUED))

    def _insert(self, urls: list[str], keys: list[int], discovery: Discovery) -> Added:
        depth, hops, now, ids = discovery.depth, discovery.hops, self.db.now(), self._new_ids(len(urls))
        families = [_family(url, discovery) for url in urls]
        all_flags = [_flags_in(family, discovery) for family in families]
        causes = list(self.rules.refusals(zip(urls, all_flags, families, strict=True), depth, hops))
        judged = self._placed(urls, causes, discovery.language)
        route = (depth, _FRONT if discovery.first else depth, discovery.parent_id, discovery.referrer_id, hops)
        rows, queued = [], []
        for id_, key, url, flags, family, (cause, host_id, origin_id) in zip(
            ids, keys, urls, all_flags, families, judged, strict=True
        ):
            if cause is None:
                queued.append(url)
            elif cause.reason is not Reason.ROBOTS:
                self.events.append(Event("skipped", url[: self.rules.settings.max_url_length], str(cause), now))
            rows.append(
                (id_, key, url, host_id, origin_id, *_state(cause), *route, flags, family, discovery.inlinks, now)
            )
            self.counters.add_url(id_, host_id, cause, family)
            self._known[key] = Known(id_, depth, flags, family)
        self._absent.difference_update(keys)
        self.db.write_rows(
            """INSERT INTO url (id, key, url, host_id, origin_id, state, reason, detail, depth, priority,
                parent_id, referrer_id, hops, marks, family, inlinks, found_at) VALUES {}""",
            rows,
        )
        return Added(ids, queued, ids)

    def _new_ids(self, count: int) -> list[int]:
        """Workers take theirs from a sequence, for all the URLs that were looked for in vain."""
        if len(self._spare_ids) < count:
            db, wanted = self.db, max(len(self._absent), count) - len(self._spare_ids)
            if isinstance(db, SharedDatabase) and self._has_sequence:
                self._spare_ids += db.reserve_url_ids(wanted)
            else:
                first = self._next_id or (db.value(_newest_url(db)) or 0) + 1
                self._spare_ids += range(first, first + wanted)
                self._next_id = first + wanted
        ids = self._spare_ids[:count]
        del self._spare_ids[:count]
        return ids

    def _placed(self, urls: list[str], causes: list[Cause | None], language: str | None = None) -> list[_Judged]:
        """Give URLs that the rules have judged their hosts, and the verdicts of robots.txt."""
        origins = [
            None if cause and cause.reason in _OUTSIDE else url[: url.index("/", 8)]
            for url, cause in zip(urls, causes, strict=True)
        ]
        ids = self._origins.ids(list(filter(None, dict.fromkeys(origins))), language)
        robots = self.robots.of([origin_id for _, origin_id in ids.values()], self.rules.settings)
        judged: list[_Judged] = []
        for url, origin, cause in zip(urls, origins, causes, strict=True):
            if origin is None:
                judged.append((cause, None, None))
                continue
            host_id, origin_id = ids[origin]
            if cause is None and origin_id in robots and not (verdict := robots[origin_id].check(url)).allowed:
                cause = Cause(Reason.ROBOTS, str(verdict))
                self.log("disallowed", url, cause.detail)
            if cause is None:
                self.woken.add(origin_id)
            judged.append((cause, host_id, origin_id))
        return judged

    # Changing URLs that are known

    def improve(self, improved: list[tuple[int, int, int]]) -> None:
        """Record a shorter way or new flags for URLs, given as (key, depth, flags), and what follows from that."""
        db, by_links = self.db, self.rules.settings.order == "links"
        while improved:
            for key, _, _ in improved if db.is_shared else ():  # They may have been read before the lock was ours.
                self._known.pop(key, None)
            known, changed, shortened = self.look_up([key for key, _, _ in improved]), [], {}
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
            self.judge_skipped_again(changed)
            if acting := [known[key].id for key, _, flags in improved if flags & _ACTS and key in known]:
                self._refuse_queued(acting)
            improved = self._children(shortened) if shortened else []

    def _refuse_queued(self, ids: list[int]) -> None:
        """These have turned out to act, and an engine may have them at hand."""
        queued = self.db.among(Url.id, ids) & IS_QUEUED
        self.outdated.update(self.db.column(Url.select(Url.origin_id).where(queued)))
        self.judge_again(queued)

    def hold_as_view(self, job: Job) -> None:
        """Put a queued URL into the family that `ViewTrials.label` found for it."""
        self.db.execute(_set_view(self.db, job.id, job.family))
        self._known.pop(job.key, None)

    def _children(self, depths: dict[int, int]) -> list[tuple[int, int, int]]:
        """What pages already fetched link to, each with the depth that the shorter way gives it."""
        return [
            (url_key(url), depths[id_] if redirect else depths[id_] + 1, 0)
            for id_, redirect, links in self.db.rows(_links_of(self.db, list(depths)))
            for url in unpack_links(links).urls
        ]

    def judge_skipped_again(self, ids: list[int]) -> None:
        self._judge_again(self.db.rows(_skipped(self.db, ids)) if ids else [])

    def judge_again(self, condition: Any) -> None:
        """Let the URLs that meet a peewee condition meet today's rules."""
        self._judge_again(self.db.rows(_JUDGED.where(condition)))

    def _judge_again(self, rows: list[Any]) -> None:
        rows = [
            row
            for row in map(_JudgedRow._make, rows)
            if row.state == State.QUEUED or (row.state == State.SKIPPED and self._may_come_back(row))
        ]
        causes = [self.rules.refusal(row.url, row.depth, row.hops, row.flags, row.family) for row in rows]
        changes = [
            (*_state(cause), host_id, origin_id, row.id)
            for row, (cause, host_id, origin_id) in zip(
                rows, self._placed([row.url for row in rows], causes), strict=True
            )
            if cause != ((row.reason, row.detail) if row.state == State.SKIPPED else None)
        ]
        if changes:
            self.counters.write(self.db)  # The trigger takes these URLs out of counters that must hold them by now.
            self.db.execute_many(
                """UPDATE url SET state = ?, reason = ?, detail = ?, host_id = ?, origin_id = ?,
                    attempts = 0, status = NULL WHERE id = ?""",
                changes,
            )

    def _may_come_back(self, row: _JudgedRow) -> bool:
        rules = self.rules
        if row.reason == Reason.TYPE:
            return rules.settings.downloads(row.detail, split(row.url)[1])
        if row.reason == Reason.TESTED:
            return not (rules.only_tests(row.url, row.flags) or rules.refusal(row.url, 0, 0, row.flags, None))
        return row.reason in BY_RULE

    def reorder(self, condition: Any) -> None:
        """Give queued URLs the place that --order calls for. Seeds, and what was moved to the front, keep theirs."""
        place = literal(_UNLINKED) - Url.inlinks if self.rules.settings.order == "links" else Url.depth
        moved = Url.update(priority=place).where(condition, IS_QUEUED, Url.priority > ZERO, Url.priority != place)
        self.woken.update(self.db.column(moved.returning(Url.origin_id)))

    def requeue(self, condition: Any, *, reset_attempts: bool = True) -> int:
        """Queue URLs again. Returns how many."""
        self.counters.write(self.db)
        changes: dict[str, object] = {"state": State.QUEUED.value, "reason": None, "detail": None, "status": None}
        changes |= {"not_before": 0, "attempts": 0} if reset_attempts else {"not_before": 0}
        query = Url.update(**changes).where(Url.origin_id.is_null(False), condition)
        origins = self.db.column(query.returning(Url.origin_id))
        self.woken.update(origins)
        return len(origins)

    def review_step(self, size: int = _REVIEW_STEP) -> bool:
        """Do a little of the review that `ask_for_review` began, if one is under way. Returns whether more is left."""
        after = self.db.value(Control.select(Control.review_after))
        if after is None:
            return False
        last = after + size
        step = (Url.id > after) & (Url.id <= last)
        self.judge_again(step & Url.state.in_([State.QUEUED.value, State.SKIPPED.value]))
        self.reorder(step)
        more = self.db.exists(Url.select().where(Url.id > last))
        self.db.execute(Control.update(review_after=last if more else None))
        return more


def ask_for_review(db: Database) -> None:
    """Have every waiting or refused URL judged again. That goes in steps, and outlives a crash."""
    db.execute(Control.update(review_after=0))


def _state(refusal: Cause | None) -> tuple[str, str | None, str | None]:
    return ("skipped", refusal.reason.value, refusal.detail) if refusal else ("queued", None, None)


def _family(url: str, discovery: Discovery) -> int | None:
    if not url.startswith(WEB):
        return None
    if discovery.growing and grows_from(url, discovery.growing[0]):
        return discovery.growing[1]
    return family.key if (family := family_of(url)) else None


def _flags_in(family: int | None, discovery: Discovery) -> int:
    if family is None:
        return discovery.flags | UrlFlag.VOUCHED
    return discovery.flags & ~UrlFlag.VOUCHED if family == discovery.family else discovery.flags
