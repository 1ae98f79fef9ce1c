"""The crawl as a whole: its status, settings, seeds, rules and workers."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from peewee import SQL, Case, fn

from pickytui.config.sealed import unsealed
from pickytui.config.settings import Settings
from pickytui.model.urls import host_of, split
from pickytui.model.values import LONGEST_REST, Ending, Wanted
from pickytui.rules.admission import Rules
from pickytui.rules.production import Production
from pickytui.rules.scope import Scope, site_key
from pickytui.store.backends.database import Database, SharedDatabase, prepared
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import Status, WorkerRow
from pickytui.store.schema import (
    HOLDS,
    ZERO,
    Control,
    Event,
    Host,
    Origin,
    Request,
    Run,
    Seed,
    Totals,
    Trap,
    Url,
    Worker,
)

_SILENT_AFTER = 4
_STALLED_AFTER = 8


def settings(db: Database) -> Settings:
    return unsealed(json.loads(db.value(Control.select(Control.settings))))


def all_seeds(db: Database) -> Listing[str]:
    """The seeds that the user gave."""
    typed = Seed.select().where(Seed.typed != ZERO)
    return Listing(db, typed, [Seed.url], Seed.id, lambda row: str(row[0]), {"id": Seed.id}, {})


def glance(db: Database) -> tuple[str | None, int, int, int]:
    """The first seed, and the URLs that are fetched, queued and failed. Every format has these."""
    seed = Seed.select(Seed.url).order_by(Seed.id).limit(1)
    return tuple(db.row(Totals.select(seed, Totals.fetched, Totals.queued, Totals.failed)))


def seed_origins(db: Database, host: str) -> set[str]:
    """Those of the first seeds on a host. Every format has these."""
    return {split(url)[0] for url in seeds_on(db, host) if host_of(url) == host}


@prepared
def _seeds_of_sites(_db: Database, low: str, high: str, limit: int) -> Any:
    return Seed.select(Seed.url).where(Seed.site >= low, Seed.site <= high).limit(limit)


def _seeds_between(db: Database, low: str, high: str) -> Iterator[str]:
    if first := db.value(_seeds_of_sites(db, low, high, 1)):  # Most often that one settles it.
        yield first
        yield from db.column(_seeds_of_sites(db, low, high, 2**62))


def seeds_on(db: Database, domain: str) -> list[str]:
    """The first seeds in a domain and its subdomains."""
    return db.column(_seeds_of_sites(db, site_key(domain), site_key(domain) + "~", 10_000))


def production(db: Database) -> Production | None:
    return Production.from_stored(db.value(Control.select(Control.production)))


def load_rules(db: Database) -> Rules:
    """The rules as they stand. Their scope reads seeds as it needs them, so use them where the store may be read."""
    current, seeds = settings(db), partial(_seeds_between, db)
    dropped = db.column(Host.select(Host.name).where(Host.dropped != ZERO))
    held = db.rows(Trap.select(Trap.id, Trap.pattern).where(HOLDS))
    return Rules(current, Scope(current.scope, current.www, seeds), set(dropped), dict(held), production(db))


@prepared
def _status(_db: Database) -> Any:
    held = Origin.trouble.is_null(False) & (Origin.holds > ZERO)
    return Control.select(
        *(Control.settings, Control.wanted, Control.review_after),
        *(Run.ending, Run.message, Run.started_at, Run.elapsed, Run.active, Run.seen_at),
        Seed.select(Seed.url).order_by(Seed.id).limit(1),
        *(Totals.queued, Totals.done, Totals.fetched, Totals.skipped, Totals.failed, Totals.bytes, Totals.hosts),
        Origin.select(fn.count(Origin.host_id.distinct())).where(held),
        Trap.select(fn.coalesce(fn.sum(Trap.count), ZERO)).where(HOLDS),
        *(Totals.new_at, Totals.wasted_since),
    ).from_(Control, Run, Totals)


def _lacks_sitemaps(db: Database) -> bool:
    return db.exists(Origin.select().where(Origin.mapped == ZERO, Origin.robots_at > ZERO))


def status(db: Database) -> Status:
    alive = db.is_running()  # Asked first: if it ends in between, its last commit is still seen.
    stored, wanted, review, ending, message, started, elapsed, active, seen_at, seed, queued, *counts = db.row(
        _status(db)
    )
    paused, died, current = wanted == Wanted.PAUSE, False, unsealed(json.loads(stored))
    ending_was_open = ending is None  # Otherwise a new engine has yet to make its first commit.
    if alive:
        state, ending, message = "paused" if paused else "running", None, ""
    elif seed and not queued and current.partial_seeds:
        state, ending, message = (
            "stopped",
            Ending.STOPPED,
            f"stopped with only a part of {current.partial_seeds} loaded",
        )
    elif current.watch and ending in (None, Ending.FINISHED):
        died = started is not None and ending is None
        state, message = "stopped", "the engine died" if died else "the watch is not running"
    elif (
        seed
        and not (queued or current.watch)
        and review is None
        and not (current.asks_sites_for_files and _lacks_sitemaps(db))
    ):
        state, ending, message = "finished", Ending.FINISHED, "finished"
    elif ending is None:
        died = started is not None
        state, message = "stopped", "the engine died" if died else "not started yet"
    elif ending == Ending.FINISHED:
        state, ending, message = "stopped", Ending.FINISHED, "more was queued after it finished"
    else:
        state, ending = "stopped", Ending(ending)
    in_flight: dict[str, float] = {}
    if alive:
        for listed in db.column(Worker.select(Worker.active)) if db.is_shared else [active]:
            in_flight.update(json.loads(listed or "[]"))
    name = host_of(seed) if seed else db.stem
    quiet_for = _STALLED_AFTER + (LONGEST_REST if active is None and not db.is_shared else 0)
    is_stalled = alive and ending_was_open and not db.is_copy and seen_at is not None and db.now() > seen_at + quiet_for
    return Status(name, state, paused, ending, message, queued, *counts, elapsed, in_flight, current, died, is_stalled)  # type: ignore[call-arg]


@prepared
def _stamp(_db: Database) -> Any:
    newest = [table.select(fn.max(table.id)) for table in (Event, Request, Url)]
    workers_seen = Case(None, [(fn.EXISTS(Worker.select(Worker.id)), Run.seen_at)])
    return Control.select(Control.revision, Control.review_after, *newest, Run.active, workers_seen).from_(Control, Run)


def stamp(db: Database) -> tuple[object, ...]:
    """Something cheap that changes whenever the lists may have."""
    return tuple(db.row(_stamp(db)))


def workers(db: Database) -> list[WorkerRow]:
    if not isinstance(db, SharedDatabase):
        return []
    owned = Host.select(fn.count(SQL("*"))).where(Host.worker == Worker.id)
    query = Worker.select(Worker.id, Worker.name, Worker.started_at, Worker.seen_at, Worker.pages, owned)
    rows, live, now = db.rows(query.order_by(Worker.id)), db.live_workers(), db.now()

    def state(id_: int, seen_at: float, hosts: int) -> str:
        if id_ not in live:
            return "dead"
        if now > seen_at + _SILENT_AFTER:
            return "silent"
        return "working" if hosts else "idle"

    return [
        WorkerRow(id_, name, started_at, seen_at, pages, hosts, state(id_, seen_at, hosts))
        for id_, name, started_at, seen_at, pages, hosts in rows
    ]
