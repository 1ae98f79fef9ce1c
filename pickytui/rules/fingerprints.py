"""Fingerprints of what a page says, by which the engine tells a trap from a long list."""

import re
from itertools import pairwise
from zlib import crc32

_WITH_DIGIT = re.compile(r"(?<!\S)[^\s\d]*+\d\S*(?: (?:m?s|sec\w*)\b)?")
# Prices, measures and part numbers say something. Counts, dates, timings and random ids do not: traps are full of them.
_TELLING = re.compile(r"[^\w\s]{0,2}(?:\d[\d,]*[.,]\d+|(?![a-f\d-]{8})[^\W\d]+-?\d\w{0,7})[^\w\s]{0,2}", re.I)
_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]{2}|\d[\d.,]*\d|\w\w+")
_DIGITS = "0123456789"
_MOST_WORDS = 5000
_SHORT = 1500


def _without_noise(text: str) -> str:
    if not any(digit in text for digit in _DIGITS):
        return text
    return _WITH_DIGIT.sub(lambda token: token[0] if _TELLING.fullmatch(token[0]) else "", text)


def fingerprints(title: str, text: str, *, by_word: bool) -> frozenset[int]:
    """One fingerprint for each word where rearranging must not count, else for each pair, or for a long text whole."""
    text = _without_noise(f"{title} {text[:50_000]}")
    if not by_word and len(text) > _SHORT:
        return frozenset({crc32(text.encode(errors="replace"))})
    words = _WORD.findall(text.lower())
    parts = list(dict.fromkeys(words))[:_MOST_WORDS] if by_word else map(" ".join, pairwise(["", *words]))
    return frozenset(crc32(part.encode()) for part in parts)
