"""What an index must replace or delete to equal a fresh export.

The history of changes does not tell all: a page also leaves an export when its site reserves it, or when another
becomes its twin. So each export of text notes what it gave in a ledger, and `--since` compares the crawl with that.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pickytui.model.filters import moment_of
from pickytui.model.urls import hash64
from pickytui.results.export.selection import Selection
from pickytui.store import queries
from pickytui.store.commands.ledger import Entry, all_entries, entries_of, note_whole, save_entries, whole_since
from pickytui.store.queries.changes import copies_of_changed, history
from pickytui.store.queries.rows import UrlRow

_AT_ONCE = 500
_OF_HISTORY = ("change", "visit")  # A page that no longer meets such a term has not left.
_OF_ADDRESS = ("host", "url", "url~", "depth")


class Keys(NamedTuple):
    """See `schema.Exported`."""

    inputs: int
    twin_key: int | None
    content_key: int


class Ledger:
    """`note` each page of the selection in its order, and then `close`. `kind` stands for the format and options."""

    def __init__(self, selection: Selection, kind: object) -> None:
        self._selection, self._db, self._urls = selection, selection.crawl.db, selection.urls.of_all_time()
        db, urls = self._db, self._urls
        self._profile = hash64(repr((kind, selection.options.purpose, db.compile(urls.query))).encode())
        self._is_kept = not any(term.field in _OF_HISTORY for term in urls.applied)
        self._now = db.now()
        self.whole_since = whole_since(db, self._profile) if self._is_kept else None
        self.since = max((moment_of(value, self._now) for value in selection.urls.since), default=float("inf"))
        self.differing: set[int] = set()  # The ids of the URLs that have changed since then, by the ledger.
        self._twins: set[int] = set()
        self._given = bytearray()  # By URL id: 1 if it was noted, 2 if it is also given.
        self._pending: dict[int, tuple[Keys, bool]] = {}

    def entries(self, rows: list[UrlRow]) -> dict[int, Entry]:
        return entries_of(self._db, self._profile, [row.id for row in rows]) if self._is_kept else {}

    def note(self, url_id: int, keys: Keys) -> bool:
        """Returns whether it is given: it has content, and is the first of its twins."""
        is_given = keys.twin_key is not None and keys.twin_key not in self._twins
        if keys.twin_key not in (None, url_id):
            self._twins.add(keys.twin_key)
        self._given.extend(bytes(max(url_id + 1 - len(self._given), 0)))
        self._given[url_id], self._pending[url_id] = 1 + is_given, (keys, is_given)
        if len(self._pending) >= _AT_ONCE:
            self._flush()
        return is_given

    def is_given(self, url_id: int) -> bool:
        return self._given[url_id : url_id + 1] == b"\2"

    def _flush(self) -> None:
        pending, self._pending = self._pending, {}
        if not self._is_kept:
            return
        old_entries, entries = entries_of(self._db, self._profile, list(pending)), {}
        for url_id, (keys, is_given) in pending.items():
            old = old_entries.get(url_id) or Entry(0, None, 0, False, 0)
            differs = old.is_given != is_given or (is_given and old.content_key != keys.content_key)
            entry = Entry(*keys, is_given, self._now if differs and self.whole_since is not None else old.changed_at)
            if entry != old:
                entries[url_id] = entry
            if entry.changed_at >= self.since and entry.changed_at:
                self.differing.add(url_id)
        save_entries(self._db, self._profile, entries)

    def close(self) -> None:
        self._flush()
        if not self._is_kept:
            return
        for url_id, entry in all_entries(self._db, self._profile):
            if not any(self._given[url_id : url_id + 1]):  # It has left the selection.
                self.note(url_id, Keys(0, None, entry.content_key))
        self._flush()
        note_whole(self._db, self._profile, self.whole_since or self._now)


def updates(
    selection: Selection, kind: object, keys_of: Callable[[Iterable[UrlRow], Ledger], Iterator[tuple[UrlRow, Keys]]]
) -> Iterator[tuple[UrlRow, bool]]:
    """For a selection with `since:`: each URL that may differ from what an earlier export gave, and if it is given."""
    db, ledger = selection.crawl.db, Ledger(selection, kind)
    changed = {row.id for row in selection.urls}
    first_change = history(db).filtered(f'since:"{selection.urls.since[0]}"').first(1)
    has_gap = ledger.whole_since is None or bool(first_change and first_change[0].at < ledger.whole_since)
    guessed, twins_of_changed = set[int](), set[int | None]()
    for row, keys in keys_of(selection.rows_of(selection.urls.of_all_time()), ledger):
        is_given = ledger.note(row.id, keys)
        if is_given and row.id in changed:
            twins_of_changed.add(keys.twin_key)
        elif not is_given and keys.twin_key in twins_of_changed:
            guessed.add(row.id)
    ledger.close()
    if has_gap:  # The ledger does not reach back so far.
        changed |= (
            guessed | _left_by_history(selection) | set(filter(ledger.is_given, copies_of_changed(db, ledger.since)))
        )
    ids, everything = sorted(changed | ledger.differing), queries.urls(db)
    for start in range(0, len(ids), _AT_ONCE):
        for row in queries.with_ids(db, everything, ids[start : start + _AT_ONCE]):
            yield row, ledger.is_given(row.id)


def _left_by_history(selection: Selection) -> set[int]:
    """Pages that are reserved, and those that are gone or have moved, whatever the filter says of their content."""
    applied = selection.urls.applied
    reserved = set(selection.reservations.left_out) if selection.options.purpose else set()
    if any(term.field in _OF_HISTORY for term in applied):
        return reserved
    by_address = selection.crawl.urls().matching(term for term in applied if term.field in (*_OF_ADDRESS, "since"))
    return reserved | {row.id for row in by_address if not row.has_page}
