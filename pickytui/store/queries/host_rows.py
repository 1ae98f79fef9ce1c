"""Hosts: their counts, their troubles, and the work that they have left."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from peewee import SQL, Case, fn

from pickytui.config.settings import Settings
from pickytui.errors import UsageError
from pickytui.model.reasons import BY_RULE, UNVERIFIED, Reason
from pickytui.model.urls import parse_host
from pickytui.model.values import State
from pickytui.rules.retries import TURNED_AWAY
from pickytui.store.backends.database import Database
from pickytui.store.queries.conditions import between, contains, equals, host_is, reason_is
from pickytui.store.queries.listing import Listing, Test
from pickytui.store.queries.rows import HostRow, Status
from pickytui.store.schema import IS_RETRY, STALE, ZERO, Host, Origin, Tally, Url, literal
from pickytui.util.text import did_you_mean

_IN_TROUBLE = Origin.trouble.is_null(False)


def _of_worst_origin(column: Any) -> Any:
    origins = Origin.select(column).where(Origin.host_id == Host.id, _IN_TROUBLE)
    return origins.order_by(Origin.holds.desc()).limit(literal(1))


def _next_retry() -> Any:
    of_origin = Url.select(fn.min(Url.not_before)).where(Url.origin_id == Origin.id, IS_RETRY)
    of_host = Origin.select(fn.min(fn.coalesce(of_origin, None))).where(Origin.host_id == Host.id)
    return Case(None, [(Host.retrying > ZERO, of_host)])


def _of_tallies(column: Any) -> Any:
    return Tally.select(column).where(Tally.host_id == Host.id, Tally.count > ZERO)


def _among(column: Any, *values: Any) -> Any:
    return column.in_(list(map(literal, values)))


_IS_STALE = Tally.state == literal(STALE)
_STATES = _among(Tally.state, State.FETCHED, State.FAILED, State.SKIPPED, STALE)  # Named, so that the key serves.
_KEPT_OUT = _among(Tally.reason, Reason.ROBOTS, Reason.UNVERIFIED, Reason.PRIVATE)
_IS_SETBACK = _KEPT_OUT | (Tally.state == literal(State.FAILED)) | (_IS_STALE & ~_among(Tally.reason, *sorted(BY_RULE)))
_IS_SERVED = ((Tally.state == literal(State.FETCHED)) & (Tally.status < literal(300))) | (
    (Tally.state == literal(State.SKIPPED)) & _among(Tally.reason, Reason.TESTED, Reason.TYPE)
)
_SERVED = Case(None, [(_IS_SERVED, Tally.count), (_IS_STALE & _IS_SETBACK, ZERO - Tally.count)], ZERO)
_IS_TURNED_AWAY = _IS_SETBACK & (
    _among(Tally.reason, *sorted(UNVERIFIED))
    | ((Tally.reason == literal(Reason.STATUS)) & _among(Tally.status, *TURNED_AWAY))
)


def _of_commonest_setback(column: Any) -> Any:
    setbacks = _of_tallies(column).where(_STATES, _IS_SETBACK)
    return setbacks.order_by(Tally.count.desc(), Tally.reason, Tally.status).limit(literal(1))


def _total(amount: Any, *conditions: Any) -> Any:
    return fn.coalesce(_of_tallies(fn.sum(amount)).where(_STATES, *conditions), ZERO)


_ORIGINS = Origin.select(fn.count(SQL("*"))).where(Origin.host_id == Host.id)
_COMPUTED = {
    "trouble": _of_worst_origin(Origin.trouble),
    "trouble_reason": _of_worst_origin(Origin.trouble_reason),
    "trouble_origin": Case(None, [(literal(1) < _ORIGINS, _of_worst_origin(Origin.name))]),
    "holds": _of_worst_origin(Origin.holds),
    "held_until": _of_worst_origin(Origin.held_until),
    "retry_at": _next_retry(),
    "next_visit": Origin.select(fn.min(Origin.due)).where(Origin.host_id == Host.id),
    "served": _total(_SERVED),
    "turned_away": _total(Tally.count, _IS_TURNED_AWAY),
    "setback": _of_commonest_setback(Tally.reason),
    "setback_status": _of_commonest_setback(Tally.status),
}
_COLUMNS = [_COMPUTED[name] if name in _COMPUTED else getattr(Host, name) for name in HostRow._fields]
_IS_TROUBLED = Host.id.in_(Origin.select(Origin.host_id).where(_IN_TROUBLE))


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
    return Listing(db, Host.select(), _COLUMNS, Host.id, HostRow._make, orders, tests)


def hosts_named(db: Database, name: str) -> Listing[HostRow]:
    return hosts(db).where(Host.name == name)


def hosts_by_id(db: Database, ids: list[int]) -> Listing[HostRow]:
    return hosts(db).where(db.among(Host.id, ids))


def held_hosts(db: Database, now: float) -> Listing[HostRow]:
    return hosts(db).where(Host.queued > ZERO, _IS_TROUBLED | (Host.not_before > now))


def hosts_with_setbacks(db: Database) -> Listing[HostRow]:
    """Those that gave no page, or turned more URLs away than they gave."""
    suspects = Tally.select(Tally.host_id).where(Tally.count > ZERO, _IS_SETBACK)
    served = _COMPUTED["served"]
    return hosts(db).where(Host.id.in_(suspects), (served <= ZERO) | (_COMPUTED["turned_away"] > served))


def hosts_with_work(db: Database, settings: Settings) -> Listing[HostRow]:
    """The hosts that have URLs queued. Those that nothing holds back come first, by their next turn."""
    is_stuck = (Host.paused != ZERO) | _IS_TROUBLED | fn.coalesce(is_full(settings.max_pages_per_host), SQL("FALSE"))
    turn = db.greatest(Host.last_end + _usual_delay(db, settings), Host.not_before)
    listing = hosts(db).where(Host.queued > ZERO)
    return replace(listing, orders={"turn": Case(None, [(is_stuck, literal(2**62))], turn)})


def slowed_hosts(db: Database) -> Listing[HostRow]:
    """Those that back off, or have URLs that wait for a retry."""
    return hosts(db).where(Host.queued > ZERO, (Host.strain > literal(1)) | (Host.retrying > ZERO))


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


def origins_of_hosts(db: Database, ids: list[int]) -> list[tuple[int, str]]:
    return db.rows(Origin.select(Origin.host_id, Origin.name).where(db.among(Origin.host_id, ids)))


def tried_origins(db: Database) -> list[tuple[int, str, bool]]:
    """The origins that were asked, each with its host's id and whether that has answered."""
    with_answers = Tally.select(Tally.host_id).where(Tally.count > ZERO, Tally.status > ZERO)
    failed = Tally.select(Tally.host_id).where(Tally.count > ZERO, Tally.state == literal(State.FAILED))
    has_answered = Origin.host_id.in_(with_answers)
    tried = Origin.select(Origin.host_id, Origin.name, has_answered)
    return db.rows(tried.where(has_answered | _IN_TROUBLE | Origin.host_id.in_(failed)))


