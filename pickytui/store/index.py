"""The index of words. It only narrows a search: the stored text confirms each hit.

It holds no text of its own. The entry of a page that was replaced stays behind, and leads nowhere.
"""

import time
from collections.abc import Iterator

from pickytui.model.packing import unpack
from pickytui.rules import phrases
from pickytui.store.database import Database, among

_SEARCHED = "p.noindex = 0 AND u.state != 'skipped'"
_PAGES = "page p JOIN url u ON u.id = p.url_id"
_FEW = 2000  # Up to this many matches are sorted. For more, it is quicker to walk the pages by rank.
_MOST_WORDS = 30


def unindexed(file: Database) -> int:
    return int(file.value("SELECT coalesce((SELECT max(id) FROM page), 0) - indexed FROM derived"))


def index_some(file: Database, seconds: float) -> bool:
    """Index pages for about this long. Returns whether more remain."""
    after = last = file.value("SELECT indexed FROM derived")
    rows, deadline = [], time.monotonic() + seconds / 2
    sql = "SELECT id, noindex, title, text FROM page JOIN content USING (id) WHERE id > ? ORDER BY id LIMIT 10"
    while (last == after or time.monotonic() < deadline) and (pages := file.rows(sql, last)):
        for last, noindex, title, text in pages:
            if not noindex and (title or text):
                in_title, in_text = (phrases.words(phrases.tidy(part)) for part in (title or "", unpack(text).decode()))
                rows.append((last, in_title, in_text))
            if time.monotonic() > deadline:
                break
    if last != after:
        with file.writing():
            if file.changed(
                "UPDATE derived SET indexed = ? WHERE indexed = ?", last, after
            ):  # Unless another was first.
                file.index_words(rows)
    return unindexed(file) > 0


def _by_rank(file: Database, ids: set[int]) -> Iterator[int]:
    """Ranked pages from the highest down, then the others."""
    left = set(ids)
    if len(ids) > _FEW:
        sql = f"""SELECT u.rank, u.id, p.id FROM url u CROSS JOIN page p WHERE p.url_id = u.id AND {_SEARCHED}
            AND u.rank IS NOT NULL AND (u.rank, u.id) < (?, ?) ORDER BY u.rank DESC, u.id DESC LIMIT 1000"""
        place = (2.0, 0)
        while len(left) > _FEW and (rows := file.rows(sql, *place)):
            place = rows[-1][:2]
            yield from (id_ for _, _, id_ in rows if id_ in left)
            left.difference_update(id_ for _, _, id_ in rows)
    sql = f"""SELECT p.id FROM {_PAGES} WHERE p.id IN (SELECT value FROM json_each(?)) AND {_SEARCHED}
        ORDER BY coalesce(u.rank, 0) DESC, p.id"""
    yield from (id_ for (id_,) in file.rows(sql, among(left)))


def candidates(file: Database, words: list[str], open_ended: bool) -> Iterator[Iterator[int]]:
    """The ids of all pages that may hold these words in a row, in groups that are worked out only when reached.

    First come the pages with them in the title, then in the text, then those where the last word goes on.
    """
    indexed = file.value("SELECT indexed FROM derived") if words else 0
    seen = set[int]()
    for in_title, goes_on in [(True, False), (False, False), (False, True)][: 2 + open_ended] if words else ():
        found = file.pages_with_words(words[:_MOST_WORDS], in_title=in_title, open_ended=goes_on) - seen
        yield _by_rank(file, found)
        seen |= found
    yield _by_rank(file, {id_ for (id_,) in file.rows("SELECT id FROM page WHERE id > ?", indexed)} - seen)
