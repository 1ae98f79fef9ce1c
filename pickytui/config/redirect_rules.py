"""A static host's `_redirects` file, as Netlify, Cloudflare Pages and GitLab Pages read it."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from pickytui.model.urls import WEB, host_of, split, without_www
from pickytui.util.text import read_lines

_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")
_CONDITION = re.compile(r"\w+=")
_BY_THE_HOST = "/.netlify/"  # Its functions, which are in no folder.
_STATUS = re.compile(r"([1-5]\d\d)(!?)")


class Rule(NamedTuple):
    source: re.Pattern[str]
    target: str
    status: int  # 200 serves the target in place.
    is_forced: bool  # It wins over a file at that path.
    catches_all: bool  # Every unknown path gets the same target.

    @property
    def is_untestable(self) -> bool:
        return self.target.startswith(_BY_THE_HOST)

    def target_for(self, path: str) -> str | None:
        if (match := self.source.fullmatch(path)) is None:
            return None
        values = match.groupdict("")
        return _PLACEHOLDER.sub(
            lambda name: quote(values[name[1]], "/!$&'()*+,;=:@", errors="replace") if name[1] in values else name[0],
            self.target,
        )


def _pattern(source: str) -> re.Pattern[str]:
    """A slash at the end makes no difference."""
    head, star, tail = unquote(source).partition("*")
    parts = _PLACEHOLDER.split(head.rstrip("/"))
    fixed = "".join(f"(?P<{part}>[^/]+)" if place % 2 else re.escape(part) for place, part in enumerate(parts))
    splat = f"(?P<splat>.*){re.escape(tail)}"
    return re.compile(fixed + ("/?" if not star else f"(?:/{splat})?" if head.endswith("/") else splat))


def _rule(line: str, host: str) -> Rule | None:
    """None for a comment, and for another host's rule."""
    words = re.sub(r"(?:^|\s)#.*", "", line).split()
    if any(map(_CONDITION.match, words[1:])):
        # It holds only for some queries, countries or roles. With a splat, it would excuse every link below.
        words = [] if "*" in words[0] else [words[0], _BY_THE_HOST, "200"]
    if len(words) not in (2, 3) or not (status := _STATUS.fullmatch(words[2] if words[2:] else "301")):
        return None
    source, target = words[:2]
    if source.startswith(WEB):
        # Such a rule most often sends www. or http:// to the site's proper address.
        is_own = source.count("/") > 2 and source.startswith("https") and host_of(source) == host
        source = split(source)[1] if is_own and without_www(host) not in target else ""
    if not (source.startswith("/") and target.startswith(("/", *WEB))):
        return None
    try:
        catches_all = source == "/*" and not (_PLACEHOLDER.search(target) or target.startswith(_BY_THE_HOST))
        return Rule(_pattern(source), target, int(status[1]), bool(status[2]), catches_all)
    except re.error:  # It names a placeholder twice.
        return None


def read_rules(path: Path, host: str) -> list[Rule]:
    """Up to a catch-all, those that can be followed come before those that cannot."""
    rules = [rule for _, line in read_lines(path) if (rule := _rule(line, host))]
    end = next((place for place, rule in enumerate(rules) if rule.catches_all and not rule.is_forced), len(rules))
    return sorted(rules[:end], key=lambda rule: rule.is_untestable) + rules[end:]
