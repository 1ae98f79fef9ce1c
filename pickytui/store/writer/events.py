"""Writing the crawl's log: rows with rising ids, of which the latest are kept."""

from collections.abc import Iterable

from peewee import fn

from pickytui.model import values
from pickytui.store.backends.database import Database
from pickytui.store.schema import Event

KEPT = 20_000
#: Pages and refusals come by the thousand; pruning them must not take the rare events along.
_ROUTINE = ["allowed", "disallowed", "saved", "skipped", "error", "waiting", "fetching", "links_found"]


def append(db: Database, events: Iterable[values.Event]) -> None:
    rows = [(event.kind, event.subject, event.message, event.at, event.data) for event in events]
    db.write_rows("INSERT INTO event (kind, subject, message, at, data) VALUES {}", rows)


def note(db: Database, kind: str, subject: str, message: str) -> None:
    append(db, [values.Event(kind, subject, message, db.now())])


def prune(db: Database, kept: int | None = None) -> None:
    kept = kept or KEPT
    oldest = (db.value(Event.select(fn.max(Event.id))) or 0) - kept
    db.execute(Event.delete().where(Event.kind.in_(_ROUTINE), Event.id < oldest))
    if oldest_rare := db.value(Event.select(Event.id).order_by(Event.id.desc()).limit(1).offset(2 * kept)):
        db.execute(Event.delete().where(Event.id < oldest_rare))
