"""Grouping URLs that one template produces, so that a trap can be held as a whole."""

import re
from functools import lru_cache
from typing import NamedTuple

from pickytui.model.urls import hash64, origin_host, split

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DATED = re.compile(
    r"(?<![a-z])(?:cal|[ck]alend[a-z]+|agenda|date|day|week|month|year)(?![a-z])"
    rf"|(?<!\d)(?:1[89]|2\d)\d\d[-/](?:\d\d?(?!\d)|{_MONTHS})",
    re.I,
)
_DATE_WORD = re.compile(rf"(?<![a-z])(?:{_MONTHS}|(?<!^/)(?:day|week|month|year))(?![a-z])", re.I)
_VARIABLE = re.compile(r"(?=[a-z_]*\d)\w{16,}|-?\d+", re.I)
_RUN = re.compile(r"\*(?:[-_./]*\*)+")
_FACET = re.compile(r"[&,;+|]|%2C|%7C", re.I)
_FEWER_DIGITS = bytes.maketrans(b"123456789", b"220000000")  # Paths then repeat, and a year still looks like one.
_VARIES = re.compile(r"[\d?,;+|]")


class Family(NamedTuple):
    key: int
    pattern: str


@lru_cache(4096)
def _named(pattern: str) -> Family:
    return Family(hash64(pattern.encode()), pattern)


def family_of(url: str) -> Family | None:
    """URLs that differ only in numbers, ids, dates or their query. None when nothing in it can vary."""
    origin, target = split(url)
    if not _VARIES.search(target):
        return None
    path, mark, query = target.partition("?")
    if mark:  # A lone parameter often names the kind of page, as in index.php?list=2 and index.php?item=2.
        name = query.partition("=")[0] if "=" in query and "&" not in query else ""
        query = f"?{name}=*" if name.isalpha() and len(name) < 40 else "?*"
    path = path if "%" in path else path.encode().translate(_FEWER_DIGITS).decode()
    return _named(origin_host(origin) + _shape(path) + query)


@lru_cache(4096)
def _shape(path: str) -> str:
    if _DATED.search(path):
        path = _DATE_WORD.sub("*", path)
    path = "/".join("*" if _FACET.search(segment) else segment for segment in path.split("/"))
    return _RUN.sub("*", _VARIABLE.sub("*", path))


def _segments(url: str) -> list[str]:
    return [segment for segment in split(url)[1].partition("?")[0].split("/") if segment]


def growing_family(url: str) -> Family:
    """The family of paths that grow out of one another, as in /shop/red, /shop/red/large."""
    return _named(f"{origin_host(split(url)[0])}/{''.join(_segments(url)[:1])}/**")


def grows_from(url: str, parent: str) -> bool:
    if url.count("/") < 5:  # It needs three segments.
        return False
    ours, theirs = _segments(url), _segments(parent)
    return len(ours) > len(theirs) > 1 and ours[0] == theirs[0] and set(theirs) <= set(ours)


def is_combination(url: str, family: int | None) -> bool:
    """Whether the URL is a date or a set of filters, whose pages differ without saying anything new."""
    target = split(url)[1]
    if len(_FACET.findall(target)) >= 2 or _DATED.search(target):
        return True
    return target.count("/") > 2 and family == growing_family(url).key


def repeated_segment(path: str) -> str | None:
    """The segment that shows a relative link leading ever deeper: /a/a/a/a, or /a/b/a/b/a/b/a."""
    if path.count("/") < 4:
        return None
    segments = path.partition("?")[0].split("/")[1:]
    for segment in dict.fromkeys(segments):
        # Short segments repeat in honest paths, such as /1/1/1/1 in a tile set or a sharded store.
        if segments.count(segment) >= (4 if len(segment) > 2 else 8):
            return segment or "/"
    return None
