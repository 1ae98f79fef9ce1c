"""Hosts, with their origins and robots.txt files."""

from collections.abc import Collection
from typing import Any

from peewee import JOIN, Case, fn

from pickytui.errors import UsageError
from pickytui.model.compression import unpack
from pickytui.model.urls import parse_host
from pickytui.store import schema
from pickytui.store.backends.database import Database
from pickytui.store.queries.conditions import between, contains, equals, host_is, reason_is
from pickytui.store.queries.listing import Listing, Test
from pickytui.store.queries.rows import HostRow, RobotsFile, Status
from pickytui.store.schema import IS_RETRY, ZERO, Host, Origin, Tally, Url, literal
from pickytui.util.text import did_you_mean

_IN_TROUBLE = Origin.trouble.is_null(False)


def _of_worst_origin(column: Any) -> Any:
    origins = Origin.select(column).where(Origin.host_id == Host.id, _IN_TROUBLE)
    return origins.order_by(Origin.holds.desc()).limit(literal(1))


def _next_retry() -> Any:
    of_origin = Url.select(fn.min(Url.not_before)).where(Url.origin_id == Origin.id, IS_RETRY)
    of_host = Origin.select(fn.min(fn.coalesce(of_origin, None))).where(Origin.host_id == Host.id)
    return Case(None, [(Host.retrying > ZERO, of_host)])


_COMPUTED = {
    "trouble": _of_worst_origin(Origin.trouble),
    "holds": _of_worst_origin(Origin.holds),
    "held_until": _of_worst_origin(Origin.held_until),
    "retry_at": _next_retry(),
}
_COLUMNS = [_COMPUTED[name] if name in _COMPUTED else getattr(Host, name) for name in HostRow._fields[:-1]]
_NEXT_VISIT = Origin.select(fn.min(Origin.due)).where(Origin.host_id == Host.id)


def _tallied(test: Test) -> Test:
    """Whether any URL of the host passes."""
    return lambda value: Host.id.in_(Tally.select(Tally.host_id).where(Tally.count > ZERO, test(value)))


def hosts(db: Database) -> Listing[HostRow]:
    """Hosts with work first, each in the order found."""
    longest_delay = db.greatest(fn.coalesce(Host.own_delay, ZERO), fn.coalesce(Host.crawl_delay, ZERO))
    orders = {
        "work": Case(None, [(Host.queued == ZERO, literal(1))], ZERO),
        **{name: getattr(Host, name) for name in ("name", "queued", "fetched", "failed", "skipped", "bytes")},
        "delay": longest_delay + Host.strain / literal(1000),
    }
    tests = {
        "text": contains(db, Host.name),
        "host": host_is(db, equals(Host.name), contains(db, Host.name)),
        "status": _tallied(between("status", Tally.status)),
        "reason": _tallied(reason_is(db, Tally.reason)),
    }
    return Listing(db, Host.select(), [*_COLUMNS, _NEXT_VISIT], Host.id, HostRow._make, orders, tests)


def hosts_named(db: Database, name: str) -> Listing[HostRow]:
    return hosts(db).where(Host.name == name)


def hosts_by_id(db: Database, ids: list[int]) -> Listing[HostRow]:
    return hosts(db).where(db.among(Host.id, ids))


def held_hosts(db: Database, now: float) -> Listing[HostRow]:
    troubled = Host.id.in_(Origin.select(Origin.host_id).where(_IN_TROUBLE))
    return hosts(db).where(Host.queued > ZERO, troubled | (Host.not_before > now))


def paused_hosts(db: Database) -> Listing[HostRow]:
    return hosts(db).where(Host.paused != ZERO, Host.queued > ZERO)


def is_full(limit: int | None) -> Any:
    """Whether a host is at its page limit. Null where it has none."""
    return Host.done >= fn.coalesce(Host.own_limit, limit)


def full_hosts(db: Database, limit: int | None) -> Listing[HostRow]:
    return hosts(db).where(Host.queued > ZERO, is_full(limit))


def host(db: Database, name: str) -> HostRow:
    name = parse_host(name)
    if rows := hosts_named(db, name).first(1):
        return rows[0]
    known = db.column(Host.select(Host.name).limit(2000))
    raise UsageError(f'this crawl has no host "{name}"{did_you_mean(name, known)}')


def robots_files(db: Database, host_id: int) -> list[RobotsFile]:
    query = (
        Origin.select(Origin.name, Origin.robots_at, Origin.robots_note, Origin.trouble, schema.RobotsFile.body)
        .join(schema.RobotsFile, JOIN.LEFT_OUTER, on=schema.RobotsFile.id == Origin.id)
        .where(Origin.host_id == host_id)
        .order_by(Origin.id)
        .limit(20)
    )
    return [RobotsFile(name, at, note, trouble, unpack(body)) for name, at, note, trouble, body in db.rows(query)]


def robots_body(db: Database, origin: str) -> bytes:
    origin_id = Origin.select(Origin.id).where(Origin.name == origin)
    return unpack(db.value(schema.RobotsFile.select(schema.RobotsFile.body).where(schema.RobotsFile.id == origin_id)))


def held_origins(db: Database, reasons: Collection[str]) -> dict[str, str]:
    """The origins that have never answered, and are held for one of these reasons, each with its trouble."""
    held = Origin.select(Origin.name, Origin.trouble).where(_IN_TROUBLE, Origin.holds > ZERO, Origin.robots_at == ZERO)
    return dict(db.rows(held.where(db.among(Origin.trouble_reason, list(reasons)))))


def longest_queue(db: Database, status: Status) -> float:
    """The seconds that the slowest host's delays alone will take, for what it has queued now."""
    settings = status.settings
    obeyed = db.least(fn.coalesce(Host.crawl_delay, ZERO), 0 if settings.ignore_robots else settings.max_crawl_delay)
    delay = db.greatest(fn.coalesce(Host.own_delay, settings.delay), obeyed)
    query = Host.select(fn.max(db.least(Host.queued, status.remaining) * delay))
    return float(db.value(query.where(Host.queued > ZERO, Host.paused == ZERO)) or 0)
