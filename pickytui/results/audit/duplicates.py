"""Pages of a host that share a title, a description or their text, or nearly all of that. Translations may."""

from array import array
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial

from pickytui.content.derived.facts import Facts
from pickytui.model.urls import host_of, without_www
from pickytui.results.audit.alternates import Alternates
from pickytui.results.audit.site import Found, Site
from pickytui.rules.near_copies import BANDS, are_near_copies
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow

_MOST_WORDS_MORE = 12
_MOST_COMPARED = 2  # Earlier pages, for each page.


class Duplicates:
    def __init__(self, site: Site, alternates: Alternates) -> None:
        self._crawl, self._db, self._alternates = site.crawl, site.crawl.db, alternates
        self._address_of = lru_cache(1000)(partial(queries.address_of, self._db))
        self._first: dict[int, int] = {}  # By a value's hash, the id of its first page. Negative once that is reported.
        self._ids, self._words, self._bands = (
            array("q"),
            array("q"),
            array("q"),
        )  # Of the pages with a text of their own.

    def add(self, row: UrlRow, facts: Facts) -> Iterator[Found]:
        description, host = facts.markup and facts.markup.description, without_www(host_of(row.url))
        for what, value in (("title", row.title), ("description", description), ("content", facts.text_digest)):
            key = hash((what, host, value))
            first = self._first.setdefault(key, row.id) if value else row.id
            if first == row.id and what == "content" and facts.sketch:
                self._ids.append(row.id)
                self._words.append(facts.words)
                self._bands.extend(hash((host, band)) for band in facts.sketch)
            if first == row.id or self._alternates.are_translations(row.id, abs(first)):
                continue
            original = self._address_of(abs(first))
            cause, noun = (original, "text") if what == "content" else (str(value), what)
            variant = f"{host} {value}"
            if first > 0:
                self._first[key] = -first
                yield Found(f"{what}-duplicate", first, f"the same {noun} as {row.url}", cause, variant=variant)
            yield Found(f"{what}-duplicate", row.id, f"the same {noun} as {original}", cause, variant=variant)

    def _candidates(self) -> Iterator[tuple[int, list[int]]]:
        """The place of each page that shares a band with earlier ones, and the likeliest of those."""
        import numpy as np

        earliest = np.frombuffer(self._bands, np.int64).reshape(-1, BANDS)
        for band in earliest.T:  # Each hash gives way to the place of the first page that has it.
            _, first, places = np.unique(band, return_index=True, return_inverse=True)
            band[:] = first[places]
        for place in np.flatnonzero(earliest.min(axis=1) < np.arange(len(earliest))).tolist():
            others = Counter(
                other
                for other in earliest[place].tolist()
                if other != place and abs(self._words[other] - self._words[place]) <= _MOST_WORDS_MORE
            )
            yield place, [other for other, _ in others.most_common(_MOST_COMPARED)]

    def end(self) -> Iterator[Found]:
        @lru_cache(200)
        def page_at(place: int) -> tuple[UrlRow, str]:
            return (row := queries.url(self._db, self._ids[place])), self._crawl.text(row)

        causes: dict[int, str] = {}  # By place, the URL of the first page of its kind.
        for place, others in self._candidates() if self._ids else ():
            for other in others:
                (row, text), (original, its_text) = page_at(place), page_at(other)
                if are_near_copies(text, its_text) and not self._alternates.are_translations(row.id, original.id):
                    if other not in causes:
                        causes[other] = original.url
                        yield Found("near-duplicate", original.id, f"nearly the same text as {row.url}", original.url)
                    causes[place] = causes[other]
                    yield Found("near-duplicate", row.id, f"nearly the same text as {original.url}", causes[place])
                    break
