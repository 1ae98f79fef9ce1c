"""Whether a page says anything that its site has not said, or at least that the others of its family have not."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote_plus

from cachetools import LRUCache

from pickytui.model.urls import split
from pickytui.rules.families import CLOSE, SERIES, Lead, Relation

_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]{{2}}|[^\W_{_UNSPACED}]{{2,}}")
_IS_NOISE = re.compile(r"\D*\d.*|[a-f]{4}").fullmatch  # Of a token with digits. The second is a part of a UUID.
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(?<!\w)\d{1,9}(?!\w)")
_TIMING = re.compile(r"[.,]\d+ (?:m?s|sec\w*)\b")
# Prices, measures and part numbers say something. Counts, dates, timings and hashes do not: traps are full of them.
_TELLING = re.compile(r"(?![-+]\d+,)\W{0,2}(\d[\d,]*[.,]\d+|(?![a-f\d-]{7})[a-z]+-?\d[a-z\d]{0,7})\W{0,2}")
_NO_DIGITS = dict.fromkeys(range(ord("0"), ord("9") + 1))
_CLOCK = re.compile(r"\d+(?::\d+)+")
_EACH_END = 30_000  # Characters.
_SHORT_PAGE = 60  # Words.
_VERSIONS = 6  # So many numbers before the same names are the versions of a manual, and no revisions.
_SHORTEST_LINE = 40
_PASSAGE = 8  # Words.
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
    figures: frozenset[str]  # Of a short page: its numbers. A record may have little else.
    middle: int  # Stands for the part of a very long text that is not read.

    @property
    def whole(self) -> int:
        """Equal for copies, also with their parts in another order."""
        return hash((self.title, frozenset(self.words), self.figures, self.middle))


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
    middle = 0
    if len(text) > 2 * _EACH_END:
        middle = hash(_DIGIT.sub("", text[_EACH_END:-_EACH_END]))
        text = f"{text[:_EACH_END]}\n{text[-_EACH_END:]}"
    text = _TIMING.sub("", text)
    lines = {hash(line.translate(_NO_DIGITS).strip()): line for line in text.split("\n") if len(line) > _SHORTEST_LINE}
    words = words_in(f"{title or ''} {text}")
    figures = frozenset(_NUMBER.findall(_CLOCK.sub("", text)) if len(words) < _SHORT_PAGE else ())
    return Reading(title or "", words, lines, figures, middle)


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
    images: Callable[[], Iterable[bytes]] = tuple  # Their addresses.


class SiteWords:
    """What a site has said. A family's own words are kept beside those, each mixed with the family's key."""

    def __init__(self) -> None:
        self.seen = Seen()
        self._numbers = LRUCache[int, set[str]](100)  # The first few under which each family's names stand.

    def add(self, page: Reading) -> None:
        self.seen.add(page.words)
        self.seen.add((*page.lines, page.whole))

    def judge(self, sample: Sample) -> Gain:
        """The page is remembered from then on."""
        page, lead = sample.page, sample.lead
        address = unquote_plus(split(sample.url)[1])
        own = page.words - sample.linking.words - words_in(re.sub(r"[/?&=;_]", " ", address))
        is_html, is_copy = sample.link_texts is not None, not self.seen.lacking([page.whole])
        is_new = len(self.seen.lacking(own)) >= _fewest_new_words(sample)
        is_new = is_new or (not lead.is_order and self._has_new_passage(sample, own))
        self.add(page)
        has_own_words = self._count_in_family(lead, own) >= _FEWEST_OF_OWN
        is_marked = self._count_in_family(lead, _marks(sample, address)) > 0
        if lead.relation is Relation.REVISION and (self.meets_name(lead) | self._is_version(lead)):
            is_marked, is_copy = True, False
        if is_new:
            return Gain.NEW
        if lead.relation is Relation.VIEW:
            is_distinct = is_marked and is_html and not (lead.is_order or is_copy)
        elif lead.relation is Relation.NEAR and "?" not in sample.url:  # Folders may well hold the same files.
            is_distinct = not _repeats(page, sample.linking, own) or (
                is_html and not is_copy and (is_marked or has_own_words)
            )
        else:
            is_distinct = ((is_marked or has_own_words) and not is_copy) or self._has_own_image(sample)
        return Gain.DISTINCT if is_distinct else Gain.NOTHING

    def meets_name(self, lead: Lead) -> bool:
        """Whether this is the first revision of its name in its family. The next one is not."""
        return self._count_in_family(lead, {hash(("name", lead.name))}) > 0

    def _is_version(self, lead: Lead) -> bool:
        numbers = self._numbers.setdefault(lead.parts[-1].family.key, set())
        if lead.number and len(numbers) < _VERSIONS:
            numbers.add(lead.number)
        return lead.number in numbers

    def _has_own_image(self, sample: Sample) -> bool:
        is_bare = len(sample.lead.parts) == 1 and len(sample.page.words) < 5 * _SHORT_PAGE
        return is_bare and self._count_in_family(sample.lead, set(map(hash, sample.images()))) > 0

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


def _fewest_new_words(sample: Sample) -> int:
    """A view may say when it was made, and a twin how long that took."""
    if sample.link_texts is None:
        return 3
    return 2 if sample.lead.relation in CLOSE and sample.page.title == sample.linking.title else 1


def _marks(sample: Sample, address: str) -> set[int]:
    """What may tell a page from the others of its family, although it has no word of its own."""
    lead, page, in_address = sample.lead, sample.page, set(_NUMBER.findall(address))
    naming, content = words_in(page.title), (frozenset(page.words), page.figures - in_address, page.middle)
    if lead.relation is Relation.REVISION:
        return {hash((lead.name, content) if lead.number else frozenset(naming))}
    if lead.relation in SERIES or (lead.relation is Relation.NEXT_PAGE and len(lead.parts) > 1):
        return set()
    if lead.relation is Relation.NEXT_PAGE:
        return {hash(frozenset(page.words))}
    # With one value there are no combinations, so any page that is no copy can be afforded.
    is_single = len(lead.parts) == 1 and " " not in address
    if is_single and (lead.relation is Relation.OTHER or (lead.relation is Relation.NEAR and lead.name)):
        return set() if _is_same(page, sample.linking) else {hash((page.title, content))}
    naming |= set(map(hash, in_address.intersection(_NUMBER.findall(page.title))))
    if lead.relation in CLOSE:
        return {hash(("title", word)) for word in naming - words_in(sample.linking.title)}
    return {hash(frozenset(naming))}


def _is_same(page: Reading, linking: Reading) -> bool:
    """Whether a page of some length has all but a few of the linking page's words, and hardly any other."""
    is_long = len(page.words) >= _SHORT_PAGE and page.middle == linking.middle
    return is_long and len(page.words ^ linking.words) <= len(page.words) // 20
