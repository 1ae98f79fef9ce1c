"""One worker's place among those that share a crawl: its hosts, its part of the page limit, and its heartbeat."""

import json
import math
import socket
import time
from typing import Any

from peewee import SQL, Select, fn

from pickytui.config.settings import Settings
from pickytui.errors import LostError
from pickytui.model.batch import Batch, Heartbeat
from pickytui.model.queue import Survey
from pickytui.rules.politeness import LONG_WAIT
from pickytui.store.backends.database import Database, SharedDatabase, prepared
from pickytui.store.schema import IS_FRESH, IS_RETRY, ZERO, Host, Origin, Totals, Url, Worker, literal
from pickytui.store.writer import events
from pickytui.store.writer.cluster import delay_groups
from pickytui.util.processes import uptime
from pickytui.util.text import plural

HEARTBEAT_EVERY = 1.0
#: A worker sends requests for this long after a heartbeat. It is well short of the silence that has it cut off.
_SENDS_FOR = 5.0
_CUT_OFF_AFTER = 12.0
_DEAD_AFTER = _SENDS_FOR + 1.5  # Even one whose lock is gone may still be sending.
_NO_LIMIT = 2**62
_PAGES_USED = Totals.done + Totals.retrying


def _is_runnable(now: Any, host_limit: Any, max_pages: Any) -> Any:
    """Whether a worker that had the host could be crawling it now."""

    def has_url(condition: Any) -> Any:
        return fn.EXISTS(Url.select(literal(1)).where(Url.origin_id == Origin.id, condition))

    origins = Origin.select(literal(1)).where(Origin.host_id == Host.id)
    is_held = (Origin.holds > ZERO) & (Origin.held_until > now)
    has_held_origin = fn.EXISTS(origins.where(Origin.trouble.is_null(False), is_held))
    has_other_work = fn.EXISTS(origins.where(~is_held, has_url(IS_FRESH) | has_url(IS_RETRY)))
    return (
        (Host.paused == ZERO)
        & (Host.queued > ZERO)
        & (Host.not_before - LONG_WAIT < now)
        & (Host.done < fn.coalesce(Host.own_limit, host_limit))
        & (fn.EXISTS(Totals.select(literal(1)).where(max_pages > _PAGES_USED)) | (Host.retrying > ZERO))
        & (~has_held_origin | has_other_work)
    )


@prepared
def _count_runnable(_db: Database, limit: int, worker_id: int, *terms: object) -> Any:
    """The groups of such hosts, and those of the hosts that the worker could claim. A host may be its own group."""
    is_free = Host.worker.is_null() & ~delay_groups.is_in_foreign_group(worker_id)
    columns = fn.coalesce(Host.delay_group, Host.name).alias("name"), is_free.alias("is_free")
    runnable = Host.select(*columns).where(_is_runnable(*terms)).limit(limit).alias("runnable")
    return Select([runnable], [fn.count(runnable.c.name.distinct()), fn.count(SQL("*")).filter(runnable.c.is_free)])


@prepared
def _idle(_db: Database, worker_id: int, *terms: object) -> Any:
    return Host.select(Host.id).where(Host.worker == worker_id, Host.wanted_by.is_null(False) | ~_is_runnable(*terms))


@prepared
def _free(_db: Database, limit: int, worker_id: int, *terms: object) -> Any:
    """The hosts that have waited longest come first."""
    free = Host.select(Host.id).where(Host.worker.is_null(), Host.wanted_by.is_null(), _is_runnable(*terms))
    return free.where(~delay_groups.is_in_foreign_group(worker_id)).order_by(Host.last_end, Host.id).limit(limit)


@prepared
def _free_among(db: Database, origin_ids: list[int], *terms: object) -> Any:
    origins = Origin.alias()
    is_found = Host.id.in_(origins.select(origins.host_id).where(db.among(origins.id, origin_ids)))
    return Host.select(Host.id).where(is_found, Host.worker.is_null(), Host.wanted_by.is_null(), _is_runnable(*terms))


@prepared
def _pages_taken(_db: Database, worker_id: int) -> Any:
    allowed_to_others = Worker.select(fn.coalesce(fn.sum(Worker.allowance), ZERO)).where(Worker.id != worker_id)
    return Totals.select(_PAGES_USED, allowed_to_others, Worker.select(fn.count(SQL("*"))))


@prepared
def _others_are_busy(_db: Database, worker_id: int) -> Any:
    return Host.select(literal(1)).where(Host.worker != worker_id, Host.queued > ZERO).limit(1)


@prepared
def _beat(_db: Database, worker_id: int, now: float, pages: int, active: str, allowance: int) -> Any:
    beat = Worker.update(seen_at=now, pages=Worker.pages + pages, active=active, allowance=allowance)
    return beat.where(Worker.id == worker_id)


