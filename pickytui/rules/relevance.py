"""How well a passage answers a query: BM25 over its text, its headings and its page's title, and then a closer look."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_SATURATION, _LENGTH_MATTERS = 1.2, 0.45  # BM25's k1 and b.
_USUAL_LENGTH = 120  # Terms. It is fixed, so that what is indexed holds as a crawl grows.
_IN_HEADING, _IN_OUTER_HEADING, _IN_TITLE = 2.5, 1.0, 1.5  # Against a term of the text.
_SIDE_BY_SIDE, _NEAR = 0.7, 0.3
_NEAR_WITHIN = 6  # Terms.
_FILLS_HEADING = 0.2
#: An impact is stored as a byte, which is this for a term that could not weigh more.
FULL_IMPACT = 255
#: Each further passage of one page counts by this much less, so that the best few show several pages.
FURTHER_PASSAGE = 0.65


class Terms(NamedTuple):
    """Those of one passage."""

    title: list[str]
    headings: list[list[str]]  # The outermost first.
    text: list[str]


def impacts(terms: Terms, link_share: float) -> dict[str, int]:
    """What each term adds to a score, before its rarity counts. A list of links only points to the answer."""
    length = 1 - _LENGTH_MATTERS + _LENGTH_MATTERS * len(terms.text) / _USUAL_LENGTH
    weights = {term: count / length for term, count in Counter(terms.text).items()}
    outer = {term for heading in terms.headings[:-1] for term in heading}
    own = terms.headings[-1] if terms.headings else ()
    for named, weight in ((terms.title, _IN_TITLE), (outer, _IN_OUTER_HEADING), (own, _IN_HEADING)):
        for term in set(named):
            weights[term] = weights.get(term, 0) + weight
    most = FULL_IMPACT * (1 - link_share**2 / 2)
    return {term: max(round(most * weight / (weight + _SATURATION)), 1) for term, weight in weights.items()}


def rarity(holding: int, passages: int) -> float:
    return math.log(1 + (max(passages - holding, 0) + 0.5) / (holding + 0.5))


def closeness(query: Sequence[tuple[str, float]], terms: Terms) -> float:
    """What a passage gains if the query's terms stand together or make up a heading.

    Each comes with its rarity."""
    wanted, gain = dict(query), 0.0
    places: dict[str, list[int]] = {term: [] for term in wanted}
    for place, term in enumerate(terms.text):
        if term in places:
            places[term].append(place)
    for (one, weight), (other, other_weight) in pairwise(query):
        gaps = [abs(a - b) for a in places[one][:30] for b in places[other][:30] if a != b]
        beside, near = sum(gap == 1 for gap in gaps), sum(gap <= _NEAR_WITHIN for gap in gaps)
        gain += min(weight, other_weight) * (_SIDE_BY_SIDE * beside / (beside + 1) + _NEAR * near / (near + 1))
    names = [[term for term in name if not term.isdigit()] for name in (terms.title, *terms.headings[-1:])]
    filled = (
        sum(wanted[term] for term in wanted.keys() & name) * sum(term in wanted for term in name) / len(name)
        for name in filter(None, names)
    )
    return gain + _FILLS_HEADING * max(filled, default=0)
