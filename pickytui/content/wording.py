"""Fingerprints of what a page says, by which the engine tells a trap from a long list."""

import re
from zlib import crc32

# Digits that are not part of a word such as "A113". A number alone says nothing new: calendars are full of them.
_NUMBER = re.compile(rb"[0-9](?<![A-Za-z0-9][0-9])[0-9]*")
_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]{2}|[^\W\d_]\w+")
_MOST_WORDS = 5000


def wording(title: str, text: str, *, by_word: bool) -> frozenset[int]:
    """One fingerprint for the whole text, or one for each word where mere rearranging must not count."""
    if by_word:
        words = list(dict.fromkeys(_WORD.findall(f"{title} {text[:50_000]}".lower())))[:_MOST_WORDS]
        return frozenset(crc32(word.encode()) for word in words)
    return frozenset({crc32(_NUMBER.sub(b"", f"{title} {text}".encode(errors="replace")))})