def held_origins(db: Database, reasons: Collection[str]) -> dict[str, str]:
    """The origins that have never answered, and are held for one of these reasons, each with its trouble."""
    held = Origin.select(Origin.name, Origin.trouble).where(_IN_TROUBLE, Origin.holds > ZERO, Origin.robots_at == ZERO)
    return dict(db.rows(held.where(db.among(Origin.trouble_reason, list(reasons)))))


def _usual_delay(db: Database, settings: Settings) -> Any:
    obeyed = db.least(fn.coalesce(Host.crawl_delay, ZERO), 0 if settings.ignore_robots else settings.max_crawl_delay)
    unasked = Case(None, [(Host.crawl_delay.is_null(), settings.fallback_delay or 0.0)], ZERO)
    return db.greatest(fn.coalesce(Host.own_delay, db.greatest(unasked, settings.delay)), obeyed)


def work_left(db: Database, status: Status, now: float) -> tuple[int, float]:
    """The queued URLs that the limits allow, and the seconds that the slowest host's pauses and delays will take."""
    room = fn.coalesce(fn.coalesce(Host.own_limit, status.settings.max_pages_per_host) - Host.done, Host.queued)
    urls = db.greatest(db.least(Host.queued, room, status.remaining), ZERO)
    seconds = db.greatest(Host.not_before - now, ZERO) + urls * _usual_delay(db, status.settings)
    total, longest = db.row(Host.select(fn.sum(urls), fn.max(seconds)).where(Host.queued > ZERO))
    return min(int(total or 0), status.remaining), float(longest or 0)
