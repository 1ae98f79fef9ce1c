"""What an audit reads of a crawl, and the audit itself once it is stored."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peewee import fn

from pickytui.errors import UsageError
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.store.schema import Audit, Content, Finding, Fix, Origin, Request, Url

_RANGES = 64
_BATCH = 2000


class FixRow(NamedTuple):
    cause: int
    name: str
    subject: str | None
    pages: int
    example: str
    detail: str
    in_template: bool
    suggestion: str | None


class FindingRow(NamedTuple):
    url_id: int
    subject: str | None
    detail: str


class CauseRow(NamedTuple):
    cause: int
    pages: int
    in_frame: int  # How many of its findings are.
    name: str
    subject: str | None
    url_id: int  # Of its first finding, as is the detail.
    detail: str


class PackedPage(NamedTuple):
    headers: str | None
    links: bytes | None
    text: bytes | None
    body: bytes | None


def packed_pages(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, PackedPage]:
    columns = Content.select(Content.id, Content.headers, Content.links, Content.text, Content.body)
    found = db.rows(columns.where(db.among(Content.id, [row.page_id for row in rows])))
    return {id_: PackedPage._make(rest) for id_, *rest in found}


def certificate_ends(db: Database) -> dict[str, float]:
    known = Origin.select(Origin.name, Origin.certificate_end).where(Origin.certificate_end.is_null(False))
    return dict(db.rows(known))


def newest_ids(db: Database) -> list[int | None]:
    return [db.value(table.select(fn.max(table.id))) for table in (Url, Content, Request)]


def stored_audit(db: Database, stamp: str | None = None) -> tuple[int, dict[str, Any]] | None:
    """The id and the summary of the latest whole audit, if it has this stamp."""
    whole = Audit.select(Audit.id, Audit.stamp, Audit.summary).where(Audit.summary.is_null(False))
    row = db.row(whole.order_by(Audit.id.desc()).limit(1))
    return (row[0], json.loads(row[2])) if row and stamp in (None, row[1]) else None


def has_audit(db: Database, audit_id: int) -> bool:
    return db.exists(Audit.select().where(Audit.id == audit_id, Audit.summary.is_null(False)))


def causes(db: Database, audit_id: int) -> Iterator[list[CauseRow]]:
    """The findings, grouped. A cause's key is a hash, so they come in parts of about the same size."""
    step, counts = 2**64 // _RANGES, (fn.count(Finding.url_id.distinct()), fn.sum(Finding.in_frame).cast("BIGINT"))
    for low in range(-(2**63), 2**63, step):
        part = Finding.select(fn.min(Finding.id), Finding.cause, *counts).group_by(Finding.cause)
        groups = db.rows(part.where(Finding.audit_id == audit_id, Finding.cause.between(low, low + step - 1)))
        if counted := {first: rest for first, *rest in groups}:
            firsts = Finding.select(Finding.id, Finding.name, Finding.cause_subject, Finding.url_id, Finding.detail)
            rows = db.rows(firsts.where(db.among(Finding.id, list(counted))))
            yield [CauseRow(*counted[id_], *rest) for id_, *rest in rows]


def fixes(db: Database, audit_id: int) -> Listing[FixRow]:
    """The worst first."""
    columns = [getattr(Fix, name) for name in FixRow._fields]
    return Listing(db, Fix.select().where(Fix.audit_id == audit_id), columns, Fix.id, FixRow._make, {"": Fix.place}, {})


@prepared
def _findings(_db: Database, audit_id: int, cause: int, after: int) -> Any:
    query = Finding.select(
        Finding.id, Finding.url_id, fn.coalesce(Finding.subject, Finding.cause_subject), Finding.detail
    )
    query = query.where(Finding.audit_id == audit_id, Finding.cause == cause, Finding.id > after)
    return query.order_by(Finding.id).limit(_BATCH)


def findings(db: Database, audit_id: int, cause: int) -> Iterator[list[FindingRow]]:
    after = 0
    while rows := db.rows(_findings(db, audit_id, cause, after)):
        yield [FindingRow._make(row[1:]) for row in rows]
        if len(rows) < _BATCH:
            return
        after = rows[-1][0]


def findings_on(db: Database, audit_id: int, url_id: int) -> list[tuple[str, str | None, str]]:
    """Each with its check, its subject and its detail."""
    query = Finding.select(Finding.name, fn.coalesce(Finding.subject, Finding.cause_subject), Finding.detail)
    return db.rows(query.where(Finding.audit_id == audit_id, Finding.url_id == url_id).limit(_BATCH))


def has_finding(db: Database, names: list[str]) -> Any:
    """The condition on a URL that the latest audit has such a finding on it."""
    if (audit := stored_audit(db)) is None:
        raise UsageError("check: needs a stored audit; open the Fixes view, or run: pickytui report fixes")
    of_check = Fix.select(Fix.cause).where(Fix.audit_id == audit[0], Fix.name.in_(names))
    return Url.id.in_(Finding.select(Finding.url_id).where(Finding.audit_id == audit[0], Finding.cause.in_(of_check)))
