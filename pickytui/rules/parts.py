"""Telling a word that names a part of a thing, as in /users/7/posts, from one that may be an order to it.

Applications invent verbs without end, but name what can be read with few nouns. So it is those that are listed.
"""

import re

from pickytui.rules.actions import THINGS, is_verb, split_words

#: A name that starts with one of these reads, whatever follows.
_READING = frozenset(
    """view show display list index browse get see search find download export print preview compare diff open more
    continue next previous prev first last older newer permalink""".split()  # noqa: SIM905
)
_NOUNS = THINGS | frozenset(
    """about admin agenda album analysis answer api app author avatar blame blob blog board body book branch calendar
    catalog category changelog chapter chart child children client code commit contact content course customer
    dashboard data day detail directory doc event faq feed folder forum gallery graph group guide help history home
    homepage inbox info invoice job label lesson library log main man manual map media meta milestone module month news
    overview owner parent pdf people person picture policy product project question raw readme receipt related repo
    repository report review roadmap rss atom json xml csv shop site src status story summary tab table team text
    thumbnail timeline transcript tree type usage video week wiki year""".split()  # noqa: SIM905
)
_QUALIFIERS = frozenset("my all pull merge access time work sub recent latest public private".split())  # noqa: SIM905
_NOUN_ENDING = re.compile(r".{2,}(?:[^su]s|[ts]ion|ment|[ae]nce|ity|ness|ogy|ing)")
_VERBS_LIKE_NOUNS = frozenset(
    """provision deprovision decommission transition reposition sanction increment decrement advance balance rebalance
    silence bring""".split()  # noqa: SIM905
)


def _is_noun(word: str) -> bool:
    return word in _NOUNS or (bool(_NOUN_ENDING.fullmatch(word)) and word not in _VERBS_LIKE_NOUNS)


def is_part(name: str) -> bool:
    """Whether a segment, a parameter or a link's text names something to read. Code is written in ASCII."""
    words = split_words(name)
    if not words or not name.isascii() or words[0] in _READING or words[-1] in ("view", "list"):
        return True
    is_order = len(words) > 1 and is_verb(words[0]) and words[0] not in _QUALIFIERS
    return not is_order and _is_noun(words[-1]) and all(_is_noun(word) or word in _QUALIFIERS for word in words)


def says_to_read(text: str) -> bool:
    words = split_words(text.lower())
    return bool(words) and ((text.isascii() and is_part(text.lower())) or words[0] == "read")
