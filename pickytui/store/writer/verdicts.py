"""Asking the stored robots.txt files about new URLs, so that one which they refuse is never queued.

This only saves work. Where it has no answer the URL is queued, and the engine asks again before any request.
"""

from typing import Any, NamedTuple

from cachetools import LRUCache
from peewee import fn

from pickytui.config.settings import Settings
from pickytui.model.packing import unpack
from pickytui.model.values import Verdict
from pickytui.rules.robots import QUICK_BYTES, Robots, robots_names
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Origin, RobotsFile

_CACHED_BYTES = 4 << 20
_OVERHEAD = 100


class _Stored(NamedTuple):
    body: bytes | None  # None if there is no file, or only a large one.
    fetched_at: float


@prepared
def _small_file(_db: Database, origin_id: int) -> Any:
    files = RobotsFile.select(RobotsFile.body, Origin.robots_at).join(Origin, on=Origin.id == RobotsFile.id)
    return files.where(RobotsFile.id == origin_id, fn.length(RobotsFile.body) <= QUICK_BYTES)


class StoredRobots:
    def __init__(self, db: Database, max_age: float) -> None:
        self._db, self._max_age = db, max_age
        self._files = LRUCache[int, _Stored](_CACHED_BYTES, lambda stored: len(stored.body or b"") + _OVERHEAD)
        self._parsed = LRUCache[tuple[bytes, str], Robots](_CACHED_BYTES, lambda robots: robots.size + _OVERHEAD)

    def forget(self, origin_id: int | None = None) -> None:
        """One origin's file, or any, may have changed."""
        if origin_id is None:
            self._files.clear()
        else:
            self._files.pop(origin_id, None)

    def verdict(self, origin_id: int, url: str, settings: Settings) -> Verdict | None:
        if settings.ignore_robots:
            return None
        body, fetched_at = self._files.get(origin_id) or self._load(origin_id)
        if not body or self._db.now() - fetched_at >= self._max_age:
            return None
        if (robots := self._parsed.get(key := (body, names := robots_names(settings)))) is None:
            robots = self._parsed[key] = Robots(body, names)
        return robots.check(url)

    def _load(self, origin_id: int) -> _Stored:
        packed, fetched_at = self._db.row(_small_file(self._db, origin_id)) or (None, 0)
        body = unpack(packed)
        stored = self._files[origin_id] = _Stored(body if 0 < len(body) <= QUICK_BYTES else None, fetched_at)
        return stored
