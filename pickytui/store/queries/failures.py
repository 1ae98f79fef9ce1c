"""What went wrong or was held back, in groups."""

from typing import Any

from peewee import SQL, Case, Select, fn

from pickytui.model.reasons import BY_RULE, Reason
from pickytui.model.values import State
from pickytui.rules.incidents import Stage
from pickytui.store.backends.database import Database
from pickytui.store.queries.conditions import between, contains, equals, host_in, host_is, reason_is
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import ErrorCause, ErrorGroup, IncidentRow, TrapRow
from pickytui.store.schema import IS_RETRY, IS_STALE, STALE, ZERO, Host, Incident, Origin, Tally, Trap, Url, literal

_NULL = SQL("NULL")


def _named(**columns: Any) -> list[Any]:
    return [column.alias(name) for name, column in columns.items()]


def _error_groups(db: Database) -> Any:
    """Failed URLs, URLs that await a retry, and origins in trouble, under the same columns."""
    is_error = (Tally.state == State.FAILED.value) | ((Tally.state == STALE) & ~db.among(Tally.reason, sorted(BY_RULE)))
    failed = Tally.select(
        *_named(kind=Tally.state, urgency=literal(2), host_id=Tally.host_id, reason=Tally.reason),
        *_named(status=Tally.status, size=Tally.count, example_id=Tally.example_id, words=_NULL, until=ZERO, part=ZERO),
    ).where(is_error, Tally.count > ZERO)
    retrying = (
        Url.select(
            *(literal("retry"), literal(1), Url.host_id, Url.error, fn.coalesce(Url.error_status, ZERO)),
            *(fn.count(SQL("*")), fn.min(Url.id), _NULL, fn.min(Url.not_before), ZERO),
        )
        .from_(db.indexed_by(Url, "url_retry"))
        .where(IS_RETRY, Url.error.is_null(False))
        .group_by(Url.host_id, Url.error, Url.error_status)
    )
    held = Origin.select(
        *(literal("held"), ZERO, Origin.host_id, Origin.trouble_reason),
        *(ZERO, Origin.holds, _NULL, Origin.trouble, Origin.held_until, Origin.id),
    ).where(Origin.trouble.is_null(False))
    return failed.union_all(retrying).union_all(held).alias("groups")


def errors(db: Database) -> Listing[ErrorGroup]:
    """Trouble by cause and host: what holds a host first, then retries, then failures by number."""
    groups = _error_groups(db)
    group, id_ = groups.c, groups.c.kind
    for part in (group.host_id, group.reason, group.status, group.part):
        id_ = id_.concat(literal(" ")).concat(part)
    example = fn.coalesce(group.words, Url.select(Url.url).where(Url.id == group.example_id))
    urls = Case(group.kind, [(literal("held"), Host.queued)], group.size)
    until = db.greatest(group.until, Host.not_before)
    columns = [id_, group.kind, group.host_id, Host.name, group.reason, group.status, urls, example, until]
    orders = {
        "urgency": group.urgency * literal(10**12) - group.size,
        "urls": group.size,
        "host": Host.name,
        "cause": group.reason.concat(group.status),
    }
    tests = {
        "text": contains(db, Host.name, group.reason, group.status.cast("TEXT"), example),
        "host": host_is(db, equals(Host.name), contains(db, Host.name)),
        "status": between("status", group.status),
        "reason": reason_is(db, group.reason, group.words),
    }
    query = Select([groups, Host]).where(Host.id == group.host_id)
    return Listing(db, query, columns, id_, ErrorGroup._make, orders, tests)


def by_cause(groups: Listing[ErrorGroup], limit: int = 500) -> list[ErrorCause]:
    """The groups of all hosts taken together, in the same order."""
    names = ErrorGroup._fields
    group = groups.query.columns(*_named(**dict(zip(names, groups.columns, strict=True)))).alias("listed")
    words = Case(group.c.kind, [(literal("held"), group.c.example)], literal(""))
    cause, urls = (group.c.kind, group.c.reason, group.c.status, words), fn.sum(group.c.urls).cast("BIGINT")
    totals = [urls, fn.count(group.c.host_id.distinct()), *map(fn.min, (group.c.host, group.c.example, group.c.until))]
    rank = Case(group.c.kind, [(literal("held"), ZERO), (literal("retry"), literal(1))], literal(2))
    query = Select([group], [*cause, *totals]).group_by(*cause).order_by(rank, urls.desc(), *cause).limit(limit)
    return [ErrorCause._make((" ".join(map(str, row[:4])), *row[:3], *row[4:])) for row in groups.db.rows(query)]


