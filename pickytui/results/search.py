"""Exact search: the index narrows, and the stored text confirms."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pickytui.errors import UsageError
from pickytui.results.audit.stored import urls_where
from pickytui.rules import phrases
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.store.search.index import pages_that_may_contain, update_index
from pickytui.store.search.ranks import update_ranks
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import as_typed, printable

FIELDS: dict[str, type] = {"url": str, "title": str, "snippet": str, "matches": int, "rank": float}
_LONGEST = 1000
_AT_ONCE = 50  # Pages are confirmed this many at a time, and ordered among themselves by what they say.
_COUNTED = 100
_CONTEXT = 70
_SPACE = re.compile(r"\s+")


class Hit(NamedTuple):
    url: str
    title: str | None
    before: str
    match: str
    after: str
    matches: int
    rank: float | None

    @property
    def snippet(self) -> str:
        return self.before + self.match + self.after

    def record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in FIELDS}


def _snippet(found: re.Match[str]) -> list[str]:
    text, start, end = found.string, max(found.start() - _CONTEXT, 0), found.end() + _CONTEXT
    before, after = text[start : found.start()], text[found.end() : end]
    if start:
        before = "…" + re.sub(r"^\S{0,15}\s", "", before)
    if end < len(text):
        after = re.sub(r"\s\S{0,15}$", "", after) + "…"
    return [printable(_SPACE.sub(" ", part)) for part in (before.lstrip(), found[0], after.rstrip())]


def _confirm(crawl: Crawl, row: UrlRow, pattern: re.Pattern[str]) -> tuple[float, Hit] | None:
    in_title = next(phrases.find(pattern, phrases.tidy(row.title or "")), None)
    in_text = list(islice(phrases.find(pattern, phrases.tidy(queries.shown_text(crawl.db, row))), _COUNTED))
    found = [*in_text, in_title] if in_title else in_text
    if not found:
        return None
    whole = list(filter(phrases.ends_word, found))
    first = (whole or found)[0]
    score = math.log(len(whole or found)) + math.log(row.rank or 1e-9)
    if whole:  # Whole words come before parts of words, and those in the title before those in the text.
        score += 110 if in_title in whole else 100
    before, match, after = _snippet(first)
    return score, Hit(row.url, row.title, before, match, after, len(in_text) or 1, row.rank)


def search(
    crawl: Crawl, phrase: str, *, case: bool = False, where: str = "", progress: Progress = no_progress
) -> Iterator[Hit]:
    """Every page that holds the phrase, the best first. The arguments are checked at once."""
    phrase = phrases.tidy(as_typed(phrase)).strip()
    if not phrase or len(phrase) > _LONGEST:
        raise UsageError(f"give a phrase to search for, of at most {_LONGEST:,} characters")
    pattern, urls = phrases.pattern(phrase, case=case), urls_where(crawl, where, progress)

    def hits() -> Iterator[Hit]:
        update_index(crawl.db, progress)
        update_ranks(crawl.db, progress)
        seen, words = 0, phrases.words(phrase).split()
        for ids in pages_that_may_contain(crawl.db, words, _AT_ONCE, open_ended=phrase[-1].isalnum()):
            scored = filter(None, (_confirm(crawl, row, pattern) for row in queries.with_pages(crawl.db, urls, ids)))
            yield from (hit for _, hit in sorted(scored, key=lambda pair: -pair[0]))
            progress("searching", seen := seen + len(ids), 0)

    return hits()
