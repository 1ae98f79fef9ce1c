"""The rules that a URL meets before it is queued, in order. The first refusal is its reason."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pickytui.config.settings import Settings
from pickytui.model.media import binary_suffix, is_among
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import INVALID, WEB, has_mistyped_scheme, host_of, origin_host, split
from pickytui.model.values import UrlFlag
from pickytui.rules.actions import action_in_url
from pickytui.rules.addresses import is_private_host
from pickytui.rules.families import repeated_segment
from pickytui.rules.link_structure import DOUBTFUL, kinds_of
from pickytui.rules.login import LoginScope
from pickytui.rules.patterns import SlowPatternError, matches_any, url_pattern
from pickytui.rules.production import Production
from pickytui.rules.scope import Scope
from pickytui.util.text import printable

#: The settings that these rules, or robots.txt, depend on.
RULE_SETTINGS = frozenset(
    {"scope", "include", "exclude", "binary", "traps", "max_depth", "max_url_length", "max_redirects", "order"}
    | {"ignore_robots", "user_agent", "robots_alias", "allow_private", "types", "save", "www", "hooks", "parsed"}
    | {"check_external", "check_assets", "archive", "asset_reach", "follow_nofollow"}
    | {"header", "auth", "login", "login_sites", "cookie_sites", "allow_action", "allowed_kinds"}
)
_LONGEST_ORIGIN = len("https://") + 254 + len(":65535")
_DEEPEST_IMPORT = 20  # Each module or stylesheet that imports the next counts as a hop.
_LONGEST_RESOURCE = 16_000
_SCRIPT_OR_STYLE = re.compile(r"\.(?:m?js|css)$")
_SHALLOW_PAGE = re.compile(r"https?://(?:[^/?]*+/){1,3}+[^/?.]*+(?:\.html)?")  # Most links are, and this is quick.


def is_only_embedded(flags: int) -> bool:
    return bool(flags & UrlFlag.EMBEDDED) and not flags & UrlFlag.LINKED


def is_sitemap(flags: int) -> bool:
    return bool(flags & UrlFlag.SITEMAP) and not flags & UrlFlag.TDMREP


def is_archived(settings: Settings, flags: int) -> bool:
    """Whether a page needs the URL to be shown, so that --archive fetches it whatever the scope or depth."""
    return settings.archive and bool(flags & UrlFlag.EMBEDDED)


def private_refusal(settings: Settings, private_host: str | None, flags: int) -> Cause | None:
    """`private_host` is set if the URL's host is private, or has turned out to lead to such an address."""
    is_allowed = flags & UrlFlag.TRUSTED or settings.allow_private
    return Cause(Reason.PRIVATE, private_host) if private_host and not is_allowed else None


def resource_refusal(settings: Settings, url: str, *, trusted: bool, is_dropped: bool, is_data: bool) -> Cause | None:
    """The rules for what a rendered page asks for. It needs that whatever the scope, the depth or the type."""
    if len(url) > _LONGEST_RESOURCE or url.index("/", 8) > _LONGEST_ORIGIN:
        return Cause(Reason.TOO_LONG)
    if cause := private_refusal(settings, _private(host_of(url)), UrlFlag.TRUSTED if trusted else 0):
        return cause
    if matches_any(settings.exclude, url):
        return Cause(Reason.EXCLUDED)
    if is_dropped:
        return Cause(Reason.DROPPED)
    is_file = not is_data and _SCRIPT_OR_STYLE.search(url.partition("?")[0])
    if is_file or not LoginScope(settings).carries_login(split(url)[0]) or matches_any(settings.allow_action, url):
        return None
    return Cause(Reason.ACTION, evidence) if (evidence := action_in_url(url, is_embedded=True)) else None


def _private(host: str) -> str | None:
    return host if is_private_host(host) else None


