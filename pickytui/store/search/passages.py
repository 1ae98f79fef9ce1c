"""The index of passages, for ranked search. It is plain tables, so both databases rank alike."""

import json
from array import array
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from peewee import fn

from pickytui.model.compression import pack, unpack
from pickytui.model.urls import hash64
from pickytui.store import schema
from pickytui.store.backends.database import Database
from pickytui.store.schema import Posting, Segment


class StoredPassage(NamedTuple):
    page_id: int
    fragment: str
    headings: list[str]
    text: str
    language: str  # In which its terms were stemmed.


class IndexState(NamedTuple):
    stamp: int | None = None
    last_page_id: int = 0
    pages: int = 0
    passages: int = 0
    first_pages: int = 0  # Those of its first segment.
    languages: frozenset[str] = frozenset()


class NewSegment:
    """Passages on their way into the index, after those that it has."""

    def __init__(self, after: IndexState) -> None:
        self.after, self.pages = after, 0
        self.rows: list[tuple[int, int, bytes]] = []
        self.postings: dict[str, tuple[array[int], bytearray]] = {}
        self.languages: set[str] = set()

    def add(self, passage: StoredPassage, impacts: Mapping[str, int]) -> None:
        id_ = self.after.passages + len(self.rows)
        self.rows.append((id_, passage.page_id, pack(json.dumps(passage[1:]).encode())))
        self.languages.add(passage.language)
        for term, impact in impacts.items():
            ids, its_impacts = self.postings.get(term) or self.postings.setdefault(term, (array("I"), bytearray()))
            ids.append(id_)
            its_impacts.append(impact)


def _key(term: str) -> int:
    return hash64(term.encode(errors="replace"))


def index_state(db: Database) -> IndexState:
    columns = (Segment.stamp, Segment.last_page_id, Segment.pages, Segment.passages, Segment.languages)
    if not (segments := db.rows(Segment.select(*columns).order_by(Segment.id))):
        return IndexState()
    stamps, last_ids, pages, passages, languages = zip(*segments, strict=True)
    return IndexState(
        stamps[0], last_ids[-1], sum(pages), sum(passages), pages[0], frozenset(" ".join(languages).split())
    )


def clear_passages(db: Database, state: IndexState) -> None:
    with db.transaction():
        for table in (
            (Segment, schema.Passage, Posting) if index_state(db) == state else ()
        ):  # Unless another was first.
            db.execute(table.delete())


def write_segment(db: Database, segment: NewSegment, stamp: int, last_page_id: int) -> None:
    entries = sorted((_key(term), ids.tobytes() + impacts) for term, (ids, impacts) in segment.postings.items())
    with db.transaction():
        if index_state(db) != segment.after:  # Another search has indexed these pages meanwhile.
            return
        id_ = (db.value(Segment.select(fn.max(Segment.id))) or 0) + 1
        counts = (last_page_id, segment.pages, len(segment.rows), " ".join(segment.languages))
        db.write_rows(
            "INSERT INTO segment (id, stamp, last_page_id, pages, passages, languages) VALUES {}",
            [(id_, stamp, *counts)],
        )
        db.write_rows("INSERT INTO passage (id, page_id, data) VALUES {}", segment.rows)
        db.write_rows(
            "INSERT INTO posting (term, segment_id, entries) VALUES {}", [(key, id_, data) for key, data in entries]
        )


def postings_of(db: Database, terms: Iterable[str]) -> list[bytes]:
    return db.column(Posting.select(Posting.entries).where(db.among(Posting.term, list(map(_key, terms)))))


def pages_of(db: Database, passage_ids: list[int]) -> dict[int, int]:
    table = schema.Passage
    return dict(db.rows(table.select(table.id, table.page_id).where(db.among(table.id, passage_ids))))


def passages_with(db: Database, ids: list[int]) -> dict[int, StoredPassage]:
    table = schema.Passage
    rows = db.rows(table.select(table.id, table.page_id, table.data).where(db.among(table.id, ids)))
    return {id_: StoredPassage(page_id, *json.loads(unpack(data))) for id_, page_id, data in rows}
