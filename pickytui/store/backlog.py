"""The engine's reads: hosts with work, their next URLs, and what was cached for them."""

from collections.abc import Collection
from typing import NamedTuple

from pickytui.model.packing import unpack
from pickytui.model.values import Cookie, Job
from pickytui.store.backends.database import Database

_JOBS = """SELECT u.id, u.key, u.url, u.fetch_as, u.depth, u.hops, u.marks, u.family, u.attempts, u.not_before,
        u.referrer_id, r.url, r.family
    FROM url u INDEXED BY {} LEFT JOIN url r ON r.id = u.referrer_id
    WHERE u.origin_id = ? AND u.state = 'queued' AND u.id NOT IN (SELECT value FROM json_each(?))"""
_FRESH = _JOBS.format("url_fresh") + " AND u.attempts = 0 ORDER BY u.priority, u.id LIMIT ? OFFSET ?"
_RETRIES = _JOBS.format("url_retry") + " AND u.attempts > 0 ORDER BY u.not_before LIMIT 1"


class Counts(NamedTuple):
    queued: int
    done: int  # Fetched or failed.
    retrying: int
    bytes: int


class OriginRow(NamedTuple):
    id: int
    name: str
    robots_at: float
    crawl_delay: float | None
    mapped: bool
    holds: int
    held_until: float
    host_id: int
    host: str
    paused: bool
    own_delay: float | None
    own_limit: int | None
    strain: float
    last_end: float
    stretch: float
    not_before: float
    address: str | None
    proxy: str | None
    language: str | None
    queued: int
    done: int
    retrying: int


class Backlog:
    def __init__(self, file: Database) -> None:
        self._file = file

    def _origins(self, where: str, *values: object) -> list[OriginRow]:
        rows = self._file.rows(
            f"""SELECT o.id, o.name, robots_at, o.crawl_delay, mapped, holds, held_until, h.id, h.name, paused,
                own_delay, own_limit, strain, last_end, stretch, not_before, address, proxy, language,
                queued, fetched + failed, retrying
            FROM host h JOIN origin o ON o.host_id = h.id WHERE {where}""",
            *values,
        )
        return list(map(OriginRow._make, rows))

    def hosts_with_work(self, after: int, limit: int, *, unmapped: bool) -> list[int]:
        """Those that have URLs queued, or sitemaps to look for, in the order of their ids."""
        maps = " OR EXISTS (SELECT 1 FROM origin WHERE host_id = host.id AND mapped = 0 AND robots_at > 0)" * unmapped
        sql = f"SELECT id FROM host WHERE id > ? AND (queued > 0{maps}) ORDER BY id LIMIT ?"
        return [id_ for (id_,) in self._file.rows(sql, after, limit)]

    def urgent_hosts(self) -> list[int]:
        """Those of the latest seeds, and of URLs that were moved to the front."""
        sql = "SELECT host_id FROM url WHERE state = 'queued' AND priority {} LIMIT 100"
        rows = self._file.rows(sql.format("= 0 ORDER BY id DESC")) + self._file.rows(
            sql.format("< 0 ORDER BY priority")
        )
        return [id_ for (id_,) in rows]

    def origins_of(self, host_ids: Collection[int]) -> list[OriginRow]:
        return self._origins("h.id IN (SELECT value FROM json_each(?))", list(host_ids)) if host_ids else []

    def waiting_hosts(self, limit: int | None) -> tuple[int, int, int]:
        """Of the hosts with URLs queued: how many there are, are paused, and are at their page limit."""
        sql = """SELECT count(*), count(*) FILTER (WHERE paused != 0),
            count(*) FILTER (WHERE fetched + failed >= coalesce(own_limit, ?)) FROM host WHERE queued > 0"""
        return tuple(self._file.rows(sql, limit)[0])

    def origins_beside(self, origin_ids: Collection[int]) -> list[OriginRow]:
        """These origins, and the others of their hosts."""
        where = "h.id IN (SELECT host_id FROM origin WHERE id IN (SELECT value FROM json_each(?)))"
        return self._origins(where, list(origin_ids))

    def fresh(self, origin_id: int, busy: Collection[int], limit: int, skip: int = 0) -> list[Job]:
        return [Job(*row) for row in self._file.rows(_FRESH, origin_id, list(busy), limit, skip)]

    def count_fresh(self, origin_id: int, most: int) -> int:
        sql = """SELECT count(*) FROM (SELECT 1 FROM url INDEXED BY url_fresh
            WHERE origin_id = ? AND state = 'queued' AND attempts = 0 LIMIT ?) AS some_of"""
        return int(self._file.value(sql, origin_id, most))

    def next_retry(self, origin_id: int, busy: Collection[int]) -> Job | None:
        return next((Job(*row) for row in self._file.rows(_RETRIES, origin_id, list(busy))), None)

    def best_priority(self, origin_id: int) -> int:
        sql = "SELECT min(priority) FROM url WHERE origin_id = ? AND state = 'queued' AND attempts = 0"
        return int(self._file.value(sql, origin_id) or 0)

    def validators(self, url_id: int, recipe: int) -> dict[str, str]:
        """The headers that ask whether a page has changed. None, if more is wanted of it than was taken before."""
        sql = """SELECT etag, modified FROM page JOIN content USING (id)
            WHERE url_id = ? AND recipe = ? AND status < 300"""
        values = next(iter(self._file.rows(sql, url_id, recipe)), (None, None))
        return {
            name: value for name, value in zip(("If-None-Match", "If-Modified-Since"), values, strict=True) if value
        }

    def pages_by_language(self) -> dict[str, int]:
        return dict(self._file.rows("SELECT coalesce(language, ''), count(*) FROM page WHERE size > 0 GROUP BY 1"))

    def totals(self) -> Counts:
        return Counts(*self._file.rows("SELECT queued, fetched + failed, retrying, bytes FROM totals")[0])

    def host_counts(self, host_ids: Collection[int]) -> dict[int, Counts]:
        sql = """SELECT id, queued, fetched + failed, retrying, bytes FROM host
            WHERE id IN (SELECT value FROM json_each(?))"""
        return {id_: Counts(*counts) for id_, *counts in self._file.rows(sql, list(host_ids))}

    def robots_file(self, origin_id: int) -> tuple[bytes, bool]:
        """The stored robots.txt, and whether a private address served it."""
        rows = self._file.rows("SELECT body, private FROM robots_file WHERE id = ?", origin_id)
        return (unpack(rows[0][0]), bool(rows[0][1])) if rows else (b"", False)

    def has_cookies(self) -> bool:
        return bool(self._file.value("SELECT 1 FROM cookie LIMIT 1"))

    def cookies(self, site: str) -> list[Cookie]:
        sql = "SELECT site, slot, url, header, set_at FROM cookie WHERE site = ? ORDER BY id"
        return list(map(Cookie._make, self._file.rows(sql, site)))
