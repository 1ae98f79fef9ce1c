"""The stored robots.txt files, and what they have refused."""

from peewee import JOIN, SQL, Case, Select, fn

from pickytui.model.compression import unpack
from pickytui.model.reasons import Reason
from pickytui.model.urls import origin_host
from pickytui.model.values import State
from pickytui.store import schema
from pickytui.store.backends.database import Database
from pickytui.store.queries.rows import RobotsFile, RobotsRow
from pickytui.store.schema import IS_DISALLOWED, ZERO, Host, Origin, Tally, Url, literal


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


def robots_rows(db: Database, limit: int | None) -> list[RobotsRow]:
    """Each origin's file, and below a host's files its rules that have refused URLs. Hosts with refusals come first."""
    refusing = Tally.select(Tally.host_id).where(
        Tally.state == literal(State.SKIPPED), Tally.reason == literal(Reason.ROBOTS), Tally.count > ZERO
    )
    unread = Host.select(Host.id).where(Host.id.in_(refusing), Host.fetched == ZERO)
    ranks = [(Origin.host_id.in_(unread), ZERO), (Origin.host_id.in_(refusing), literal(1))]
    files = (
        Origin.select(Origin.host_id, Origin.name, Origin.robots_note)
        .where(Origin.robots_note.is_null(False))
        .order_by(Case(None, ranks, literal(2)), Origin.host_id, Origin.id)
    )
    by_host: dict[int, list[RobotsRow]] = {}
    for host_id, origin, note in db.rows(files.limit(limit)):
        by_host.setdefault(host_id, []).append(RobotsRow(origin, origin_host(origin), origin, note))
    count, first = fn.count(SQL("*")), Url.alias()
    rules = (
        Url.select(Url.host_id, Url.detail, count.alias("size"), fn.min(Url.id).alias("first_id"))
        .from_(db.indexed_by(Url, "url_disallowed"))
        .where(IS_DISALLOWED, db.among(Url.host_id, list(by_host)))
        .group_by(Url.host_id, Url.detail)
        .alias("rules")
    )
    example = first.select(first.url).where(first.id == rules.c.first_id)
    listed = Select([rules], [rules.c.host_id, rules.c.detail, rules.c.size, example])
    for host_id, rule, size, url in db.rows(listed.order_by(rules.c.size.desc(), rules.c.first_id)):
        file = by_host[host_id][0]
        by_host[host_id].append(RobotsRow(f"{host_id} {rule}", file.host, file.origin, rule, size, url))
    return [row for rows in by_host.values() for row in rows]
