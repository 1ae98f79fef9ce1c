"""Asking the stored robots.txt files about new URLs, so that one which they refuse is never queued.

This only saves work. Where it has no answer the URL is queued, and the engine asks again before any request.
"""

from typing import Any, NamedTuple

from cachetools import LRUCache
from peewee import fn

from pickytui.config.settings import Settings
from pickytui.model.compression import unpack
from pickytui.rules.robots import QUICK_BYTES, Robots, robots_names
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Origin, RobotsFile

_CACHED_BYTES = 4 << 20
_OVERHEAD = 100
_FEW = 500  # More come from a list of seeds, and will not be asked about again.


class _Stored(NamedTuple):
    body: bytes | None  # None if there is no file, or only a large one.
    fetched_at: float


_NO_FILE = _Stored(None, 0)


@prepared
def _small_files(db: Database, origin_ids: list[int]) -> Any:
    files = RobotsFile.select(Origin.id, RobotsFile.body, Origin.robots_at).join(Origin, on=Origin.id == RobotsFile.id)
    return files.where(db.among(RobotsFile.id, origin_ids), fn.length(RobotsFile.body) <= QUICK_BYTES)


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

    def of(self, origin_ids: list[int], settings: Settings) -> dict[int, Robots]:
        """For those of the origins that have a file which can be asked."""
        if settings.ignore_robots:
            return {}
        files = {id_: self._files[id_] for id_ in origin_ids if id_ in self._files}
        files |= self._load([id_ for id_ in origin_ids if id_ not in files])
        found, oldest = {}, self._db.now() - self._max_age
        for id_, (body, fetched_at) in files.items():
            if body and fetched_at > oldest:
                if (robots := self._parsed.get(key := (body, names := robots_names(settings)))) is None:
                    robots = self._parsed[key] = Robots(body, names)
                found[id_] = robots
        return found

    def _load(self, origin_ids: list[int]) -> dict[int, _Stored]:
        files = dict.fromkeys(origin_ids, _NO_FILE)
        for id_, packed, fetched_at in self._db.rows(_small_files(self._db, origin_ids)) if origin_ids else ():
            body = unpack(packed)
            files[id_] = _Stored(body if len(body) <= QUICK_BYTES else None, fetched_at)
        if len(files) <= _FEW:
            self._files.update(files)
        return files
