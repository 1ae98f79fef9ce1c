"""Whether a page says anything that its site has not said, or at least that the others of its family have not."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote_plus

from pickytui.model.urls import split
from pickytui.rules.families import CLOSE, SERIES, Lead, Relation

_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]{{2}}|[^\W_{_UNSPACED}]{{2,}}")
_IS_NOISE = re.compile(r"\D*\d.*|[a-f]{4}").fullmatch  # Of a token with digits. The second is a part of a UUID.
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(?<!\w)\d{1,9}(?!\w)")
_TIMING = re.compile(r"[.,]\d+ (?:m?s|sec\w*)\b")
# Prices, measures and part numbers say something. Counts, dates, timings and hashes do not: traps are full of them.
_TELLING = re.compile(r"\W{0,2}(\d[\d,]*[.,]\d+|(?![a-f\d-]{7})[a-z]+-?\d[a-z\d]{0,7})\W{0,2}")
_NO_DIGITS = dict.fromkeys(range(ord("0"), ord("9") + 1))
_LONGEST_TEXT = 60_000
_SHORTEST_LINE = 40
_PASSAGE = 8  # Words.
_FEWEST_OF_VIEW = 3  # New words. A few are always new, as "Printed on" is.
_FEWEST_OF_OWN = 2
_GENERATION = 60_000


class Gain(Enum):
    NEW = auto()  # Words or real links that the site had not given.
    DISTINCT = auto()  # Nothing new, but it differs from the others of its family.
    NOTHING = auto()
    JUNK = auto()  # Nor is it a page to keep: an error, a login form, noindex, or a twin in another format.


class Reading(NamedTuple):
    """A page's words, and its longer lines, as hashes."""

    title: str
    words: set[int]
    lines: dict[int, str]

    @property
    def whole(self) -> int:
        """Equal for copies, also with their parts in another order."""
        return hash((self.title, frozenset(self.words)))


def words_in(text: str) -> set[int]:
    tokens = set(text.lower().split())
    words = set(filter(str.isalpha, filter(str.isascii, tokens)))
    for token in tokens - words:
        if not _DIGIT.search(token):
            words.update(_WORD.findall(token))
        elif telling := _TELLING.fullmatch(token):
            words.add(telling[1])
        else:
            words.update(filterfalse(_IS_NOISE, _WORD.findall(token)))
    return set(map(hash, words))


def read(title: str | None, text: str) -> Reading:
    text = _TIMING.sub("", text[:_LONGEST_TEXT])
    lines = {hash(line.translate(_NO_DIGITS).strip()): line for line in text.split("\n") if len(line) > _SHORTEST_LINE}
    return Reading(title or "", words_in(f"{title or ''} {text}"), lines)


class Seen:
    """A set of hashes that forgets what it has not met for longest."""

    def __init__(self) -> None:
        self._young, self._old = set[int](), set[int]()

    def __len__(self) -> int:
        return len(self._young) + len(self._old)

    def lacking(self, hashes: Iterable[int]) -> set[int]:
        return set(hashes) - self._young - self._old

    def add(self, hashes: Iterable[int]) -> None:
        if len(self._young) > _GENERATION:
            self._young, self._old = set(), self._young
        self._young.update(hashes)


class Sample(NamedTuple):
    url: str
    lead: Lead
    page: Reading
    linking: Reading  # The page that led to it.
    link_texts: Callable[[], str] | None  # Those on the page. None if it is no HTML.


class SiteWords:
    """What a site has said. A family's own words are kept beside those, each mixed with the family's key."""

    def __init__(self) -> None:
        self.seen = Seen()

    def add(self, page: Reading) -> None:
        self.seen.add(page.words)
        self.seen.add((*page.lines, page.whole))

    def judge(self, sample: Sample) -> Gain:
        """The page is remembered from then on."""
        page, relation = sample.page, sample.lead.relation
        address = unquote_plus(split(sample.url)[1])
        own = page.words - sample.linking.words - words_in(re.sub(r"[/?&=;_]", " ", address))
        is_html, is_copy = sample.link_texts is not None, not self.seen.lacking([page.whole])
        is_new = len(self.seen.lacking(own)) >= (1 if is_html and relation not in CLOSE else _FEWEST_OF_VIEW)
        is_new = is_new or (not sample.lead.is_order and self._has_new_passage(sample, own))
        self.add(page)
        has_own_words = self._count_in_family(sample.lead, own) >= _FEWEST_OF_OWN
        is_marked = self._count_in_family(sample.lead, _marks(sample, address)) > 0
        if is_new:
            return Gain.NEW
        if relation is Relation.NEAR and "?" not in sample.url and not _repeats(page, sample.linking, own):
            return Gain.DISTINCT  # Folders may well hold the same files.
        is_distinct = (is_marked or has_own_words) and (is_html or relation is Relation.REVISION)
        if relation is Relation.VIEW:
            is_distinct = is_marked and is_html and not sample.lead.is_order
        return Gain.DISTINCT if is_distinct and not is_copy else Gain.NOTHING

    def _has_new_passage(self, sample: Sample, own: set[int]) -> bool:
        """A large site has used most words, and yet has new things to say. Links in another order are none."""
        lines = (words_in(sample.page.lines[line]) & own for line in self.seen.lacking(sample.page.lines))
        passages = [words for words in lines if len(words) >= _PASSAGE]
        if not passages or sample.link_texts is None:
            return False
        linked = words_in(sample.link_texts())
        return any(len(words - linked) >= _PASSAGE for words in passages)

    def _count_in_family(self, lead: Lead, hashes: set[int]) -> int:
        """How many of these are new to each of the link's own families. Then they are no longer."""
        counts = []
        for part in [part for part in lead.parts if part.is_own] or lead.parts:
            mixed = {one ^ part.family.key for one in hashes}
            counts.append(len(self.seen.lacking(mixed)))
            self.seen.add(mixed)
        return min(counts, default=0)


def _repeats(page: Reading, linking: Reading, own: set[int]) -> bool:
    """Whether a page is mostly made of the words of the page that links to it."""
    shared = len(page.words & linking.words)
    return shared >= _PASSAGE and shared >= len(own)


def _marks(sample: Sample, address: str) -> set[int]:
    """What may tell a page from the others of its family, although it has no word of its own."""
    lead, title = sample.lead, sample.page.title
    if lead.relation is Relation.REVISION:
        return {hash(("name", lead.name))}
    is_of_view = lead.relation is Relation.NEXT_PAGE and len(lead.parts) > 1
    if is_of_view or lead.relation in SERIES:
        return set()
    naming = words_in(title) | set(map(hash, set(_NUMBER.findall(title)) & set(_NUMBER.findall(address))))
    if lead.relation in CLOSE:
        return {hash(("title", word)) for word in naming - words_in(sample.linking.title)}
    # With one value there are no combinations, so any page that is no copy can be afforded.
    is_single = len(lead.parts) == 1 and " " not in address
    return {hash((frozenset(naming), frozenset(sample.page.words if is_single else ())))}
