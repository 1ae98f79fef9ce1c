"""The user's regular expressions, with a bound on the time that one may take. Python's own cannot be interrupted."""

from functools import lru_cache

_FIRST_TIMEOUT = 0.2
_LATER_TIMEOUT = 0.005


class SlowPatternError(Exception):
    """Its text is the pattern."""


class UrlPattern:
    def __init__(self, pattern: str) -> None:
        import regex

        self.pattern, self._timeout = pattern, _FIRST_TIMEOUT
        self._compiled = regex.compile(pattern, regex.VERSION0)  # That version has the syntax of `re`.

    def matches(self, url: str) -> bool:
        try:
            return self._compiled.search(url, timeout=self._timeout, concurrent=False) is not None
        except TimeoutError:
            self._timeout = _LATER_TIMEOUT  # One that is slow on this URL will be on thousands.
            raise SlowPatternError(self.pattern) from None


url_pattern = lru_cache(500)(UrlPattern)
