"""Why a URL was skipped, failed or cut short. Each reason is one record, worded once for every front end."""

from enum import Enum, StrEnum, auto
from http import HTTPStatus
from typing import Any, Literal, NamedTuple, Self


class Stage(Enum):
    """How far a visit came. The values head the manual's list of reasons."""

    RULE = "Skipped by a rule, without a request"  # Such a URL is judged again when the settings change.
    ANSWER = "Skipped after a request"
    UNREACHED = "Host not reached"  # So the URL is not to blame.
    BROKEN_OFF = "Failed, with no whole answer"
    FAILED = "Failed"
    REVISIT = "A revisit failed; these stand only in `last_error`"
    IN_PART = "Fetched in part"
    RESOURCE = "Only of a file that a rendered page asks for"


class Excuse(Enum):
    """Why a link to such a URL is not broken."""

    WORKS_FOR_OTHERS = auto()
    TURNED_AWAY = auto()  # Nothing is known of whether it works.


#: What a front end can do about a URL that was not read. "setting" changes the remedy's own.
Step = Literal["setting", "log in", "render", "retry", "believe", "resume", "release", "allow"]


class Remedy(NamedTuple):
    words: str = ""  # As the command line has it.
    step: Step | None = None
    needs_crawl: bool = False  # It steers a stored crawl, which `pickytui check` does not leave.
    setting: str | None = None


def _by(setting: str, words: str) -> Remedy:
    return Remedy(words, "setting", setting=setting)


def _command(words: str, step: Step | None = None) -> Remedy:
    return Remedy(words, step, needs_crawl=True)


class _Record(NamedTuple):
    code: str  # It is stored, and exported.
    stage: Stage
    words: str
    remedy: Remedy = Remedy()
    unread: tuple[str, str] | None = None  # If a summary is to own up to such URLs: a noun, and what follows it.
    excuse: Excuse | None = None


_RULE, _ANSWER, _FAILED, _IN_PART = Stage.RULE, Stage.ANSWER, Stage.FAILED, Stage.IN_PART
_WORKS, _TURNED_AWAY = Excuse.WORKS_FOR_OTHERS, Excuse.TURNED_AWAY


