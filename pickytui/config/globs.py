"""Patterns that were written as globs, where a regular expression is wanted."""

import re

_OF_REGEX = re.compile(r"[\\^$()|+\[\]]|s\?:|(?<![*/])\.[*?](?!$)|^\.\*|[/=_-]\.\*")
_STAR_AS_WORD = re.compile(r"[/=_-]\*")  # As a regular expression, it would repeat the mark before it.


def meant_by(pattern: str) -> str | None:
    """The regular expression for a pattern that looks like a glob."""
    if _OF_REGEX.search(pattern) or not (
        pattern.startswith(("*", "?")) or _STAR_AS_WORD.search(pattern) or "**" in pattern
    ):
        return None
    inner = re.sub(r"[.?]", r"\\\g<0>", pattern.strip("*"))
    inner = re.sub(r"\{([^{}]*,[^{}]*)\}", lambda choices: f"({choices[1].replace(',', '|')})", inner)
    is_suffix = re.search(r"\*\.[\w{},]+$", pattern)
    return re.sub(r"\*+", ".*", inner) + "$" * bool(is_suffix) or "."


def misleads(pattern: str) -> bool:
    """Whether a glob that is also a regular expression would, as that, miss the URLs that it was written for."""
    return meant_by(pattern) is not None and bool(_STAR_AS_WORD.search(pattern.rstrip("*")) or "?" in pattern)


def glob_warning(pattern: str) -> str | None:
    """For a glob that works as a regular expression, and matches more than was meant."""
    meant = meant_by(pattern)
    return meant and f"'{pattern}' is read as a regular expression, not as a glob; you may mean '{meant}'"
