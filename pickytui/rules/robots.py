"""robots.txt by RFC 9309, with the line behind each verdict.

The groups are chosen here, and Protego says whether a rule matches. It is asked about one rule at a time,
most specific first, so the verdict and the line that explains it are one and the same answer.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from pickytui.model.reasons import Cause, status_cause
from pickytui.model.urls import WEB, resolve, split
from pickytui.model.values import Verdict
from pickytui.util.text import ascii_compatible, printable

if TYPE_CHECKING:
    from protego import Protego

    from pickytui.config.settings import Settings

MAX_BYTES = 3 << 20
#: A larger file takes long enough to parse and to ask that it needs a thread of its own.
QUICK_BYTES = 32 << 10
MAX_AGE = 24 * 3600.0
_MOST_REDIRECTS = 10
_LONGEST_ORIGIN = 300

_FIELDS = {
    "agent": rb"user[-_ ]?agent",
    "allow": rb"allow",
    "disallow": rb"diss?all?ow|diasllow|disallaw",
    "delay": rb"crawl[-_ ]?delay",
    "sitemap": rb"site-?maps?",
}
_LINE = re.compile(
    rb"\s*(?:%s)(?:\s*:|\s|$)" % b"|".join(b"(?P<%s>%s)" % (k.encode(), v) for k, v in _FIELDS.items()), re.I
)
_USAGE = re.compile(rb"\s*content-(?:signals?|usage)\s*:", re.I)
_BOM = re.compile(rb"\xef(?:\xbb\xbf?)?")
_TOKEN = re.compile(r"[a-z_-]+")  # RFC 9309 allows nothing else in a crawler's name.
_NUMBER = re.compile(rb"\d+(?:[.,]\d+)?|\.\d+")
_HIGH_BYTE = re.compile(rb"[^\x20-\x7e]")
_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^#]*)")
_ALLOWED = Verdict(True)


class _Rule(NamedTuple):
    """Sorts so that the rule which wins comes first."""

    shortness: int
    refuses: bool
    line: int
    pattern: bytes


@lru_cache(16)
def agent_token(user_agent: str) -> str:
    """The name that robots.txt knows a crawler by, also inside `Mozilla/5.0 (compatible; Name/1.0)`."""
    name = user_agent.lower()
    match = _TOKEN.search(name.partition("compatible;")[2] if "compatible;" in name else name)
    return match[0] if match else ""


def robots_names(settings: "Settings") -> str:
    """The names whose groups are obeyed, with a space between."""
    return f"{agent_token(settings.user_agent)} {settings.robots_alias or ''}".strip().lower()


def lines_of(body: bytes) -> list[bytes]:
    if len(body) > MAX_BYTES:  # Half a rule would mean something else, so the cut line goes too.
        body = body[: max(body.rfind(end, 0, MAX_BYTES + 1) for end in (b"\n", b"\r")) + 1]
    body = ascii_compatible(body)
    if bom := _BOM.match(body):
        body = body[bom.end() :]
    return body.splitlines()  # On bytes this splits at CR and LF only.


def _directive(line: bytes) -> tuple[str | None, bytes]:
    match = _LINE.match(line)
    return (match.lastgroup, line[match.end() :].partition(b"#")[0].strip()) if match else (None, b"")


def _rules(number: int, line: bytes) -> Iterator[_Rule]:
    kind, pattern = _directive(line)
    patterns = [pattern]
    if kind == "allow" and pattern.endswith((b"/index.htm", b"/index.html")):
        patterns.append(pattern.rpartition(b"/")[0] + b"/$")  # The same page as its folder.
    for pattern in patterns:
        plain = pattern.isascii() and b"%" not in pattern
        size = len(pattern if plain else quote_from_bytes(unquote_to_bytes(pattern), bytes(range(33, 127))))
        yield _Rule(-size, kind == "disallow", number, pattern)


def _escaped(value: bytes) -> str:
    return _HIGH_BYTE.sub(lambda byte: b"%%%02X" % byte[0][0], value).decode()


def sitemaps_in(body: bytes) -> list[str]:
    lines = [line for line in lines_of(body) if b"map" in line.lower()]
    return [_escaped(value) for kind, value in map(_directive, lines) if kind == "sitemap" and value]


@lru_cache(2048)
def _matcher(pattern: bytes) -> "Protego":
    from protego import Protego

    return Protego.parse(f"User-agent: *\nDisallow: {_escaped(pattern)}")


def usage_lines(body: bytes, token: str) -> list[tuple[int, str]]:
    """The numbered Content-Signal and Content-Usage lines of our group, and those before any group.

    Unlike a Crawl-delay, such a line ends a list of User-agent lines, so that one bot's terms are not the next one's.
    """
    groups: dict[str, list[tuple[int, str]]] = {"": []}
    names, closed = {""}, True
    for number, line in enumerate(lines_of(body), 1):
        kind, value = _directive(line)
        if kind == "agent":
            name = _group_name(value, token)
            names, closed = (set() if closed else names) | {name}, False
            groups.setdefault(name, [])
        elif _USAGE.match(line):
            closed = True
            for name in names:
                groups[name].append((number, printable(line.partition(b"#")[0].strip().decode(errors="replace"), 500)))
        elif kind in ("allow", "disallow"):
            closed = True
    return groups[""] + groups.get(token, groups.get("*", []))


def _group_name(agent: bytes, token: str) -> str:
    """Our token, "*", or "-" for anyone else."""
    word = _TOKEN.match(agent.decode("latin-1").lower())
    return "*" if agent.split()[:1] == [b"*"] else token if word and word[0] in token.split() else "-"


def path_matches(pattern: str, url: str) -> bool:
    return not _matcher(pattern.encode()).can_fetch(url, "any")


class Robots:
    """One robots.txt, as it applies to the crawler with this name. For several names, their groups are merged."""

    def __init__(self, body: bytes, token: str) -> None:
        self.crawl_delay: float | None = None
        self.size, self.rule_count = len(body), 0
        self.group = ""  # The name in our group's User-agent line; empty when no group applies.
        self.group_lines: list[int] = []
        self._lines = lines_of(body)
        self._by_prefix: dict[bytes, list[tuple[bytes, int]]] = {}  # Each rule's longest later part, and its line.
        self._read(token.lower())
        self._prefix_sizes = sorted({len(prefix) for prefix in self._by_prefix})

    def _read(self, token: str) -> None:
        groups: dict[str, list[int]] = {}
        names: set[str] = set()
        closed = False  # Only a rule ends a list of User-agent lines; a Crawl-delay does not.
        for number, (kind, value) in enumerate(map(_directive, self._lines), 1):
            if kind in (None, "sitemap"):
                continue
            if kind == "agent":
                if closed:
                    names, closed = set(), False
                name = _group_name(value, token)
                if name in (token, "*"):
                    names.add(name)
                    groups.setdefault(name, []).append(number)
                continue
            closed = closed or kind != "delay"
            for name in names:
                groups[name].append(number)
        self.group = token if token in groups else "*" if groups else ""
        self.group_lines = groups.get(self.group, [])
        self.group = self.group.replace(" ", " and ")
        for number in self.group_lines:
            kind, value = _directive(self._lines[number - 1])
            if kind == "delay":
                self._add_delay(value)
            elif kind != "agent" and value:
                self.rule_count += 1
                self._index(number)

    def _add_delay(self, value: bytes) -> None:
        number = _NUMBER.match(value)
        if number and math.isfinite(seconds := float(number[0].replace(b",", b"."))):
            self.crawl_delay = max(seconds, self.crawl_delay or 0)

    def _index(self, number: int) -> None:
        """The unescaped literal parts are only an index: a URL that lacks them cannot match."""
        for rule in _rules(number, self._lines[number - 1]):
            prefix, *parts = map(unquote_to_bytes, rule.pattern.removesuffix(b"$").split(b"*"))
            self._by_prefix.setdefault(prefix, []).append((max(parts, key=len, default=b""), number))

    def disallowed(self, most: int) -> list[str]:
        """The first patterns that our group refuses."""
        directives = (_directive(self._lines[number - 1]) for number in self.group_lines)
        return list(islice((_escaped(value) for kind, value in directives if kind == "disallow" and value), most))

    def check(self, url: str) -> Verdict:
        if not self._by_prefix:
            return _ALLOWED
        target = _PATH.match(url)[1]  # type: ignore[index]
        target = target if target.startswith("/") else "/" + target
        if target == "/robots.txt":
            return _ALLOWED
        bare = unquote_to_bytes(target)
        candidates = [
            rule
            for size in self._prefix_sizes
            if size <= len(bare)
            for part, number in self._by_prefix.get(bare[:size], ())
            if part in bare
            for rule in _rules(number, self._lines[number - 1])
        ]
        for rule in sorted(candidates):
            if not _matcher(rule.pattern).can_fetch("http://host" + target, "any"):
                text = self._lines[rule.line - 1].partition(b"#")[0].strip().decode(errors="replace")
                return Verdict(not rule.refuses, rule.line, printable(text, 300))
        return _ALLOWED


class RobotsStep(NamedTuple):
    """What an answer to a request for robots.txt means. With none of these, its body is the file."""

    failure: Cause | None = None  # The file cannot be had, so nothing may be crawled.
    redirect_to: str | None = None
    absence: str | None = None  # Why there is no file, so that all is allowed.


def robots_step(url: str, hops: int, status: int, cause: Cause | None, location: str | None) -> RobotsStep:
    """`hops` counts the redirects that led to `url`."""
    if cause or status == 429 or not 200 <= status < 500:
        return RobotsStep(failure=cause or status_cause(status))
    target = resolve(location, url) if location else None
    if target and target.startswith(WEB) and len(split(target)[0]) < _LONGEST_ORIGIN and hops < _MOST_REDIRECTS:
        return RobotsStep(redirect_to=target)
    why = "its redirects lead nowhere" if status < 400 else status
    return RobotsStep(absence=f"no robots.txt ({why}), so all is allowed" if status >= 300 else None)