@dataclass
class Rules:
    settings: Settings
    scope: Scope
    dropped_hosts: set[str] = field(default_factory=set)
    traps: dict[int, str] = field(default_factory=dict)
    production: Production | None = None

    def __post_init__(self) -> None:
        self._include = [url_pattern(pattern) for pattern in self.settings.include]
        self._exclude = [url_pattern(pattern) for pattern in self.settings.exclude]
        self._allowed_actions = [url_pattern(pattern) for pattern in self.settings.allow_action]
        self.logins = LoginScope(self.settings)

    def refusal(self, url: str, depth: int, hops: int, flags: int, family: int | None = None) -> Cause | None:
        """`family` is the one under which the URL has been held."""
        if not url.startswith(WEB):
            if url.startswith(INVALID):
                return Cause(Reason.INVALID)
            if has_mistyped_scheme(url):
                return Cause(Reason.INVALID, "its scheme is mistyped")
            return Cause(Reason.SCHEME, url.partition(":")[0][:40])
        if url.index("/", 8) > _LONGEST_ORIGIN:
            return Cause(Reason.INVALID, "its host name is too long")
        if self.production and not flags & UrlFlag.SEED and (twin := self.production.on_preview(url)) != url:
            return Cause(Reason.PRODUCTION, twin[: self.settings.max_url_length])
        if is_archived(self.settings, flags):
            flags |= UrlFlag.FOLLOW | UrlFlag.VOUCHED
        tested = is_archived(self.settings, flags) or self.only_tests(url, flags)
        try:
            cause = self._by_address(url, flags, tested) or self._by_action(url, hops, flags)
        except SlowPatternError as error:
            return Cause(Reason.SLOW_PATTERN, printable(str(error)))
        return cause or self._by_route(0 if tested else depth, hops, flags, family)

    def refusals(self, urls: Iterable[str], depth: int, hops: int, flags: int) -> Iterator[Cause | None]:
        """`refusal` for links that were found together.

        Once an ordinary URL of an origin has passed, and no rule looks at paths, so does any other ordinary one.
        """
        passed = "\0"
        for url in urls:
            if url.startswith(passed) and self._is_ordinary(url):
                yield None
                continue
            cause = self.refusal(url, depth, hops, flags)
            if cause is None and not (
                self._include or self._exclude or self.production or flags & UrlFlag.SEED or is_only_embedded(flags)
            ):
                origin = split(url)[0]
                is_open = self.scope.contains(origin, "/") and not self.logins.carries_login(origin)
                passed = origin + "/" if is_open and self._is_ordinary(url) else passed
            yield cause

    def _is_ordinary(self, url: str) -> bool:
        if len(url) > self.settings.max_url_length:
            return False
        if _SHALLOW_PAGE.fullmatch(url):
            return True
        path = split(url)[1]
        return not (binary_suffix(path) or repeated_segment(path))

    def _by_action(self, url: str, hops: int, flags: int) -> Cause | None:
        is_typed = flags & UrlFlag.SEED and not hops
        if is_typed or not self.logins.carries_login(split(url)[0]):
            return None
        if any(pattern.matches(url) for pattern in self._allowed_actions):
            return None
        if not flags & UrlFlag.LISTED and (evidence := action_in_url(url, is_embedded=is_only_embedded(flags))):
            return Cause(Reason.ACTION, evidence)
        if flags & UrlFlag.ACTS_BY_TEXT:
            return Cause(Reason.ACTION, "the text of a link to it is a command")
        if flags & UrlFlag.ACTS_BY_MARKUP:
            return Cause(Reason.ACTION, "the markup of a link to it asks to confirm or to delete")
        if flags & UrlFlag.SCRIPTED and not flags & UrlFlag.LINKED:
            return Cause(Reason.ACTION, "the markup of every link to it has a script send it, as by POST")
        for kind in kinds_of(url, flags) if flags & DOUBTFUL else ():
            if (kind := printable(kind, 200)) not in self.settings.allowed_kinds:
                return Cause(Reason.DOUBTFUL, kind)
        return None

    def only_tests(self, url: str, flags: int) -> bool:
        """Whether a URL that would not be crawled is to be requested all the same, to see that it is there."""
        settings = self.settings
        if not (settings.check_external or settings.check_assets) or is_archived(settings, flags):
            return False
        origin, path = split(url)
        if not (flags & UrlFlag.ANY_HOST or self.scope.contains(origin, path) or self._is_own_file(url)):
            is_in_reach = settings.asset_reach == "any" or (
                settings.asset_reach == "hosts" and self.scope.reaches(origin)
            )
            asset = settings.check_assets and is_in_reach and bool(flags & UrlFlag.EMBEDDED)
            return asset or (settings.check_external and not is_only_embedded(flags))
        return (
            settings.check_assets
            and not flags & (UrlFlag.SEED | UrlFlag.SITEMAP)
            and bool(self._by_file_type(path, flags))
        )

    def _is_own_file(self, url: str) -> bool:
        """An archive of one folder of a site also takes the documents that the site keeps in another."""
        return self.settings.archive and bool(binary_suffix(split(url)[1])) and self.scope.reaches(split(url)[0])

    def _by_file_type(self, path: str, flags: int) -> Cause | None:
        settings, suffix = self.settings, binary_suffix(path)
        if is_only_embedded(flags):
            # An image's address often has no suffix, and then only its answer can tell.
            unknown = "." not in path.partition("?")[0].rpartition("/")[2]
            chosen = is_among(settings.types, None, path) if settings.types else settings.save and suffix
            return None if chosen or (unknown and (settings.save or settings.types)) else Cause(Reason.EMBEDDED)
        return (
            Cause(Reason.SUFFIX, "." + suffix)
            if suffix and not (settings.archive or settings.downloads(None, path))
            else None
        )

    def _by_address(self, url: str, flags: int, tested: bool) -> Cause | None:
        settings = self.settings
        origin, path = split(url)
        if not (tested or flags & UrlFlag.ANY_HOST or self.scope.contains(origin, path) or self._is_own_file(url)):
            return Cause(Reason.SCOPE, f"--scope {settings.scope}")
        if len(url) > settings.max_url_length:
            return Cause(Reason.TOO_LONG, f"--max-url-length {settings.max_url_length}")
        for pattern in self._exclude:
            if pattern.matches(url):
                return Cause(Reason.EXCLUDED, pattern.pattern)
        if not (tested or flags & (UrlFlag.SEED | UrlFlag.SITEMAP)):
            if self._include and not any(pattern.matches(url) for pattern in self._include):
                return Cause(Reason.NOT_INCLUDED, printable(", ".join(settings.include), 200))
            if cause := self._by_file_type(path, flags):
                return cause
            if settings.traps and (segment := repeated_segment(path)):
                return Cause(Reason.REPEATING, segment[:80])
        host = origin_host(origin)
        if host in self.dropped_hosts:
            return Cause(Reason.DROPPED, host)
        return None if flags & UrlFlag.TRUSTED else private_refusal(settings, _private(host), flags)

    def _by_route(self, depth: int, hops: int, flags: int, family: int | None) -> Cause | None:
        settings = self.settings
        if flags & UrlFlag.WITHDRAWN:
            return Cause(Reason.WITHDRAWN)
        if not (flags & UrlFlag.FOLLOW or settings.ignore_robots or settings.follow_nofollow):
            return Cause(Reason.NOFOLLOW)
        if (
            settings.hooks
            and flags & UrlFlag.VETOED
            and not flags & (UrlFlag.LINKED | UrlFlag.EMBEDDED | UrlFlag.CHOSEN)
        ):
            return Cause(Reason.VETOED)
        if (
            hops > settings.max_redirects + _DEEPEST_IMPORT * is_archived(settings, flags)
            and not flags & UrlFlag.LINKED
        ):
            return Cause(Reason.REDIRECTS, f"--max-redirects {settings.max_redirects}")
        if settings.max_depth is not None and depth > settings.max_depth:
            return Cause(Reason.DEPTH, f"--max-depth {settings.max_depth}")
        if family in self.traps and settings.traps and not flags & UrlFlag.VOUCHED:
            return Cause(Reason.TRAP, self.traps[family])
        return None