def traps(db: Database) -> Listing[TrapRow]:
    """The families that have been tried more than once, or held. Those that hold most come first."""
    columns = [Trap.id, Trap.pattern, Trap.example, Trap.count, Trap.released, Trap.held_at]
    columns += [Trap.is_held, Trap.tries, Trap.wasted]
    orders = {"held": ZERO - Trap.count, "time": Trap.held_at, "pattern": Trap.pattern, "urls": Trap.count}
    orders |= {"tries": Trap.tries, "yield": (Trap.tries - Trap.wasted) * literal(100) / (Trap.tries + literal(1))}
    tests = {"text": contains(db, Trap.pattern, Trap.example), "host": contains(db, host_in(db, Trap.example))}
    shown = Trap.select().where((Trap.tries > literal(1)) | (Trap.is_held != ZERO) | (Trap.released != ZERO))
    return Listing(db, shown, columns, Trap.id, TrapRow._make, orders, tests)


def incidents(db: Database) -> Listing[IncidentRow]:
    """The incidents that are taken for trouble with a site."""
    pages = Url.select(fn.count(SQL("*"))).where(
        Url.incident_id == Incident.id, Url.incident_id.is_null(False), IS_STALE
    )
    declared = (
        Incident.select().join(Origin, on=Origin.id == Incident.origin_id).where(Incident.stage == Stage.DECLARED.value)
    )
    columns = [Incident.id, Origin.name, Incident.words, pages, Incident.began_at]
    return Listing(db, declared, columns, Incident.id, IncidentRow._make, {"time": Incident.id}, {})


def ended_for(reason: Reason) -> Any:
    """A condition on URLs, by their state or their latest attempt. It names their hosts, so that an index serves."""
    tally = (Tally.reason == reason.value) & (Tally.count > ZERO)
    has_it = (Url.reason == reason.value) | (Url.error == reason.value)
    return Url.host_id.in_(Tally.select(Tally.host_id).where(tally)) & has_it


def count_behind_login(db: Database) -> int:
    """A login page that nothing redirects to any more stands for no page."""
    stands_for_a_page = (Url.hops == ZERO) | (Url.inlinks > ZERO)
    is_unread = ended_for(Reason.LOGIN) & (Url.reason == Reason.LOGIN.value)
    return int(db.value(Url.select(fn.count(SQL("*"))).where(is_unread, stands_for_a_page)))


def outcomes(db: Database, host_id: int | None = None) -> list[tuple[str, str, int, int]]:
    """How URLs ended, as (state, reason, status, count), for one host or all. The commonest come first."""
    outcome, count = (Tally.state, Tally.reason, Tally.status), fn.sum(Tally.count)
    ended = [State.FETCHED.value, State.FAILED.value, State.SKIPPED.value]  # Named, so that the key serves one host.
    query = Tally.select(*outcome, count).where(Tally.state.in_(ended), Tally.count > ZERO)
    if host_id is not None:
        query = query.where(Tally.host_id == host_id)
    return db.rows(query.group_by(*outcome).order_by(count.desc(), *outcome))


def stale_outcomes(db: Database) -> list[tuple[str, int, int]]:
    """How the latest visits of stale URLs failed, as (reason, status, count). The commonest come first."""
    count, outcome = fn.sum(Tally.count), (Tally.reason, Tally.status)
    query = Tally.select(*outcome, count).where(Tally.state == STALE, Tally.count > ZERO)
    return db.rows(query.group_by(*outcome).order_by(count.desc(), *outcome))


def doubtful_kinds(db: Database, limit: int) -> list[tuple[str, int, str]]:
    """The commonest kinds of links that were skipped in doubt, each with its number and an example."""
    count, first = fn.count(SQL("*")), Url.alias()
    skipped = Url.select(Url.detail, count.alias("size"), fn.min(Url.id).alias("first_id"))
    kinds = skipped.where(Url.reason == Reason.DOUBTFUL.value).group_by(Url.detail).alias("kinds")
    listed = Select(
        [kinds], [kinds.c.detail, kinds.c.size, first.select(first.url).where(first.id == kinds.c.first_id)]
    )
    return db.rows(listed.order_by(kinds.c.size.desc(), kinds.c.first_id).limit(limit))


def family_of(db: Database, url_id: int) -> TrapRow | None:
    """The one that holds a URL, or that got the blame because the URL brought nothing."""
    found = traps(db).find(db.value(Url.select(Url.family).where(Url.id == url_id)))
    return found[1] if found else None
