"""The rules that a URL meets before it is queued, in order. The first refusal is its reason."""

import re
from dataclasses import dataclass, field

from pickytui.config import Settings
from pickytui.model import Mark
from pickytui.reasons import Cause, Reason
from pickytui.rules.addresses import is_private_host
from pickytui.rules.families import repeated_segment
from pickytui.rules.media import binary_suffix
from pickytui.rules.scope import Scope
from pickytui.text import printable
from pickytui.urls import WEB, origin_host, split

#: Stands before a link that no browser could follow, in place of a scheme.
INVALID = "invalid:"
#: The settings that these rules, or robots.txt, depend on.
RULE_SETTINGS = frozenset(
    {"scope", "include", "exclude", "binary", "traps", "max_depth", "max_url_length", "max_redirects"}
    | {"ignore_robots", "user_agent", "allow_private"}
)


@dataclass
class Rules:
    settings: Settings
    scope: Scope
    dropped_hosts: set[str] = field(default_factory=set)
    held_families: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._include = [re.compile(pattern) for pattern in self.settings.include]
        self._exclude = [re.compile(pattern) for pattern in self.settings.exclude]

    def refusal(self, url: str, depth: int, hops: int, marks: int, family: int | None) -> Cause | None:
        if not url.startswith(WEB):
            if url.startswith(INVALID):
                return Cause(Reason.INVALID)
            return Cause(Reason.SCHEME, url.partition(":")[0][:40])
        return self._by_address(url, marks) or self._by_route(depth, hops, marks, family)

    def _by_address(self, url: str, marks: int) -> Cause | None:
        settings = self.settings
        origin, path = split(url)
        if not (marks & Mark.ANY_HOST or self.scope.holds(origin, path)):
            return Cause(Reason.SCOPE, f"--scope {settings.scope}")
        if len(url) > settings.max_url_length:
            return Cause(Reason.TOO_LONG, f"--max-url-length {settings.max_url_length}")
        for pattern in self._exclude:
            if pattern.search(url):
                return Cause(Reason.EXCLUDED, pattern.pattern)
        if not marks & (Mark.SEED | Mark.SITEMAP):
            if self._include and not any(pattern.search(url) for pattern in self._include):
                return Cause(Reason.NOT_INCLUDED, printable(", ".join(settings.include), 200))
            if not settings.binary and (suffix := binary_suffix(path)):
                return Cause(Reason.SUFFIX, "." + suffix)
            if settings.traps and (segment := repeated_segment(path)):
                return Cause(Reason.REPEATING, segment[:80])
        host = origin_host(origin)
        if host in self.dropped_hosts:
            return Cause(Reason.DROPPED, host)
        if not (marks & Mark.TRUSTED or settings.allow_private) and is_private_host(host):
            return Cause(Reason.PRIVATE, host)
        return None

    def _by_route(self, depth: int, hops: int, marks: int, family: int | None) -> Cause | None:
        settings = self.settings
        if marks == Mark.TRUSTED:  # All that is left of a seed once adding it is undone.
            return Cause(Reason.WITHDRAWN)
        if not (marks & Mark.FOLLOW or settings.ignore_robots):
            return Cause(Reason.NOFOLLOW)
        if hops > settings.max_redirects and not marks & Mark.LINKED:
            return Cause(Reason.REDIRECTS, f"--max-redirects {settings.max_redirects}")
        if settings.max_depth is not None and depth > settings.max_depth:
            return Cause(Reason.DEPTH, f"--max-depth {settings.max_depth}")
        if family in self.held_families and settings.traps and not marks & Mark.VOUCHED:
            return Cause(Reason.TRAP, self.held_families[family])
        return None