class Membership:
    """A worker, tied to the calling thread's connection, whose lock shows the others that it is alive."""

    def __init__(self, db: SharedDatabase, process_id: int) -> None:
        self._db, self._session, self._process_id = db, db.session(), process_id
        self._id, self._looked_for_dead_at, self._is_asking = 0, 0.0, False
        self.send_until, self.page_allowance = 0.0, 0
        self.has_company = True  # As of the latest survey.

    def is_alone(self) -> bool:
        return self._db.live_workers() <= {self._id}

    def is_oldest(self) -> bool:
        return min(self._db.live_workers(), default=self._id) == self._id

    def others_are_busy(self) -> bool:
        return bool(self._db.rows(_others_are_busy(self._db, self._id)))

    def _terms(self, settings: Settings) -> list[float]:
        limits = (settings.max_pages_per_host, settings.max_pages)
        return [self._db.now(), *(_NO_LIMIT if limit is None else limit for limit in limits)]

    def has_runnable_host(self, settings: Settings) -> bool:
        return bool(self._db.value(_count_runnable(self._db, 1, self._id, *self._terms(settings))))

    def survey(self, settings: Settings, limit: int) -> Survey:
        db, terms, started = self._db, self._terms(settings), time.monotonic()
        workers = db.column(Worker.select(Worker.id))
        self.has_company = len(workers) > 1
        runnable, free = db.row(_count_runnable(db, limit * len(workers), self._id, *terms))
        idle = set(db.column(_idle(db, self._id, *terms)))
        return Survey(len(workers), runnable, free, idle, time.monotonic() - started)

    # Inside the caller's transaction

    def join(self) -> None:
        db, name = self._db, f"{socket.gethostname()}:{self._process_id}"
        self._id = db.value(Worker.insert(name=name, started_at=db.now(), seen_at=db.now()).returning(Worker.id))
        db.lock_worker(self._id)
        events.note(db, "worker", name, "joined")

    def check(self) -> None:
        """Every transaction starts with this, so that a worker writes nothing for hosts that it has lost."""
        if self._db.session() is not self._session:
            raise LostError("this worker lost its connection, and with that its hosts")

    def beat(self, heartbeat: Heartbeat, pages: int, max_pages: int | None) -> None:
        """Show that we are alive, and take our part of the pages that nobody has.

        That is stored even without a limit, since one may be set while we are busy.
        """
        db, wanted = self._db, heartbeat.pages_wanted
        if max_pages is not None:
            used, theirs, workers = db.row(_pages_taken(db, self._id))
            wanted = min(wanted, max(math.ceil((max_pages - used - theirs - heartbeat.pages_out) / workers), 0))
        self.page_allowance = max(heartbeat.pages_out + wanted, heartbeat.pages_kept)
        self.send_until = uptime() + _SENDS_FOR
        db.execute(_beat(db, self._id, db.now(), pages, json.dumps(heartbeat.active), self.page_allowance))

    def exchange_hosts(self, batch: Batch, borrow: list[int], found: list[int], settings: Settings) -> list[int]:
        """Let hosts go and take others. Returns those taken. `found` are origins that were given work.

        The owner of a host to borrow is asked to let it go.
        """
        db = self._db
        if db.now() > self._looked_for_dead_at + HEARTBEAT_EVERY / 2:
            self._looked_for_dead_at = db.now()
            self._dismiss_the_dead()
        if batch.release_hosts:
            db.execute(Host.update(worker=None).where(db.among(Host.id, batch.release_hosts)))
        if batch.borrow is not None and self._is_asking:
            db.execute(Host.update(wanted_by=None).where(Host.wanted_by == self._id))
        terms, shares_delays = self._terms(settings), settings.share_delay != "host"
        taken = db.column(_free(db, batch.claim_hosts, self._id, *terms)) if batch.claim_hosts else []
        if found:
            taken += db.column(_free_among(db, found, *terms))
        if borrow:
            available = Host.worker.is_null() | (Host.worker == self._id)
            taken += db.column(Host.select(Host.id).where(db.among(Host.id, borrow), available))
        if taken and shares_delays:
            taken = delay_groups.claimable(
                db, settings, self._id, list(dict.fromkeys(taken)), batch.claim_groups, borrow
            )
            delay_groups.take_over_delays(db, settings, taken)
        if awaited := [id_ for id_ in borrow if id_ not in taken]:
            db.execute(Host.update(wanted_by=self._id).where(delay_groups.with_their_groups(db, awaited)))
            self._is_asking = True
        if taken:
            ungrouped = {} if shares_delays else {"delay_group": None}
            db.execute(Host.update(worker=self._id, wanted_by=None, **ungrouped).where(db.among(Host.id, taken)))
        return taken

    def leave(self) -> None:
        self._dismiss(self._id, "left")
        self._db.unlock_worker(self._id)

    def _dismiss_the_dead(self) -> None:
        db, now = self._db, self._db.now()
        silent = db.rows(
            Worker.select(Worker.id, Worker.seen_at).where(Worker.id != self._id, Worker.seen_at < now - _DEAD_AFTER)
        )
        live = db.live_workers() if silent else set()
        for id_, seen_at in silent:
            if id_ not in live:
                db.execute(Host.update(last_end=now).where(Host.worker == id_))  # Its last requests went unrecorded.
                self._dismiss(id_, "died")
            elif now > seen_at + _CUT_OFF_AFTER:
                db.cut_off(id_)

    def _dismiss(self, id_: int, message: str) -> None:
        db = self._db
        db.execute(Host.update(wanted_by=None).where(Host.wanted_by == id_))
        if hosts := db.changed(Host.update(worker=None).where(Host.worker == id_)):
            message += f"; its {plural(hosts, 'host')} can be taken"
        if name := db.value(Worker.delete().where(Worker.id == id_).returning(Worker.name)):
            events.note(db, "worker", name, message)
