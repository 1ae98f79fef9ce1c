"""Keeping what an export gave of each page. See `schema.Exported`. A crawl that cannot be written keeps nothing."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from pickytui.errors import StoreError
from pickytui.store.backends.database import Database
from pickytui.store.schema import ZERO, Exported

_PROFILES_KEPT = 16
_AT_ONCE = 5000
_HEAD = 0  # The URL id of a profile's own row: `changed_at` is when it was first whole, and `inputs` when last used.


class Entry(NamedTuple):
    inputs: int
    twin_key: int | None
    content_key: int
    is_given: bool
    changed_at: float


_COLUMNS = [getattr(Exported, name) for name in Entry._fields]
_SAVE = f"""INSERT INTO exported (profile, url_id, {", ".join(Entry._fields)}) VALUES {{}}
    ON CONFLICT (profile, url_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in Entry._fields)}"""


def entries_of(db: Database, profile: int, url_ids: list[int]) -> dict[int, Entry]:
    rows = Exported.select(Exported.url_id, *_COLUMNS).where(Exported.profile == profile)
    return {id_: Entry._make(rest) for id_, *rest in db.rows(rows.where(db.among(Exported.url_id, url_ids)))}


def all_entries(db: Database, profile: int) -> Iterator[tuple[int, Entry]]:
    after, rows = _HEAD, Exported.select(Exported.url_id, *_COLUMNS).where(Exported.profile == profile)
    while batch := db.rows(rows.where(Exported.url_id > after).order_by(Exported.url_id).limit(_AT_ONCE)):
        after = batch[-1][0]
        yield from ((id_, Entry._make(rest)) for id_, *rest in batch)


def whole_since(db: Database, profile: int) -> float | None:
    head = entries_of(db, profile, [_HEAD]).get(_HEAD)
    return head and head.changed_at


def save_entries(db: Database, profile: int, entries: Mapping[int, Entry]) -> None:
    if entries and db.can_write():
        with suppress(StoreError), db.transaction():
            db.write_rows(
                _SAVE, [(profile, id_, *one[:3], int(one.is_given), one.changed_at) for id_, one in entries.items()]
            )


def note_whole(db: Database, profile: int, since: float) -> None:
    """Note a whole export, and forget the profiles that have gone unused the longest."""
    save_entries(db, profile, {_HEAD: Entry(int(db.now()), None, 0, False, since)})
    heads = Exported.select(Exported.profile).where(Exported.url_id + ZERO == _HEAD).order_by(Exported.inputs.desc())
    if (unused := db.column(heads)[_PROFILES_KEPT:]) and db.can_write():
        with suppress(StoreError), db.transaction():
            db.execute(Exported.delete().where(db.among(Exported.profile, unused), Exported.profile != profile))
