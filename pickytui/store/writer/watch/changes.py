"""The history of changes, and the notices that tell a receiver of them."""

import json
import uuid
from typing import Any

from peewee import fn

from pickytui.config.settings import Settings
from pickytui.model import values
from pickytui.model.changes import ERROR, LISTED, MOST_EDITS, Change, Difference
from pickytui.rules.notices import notice_of
from pickytui.store import schema
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.changes import changes_after
from pickytui.store.schema import Derived, Notice, Seed, Url
from pickytui.store.writer import events

_CHANGES_A_NOTICE = 5000
_MOST_NOTICES = 100  # While the receiver has yet to take so many, further changes wait in their own table.
_QUIET, _LONGEST_WAIT = 5.0, 60.0  # A notice is made when no change has come for the first, or after the second.


def record(db: Database, change: Change, difference: Difference, versions: int, old_digest: int | None = None) -> None:
    """Add a change, and forget the oldest of its URL."""
    table = schema.Change
    listed = {name: [urls[:MOST_EDITS] for urls in pair] for name, pair in difference.values.items() if name in LISTED}
    id_ = db.value(
        table.insert(
            url_id=change.url_id,
            at=change.at,
            before_at=change.before_at,
            kind=change.change,
            is_minor=int(change.is_minor),
            named=json.dumps(change.fields),
            edits=json.dumps(change.edits),
            pairs=json.dumps(difference.values | listed),
            texts=difference.packed_texts,
            old_digest=old_digest,
            is_private=int(change.is_private),
        ).returning(table.id)
    )
    is_alike = (table.url_id == change.url_id) & (
        (table.kind == ERROR) if change.change == ERROR else table.kind != ERROR
    )
    kept = _CHANGES_A_NOTICE if change.change == ERROR else versions
    if oldest := db.value(table.select(table.id).where(is_alike).order_by(table.id.desc()).limit(1).offset(kept)):
        db.execute(table.delete().where(is_alike, table.id <= oldest))
    if change.change != ERROR:
        db.execute(Url.update(change=change.change).where(Url.id == change.url_id))
    if not change.is_minor:
        words = f"{change.change}: {', '.join(change.fields)}".removesuffix(": ")
        events.append(db, [values.Event.of("change", change.url, words, change.at, change._replace(id=id_).record())])


@prepared
def _waiting(_db: Database) -> Any:
    table = schema.Change
    waiting = table.select(fn.min(table.at), fn.max(table.at)).where(table.id > Derived.select(Derived.noticed))
    return waiting.where(Notice.select(fn.count(Notice.id)) < schema.literal(_MOST_NOTICES))


def notice_due_at(db: Database, settings: Settings) -> float:
    first, last = db.row(_waiting(db)) if settings.notify else (None, None)
    if first is None or last is None:
        return float("inf")
    if last > db.now() + _LONGEST_WAIT:  # The clock has been set back.
        return 0
    return float(
        min(last + min(_QUIET, max(settings.every / 2, 1)), first + min(_LONGEST_WAIT, 2 * settings.every + 2))
    )


def make_notice(db: Database, settings: Settings) -> None:
    """A notice is stored whole, so that it is the same at every try."""
    if not (changes := changes_after(db, db.value(Derived.select(Derived.noticed)), _CHANGES_A_NOTICE)):
        return
    db.execute(Derived.update(noticed=changes[-1].id))
    if told := [change for change in changes if not change.is_minor]:
        site = db.value(Seed.select(Seed.url).order_by(Seed.id).limit(1))
        notice = notice_of(str(uuid.uuid4()), db.now(), site, told, with_private=settings.notify_private)
        db.execute(Notice.insert(body=json.dumps(notice)))
