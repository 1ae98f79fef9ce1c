"""Finding the best passages. The index scores them all, and the best few are then read."""

import re
import tempfile
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy

from pickytui.errors import UsageError
from pickytui.results.audit.stored import urls_where
from pickytui.results.passages.index import terms_in, update_passages
from pickytui.rules.relevance import FULL_IMPACT, FURTHER_PASSAGE, closeness, rarity
from pickytui.rules.terms import stem, words_of
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.backends.factory import open_database
from pickytui.store.crawl import Crawl
from pickytui.store.queries.links import newest_page_id
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.store.search import passages
from pickytui.store.search.passages import IndexState, StoredPassage
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import as_typed

FIELDS: dict[str, type] = {"url": str, "title": str, "headings": list, "text": str, "score": float}
_LONGEST, _MOST_WORDS = 1000, 32
_READ_AT_ONCE = 60  # Passages. They are ordered among themselves by a closer look.
_LOOKED_UP_AT_ONCE = 2000
_SAFE_IN_FRAGMENT = "%/?:@&=+$,;~!*'#"


class Passage(NamedTuple):
    url: str  # With its fragment.
    title: str | None
    headings: list[str]
    text: str
    score: float
    row: UrlRow
    matched: frozenset[str]  # The words of its text that the query has, in any form.

    @property
    def place(self) -> str:
        """Its headings, after the page's title unless that repeats the first."""
        is_repeat = self.headings and "".join(self.headings[0].split()) in "".join((self.title or "").split())
        return " › ".join(filter(None, [None if is_repeat else self.title, *self.headings]))

    def record(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS}

    def excerpt(self, size: int) -> list[tuple[str, bool]]:
        """The stretch of its text with the most matches, on one line. Each piece says whether it is one."""
        text = " ".join(re.sub(r"\A(?:#+ .*\n+)+(?=.)|^```.*|[*`]|\\(?=[\W_])", "", self.text, flags=re.M).split())
        if not self.matched:
            return [(text[:size], False)]
        forms = "|".join(map(re.escape, sorted(self.matched, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![a-z0-9])({forms})(?![a-z0-9])", re.I)
        matches = list(pattern.finditer(text))

        def variety(first: re.Match[str]) -> int:
            return len({one[0].lower() for one in matches if 0 <= one.start() - first.start() < size * 0.8})

        start = text.rfind(" ", 0, max(max(matches, key=variety).start() - size // 8, 0)) + 1 if matches else 0
        shown = "…" * bool(start) + text[start : start + size] + "…" * (len(text) > start + size)
        return [(piece, bool(place % 2)) for place, piece in enumerate(pattern.split(shown))]


def _scores(index: Database, state: IndexState, words: list[str]) -> tuple[Any, dict[str, float]]:
    """Each passage's score, by its id, and the rarity of each word."""
    scores, rarities = numpy.zeros(state.passages, numpy.float32), {}
    for word in dict.fromkeys(words):
        entries = passages.postings_of(index, {stem(word, language) for language in state.languages}) or [b""]
        ids = numpy.concatenate([numpy.frombuffer(one, numpy.uint32, len(one) // 5) for one in entries])
        impacts = numpy.concatenate([numpy.frombuffer(one, numpy.uint8, offset=len(one) // 5 * 4) for one in entries])
        rarities[word], known = rarity(len(ids), state.passages), ids < state.passages  # More may have come since.
        scores[ids[known]] += impacts[known] * numpy.float32(rarities[word] / FULL_IMPACT)
    return scores, rarities


def _best_first(scores: Any) -> Iterator[list[int]]:
    """Batches of ids, each longer than the last. Most searches need only the first, so only that is sorted."""
    left, size = numpy.flatnonzero(scores), 2 * _READ_AT_ONCE
    while len(left):
        if len(left) > size:
            order = numpy.argpartition(-scores[left], size)
            best, left = left[order[:size]], left[order[size:]]
        else:
            best, left = left, left[:0]
        yield best[numpy.lexsort((best, -scores[best]))].tolist()
        size = min(4 * size, _LOOKED_UP_AT_ONCE)


def _candidates(index: Database, urls: Listing[UrlRow], scores: Any) -> Iterator[tuple[int, UrlRow]]:
    """The passages of pages that are still stored, pass the filter and may be indexed."""
    for ids in _best_first(scores):
        pages = passages.pages_of(index, ids)
        listed = queries.with_pages(urls.db, urls, list(set(pages.values())))
        rows = {row.page_id: row for row in listed if row.has_page and not row.noindex}
        yield from ((id_, rows[pages[id_]]) for id_ in ids if pages.get(id_) in rows)


def _ranked(index: Database, state: IndexState, urls: Listing[UrlRow], words: list[str]) -> Iterator[Passage]:
    scores, rarities = _scores(index, state, words)
    candidates, seen, given, ceiling = _candidates(index, urls, scores), set[int](), Counter[int](), float("inf")
    while batch := dict(islice(candidates, _READ_AT_ONCE)):
        scored = []
        for id_, stored in passages.passages_with(index, list(batch)).items():
            query = [(stem(word, stored.language), rarities[word]) for word in words]
            scored.append((float(scores[id_]) + closeness(query, terms_in(stored, batch[id_].title)), -id_, stored))
        found = []
        for score, id_, stored in sorted(scored, reverse=True):
            row = batch[-id_]
            if (key := hash((row.title, stored.text))) not in seen:  # A copy of a page adds nothing.
                seen.add(key)
                score, given[row.id] = min(score * FURTHER_PASSAGE ** given[row.id], ceiling), given[row.id] + 1
                found.append((round(score, 3), stored, row))
        for ceiling, stored, row in sorted(found, key=lambda one: -one[0]):
            yield _passage(stored, row, ceiling, words)


def _passage(stored: StoredPassage, row: UrlRow, score: float, words: list[str]) -> Passage:
    url = row.url
    if stored.fragment and "#" not in url:
        url += "#" + quote(stored.fragment, _SAFE_IN_FRAGMENT, errors="replace")
    wanted = {stem(word, stored.language) for word in words}
    matched = frozenset(word for word in words_of(stored.text) if stem(word, stored.language) in wanted)
    return Passage(url, row.title, stored.headings, stored.text, score, row, matched)


def search_passages(
    crawl: Crawl, query: str, *, where: str = "", progress: Progress = no_progress
) -> Generator[Passage, None, None]:
    """Every passage that has one of the words, the best first. The arguments are checked at once."""
    if len(query) > _LONGEST or not (words := words_of(as_typed(query))[:_MOST_WORDS]):
        raise UsageError(f"give words to search for, of at most {_LONGEST:,} characters")
    urls = urls_where(crawl, where, progress)

    def found() -> Generator[Passage, None, None]:
        with ExitStack() as stack:
            index = crawl.db
            if not index.can_write() and passages.index_state(index).last_page_id < newest_page_id(index):
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="pickytui-"))
                index = stack.enter_context(closing(open_database(Path(folder, "index.sqlite"), create=True)))
            yield from _ranked(index, update_passages(crawl, index, progress), urls, words)

    return found()
