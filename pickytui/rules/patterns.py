"""The user's regular expressions, with a bound on the time that one may take. Python's own cannot be interrupted."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from pickytui.model.urls import as_shown

_FIRST_TIMEOUT = 0.2
_LATER_TIMEOUT = 0.005
# An escape of a URL or of a pattern, a comment, a set, or a brace that begins no count.
_TOKEN = re.compile(
    r"%[0-9A-Fa-f]{2}|\\N\{[^}]*\}|\\.|\(\?#[^)]*\)|\[(\^?\]?(?:\\.|[^\]\\])*)\]|(\{)(?!\d+\}|\d*,\d*\})", re.S
)


def _as_in_re(token: re.Match[str]) -> str:
    """`regex` finds fuzzy matching in {id} and a class in [[:digit:]], where `re` finds plain characters."""
    if token[0].startswith("%"):
        return f"(?i:{token[0][:2]})(?i:{token[0][2]})"
    if token[1]:
        return "[" + re.sub(r"(\\.)|\[", lambda inside: inside[1] or r"\[", token[1], flags=re.S) + "]"
    return r"\{" if token[2] else token[0]


class SlowPatternError(Exception):
    """Raised with the pattern as its text."""


class UrlPattern:
    def __init__(self, pattern: str) -> None:
        import regex

        self.pattern, self._timeout = pattern, _FIRST_TIMEOUT
        self._compiled = regex.compile(_TOKEN.sub(_as_in_re, pattern), regex.VERSION0)
        # Tried on the other spelling, a pattern that says what must not be there would match everything.
        is_escaped, is_shown = bool(re.search("%[0-9A-Fa-f]{2}|xn--", pattern)), not pattern.isascii()
        self._on_escaped, self._on_shown = is_escaped or not is_shown, is_shown or not is_escaped

    def matches(self, url: str) -> bool:
        """Whether it is found in the address as that is sent, or as a browser shows it."""
        if "%" not in url and "xn--" not in url:
            return self._is_in(url)
        shown = as_shown(url)
        return (self._on_escaped and self._is_in(url)) or (
            self._on_shown and any(map(self._is_in, {shown, unicodedata.normalize("NFC", shown)}))
        )

    def _is_in(self, url: str) -> bool:
        try:
            return self._compiled.search(url, timeout=self._timeout, concurrent=False) is not None
        except TimeoutError:
            self._timeout = _LATER_TIMEOUT  # One that is slow on this URL will be on thousands.
            raise SlowPatternError(self.pattern) from None


url_pattern = lru_cache(500)(UrlPattern)


def matches_any(patterns: Iterable[str], url: str) -> bool:
    """A pattern that is too slow counts as a match."""
    try:
        return any(url_pattern(pattern).matches(url) for pattern in patterns)
    except SlowPatternError:
        return True


def with_escapes(pattern: str) -> str:
    """For a database that can only search a URL as it is stored: each letter also matches its escapes, in any case."""

    def either(token: re.Match[str]) -> str:
        if token[0].startswith("[") and not token[0].startswith("[^") and not token[0].isascii():
            letters = list(filter(re.compile(token[0]).match, map(chr, range(128, min(ord(max(token[0])) + 1, 0x600)))))
            letters += [letter for letter in token[0] if ord(letter) >= 0x600]
        elif len(letter := token[0].removeprefix("\\")) == 1 and (not letter.isascii() or letter in ' "<>`'):
            letters = [letter]
        else:
            return token[0]
        spellings = {quote(cased, errors="replace") for letter in letters for cased in (letter.lower(), letter.upper())}
        return f"(?:{'|'.join([token[0], *sorted(spellings)])})"

    return re.sub(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<|\\?.", either, pattern, flags=re.S)
