"""The terms by which a passage is found, whatever the order and the form of its words."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from pickytui.rules import phrases

_HUMP = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b")
_PART = re.compile("[A-Za-z][a-z]+")
_ACCENT = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_LONGEST = 40
_STEMMING = threading.Lock()  # A stemmer serves one thread at a time.
_STEMMED_AS = {"nb": "no", "nn": "no"}


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    try:
        return Stemmer.Stemmer(_STEMMED_AS.get(language, language), 0)
    except KeyError:
        return None


def has_stemmer(language: str | None) -> bool:
    return bool(language and _stemmer(language))


@lru_cache(200_000)
def stem(word: str, language: str) -> str:
    """Without its ending and its accents."""
    with _STEMMING:
        short: str = stemmer.stemWord(word) if (stemmer := _stemmer(language)) else word
    return short[:_LONGEST] if short.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", short[:_LONGEST]))


def words_of(text: str) -> list[str]:
    """In their order. Then come the parts of names in camelCase, and in scripts without spaces, pairs of characters."""
    text = phrases.tidy(text)
    words = phrases.words(text).split()
    more = [part.lower() for name in _HUMP.findall(text) for part in _PART.findall(name)]
    if not text.isascii():
        more += [
            one + other for one, other in pairwise(words) if phrases.is_unspaced(one) and phrases.is_unspaced(other)
        ]
    return words + more


def terms_of(text: str, language: str) -> list[str]:
    return [stem(word, language) for word in words_of(text)]
