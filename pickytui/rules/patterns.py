"""The user's regular expressions, with a bound on the time that one may take. Python's own cannot be interrupted."""

import re
from collections.abc import Iterable
from functools import lru_cache

_FIRST_TIMEOUT = 0.2
_LATER_TIMEOUT = 0.005
# An escape or a comment, a set, or a brace that begins no count.
_TOKEN = re.compile(r"\\N\{[^}]*\}|\\.|\(\?#[^)]*\)|\[(\^?\]?(?:\\.|[^\]\\])*)\]|(\{)(?!\d+\}|\d*,\d*\})", re.S)


def _as_in_re(token: re.Match[str]) -> str:
    """`regex` finds fuzzy matching in {id} and a class in [[:digit:]], where `re` finds plain characters."""
    if token[1]:
        return "[" + re.sub(r"(\\.)|\[", lambda inside: inside[1] or r"\[", token[1], flags=re.S) + "]"
    return r"\{" if token[2] else token[0]


class SlowPatternError(Exception):
    """Its text is the pattern."""


class UrlPattern:
    def __init__(self, pattern: str) -> None:
        import regex

        self.pattern, self._timeout = pattern, _FIRST_TIMEOUT
        self._compiled = regex.compile(_TOKEN.sub(_as_in_re, pattern), regex.VERSION0)

    def matches(self, url: str) -> bool:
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
