"""The ids of hosts and origins. Those that are new are added, many at a time."""

from typing import Any

from pickytui.model.urls import origin_host
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Host, Origin

_REMEMBERED = 25_000


@prepared
def _origins(db: Database, names: list[str]) -> Any:
    return Origin.select(Origin.name, Origin.host_id, Origin.id).where(db.among(Origin.name, names))


@prepared
def _hosts(db: Database, names: list[str]) -> Any:
    return Host.select(Host.name, Host.id).where(db.among(Host.name, names))


class OriginIds:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._known: dict[str, tuple[int, int]] = {}

    def ids(self, origins: list[str], language: str | None = None) -> dict[str, tuple[int, int]]:
        """For each distinct origin, the id of its host and its own. A new host is expected to speak `language`."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        if new := self._read([origin for origin in origins if origin not in self._known]):
            db, names = self._db, list(map(origin_host, new))
            hosts = [(name, language) for name in dict.fromkeys(names)]
            db.write_rows("INSERT INTO host (name, language) VALUES {} ON CONFLICT DO NOTHING", hosts)
            host_ids = dict(db.rows(_hosts(db, names)))
            rows = [(host_ids[name], origin) for name, origin in zip(names, new, strict=True)]
            db.write_rows("INSERT INTO origin (host_id, name) VALUES {}", rows)
            self._read(new)
        return {origin: self._known[origin] for origin in origins}

    def _read(self, origins: list[str]) -> list[str]:
        """Returns those that the store lacks."""
        for name, host_id, origin_id in self._db.rows(_origins(self._db, origins)) if origins else ():
            self._known[name] = host_id, origin_id
        return [origin for origin in origins if origin not in self._known]
