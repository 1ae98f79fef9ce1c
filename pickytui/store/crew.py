"""One worker's place among those that share a crawl: its hosts, its share of the page limit, and its pulse."""

import json
import os
import socket
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pickytui.config.settings import Settings
from pickytui.errors import LostError
from pickytui.rules.politeness import LONG_WAIT
from pickytui.store.backends.database import SharedDatabase
from pickytui.store.writer import events
from pickytui.util.text import plural

#: A worker sends requests for this long after a pulse. It is well short of the silence that has it cut off.
LEASE = 5.0
SILENCE = 12.0
_SETTLING = LEASE + 1.5  # Even one whose lock is gone may have a lease left.

_HELD = "o.host_id = host.id AND o.holds > 0 AND o.held_until > ?1"
_QUEUES = "EXISTS (SELECT 1 FROM url WHERE origin_id = o.id AND state = 'queued' AND attempts {})"
_RUNNABLE = f"""paused = 0 AND not_before < ?1 + {LONG_WAIT} AND (
    queued > 0 AND fetched + failed < coalesce(own_limit, ?2) AND (?3 = 1 OR retrying > 0) AND (
        NOT EXISTS (SELECT 1 FROM origin o WHERE o.trouble IS NOT NULL AND {_HELD})
        OR EXISTS (SELECT 1 FROM origin o WHERE o.host_id = host.id AND NOT ({_HELD})
            AND ({_QUEUES.format("= 0")} OR {_QUEUES.format("> 0")})))
    OR ?4 = 1 AND EXISTS (SELECT 1 FROM origin o WHERE o.host_id = host.id AND mapped = 0 AND robots_at > 0))"""


