"""How URLs enter the file, and how they are judged again when the rules or their route change.

The engine and the steering commands share this, so a URL meets the same rules whoever brings it.
Every method here runs inside the caller's transaction.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pickytui.model.packing import unpack_links
from pickytui.model.reasons import BY_RULE, Cause, Reason
from pickytui.model.urls import WEB, host_of, origin_host, split, url_key
from pickytui.model.values import Event, ParsedPage, State, UrlFlag, Verdict
from pickytui.rules.admission import Rules
from pickytui.rules.families import family_of, grows_from
from pickytui.rules.scope import Scope, site_key
from pickytui.store import queries
from pickytui.store.backends.database import Database, SharedDatabase
from pickytui.store.counts import count_new
from pickytui.store.verdicts import stored_verdicts

_REMEMBERED = 100_000
_REVIEW_STEP = 2000
_OUTSIDE = (Reason.SCOPE, Reason.SCHEME, Reason.INVALID)
_UNLINKED = 1 << 30  # By --order links, the priority of a URL that nothing links to.
_JUDGED = "id, url, depth, hops, marks, family, state, reason, detail"


class Known(NamedTuple):
    id: int
    depth: int
    marks: int
    family: int | None


class Via(NamedTuple):
    """How a group of URLs was found."""

    depth: int
    marks: int
    parent_id: int | None = None
    referrer_id: int | None = None
    hops: int = 0
    first: bool = False  # Go to the front of the queue.
    family: int | None = None  # Links within this family are not vouched for.
    growing: tuple[str, int] | None = None  # Paths that grow from this URL join this family.
    language: str | None = None


def load_rules(file: Database) -> Rules:
    def seeds(low: str, high: str) -> Iterator[str]:
        sql = "SELECT url FROM seed WHERE site BETWEEN ? AND ?"
        if first := file.value(sql + " LIMIT 1", low, high):  # Most often that one settles it.
            yield first
            yield from (url for (url,) in file.rows(sql, low, high))

    settings = queries.settings(file)
    scope = Scope(settings.scope, settings.www, seeds)
    dropped = {name for (name,) in file.rows("SELECT name FROM host WHERE dropped != 0")}
    return Rules(settings, scope, dropped, dict(file.rows("SELECT id, pattern FROM trap WHERE released = 0")))


class Intake:
    def __init__(self, file: Database) -> None:
        self.file = file
        self.rules = load_rules(file)
        self.parse_fingerprint = self.rules.settings.parse_fingerprint
        #: The verdict for a URL of an origin, if it can be had at once.
        self.robots: Callable[[int, str], Verdict | None] = stored_verdicts(file)
        self.woken: set[int] = set()  # Origins whose queue grew.
        self.events: list[Event] = []
        self._known: dict[int, Known] = {}
        self._absent: set[int] = set()
        self._next_id: int | None = None
        self._places: dict[str, tuple[int, int]] = {}

    def forget(self) -> None:
        """Another process has steered the crawl, so read everything afresh."""
        self.rules = load_rules(self.file)
        self.parse_fingerprint = self.rules.settings.parse_fingerprint
        self._known.clear()

    def place(self, origin: str, language: str | None = None) -> tuple[int, int]:
        """The ids of an origin's host and of the origin, which are added if they are new."""
        if origin not in self._places:
            if len(self._places) > _REMEMBERED // 4:
                self._places.clear()
            found = self.file.rows("SELECT host_id, id FROM origin WHERE name = ?", origin)
            if not found:
                host = origin_host(origin)
                self.file.run("INSERT INTO host (name, language) VALUES (?, ?) ON CONFLICT DO NOTHING", host, language)
                sql = "INSERT INTO origin (host_id, name) SELECT id, ? FROM host WHERE name = ?"
                found = self.file.rows(sql + " RETURNING host_id, id", origin, host)
            self._places[origin] = found[0]
        return self._places[origin]

    def recall(self, keys: Sequence[int]) -> dict[int, Known]:
        """A mapping that holds each of these keys that the file has."""
        known = self._known
        if len(known) > _REMEMBERED:
            known.clear()
        if missing := [key for key in keys if key not in known and key not in self._absent]:
            sql = "SELECT key, id, depth, marks, family FROM url WHERE key IN (SELECT value FROM json_each(?))"
            for key, *rest in self.file.rows(sql, list(missing)):
                known[key] = Known(*rest)
        return known

    def look_ahead(self, keys: Sequence[int]) -> None:
        """Ask for all that a transaction will meet in one query, instead of one for each page."""
        known = self.recall(keys)
        self._absent = {key for key in keys if key not in known}
        self._next_id = self._newest_id() + 1 if self._absent else None

    def end_transaction(self) -> None:
        """From here on, others may write."""
        self._absent, self._next_id = set(), None
        if isinstance(self.file, SharedDatabase):
            self._known.clear()

    def _newest_id(self) -> int:
        return int(self.file.value("SELECT max(id) FROM url") or 0)

    def offer_links(self, reading: ParsedPage, via: Via, part: slice = slice(None)) -> tuple[list[int], list[str]]:
        """Take in a page's links, or a part of them. Those that it only embeds, or that were vetoed, are marked so."""
        urls, keys = reading.links[part], reading.keys[part]
        if not (reading.embedded or reading.vetoed):
            return self.offer(urls, keys, via)
        groups: dict[int, dict[int, str]] = {}
        for url, key in zip(urls, keys, strict=True):
            marks = UrlFlag.VETOED if key in reading.vetoed else UrlFlag.EMBEDDED if key in reading.embedded else 0
            groups.setdefault(via.marks & ~UrlFlag.LINKED | marks if marks else via.marks, {})[key] = url
        offered = [
            self.offer(list(group.values()), list(group), via._replace(marks=marks)) for marks, group in groups.items()
        ]
        return [id_ for ids, _ in offered for id_ in ids], [url for _, queued in offered for url in queued]

    def offer(self, urls: Sequence[str], keys: Sequence[int], via: Via) -> tuple[list[int], list[str]]:
        """Take in distinct URLs. Returns their ids, and those among them that are newly queued."""
        found = list(map(self._known.get, keys))
        if None in found:
            found = list(map(self.recall(keys).get, keys))
        depth, marks, kin, kin_marks = via.depth, via.marks, via.family, via.marks & ~UrlFlag.VOUCHED
        ids = [was[0] for was in found if was]
        improved = [
            (key, depth, gained)
            for key, was in zip(keys, found, strict=True)
            if was and ((gained := (kin_marks if was[3] == kin else marks) & ~was[2]) or depth < was[1])
        ]
        queued: list[str] = []
        if len(ids) < len(keys):
            new = [(url, key) for url, key, was in zip(urls, keys, found, strict=True) if was is None]
            queued = self._insert(new, via)
            ids += [self._known[key].id for _, key in new]
        if improved:
            self.improve(improved)
        return ids, queued

    def _insert(self, new: list[tuple[str, int]], via: Via) -> list[str]:
        next_id = self._next_id or self._newest_id() + 1
        self._next_id = self._next_id and next_id + len(new)
        self._absent.difference_update(key for _, key in new)
        now, rows, queued = self.file.now(), [], []
        priority = -1 if via.first else via.depth
        longest = self.rules.settings.max_url_length
        for id_, (url, key) in enumerate(new, next_id):
            family = self._family(url, via) if url.startswith(WEB) else None
            marks = via.marks & ~UrlFlag.VOUCHED if family == via.family else via.marks
            marks |= UrlFlag.VOUCHED if family is None else 0
            cause, place = self._judge(url, via.depth, via.hops, marks, family, via.language)
            if cause is None:
                queued.append(url)
            elif cause.reason is not Reason.ROBOTS:
                self.events.append(Event("skipped", url[:longest], str(cause), now))
            state = ("skipped", cause.reason.value, cause.detail) if cause else ("queued", None, None)
            route = (via.depth, priority, via.parent_id, via.referrer_id, via.hops, marks, family)
            rows.append((id_, key, url, *place, *state, *route, now))
            self._known[key] = Known(id_, via.depth, marks, family)
        self.file.run_many(
            """INSERT INTO url (id, key, url, host_id, origin_id, state, reason, detail, depth, priority,
                parent_id, referrer_id, hops, marks, family, found_at)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            rows,
        )
        count_new(self.file, [(row[0], row[3], row[6], row[14]) for row in rows])
        return queued

    @staticmethod
    def _family(url: str, via: Via) -> int | None:
        if via.growing and grows_from(url, via.growing[0]):
            return via.growing[1]
        family = family_of(url)
        return family.key if family else None

    def _judge(
        self, url: str, depth: int, hops: int, marks: int, family: int | None, language: str | None = None
    ) -> tuple[Cause | None, tuple[int | None, int | None]]:
        cause = self.rules.refusal(url, depth, hops, marks, family)
        if cause and cause.reason in _OUTSIDE:
            return cause, (None, None)
        place = self.place(split(url)[0], language)
        if cause is None and (verdict := self.robots(place[1], url)) and not verdict.allowed:
            cause = Cause(Reason.ROBOTS, str(verdict))
            self.events.append(Event("disallowed", url, cause.detail, self.file.now()))
        if cause is None:
            self.woken.add(place[1])
        return cause, place

    def improve(self, improved: list[tuple[int, int, int]]) -> None:
        """Record a shorter way or new marks for URLs, given as (key, depth, marks), and what follows."""
        by_links = self.rules.settings.order == "links"
        while improved:
            known, changed, shortened = self.recall([key for key, _, _ in improved]), {}, {}
            for key, depth, marks in improved:
                if (was := known.get(key)) and (depth < was.depth or marks & ~was.marks):
                    now = known[key] = was._replace(depth=min(depth, was.depth), marks=was.marks | marks)
                    changed[was.id] = (now.depth, _UNLINKED if by_links else now.depth, now.marks, was.id)
                    if depth < was.depth:
                        shortened[was.id] = depth
            sql = "UPDATE url SET depth = ?, priority = min(priority, ?), marks = ? WHERE id = ?"
            self.file.run_many(sql, changed.values())
            self.rejudge("state = 'skipped' AND id IN (SELECT value FROM json_each(?))", list(changed))
            improved = self._children(shortened) if shortened else []

    def _children(self, depths: dict[int, int]) -> list[tuple[int, int, int]]:
        """What pages already fetched link to, each with the depth that the shorter way gives it."""
        rows = self.file.rows(
            """SELECT url_id, redirect_to, links FROM page JOIN content USING (id)
            WHERE url_id IN (SELECT value FROM json_each(?)) AND links IS NOT NULL""",
            list(depths),
        )
        return [
            (url_key(url), depths[id_] + (redirect is None), 0)
            for id_, redirect, links in rows
            for url in unpack_links(links).urls
        ]

    def rejudge(self, where: str, *values: object) -> int:
        """Let some URLs meet today's rules. Returns how many changed."""
        rows: list[Any] = []
        for row in self.file.rows(f"SELECT {_JUDGED} FROM url WHERE {where}", *values):
            id_, url, depth, hops, marks, family, state, reason, detail = row
            if state == State.QUEUED or (state == State.SKIPPED and self._reversible(reason, detail, url, marks)):
                cause, place = self._judge(url, depth, hops, marks, family)
                if cause and (state, reason, detail) != (State.SKIPPED, *cause):
                    rows.append(("skipped", cause.reason.value, cause.detail, *place, id_))
                elif not cause and state == State.SKIPPED:
                    rows.append(("queued", None, None, *place, id_))
        self.file.run_many(
            """UPDATE url SET state = ?, reason = ?, detail = ?, host_id = ?, origin_id = ?,
                attempts = 0, status = NULL WHERE id = ?""",
            rows,
        )
        return len(rows)

    def _reversible(self, reason: str, detail: str, url: str, marks: int) -> bool:
        if reason == Reason.TYPE:
            return self.rules.settings.downloads(detail, split(url)[1])
        if reason == Reason.TESTED:
            return not (self.rules.only_tests(url, marks) or self.rules.refusal(url, 0, 0, marks, None))
        return reason in BY_RULE

    def reorder(self, where: str, *values: object) -> None:
        """Give queued URLs the place that --order calls for. Seeds, and what was moved to the front, keep theirs."""
        place = f"{_UNLINKED} - inlinks" if self.rules.settings.order == "links" else "depth"
        sql = f"""UPDATE url SET priority = {place}
            WHERE state = 'queued' AND priority > 0 AND priority != {place} AND {where} RETURNING origin_id"""
        self.woken.update(origin for (origin,) in self.file.rows(sql, *values))

    def add_seeds(self, urls: Sequence[str], via: Via) -> int:
        """Queue seeds and widen the scope to them. Returns how many were not seeds before."""
        distinct = {url_key(url): url for url in reversed(urls)}
        urls, keys = list(distinct.values())[::-1], list(distinct)[::-1]
        added, widened = 0, False
        for url in urls:
            widened = widened or not self.rules.scope.holds(*split(url))
            sql = "INSERT INTO seed (url, site, typed) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            added += self.file.changed(sql, url, site_key(host_of(url)), int(via.parent_id is None))
            self.rules.scope.add(url)
        if widened and self.file.value("SELECT sum(count) FROM tally WHERE state = 'skipped' AND host_id = 0"):
            self.ask_review()
        self.offer(urls, keys, via._replace(marks=via.marks | UrlFlag.SEED | UrlFlag.FOLLOW | UrlFlag.VOUCHED))
        return added

    def ask_review(self) -> None:
        """Have every waiting or refused URL judged again. That goes in steps, and outlives a crash."""
        self.file.run("UPDATE control SET review_after = 0")

    def review_step(self) -> bool:
        """Do a little of a pending review. Returns whether more remains."""
        after = self.file.value("SELECT review_after FROM control")
        if after is None:
            return False
        last = after + _REVIEW_STEP
        self.rejudge("id > ? AND id <= ? AND state IN ('queued', 'skipped')", after, last)
        self.reorder("id > ? AND id <= ?", after, last)
        more = bool(self.file.value("SELECT 1 FROM url WHERE id > ? LIMIT 1", last))
        self.file.run("UPDATE control SET review_after = ?", last if more else None)
        return more

    def requeue(self, where: str, *values: object, afresh: bool = True) -> int:
        """Queue URLs again, `afresh` with all their retries. Returns how many."""
        reset = ", attempts = 0" if afresh else ""
        origins = self.file.rows(
            f"""UPDATE url SET state = 'queued', reason = NULL, detail = NULL, status = NULL,
                not_before = 0 {reset} WHERE origin_id IS NOT NULL AND ({where}) RETURNING origin_id""",
            *values,
        )
        self.woken.update(origin for (origin,) in origins)
        return len(origins)
