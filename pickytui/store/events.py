"""The crawl's log: rows with rising ids, of which the latest are kept."""

from collections.abc import Iterable

from pickytui.model.values import Event
from pickytui.store.database import Database

KEPT = 20_000
#: Pages and refusals come by the thousand; pruning them must not take the rare events along.
ROUTINE = ("allowed", "disallowed", "saved", "skipped", "error", "waiting", "fetching", "links_found")


def append(file: Database, events: Iterable[Event]) -> None:
    sql = "INSERT INTO event (kind, subject, message, at, data) VALUES (?, ?, ?, ?, ?)"
    file.run_many(sql, [(*event[:4], event.data) for event in events])


def note(file: Database, kind: str, subject: str, message: str) -> None:
    append(file, [Event(kind, subject, message, file.now())])


def prune(file: Database) -> None:
    oldest = (file.value("SELECT max(id) FROM event") or 0) - KEPT
    for kind in ROUTINE:
        file.run("DELETE FROM event WHERE kind = ? AND id < ?", kind, oldest)
    file.run("DELETE FROM event WHERE id < (SELECT id FROM event ORDER BY id DESC LIMIT 1 OFFSET ?)", 2 * KEPT)
