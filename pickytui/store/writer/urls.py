"""What every change to URLs shares: the rules, the rows at hand, the counters and the log.

The engine and the commands both use it, so a URL meets the same rules whoever brings it. `discovery.py` adds URLs,
and `url_updates.py` changes those that are known.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from peewee import fn

from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import Event
from pickytui.store.backends.database import Database, SharedDatabase, prepared
from pickytui.store.queries import load_rules
from pickytui.store.schema import Control, Url
from pickytui.store.writer import events
from pickytui.store.writer.counters import Counters
from pickytui.store.writer.origin_ids import OriginIds
from pickytui.store.writer.robots_cache import StoredRobots

_REMEMBERED = 100_000
_OUTSIDE = (Reason.SCOPE, Reason.PRODUCTION, Reason.SCHEME, Reason.INVALID)  # Such a URL gets no host.
Placed = tuple[Cause | None, int | None, int | None]  # A refusal, if any, with the ids of the host and the origin.


@dataclass(slots=True)
class Known:
    id: int
    depth: int
    flags: int


@prepared
def _known(db: Database, keys: list[int]) -> Any:
    return Url.select(Url.key, Url.id, Url.depth, Url.flags).where(db.among(Url.key, keys))


@prepared
def _newest_url(_db: Database) -> Any:
    return Url.select(fn.max(Url.id))


class UrlWriter:
    """Call `flush` before a transaction ends. A robots.txt older than `robots_max_age` is not asked."""

    def __init__(self, db: Database, robots_max_age: float = float("inf")) -> None:
        self.db = db
        self.rules = load_rules(db)
        self.robots = StoredRobots(db, robots_max_age)
        self.counters = Counters()
        self.events: list[Event] = []
        self.woken: set[int] = set()  # The origins whose queue has changed.
        self.outdated: set[int] = set()  # The origins whose URLs an engine must read again before it goes on.
        self.known: dict[int, Known] = {}  # By key. A plain dict, since every link of every page is looked up in it.
        self._absent: set[int] = set()  # Keys that this transaction has looked for in vain.
        self._next_id: int | None = None
        self._spare_ids: list[int] = []
        self._origins = OriginIds(db)

    def flush(self) -> None:
        """Write what was gathered. After this, others may write."""
        self.counters.write(self.db)
        events.append(self.db, self.events)
        self.events, self._absent, self._next_id, self._spare_ids = [], set(), None, []
        if self.db.is_shared:
            self.known.clear()

    def read_again(self, keys: list[int]) -> None:
        """Other workers may have changed these URLs, and added any that was absent."""
        for key in keys:
            self.known.pop(key, None)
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
        self.known.clear()
        self.robots.forget()

    def rules_changed(self, origin_id: int) -> None:
        self.outdated.add(origin_id)
        if self.db.is_shared:  # Other workers must hear of it.
            self.db.execute(Control.update(revision=Control.revision + 1))

    def log(self, kind: str, subject: str, message: str, data: Mapping[str, object] | None = None) -> None:
        self.events.append(Event.of(kind, subject, message, self.db.now(), data))

    def origin_ids(self, origin: str) -> tuple[int, int]:
        """The ids of an origin's host and of the origin, which are added if they are new."""
        return self._origins.ids([origin])[origin]

    def look_up(self, keys: Iterable[int]) -> dict[int, Known]:
        """A mapping that holds each of these keys that the store has."""
        known = self.known
        if len(known) > _REMEMBERED:
            known.clear()
        if missing := set(keys).difference(known) - self._absent:
            for key, *rest in self.db.rows(_known(self.db, list(missing))):
                known[key] = Known(*rest)
            self._absent |= missing.difference(known)
        return known

    def new_ids(self, keys: list[int]) -> list[int]:
        """For URLs that are about to be added. Workers draw on a sequence, for all that were looked for in vain."""
        if len(self._spare_ids) < (count := len(keys)):
            db, wanted = self.db, max(len(self._absent), count) - len(self._spare_ids)
            if isinstance(db, SharedDatabase):
                self._spare_ids += db.reserve_url_ids(wanted)
            else:
                first = self._next_id or (db.value(_newest_url(db)) or 0) + 1
                self._spare_ids += range(first, first + wanted)
                self._next_id = first + wanted
        self._absent.difference_update(keys)
        ids = self._spare_ids[:count]
        del self._spare_ids[:count]
        return ids

    def place(self, urls: list[str], causes: list[Cause | None], language: str | None = None) -> list[Placed]:
        """Give URLs that the rules have judged their hosts, and the verdicts of robots.txt."""
        origins = [
            None if cause and cause.reason in _OUTSIDE else url[: url.index("/", 8)]
            for url, cause in zip(urls, causes, strict=True)
        ]
        ids = self._origins.ids(list(filter(None, dict.fromkeys(origins))), language)
        robots = self.robots.of([origin_id for _, origin_id in ids.values()], self.rules.settings)
        placed: list[Placed] = []
        for url, origin, cause in zip(urls, origins, causes, strict=True):
            host_id, origin_id = ids[origin] if origin else (None, None)
            if cause is None and origin_id in robots and not (verdict := robots[origin_id].check(url)).allowed:
                cause = Cause(Reason.ROBOTS, str(verdict))
                self.log("disallowed", url, cause.detail)
            placed.append((cause, host_id, origin_id))
        self.woken.update({origin_id for cause, _, origin_id in placed if origin_id and not cause})
        return placed
