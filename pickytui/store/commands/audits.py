"""Storing an audit, a few rows at a time, so that a running crawl never waits long."""

import json
from collections.abc import Sequence
from typing import Any

from pickytui.model.changes import Change
from pickytui.model.urls import split
from pickytui.rules.changes import NO_DIFFERENCE
from pickytui.rules.login import LoginScope
from pickytui.store.backends.database import Database
from pickytui.store.queries import settings
from pickytui.store.schema import Audit, Finding, Fix, KnownError, Origin, Url
from pickytui.store.writer.watch import changes

_ABANDONED_AFTER = 3600
_DELETED_AT_ONCE = 10_000


def begin_audit(db: Database, stamp: str) -> int:
    with db.transaction():
        return int(db.value(Audit.insert(stamp=stamp, started_at=db.now()).returning(Audit.id)))


def add_findings(db: Database, rows: Sequence[Sequence[object]]) -> None:
    insert = "INSERT INTO finding (audit_id, cause, name, url_id, cause_subject, subject, detail, in_frame) VALUES {}"
    with db.transaction():
        db.write_rows(insert, rows)


def add_fixes(db: Database, rows: Sequence[Sequence[object]]) -> None:
    insert = """INSERT INTO fix (audit_id, cause, name, place, subject, pages, example, detail, in_template, suggestion)
        VALUES {}"""
    with db.transaction():
        db.write_rows(insert, rows)


def finish_audit(db: Database, audit_id: int, summary: dict[str, Any]) -> None:
    """Earlier audits go, except one that another process may be at work on."""
    is_over = Audit.summary.is_null(False) | (Audit.started_at < db.now() - _ABANDONED_AFTER)
    with db.transaction():
        db.execute(Audit.update(summary=json.dumps(summary)).where(Audit.id == audit_id))
        earlier = db.column(
            Audit.update(summary=None, started_at=0).where(Audit.id < audit_id, is_over).returning(Audit.id)
        )
    for old_id in earlier:
        discard_audit(db, old_id)


def discard_audit(db: Database, audit_id: int) -> None:
    for table in (Finding, Fix):
        some, deleted = table.select(table.id).where(table.audit_id == audit_id).limit(_DELETED_AT_ONCE), 1
        while deleted:
            with db.transaction():
                deleted = db.changed(table.delete().where(table.id.in_(some)))
    with db.transaction():
        db.execute(Audit.delete().where(Audit.id == audit_id))


def note_errors(db: Database, found: dict[int, Change], every: float) -> None:
    """Record those that are new, unless this is the first audit. One that has long been absent may be new again."""
    with db.transaction():
        now, known = db.now(), dict(db.rows(KnownError.select(KnownError.id, KnownError.seen_at)))
        logins = LoginScope(settings(db))
        in_first_pass = Url.select().join(Origin, on=Origin.id == Url.origin_id).where(Origin.watched_since.is_null())
        for key in found.keys() - known.keys() if known else ():
            if not db.exists(in_first_pass.where(Url.id == found[key].url_id)):
                is_private = logins.carries_login(split(found[key].url)[0])
                changes.record(db, found[key]._replace(is_private=is_private), NO_DIFFERENCE, 0)
        mended = [key for key, seen_at in known.items() if key and key not in found and seen_at < now - every]
        db.execute(KnownError.delete().where(db.among(KnownError.id, [*mended, *found, 0])))
        db.write_rows("INSERT INTO known_error (id, seen_at) VALUES {}", [(key, now) for key in (0, *found)])