class Reason(StrEnum):
    """Each member is written as the fields of `_Record`."""

    stage: Stage
    words: str
    remedy: Remedy
    unread: tuple[str, str] | None
    excuse: Excuse | None

    def __new__(cls, code: str, *fields: Any) -> Self:
        member = str.__new__(cls, code)
        member._value_, member.stage, member.words, member.remedy, member.unread, member.excuse = _Record(code, *fields)
        return member

    # fmt: off
    INVALID = "invalid", _RULE, "not a valid URL"
    SCHEME = "scheme", _RULE, "not a web address"
    TOO_LONG = "too-long", _RULE, "URL too long", Remedy("raise --max-url-length")
    SCOPE = "scope", _RULE, "out of scope", Remedy("widen --scope, or add it as a seed")
    PRODUCTION = ("production", _RULE, "on the live site, so looked up on this preview",
        _by("base_url", "if this is no preview, give its own address as --base-url"))
    EXCLUDED = "excluded", _RULE, "excluded by pattern", Remedy("take the pattern out of --exclude, or undo it")
    NOT_INCLUDED = "not-included", _RULE, "matches no include pattern", Remedy("add an --include pattern for it")
    SUFFIX = "suffix", _RULE, "binary file suffix", Remedy("--binary downloads such files")
    EMBEDDED = ("embedded", _RULE, "only embedded in a page",
        Remedy("--check-assets tests such files, and --types downloads them"))
    REPEATING = "repeating", _RULE, "path repeats itself", Remedy("--no-traps lets such paths through")
    DROPPED = "dropped", _RULE, "host dropped", Remedy("resume the host")
    WITHDRAWN = "withdrawn", _RULE, "seed withdrawn"
    NOFOLLOW = ("nofollow", _RULE, "linked only from nofollow pages",
        _by("follow_nofollow", "--follow-nofollow follows such links"), ("URL", "linked only from nofollow pages"))
    VETOED = "vetoed", _RULE, "refused by should_visit", Remedy("add it as a seed, or change the hooks and recrawl")
    REDIRECTS = "redirects", _RULE, "too many redirects", Remedy("raise --max-redirects")
    DEPTH = ("depth", _RULE, "past the depth limit",
        _by("max_depth", "raise --max-depth"), ("URL", "past the depth limit"))
    TRAP = ("trap", _RULE, "held as a trap",
        _command("pickytui retry --trap PATTERN releases one", "release"), ("URL", "held in traps"))
    ROBOTS = "robots", _RULE, "disallowed by robots.txt"
    PRIVATE = "private", _RULE, "private address", Remedy("add it as a seed, or use --allow-private")
    ACTION = ("action", _RULE, "would act under your login",
        _by("allow_action", "if one only reads, match it with --allow-action REGEX"), ("link", "left alone as actions"))
    DOUBTFUL = ("doubtful", _RULE, "may act under your login",
        _command("pickytui retry --allow KIND follows a kind that only reads", "allow"),
        ("link", "left alone in doubt, since they may act"))
    SLOW_PATTERN = ("slow-pattern", _RULE, "a pattern takes too long on it",
        Remedy("write the pattern without a repeat inside a repeat, such as (a+)+"))
    SEALED = ("sealed", Stage.ANSWER, "a POST whose body is sealed with a key that is not here",
        Remedy("set PICKYTUI_KEY, and recrawl"), ("POST", "sealed with a key that is not here"))
    TYPE = "type", _ANSWER, "unwanted content type", Remedy("--binary downloads such files")
    TESTED = "tested", _ANSWER, "tested and alive, but not crawled"
    UNVERIFIED = ("unverified", _ANSWER, "unverified, since the site turns robots away", Remedy("try a browser"),
        ("outside link", "unverified, since their sites turn robots away"), _TURNED_AWAY)
    NO_SITEMAP = "no-sitemap", _ANSWER, "no such file at the usual place"
    NO_HTTPS = "no-https", _ANSWER, "the site has no HTTPS"
    DNS = "dns", Stage.UNREACHED, "host name not found"
    CONNECT = "connect", Stage.UNREACHED, "could not connect"
    TLS = "tls", Stage.UNREACHED, "TLS failed"
    PROXY = "proxy", Stage.UNREACHED, "proxy failed"
    TIMEOUT = "timeout", Stage.BROKEN_OFF, "timed out"
    DISCONNECTED = "disconnected", Stage.BROKEN_OFF, "connection dropped"
    PROTOCOL = "protocol", Stage.BROKEN_OFF, "not a valid HTTP response"
    CUT = "cut", Stage.BROKEN_OFF, "body cut short"
    CORRUPT = "corrupt", Stage.BROKEN_OFF, "body corrupt"
    STATUS = "status", _FAILED, "HTTP"
    BAD_REDIRECT = "bad-redirect", _FAILED, "redirect leads nowhere"
    LOOP = "loop", _FAILED, "redirect loop"
    UNREADABLE = "unreadable", _FAILED, "could not be read", Remedy(), None, _WORKS
    CHALLENGE = ("challenge", _FAILED, "answered with a bot challenge",
        Remedy("ask the site's owner to let the crawler through"), ("page", "behind a bot challenge"), _TURNED_AWAY)
    PAYMENT = "payment", _FAILED, "payment required", Remedy(), ("page", "behind a payment (HTTP 402)"), _TURNED_AWAY
    SOFT_404 = "soft-404", _FAILED, "says that it was not found (a soft 404)"
    LOGIN = ("login", _FAILED, "needs a login",
        Remedy("crawl again with --login or --cookies for an account that may see it", "log in"),
        ("page", "behind a login"), _WORKS)
    HOOK = "hook", _FAILED, "a hook failed", Remedy(), None, _WORKS
    INTERNAL = "internal", _FAILED, "a bug in pickytui", Remedy(), None, _WORKS
    BLANK = ("blank", Stage.REVISIT, "answered with a blank page",
        Remedy("retry it; if it is meant to be blank, retry with --believe"))
    DOUBTED = ("doubted", Stage.REVISIT, "answered with something else",
        Remedy("retry it; if that is the page now, retry with --believe"))
    TOO_LARGE = ("too-large", _IN_PART, "cut at the size limit",
        _by("max_size", "raise --max-size or --max-file-size, and recrawl"), ("page", "cut at the size limit"))
    TOO_MANY_LINKS = ("too-many-links", _IN_PART, "cut at the link limit",
        _by("max_links", "raise --max-links, and recrawl"), ("page", "cut at the link limit"))
    NO_TEXT = "no-text", _IN_PART, "archived, but its text was not read whole"
    TANGLED = "tangled", _IN_PART, "markup too tangled for a tree, read as a stream"
    JAVASCRIPT = ("javascript", _IN_PART, "empty without JavaScript",
        Remedy("--render auto runs it", "render"), ("page", "empty without JavaScript"))
    RENDER = ("render", _IN_PART, "not rendered whole",
        _command("pickytui why URL says what went wrong"),
        ("page", "not rendered whole"))
    WITHHELD = "withheld", Stage.RESOURCE, "withheld"
    # fmt: on


def _at(stage: Stage) -> frozenset[Reason]:
    return frozenset(reason for reason in Reason if reason.stage is stage)


BY_RULE, UNREACHED, BROKEN_OFF = _at(Stage.RULE), _at(Stage.UNREACHED), _at(Stage.BROKEN_OFF)
#: A page with one of these lacks the content that its scripts would give it.
UNRENDERED = (Reason.JAVASCRIPT, Reason.RENDER)
EXCUSED = frozenset(reason for reason in Reason if reason.excuse)
UNVERIFIED = frozenset(reason for reason in Reason if reason.excuse is Excuse.TURNED_AWAY)


class Cause(NamedTuple):
    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        if not self.detail:
            return self.reason.words
        return f"{self.reason.words}{' ' if self.reason is Reason.STATUS else ': '}{self.detail}"


def reasons_saying(text: str) -> list[Reason]:
    """The reasons whose code or words hold this text."""
    return [reason for reason in Reason if text in reason or text in reason.words.lower()]


def status_cause(status: int) -> Cause:
    try:
        return Cause(Reason.STATUS, f"{status} {HTTPStatus(status).phrase}")
    except ValueError:
        return Cause(Reason.STATUS, str(status))


def stored_cause(reason: str | None, detail: str | None) -> Cause | None:
    return Cause(Reason(reason), detail or "") if reason else None
