"""Which pages --render auto renders, and which of a page's requests go out."""

import json
import re
from dataclasses import dataclass, field

from cachetools import LRUCache

from pickytui.model.urls import split
from pickytui.model.values import ParsedPage

_TRIALS = 2  # A group is given up after so many pages in a row gained nothing,
_TRIALS_OF_SHELLS = 5  # or so many, if they are empty shells,
_TRIALS_ONCE_PAID = 10  # or so many, once two of its pages have gained.
_FRUITLESS_ON_A_SITE = 12  # After so many, only one in this many pages of its new groups is tried.
_TRIED_AGAIN_AT = (25, 100, 400, 1600, 6400)  # These pages of a group that was given up.
_FEWEST_WORDS = 3
_GAINS_KEPT = 2000
_GROUPS_KEPT = 5000
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_]{2,}")
_PRICE = re.compile(r"[$€£¥₹] ?\d[\d.,]{0,15}|\d[\d.,]{0,15} ?[$€£¥₹]")
_NUMBER = re.compile(r"\d+")
_FEWEST_NUMBERS = 12  # More than a clock and a date have.
_QUERY_TOKEN = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\r\n]*|[{}()]|\w+', re.S)

#: What a page needs to say what it has to, and what it needs only to be looked at. These are Chromium's words.
DATA = ("XHR", "Fetch")
NEEDED = ("Script", "Stylesheet", *DATA)
FOR_PICTURES = ("Image", "Font")
FILES = ("Script", "Stylesheet", "Media", "TextTrack", *FOR_PICTURES)


@dataclass(slots=True, eq=False)
class PageGroup:
    """The pages of one folder that run the same scripts."""

    origin: str
    is_shell: bool
    paid: int = 0  # Pages that gained by being rendered.
    misses: int = 0  # Those in a row that did not.
    passed: int = 0  # Pages that were not rendered, since it had been given up.
    lacks: str | None = None  # What its latest page lacked when it was rendered.
    out: int = 0  # Being rendered now.
    gains: set[int] = field(default_factory=set)  # What its pages gained before, such as a banner. Hashed.

    @property
    def trials_left(self) -> int:
        return (_TRIALS_ONCE_PAID if self.paid > 1 else _TRIALS_OF_SHELLS if self.is_shell else _TRIALS) - self.misses


def gain_of(plain: ParsedPage, rendered: ParsedPage) -> tuple[set[str], set[str]]:
    """The words and the links that only the rendered page has. A price or a column counts as a link."""
    before, after = plain.text, rendered.text
    words, numbers, prices = (set(one.findall(after)) - set(one.findall(before)) for one in (_WORD, _NUMBER, _PRICE))
    links = {url for url, key in zip(rendered.links, rendered.keys, strict=True) if key not in rendered.embedded}
    values = {
        f"{name}={one}" for name, one in (rendered.columns or {}).items() if one != (plain.columns or {}).get(name)
    }
    return words | numbers if len(numbers) >= _FEWEST_NUMBERS else words, links.difference(
        plain.links
    ) | values | prices


class Trials:
    """The trials are kept in memory, so after a restart each group is tried again."""

    def __init__(self) -> None:
        self._groups = LRUCache[tuple[object, ...], PageGroup](_GROUPS_KEPT)
        self._fruitless = LRUCache[str, int](_GROUPS_KEPT)  # By origin.

    def group_of(self, url: str, scripts: int, *, is_shell: bool) -> PageGroup | None:
        """None if it would be a new group, on a site where trying them has long brought nothing."""
        origin, path = split(url)
        folder, slash, _ = re.split("[?#]", path)[0][1:].partition("/")
        key = origin, re.sub(r"\d+", "", folder) if slash else None, scripts, is_shell
        if (
            key not in self._groups
            and not is_shell
            and (count := self._fruitless.get(origin, 0)) >= _FRUITLESS_ON_A_SITE
        ):
            self._fruitless[origin] += 1
            if count % _FRUITLESS_ON_A_SITE:
                return None
        group = self._groups.setdefault(key, PageGroup(origin, is_shell))
        if group.trials_left <= 0:
            group.passed += 1
            if group.passed in _TRIED_AGAIN_AT:
                group.misses += group.trials_left - 1
        return group

    def note(self, group: PageGroup, words: set[str], links: set[str]) -> None:
        """What every page gains alike is the site's menu or its banner, and counts only once."""
        new_words, new_links = (set(map(hash, found)) - group.gains for found in (words, links))
        if new_links or len(new_words) >= _FEWEST_WORDS or (group.is_shell and (words or links)):
            group.paid, group.misses = group.paid + 1, 0
            if group.paid > 1:
                self._fruitless[group.origin] = 0
        else:
            group.misses += 1
            self._fruitless[group.origin] = self._fruitless.get(group.origin, 0) + 1
        if len(group.gains) < _GAINS_KEPT and not group.is_shell:
            group.gains.update(new_links, list(new_words)[:_GAINS_KEPT])


def _is_reading_query(query: str) -> bool:
    """Only outside brackets is a word an operation's."""
    depth, outer = 0, []
    for token in _QUERY_TOKEN.findall(query):
        if not depth and not token.startswith("#"):
            outer.append(token)
        depth += (token in "{(") - (token in "})")
    is_query = "{" in outer and outer[0] in ("query", "fragment", "{") and not depth
    return is_query and not {"mutation", "subscription"}.intersection(outer)


def only_reads(method: str, body: str | None) -> bool:
    """A POST goes out only if it is a GraphQL query, which by that standard changes nothing."""
    if method != "POST":
        return method in ("GET", "HEAD")
    try:
        sent = json.loads(body or "")
        queries = [one["query"] for one in (sent if isinstance(sent, list) else [sent])]
        return bool(queries) and all(map(_is_reading_query, queries))
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
