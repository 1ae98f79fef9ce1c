"""The index of words. It only narrows a search: the stored text confirms each hit.

It holds no text of its own. The entry of a page that was replaced stays behind for a while, and leads nowhere.
"""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from peewee import JOIN, Tuple, fn

from pickytui.errors import DiskFullError
from pickytui.model.compression import unpack_shown_text
from pickytui.model.values import State
from pickytui.rules import phrases
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.content import BODY_FOR_TEXT
from pickytui.store.queries.links import newest_page_id
from pickytui.store.schema import ZERO, Content, Derived, Page, Totals, Url, literal
from pickytui.util.progress import Progress, no_progress

_IS_SEARCHED = (Page.noindex == ZERO) & (Url.state != literal(State.SKIPPED))
_FEW = 2000  # Up to this many matches are sorted. For more, it is quicker to walk the pages by rank.
_MOST_WORDS = 30
_STALE_ALLOWED = 200


def last_indexed(db: Database) -> int:
    return int(db.value(Derived.select(Derived.indexed)))


@prepared
def _texts_after(_db: Database, page_id: int) -> Any:
    pages = Page.select(Page.id, Page.noindex, Page.title, Content.text, BODY_FOR_TEXT)
    pages = pages.join(Content, on=Content.id == Page.id)
    return pages.where(Page.id > page_id).order_by(Page.id).limit(10)


def index_some(db: Database, seconds: float) -> None:
    """Index pages for about this long, in a transaction of its own."""
    start = last = last_indexed(db)
    rows, deadline = [], time.monotonic() + seconds / 2  # The other half is for writing.
    while (last == start or time.monotonic() < deadline) and (pages := db.rows(_texts_after(db, last))):
        for last, noindex, title, text, body in pages:
            if not noindex and (title or text):
                in_title, in_text = (
                    phrases.words(phrases.tidy(part)) for part in (title or "", unpack_shown_text(text, body))
                )
                rows.append((last, in_title, in_text))
            if time.monotonic() > deadline:
                break
    if last != start:
        with db.transaction():
            if db.changed(Derived.update(indexed=last).where(Derived.indexed == start)):  # Unless another was first.
                db.index_words(rows)


def note_replaced(db: Database, count: int) -> None:
    """Once the entries of replaced pages outnumber the others, the index starts again. Call this in a transaction."""
    replaced = db.value(Derived.update(replaced=Derived.replaced + count).returning(Derived.replaced))
    if replaced > db.value(Totals.select(Totals.fetched)) + _STALE_ALLOWED:
        db.clear_words()
        db.execute(Derived.update(replaced=0, indexed=0))


def update_index(db: Database, progress: Progress = no_progress) -> None:
    """Index the pages that are there now. Beside an engine it works in short steps, so as not to hold that up."""
    start, goal = last_indexed(db), newest_page_id(db)
    if start >= goal or not db.can_write():
        return
    while (last := last_indexed(db)) < goal:
        progress("indexing", last - start, goal - start)
        running = db.is_running()
        try:
            index_some(db, 0.05 if running else 0.5)
        except DiskFullError:
            return  # The pages that it lacks are searched one by one.
        time.sleep(0.01 if running else 0)
    progress("indexing", goal - start, goal - start)


def _by_rank(db: Database, ids: set[int]) -> Iterator[int]:
    """Ranked pages from the highest down, then the others."""
    left = set(ids)
    ranked = (
        Url.select(Url.rank, Url.id, Page.id)
        .join(Page, JOIN.CROSS)  # This keeps SQLite to the order of the tables, so that it walks the index of ranks.
        .where(Page.url_id == Url.id, _IS_SEARCHED, Url.rank.is_null(False))
        .order_by(Url.rank.desc(), Url.id.desc())
        .limit(1000)
    )
    place = (2.0, 0)
    while len(left) > _FEW and (rows := db.rows(ranked.where(Tuple(Url.rank, Url.id) < Tuple(*place)))):
        place = rows[-1][:2]
        yield from (id_ for _, _, id_ in rows if id_ in left)
        left.difference_update(id_ for _, _, id_ in rows)
    rest = Page.select(Page.id).join(Url, on=Url.id == Page.url_id).where(db.among(Page.id, list(left)), _IS_SEARCHED)
    yield from db.column(rest.order_by(fn.coalesce(Url.rank, ZERO).desc(), Page.id))


def _candidates(db: Database, words: list[str], open_ended: bool) -> Iterator[set[int]]:
    """Pages with the words in their title, then in their text, then with the last word going on, then unindexed."""
    indexed = last_indexed(db) if words else 0
    if words:
        words = words[:_MOST_WORDS]
        yield db.pages_with_words(words, in_title=True, open_ended=False)
        yield db.pages_with_words(words, in_title=False, open_ended=False)
        if open_ended:
            yield db.pages_with_words(words, in_title=False, open_ended=True)
    yield set(db.column(Page.select(Page.id).where(Page.id > indexed)))


def pages_that_may_contain(db: Database, words: list[str], size: int, *, open_ended: bool) -> Iterator[list[int]]:
    """Batches of page ids, the likeliest first. With `open_ended`, the last word may go on."""
    seen = set[int]()
    for found in _candidates(db, words, open_ended):
        ranked = _by_rank(db, found - seen)
        while batch := list(islice(ranked, size)):
            yield batch
        seen |= found
