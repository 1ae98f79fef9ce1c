"""Why a URL was skipped, failed or cut short, worded once for every front end."""

from enum import StrEnum
from http import HTTPStatus
from typing import NamedTuple


class Reason(StrEnum):
    # Refused by a rule, without a request.
    INVALID = "invalid"
    SCHEME = "scheme"
    TOO_LONG = "too-long"
    SCOPE = "scope"
    EXCLUDED = "excluded"
    NOT_INCLUDED = "not-included"
    SUFFIX = "suffix"
    EMBEDDED = "embedded"
    REPEATING = "repeating"
    DROPPED = "dropped"
    WITHDRAWN = "withdrawn"
    NOFOLLOW = "nofollow"
    VETOED = "vetoed"
    REDIRECTS = "redirects"
    DEPTH = "depth"
    TRAP = "trap"
    ROBOTS = "robots"
    PRIVATE = "private"
    ACTION = "action"
    DOUBTFUL = "doubtful"
    SLOW_PATTERN = "slow-pattern"
    # Skipped after a request.
    TYPE = "type"
    TESTED = "tested"
    UNVERIFIED = "unverified"
    NO_SITEMAP = "no-sitemap"
    NO_HTTPS = "no-https"
    # Failed.
    STATUS = "status"
    TIMEOUT = "timeout"
    DNS = "dns"
    CONNECT = "connect"
    TLS = "tls"
    PROXY = "proxy"
    DISCONNECTED = "disconnected"
    PROTOCOL = "protocol"
    CUT = "cut"
    CORRUPT = "corrupt"
    BAD_REDIRECT = "bad-redirect"
    LOOP = "loop"
    UNREADABLE = "unreadable"
    CHALLENGE = "challenge"
    PAYMENT = "payment"
    SOFT_404 = "soft-404"
    LOGIN = "login"
    HOOK = "hook"
    INTERNAL = "internal"
    # Failed at a revisit, so that the page's capture stays.
    BLANK = "blank"
    DOUBTED = "doubted"
    # Fetched, but not all of it was used.
    TOO_LARGE = "too-large"
    TOO_MANY_LINKS = "too-many-links"
    TANGLED = "tangled"
    JAVASCRIPT = "javascript"
    RENDER = "render"


_WORDS = {
    Reason.INVALID: "not a valid URL",
    Reason.SCHEME: "not a web address",
    Reason.TOO_LONG: "URL too long",
    Reason.SCOPE: "out of scope",
    Reason.EXCLUDED: "excluded by pattern",
    Reason.NOT_INCLUDED: "matches no include pattern",
    Reason.SUFFIX: "binary file suffix",
    Reason.EMBEDDED: "only embedded in a page",
    Reason.REPEATING: "path repeats itself",
    Reason.DROPPED: "host dropped",
    Reason.WITHDRAWN: "seed withdrawn",
    Reason.NOFOLLOW: "linked only from nofollow pages",
    Reason.VETOED: "refused by should_visit",
    Reason.REDIRECTS: "too many redirects",
    Reason.DEPTH: "past the depth limit",
    Reason.TRAP: "held as a trap",
    Reason.ROBOTS: "disallowed by robots.txt",
    Reason.PRIVATE: "private address",
    Reason.ACTION: "would act under your login",
    Reason.DOUBTFUL: "may act under your login",
    Reason.SLOW_PATTERN: "a pattern takes too long on it",
    Reason.UNVERIFIED: "unverified, since the site turns robots away",
    Reason.TYPE: "unwanted content type",
    Reason.TESTED: "tested and alive, but not crawled",
    Reason.NO_SITEMAP: "no sitemap at the usual place",
    Reason.NO_HTTPS: "the site has no HTTPS",
    Reason.STATUS: "HTTP",
    Reason.TIMEOUT: "timed out",
    Reason.DNS: "host name not found",
    Reason.CONNECT: "could not connect",
    Reason.TLS: "TLS failed",
    Reason.PROXY: "proxy failed",
    Reason.DISCONNECTED: "connection dropped",
    Reason.PROTOCOL: "not a valid HTTP response",
    Reason.CUT: "body cut short",
    Reason.CORRUPT: "body corrupt",
    Reason.BAD_REDIRECT: "redirect leads nowhere",
    Reason.LOOP: "redirect loop",
    Reason.UNREADABLE: "could not be read",
    Reason.CHALLENGE: "answered with a bot challenge",
    Reason.PAYMENT: "payment required",
    Reason.SOFT_404: "says that it was not found (a soft 404)",
    Reason.LOGIN: "needs a login",
    Reason.HOOK: "a hook failed",
    Reason.INTERNAL: "a bug in pickytui",
    Reason.BLANK: "answered with a blank page",
    Reason.DOUBTED: "answered with something else",
    Reason.TOO_LARGE: "cut at the size limit",
    Reason.TOO_MANY_LINKS: "cut at the link limit",
    Reason.TANGLED: "markup too tangled for a tree, read as a stream",
    Reason.JAVASCRIPT: "empty without JavaScript",
    Reason.RENDER: "not rendered whole",
}

#: Refusals that follow from the settings, and are judged again when those change.
BY_RULE = frozenset(
    {Reason.INVALID, Reason.SCHEME, Reason.TOO_LONG, Reason.SCOPE, Reason.EXCLUDED, Reason.NOT_INCLUDED}
    | {Reason.SUFFIX, Reason.EMBEDDED, Reason.REPEATING, Reason.DROPPED, Reason.WITHDRAWN, Reason.NOFOLLOW}
    | {Reason.VETOED, Reason.REDIRECTS, Reason.DEPTH, Reason.TRAP, Reason.ROBOTS, Reason.PRIVATE}
    | {Reason.ACTION, Reason.DOUBTFUL, Reason.SLOW_PATTERN}
)
IN_PART = frozenset({Reason.TOO_LARGE, Reason.TOO_MANY_LINKS, Reason.TANGLED, Reason.JAVASCRIPT, Reason.RENDER})
ASKED_AND_SKIPPED = frozenset({Reason.TYPE, Reason.TESTED, Reason.UNVERIFIED, Reason.NO_SITEMAP})
#: Failures in which the request never reached the site, so the URL is not to blame.
UNREACHED = frozenset({Reason.DNS, Reason.CONNECT, Reason.TLS, Reason.PROXY})
#: Failures in which the site was reached, but gave no whole answer.
BROKEN_OFF = frozenset({Reason.TIMEOUT, Reason.DISCONNECTED, Reason.PROTOCOL, Reason.CUT, Reason.CORRUPT})
#: Failures in which something else came in place of the page.
STAND_INS = frozenset({Reason.CHALLENGE, Reason.PAYMENT, Reason.SOFT_404, Reason.LOGIN})


class Cause(NamedTuple):
    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        if not self.detail:
            return _WORDS[self.reason]
        return f"{_WORDS[self.reason]}{' ' if self.reason is Reason.STATUS else ': '}{self.detail}"


def reasons_saying(text: str) -> list[Reason]:
    """The reasons whose code or words hold this text."""
    return [reason for reason in Reason if text in reason or text in _WORDS[reason].lower()]


def status_cause(status: int) -> Cause:
    try:
        return Cause(Reason.STATUS, f"{status} {HTTPStatus(status).phrase}")
    except ValueError:
        return Cause(Reason.STATUS, str(status))


def stored_cause(reason: str | None, detail: str | None) -> Cause | None:
    return Cause(Reason(reason), detail or "") if reason else None