def _uptime() -> float:
    """Unlike `time.monotonic`, this goes on while the machine sleeps."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class Survey(NamedTuple):
    workers: int
    is_eldest: bool
    runnable: int  # Hosts that someone could be crawling now.
    unowned: int  # Of those.
    idle: set[int]  # Our hosts that are not among them, or that another worker has asked for.


class Crew:
    def __init__(self, file: SharedDatabase) -> None:
        self._file, self._session = file, file.session()
        self.id, self._lease_until = 0, 0.0

    def is_alone(self) -> bool:
        return self._file.live_workers() <= {self.id}

    # Inside the caller's transaction

    def join(self) -> None:
        now, name = self._file.now(), f"{socket.gethostname()}:{os.getpid()}"
        sql = "INSERT INTO worker (name, started_at, seen_at) VALUES (?, ?, ?) RETURNING id"
        self.id = self._file.value(sql, name, now, now)
        self._file.lock_worker(self.id)
        events.note(self._file, "worker", name, "joined")

    def check(self) -> None:
        """Every transaction starts with this, so that a worker writes nothing for hosts that it has lost."""
        if self.id and self._file.session() is not self._session:
            raise LostError("this worker lost its connection, and with that its hosts")

    def beat(self, pages: int, active: Sequence[tuple[str, float]]) -> None:
        sql = "UPDATE worker SET seen_at = ?, pages = pages + ?, active = ? WHERE id = ?"
        self._file.run(sql, self._file.now(), pages, json.dumps(active), self.id)
        self._lease_until = _uptime() + LEASE

    def allowance(self, max_pages: int | None, out: int, wanted: int) -> int:
        """How many new pages we may have under way: the `out` that we have, and a part of those that nobody has."""
        sql = """SELECT fetched + failed + retrying, (SELECT count(*) FROM worker),
            (SELECT coalesce(sum(allowance), 0) FROM worker WHERE id != ?) FROM totals"""
        if max_pages is not None:  # It is stored in any case, since a limit may be set while we are busy.
            used, workers, theirs = self._file.rows(sql, self.id)[0]
            wanted = min(wanted, max(-(-(max_pages - used - theirs - out) // workers), 0))
        allowance = out + wanted
        self._file.run("UPDATE worker SET allowance = ? WHERE id = ?", allowance, self.id)
        return allowance

    def leave(self) -> None:
        self._dismiss(self.id, "left")
        self._file.unlock_worker(self.id)

    def _dismiss(self, id_: int, words: str) -> None:
        self._file.run("UPDATE host SET wanted_by = NULL WHERE wanted_by = ?", id_)
        hosts = self._file.changed("UPDATE host SET worker = NULL WHERE worker = ?", id_)
        if name := self._file.value("DELETE FROM worker WHERE id = ? RETURNING name", id_):
            events.note(self._file, "worker", name, words + f"; its {plural(hosts, 'host')} can be taken" * bool(hosts))

    def claim(self, settings: Settings, most: int) -> list[int]:
        """Take hosts that nobody has, those that have waited longest first."""
        free = f"""SELECT id FROM host WHERE worker IS NULL AND wanted_by IS NULL AND {_RUNNABLE}
            ORDER BY last_end, id LIMIT ?5"""
        sql = f"UPDATE host SET worker = ?6 WHERE id IN ({free}) RETURNING id"
        return [id_ for (id_,) in self._file.rows(sql, *self._terms(settings), most, self.id)]

    def ask_for(self, host_id: int) -> bool:
        """Take a host if it is free. Otherwise its owner is asked to let it go."""
        sql = "UPDATE host SET worker = ?1, wanted_by = NULL WHERE id = ?2 AND coalesce(worker, ?1) = ?1"
        if self._file.changed(sql, self.id, host_id):
            return True
        self._file.run("UPDATE host SET wanted_by = ? WHERE id = ?", self.id, host_id)
        return False

    def stop_asking(self) -> None:
        self._file.run("UPDATE host SET wanted_by = NULL WHERE wanted_by = ?", self.id)

    def release(self, host_ids: Collection[int]) -> None:
        self._file.run("UPDATE host SET worker = NULL WHERE id IN (SELECT value FROM json_each(?))", list(host_ids))

    # Outside one

    def may_send(self) -> bool:
        return _uptime() < self._lease_until

    def _terms(self, settings: Settings) -> tuple[object, ...]:
        most, used = settings.max_pages, self._file.value("SELECT fetched + failed + retrying FROM totals")
        per_host = 2**62 if settings.max_pages_per_host is None else settings.max_pages_per_host
        return self._file.now(), per_host, most is None or used < most, settings.sitemaps

    def has_work(self, settings: Settings) -> bool:
        """Whether any worker could be crawling any host now."""
        return bool(self._file.rows(f"SELECT 1 FROM host WHERE {_RUNNABLE} LIMIT 1", *self._terms(settings)))

    def survey(self, settings: Settings, most: int) -> Survey:
        """See how the work is spread, after dealing with workers that have fallen silent."""
        file, terms = self._file, self._terms(settings)
        workers = dict(file.rows("SELECT id, seen_at FROM worker"))
        if silent := {
            id_: file.now() - seen for id_, seen in workers.items() if id_ != self.id and file.now() > seen + _SETTLING
        }:
            self._bury(silent)
        counts = f"SELECT worker FROM host WHERE {_RUNNABLE} LIMIT ?5"
        runnable, owned = file.rows(
            f"SELECT count(*), count(worker) FROM ({counts}) AS counted", *terms, most * len(workers)
        )[0]
        sql = f"SELECT id FROM host WHERE worker = ?5 AND (wanted_by IS NOT NULL OR NOT ({_RUNNABLE}))"
        idle = {id_ for (id_,) in file.rows(sql, *terms, self.id)}
        return Survey(len(workers), min(workers, default=self.id) == self.id, runnable, runnable - owned, idle)

    def _bury(self, silent: dict[int, float]) -> None:
        live = self._file.live_workers()
        for id_, seconds in silent.items():
            if id_ not in live:
                with self._file.transaction():
                    self.check()
                    # Its last request may have gone out just now, unrecorded.
                    self._file.run("UPDATE host SET last_end = ? WHERE worker = ?", self._file.now(), id_)
                    self._dismiss(id_, "died")
            elif seconds > SILENCE:
                self._file.cut_off(id_)
