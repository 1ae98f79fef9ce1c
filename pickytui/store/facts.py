"""Questions about one thing: the crawl as a whole, a host or a URL."""

import json
import re
from collections.abc import Collection, Iterable

from pickytui.config.settings import SETTINGS, Settings
from pickytui.errors import UsageError
from pickytui.model.packing import unpack
from pickytui.model.urls import hide_login, host_of, parse_host, parse_typed, url_key
from pickytui.model.values import Attempt, Ending, Wanted
from pickytui.store import schema
from pickytui.store.database import SharedDatabase, among
from pickytui.store.listing import Listing
from pickytui.store.lists import Lists
from pickytui.store.rows import HostRow, RobotsFile, Status, UrlRow, WorkerRow
from pickytui.util.text import did_you_mean, printable

_SILENT = 4
_LONGEST_PATH = 10_000


class Facts(Lists):
    def is_running(self) -> bool:
        """Whether an engine holds the crawl now, paused or not."""
        return self.file.is_running()

    def now(self) -> float:
        """The time by which the crawl's own times are kept."""
        return self.file.now()

    @property
    def is_shared(self) -> bool:
        return isinstance(self.file, SharedDatabase)

    def workers(self) -> list[WorkerRow]:
        if not isinstance(self.file, SharedDatabase):
            return []
        sql = """SELECT id, name, started_at, seen_at, pages, (SELECT count(*) FROM host WHERE worker = w.id)
            FROM worker w ORDER BY id"""
        rows, live, now = self.file.rows(sql), self.file.live_workers(), self.now()

        def state(id_: int, seen_at: float, hosts: int) -> str:
            return (
                "dead" if id_ not in live else "silent" if now > seen_at + _SILENT else "working" if hosts else "idle"
            )

        return [WorkerRow._make([*row, state(row[0], row[3], row[5])]) for row in rows]

    def settings(self) -> Settings:
        return self.file.settings()

    def status(self) -> Status:
        alive = self.is_running()  # Asked first: if it ends in between, its last commit is still seen.
        (settings, wanted, review, ending, message, started, elapsed, active, seed, *counts) = self.file.rows(
            """SELECT settings, wanted, review_after, ending, message, started_at, elapsed, active,
                (SELECT url FROM seed ORDER BY id LIMIT 1), queued, fetched, skipped, failed, bytes, hosts,
                (SELECT count(DISTINCT host_id) FROM origin WHERE trouble IS NOT NULL AND holds > 0),
                (SELECT coalesce(sum(count), 0) FROM trap)
            FROM control, run, totals"""
        )[0]
        paused = wanted == Wanted.PAUSE
        if alive:
            state, ending, message = "paused" if paused else "running", None, ""
        elif seed and not counts[0] and review is None:
            state, ending, message = "finished", Ending.FINISHED, "finished"
        elif ending is None:
            state, message = "stopped", "the engine died" if started else "not started yet"
        elif ending == Ending.FINISHED:
            state, ending, message = "stopped", Ending.FINISHED, "more was queued after it finished"
        else:
            state, ending = "stopped", Ending(ending)
        in_flight = dict(json.loads(active)) if alive and active else {}
        for (theirs,) in self.file.rows("SELECT active FROM worker") if alive and self.is_shared else ():
            in_flight.update(json.loads(theirs or "[]"))
        name = host_of(seed) if seed else self.file.stem
        stored = Settings.from_stored(json.loads(settings))
        return Status(name, state, paused, ending, message, *counts, elapsed, in_flight, stored)  # type: ignore[call-arg]

    def stamp(self) -> tuple[object, ...]:
        """Something cheap that changes whenever the lists may have."""
        sql = """SELECT revision, review_after, (SELECT max(id) FROM event), (SELECT max(id) FROM request),
            (SELECT max(id) FROM url),
            active, CASE WHEN EXISTS (SELECT 1 FROM worker) THEN seen_at END FROM control, run"""
        return tuple(self.file.rows(sql)[0])

    def recent_rates(self, now: float, seconds: int) -> list[int]:
        """Requests that ended in each of the last whole seconds, oldest first."""
        rates, start = [0] * seconds, int(now) - seconds
        sql = """SELECT CAST(started + seconds AS BIGINT), count(*) FROM request
            WHERE id > (SELECT max(id) FROM request) - 100000 AND id > coalesce(
                (SELECT id FROM request WHERE started + seconds < ? ORDER BY id DESC LIMIT 1), 0) GROUP BY 1"""
        for second, count in self.file.rows(sql, start - 1):
            if 0 <= second - start < seconds:
                rates[second - start] = count
        return rates

    def longest_queue(self, status: Status) -> float:
        """The seconds that the slowest host's delays alone will take, for what it has queued now."""
        settings = status.settings
        sql = """SELECT max(min(queued, ?1) * max(coalesce(own_delay, ?2), min(coalesce(crawl_delay, 0), ?3)))
            FROM host WHERE queued > 0 AND paused = 0"""
        obeyed = 0 if settings.ignore_robots else settings.max_crawl_delay
        return float(self.file.value(sql, status.remaining, settings.delay, obeyed) or 0)

    def seeds(self, limit: int = 1000) -> list[str]:
        """The seeds that the user gave."""
        query = schema.Seed.select(schema.Seed.url).where(schema.Seed.typed == 1).order_by(schema.Seed.id).limit(limit)
        return [url for (url,) in self.file.select(query.tuples())]

    def all_seeds(self) -> Listing[str]:
        return Listing(self.file, "url", "seed", "id", lambda row: str(row[0]), {"id": "id"}, {}).where("typed = 1")

    def host(self, name: str) -> HostRow:
        name = parse_host(name)
        for row in self.hosts_named(name).first(1):
            return row
        known = [known for (known,) in self.file.rows("SELECT name FROM host LIMIT 2000")]
        raise UsageError(f'this crawl has no host "{name}"{did_you_mean(name, known)}')

    def robots_files(self, host_id: int) -> list[RobotsFile]:
        sql = """SELECT name, robots_at, robots_note, trouble, body FROM origin LEFT JOIN robots_file USING (id)
            WHERE host_id = ? ORDER BY id LIMIT 20"""
        return [RobotsFile(*row[:4], unpack(row[4])) for row in self.file.rows(sql, host_id)]  # type: ignore[call-arg]

    def outcomes(self, host_id: int | None = None) -> list[tuple[str, str, int, int]]:
        """How URLs ended, as (state, reason, status, count), for one host or all. The commonest come first."""
        sql = """SELECT state, reason, status, sum(count) FROM tally
            WHERE state IN ('fetched', 'failed', 'skipped') AND count > 0 {}
            GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3"""
        if host_id is None:
            return self.file.rows(sql.format(""))
        return self.file.rows(sql.format("AND host_id = ?"), host_id)

    def find(self, url: str) -> UrlRow | None:
        """The row of a URL in any spelling. Without a scheme, either scheme will do."""
        if rows := self.urls_at([printable(url)]).first(1):
            return rows[0]  # As it is stored, which need not be a web address.
        typed = parse_typed(url).url
        other = (
            ("http" + typed[5:] if typed.startswith("https") else "https" + typed[4:]) if "://" not in url else typed
        )
        return next(iter(self.urls_at([typed]).first(1) or self.urls_at([other]).first(1)), None)

    def url(self, id_: int) -> UrlRow:
        (row,) = self.urls().where("u.id = ?", id_).first(1)
        return row

    def known(self, url: str) -> UrlRow:
        if row := self.find(url):
            return row
        raise UsageError(f"this crawl has not met {hide_login(url)}")

    def addresses(self, ids: Iterable[int | None]) -> dict[int | None, str]:
        sql = "SELECT id, url FROM url WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.file.rows(sql, among(set(ids))))

    def path_to(self, row: UrlRow) -> list[UrlRow]:
        """The pages by which a URL was first found, from the seed to the URL itself."""
        path = [row]
        while len(path) < _LONGEST_PATH and (parent := self.urls().find(path[-1].parent_id)):
            path.append(parent[1])
        return path[::-1]

    def rows_at(self, urls: Collection[str]) -> dict[str, UrlRow]:
        """The rows of URLs, by the spelling given."""
        rows = {url_key(row.url): row for row in self.urls_at(list(urls))} if urls else {}
        return {url: rows[key] for url in urls if (key := url_key(url)) in rows}

    def redirects_from(self, row: UrlRow) -> list[UrlRow]:
        """A URL, and those that its redirects lead through. A loop is given once."""
        chain = [row]
        while (target := chain[-1].redirect_to) and (found := self.urls_at([target]).first(1)):
            if found[0] in chain:
                break
            chain += found
        return chain

    def redirect_chain(self, row: UrlRow) -> list[UrlRow]:
        """The redirects that first led to a URL, the URL, and those that lead on."""
        chain = self.redirects_from(row)
        while chain[0].parent_id and (parent := self.url(chain[0].parent_id)).redirect_to and parent not in chain:
            chain.insert(0, parent)
        return chain

    def held_origins(self, reasons: Collection[str]) -> dict[str, str]:
        """The origins that are held for one of these reasons, each with its trouble."""
        rows = self.file.rows(
            "SELECT name, trouble, trouble_reason FROM origin WHERE trouble IS NOT NULL AND holds > 0"
        )
        return {name: trouble for name, trouble, reason in rows if reason in reasons}

    def attempts(self, url_id: int) -> list[Attempt]:
        columns = [getattr(schema.Request, name) for name in Attempt._fields]
        query = schema.Request.select(*columns).where(schema.Request.url_id == url_id).order_by(schema.Request.id)
        return list(map(Attempt._make, self.file.select(query.tuples())))

    def would_exclude(self, pattern: str) -> tuple[int, list[str]]:
        """How many queued URLs a pattern would remove, and the first few."""
        matches = re.compile("".join(SETTINGS["exclude"].parse(pattern)) or "(?!)").search
        count, examples, after = 0, list[str](), 0
        sql = "SELECT id, url FROM url WHERE id > ? AND +state = 'queued' ORDER BY id LIMIT 5000"
        while rows := self.file.rows(sql, after):
            after, found = rows[-1][0], [url for _, url in rows if matches(url)]
            count += len(found)
            examples += found[: 5 - len(examples)]
        return count, examples
