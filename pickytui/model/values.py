"""Plain values that pass between the engine, the parsers and the store."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Final, NamedTuple, Self

from pickytui.model.changes import Difference
from pickytui.model.compression import unpack_text
from pickytui.model.reasons import Cause
from pickytui.model.urls import domain_of, host_of, split


class State(StrEnum):
    """What is known of a URL. It is QUEUED only until its first answer: a visit to come changes nothing."""

    QUEUED = "queued"
    FETCHED = "fetched"
    SKIPPED = "skipped"
    FAILED = "failed"


#: What every export holds of a URL, with the types. Any may be None.
FIELDS: dict[str, type] = {
    "url": str,
    "state": str,
    "status": int,
    "reason": str,
    "depth": int,
    "parent": str,
    "content_type": str,
    "size": int,
    "title": str,
    "language": str,
    "redirect_to": str,
    "fetched_at": str,
    "reason_code": str,
    "robots_rule": str,
    "canonical": str,
    "duplicate_of": str,
    "noindex": bool,
    "inlinks": int,
    "rank": float,
    "attempts": int,
    "seconds": float,
    "found_at": str,
    "saved_as": str,
    "tried_at": str,
    "last_error": str,
}


class Wanted(StrEnum):
    """What the user last asked of the engine."""

    RUN = "run"
    PAUSE = "pause"
    STOP = "stop"


class Ending(StrEnum):
    """Why an engine ended."""

    FINISHED = "finished"
    LIMIT = "limit"
    HELD = "held"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    ERROR = "error"


#: What --metadata adds. A user's column of the same name wins.
METADATA_FIELDS: dict[str, type] = {"description": str, "author": str, "published": str, "structured_data": dict}


#: Seconds for which an engine of `serve` that only waits may neither look at its store nor write to it.
LONGEST_REST = 60.0
#: Seconds by which two readings of the time may differ before a clock is taken to have been set.
CLOCK_SLACK = 2.0


class UrlFlag:
    """What is known of how a URL was reached. Flags only accumulate; a new one has the URL judged again.

    They are plain bits because every link on every page is tested against them.
    """

    SEED: Final = 1  # Typed by the user, or where such a URL redirects.
    TRUSTED: Final = 2  # May be on a private address: typed, or found on a page served from one.
    FOLLOW: Final = 4  # Found on a page that does not say nofollow.
    LINKED: Final = 8  # Found by a link, not only at the end of a redirect chain.
    VOUCHED: Final = 16  # No trap holds it: a sitemap or a feed lists it, or it is a sample of a held family.
    SITEMAP: Final = 32
    ANY_HOST: Final = 64  # A sitemap that a site keeps on another host.
    GUESSED: Final = 128  # Made up by the crawler: a seed's https://, or /sitemap.xml.
    SETS_COOKIE: Final = 256  # A redirect that set a cookie.
    GATE: Final = 512  # A redirect that sets a cookie and leads back.
    EMBEDDED: Final = 1024  # Found as an image, script or style. Without LINKED, it is nothing more.
    REVISIT: Final = 2048  # Queued again by a recrawl or a watch.
    VETOED: Final = 4096  # The user's should_visit said no. That holds until it is LINKED or EMBEDDED.
    WITHDRAWN: Final = 8192  # A seed whose adding was undone. Unlike the others it goes, when the URL is found again.
    ACTS_BY_TEXT: Final = 16384  # Found, under a login, by a link whose text names an action.
    ACTS_BY_MARKUP: Final = 32768  # The same, by a link that asks to confirm, or is styled as a deletion.
    SCRIPTED: Final = 131072  # Found, under a login, by a link that a script sends its own way. LINKED outweighs it.
    # The Referrer-Policy of the link by which it was first found. Other links do not add theirs.
    REFER_NOTHING: Final = 1 << 18
    REFER_ORIGIN: Final = 1 << 19
    REFER_INSIDE: Final = 1 << 20  # Nothing to another origin.
    REFER_WHOLE: Final = 1 << 21
    REFER_AS_USUAL: Final = 1 << 22  # The browsers' default, but said aloud, so that --full-referer yields to it.
    REFERRING: Final = REFER_NOTHING | REFER_ORIGIN | REFER_INSIDE | REFER_WHOLE | REFER_AS_USUAL
    TOKEN: Final = 1 << 23  # It stands for a link whose address has another token at each visit.
    # Found under a login. See `rules.link_structure`.
    DOUBTFUL_PATH: Final = 1 << 24
    DOUBTFUL_QUERY: Final = 1 << 25
    LISTED: Final = 1 << 26  # It is named like a command, but is one of a long list of pages.
    JUDGED: Final = 1 << 27  # The link by which it was first found has been judged. Other links do not add this.
    TDMREP: Final = 1 << 28  # A site's file of reservations. It is sought as a sitemap is, and has those flags too.
    HAS_ERRAND: Final = 1 << 29  # A hook followed it with data for its page, or as a POST.
    CHOSEN: Final = 1 << 30  # A hook followed it, or a URL that redirects to it. That outweighs a veto.


class Verdict(NamedTuple):
    """What robots.txt says of a URL. `line` and `rule` are None when no rule matches."""

    allowed: bool
    line: int | None = None
    rule: str | None = None

    def __str__(self) -> str:
        return f"line {self.line} {self.rule}" if self.line else "no rule matches"


class Cookie(NamedTuple):
    """A Set-Cookie header with its context. A later one with the same site and slot replaces it."""

    site: str
    slot: str
    url: str
    header: str
    set_at: float

    @classmethod
    def of(cls, url: str, header: str, now: float) -> Self:
        host, path = host_of(url), split(url)[1].partition("?")[0]
        given = {k.lower(): v.strip() for k, v in re.findall(r";\s*(domain|path)\s*=([^;]*)", header, re.I)}
        address = url.partition("?")[0]  # A login form may have put the password into the query.
        domain = given.get("domain", "").lstrip(".").lower() or host
        path = given["path"] if given.get("path", "").startswith("/") else path.rpartition("/")[0] or "/"
        return cls(domain_of(host), f"{domain} {path} {header.partition('=')[0].strip()}"[:500], address, header, now)


class Errand(NamedTuple):
    """What a hook gave with a URL that it followed."""

    meta: str | None = None  # JSON.
    body: str | None = None  # With one, the request is a POST.
    body_type: str | None = None


class OldPage(NamedTuple):
    """What tells at a glance that a page has not changed."""

    digest: int | None
    noindex: bool
    canonical: str | None


@dataclass(slots=True)
class Job:
    """A queued URL, while the engine has it in memory."""

    id: int
    key: int
    url: str
    host_id: int
    origin_id: int
    fetch_as: str | None  # Another spelling, which the server redirected to.
    depth: int
    priority: int
    hops: int  # Redirects since the last link.
    flags: int
    family: int | None  # The one under which it was held, if it ever was.
    attempts: int
    not_before: float
    referrer_id: int | None
    referrer: str | None
    parent_family: int | None  # The one that got the blame, if the referrer brought nothing.
    is_trapped: bool = False  # It is in a trap, and is asked only to test that verdict.
    was_tried: bool = False
    referrer_is_public: bool = True  # It was not fetched under a login.
    refusal: Cause | None = None  # Set if the rules have changed since it was queued, and now refuse it.
    only_test: bool = False  # See `Rules.only_tests`.
    validators: dict[str, str] | None = None  # The headers that make a revisit conditional.
    on_trial: int | None = None  # A family of its, while the store has yet to decide whether to hold that.
    verdict: Verdict | None = None
    old_page: OldPage | None = None  # For a revisit of a page that was fetched.
    was_rendered: bool = False  # At the visit before this revisit.
    errand: Errand | None = None

    @property
    def is_post(self) -> bool:
        return self.errand is not None and self.errand.body_type is not None


class LoginForm(NamedTuple):
    action: str
    fields: list[tuple[str, str]]  # What a browser would send as it stands, with the button.
    user_field: str | None
    password_field: str
    encoding: str
    enctype: str
    method: str
    files: list[str]  # The names of its file fields, which go empty.


class Outline(NamedTuple):
    """The structure of a PDF's text. A place is a paragraph's number, from 0."""

    pages: list[int]  # The place where each page begins.
    headings: list[tuple[int, int]]  # Each one's place and level.
    code: list[int]  # The places of those in a typewriter's font.


@dataclass(slots=True)
class ParsedPage:
    """What a body says. `links` and `keys` run in step, one entry for each distinct URL."""

    title: str | None = None
    links: list[str] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    embedded: frozenset[int] = frozenset()  # The keys of those that the page only embeds.
    vetoed: frozenset[int] = frozenset()  # The keys of those that should_visit refused.
    errands: dict[int, Errand] = field(default_factory=dict)  # By key.
    followed: set[int] | None = None  # The keys of what a hook followed. None if no hook has had the page.
    acting: dict[int, int] = field(default_factory=dict)  # By key: the flags of links that act, or are SCRIPTED.
    referring: int = 0  # The REFER flag of its policy.
    referring_links: dict[int, int] = field(default_factory=dict)  # By key, for links with a policy of their own.
    encoding: str | None = None  # The one that the parser chose, for a body that is text.
    language: str | None = None
    columns: dict[str, Any] | None = None  # From --extract.
    base: str | None = None  # Its <base>, if it has one.
    canonical: str | None = None
    leaves_for: str | None = None  # Where an instant refresh leads.
    noindex: bool = False
    nofollow: bool = False
    lists: str | None = None  # For a sitemap or a feed "pages", for an index "sitemaps", for a stylesheet "assets".
    digest: int | None = None  # Of the body, to find exact duplicates.
    packed_links: bytes | None = None
    packed_text: bytes | None = None
    packed_body: bytes | None = None
    outline: Outline | None = None
    shortfall: Cause | None = None
    stand_in: Cause | None = None  # Set if this is not the page itself, but a challenge, a login or "not found".
    login_form: LoginForm | None = None
    offers_logout: bool = False  # Looked for only under a login.
    offers_login: bool = False  # Under a login, it links to a login page and not to a logout.
    metas: str = ""  # The meta tags that may reserve its use, as lines of "name: content".
    import_folders: tuple[tuple[str, str], ...] = ()  # Of its import map: each prefix, with the URL that it means.
    items: str | None = None  # What `visit` gave, as JSON lines.
    scripts: int | None = None  # Stands for the scripts that it runs, and the places that they may fill.
    has_button: bool = False  # --click matches something in it.
    from_hook: bool = False  # The user's own parser made it.
    is_judged: bool = False  # It was read under a login, so `acting` is filled in.

    @property
    def text(self) -> str:
        return unpack_text(self.packed_text, self.packed_body)


@dataclass(slots=True)
class Rendering:
    """What a browser made of a page, or why none was used."""

    why: str
    rendered: bool = False  # What is stored of the page is the browser's document.
    errors: list[str] = field(default_factory=list)  # Of its scripts.
    refused: dict[str, str] = field(default_factory=dict)  # What it asked for and did not get, each with the cause.
    screenshot: str | None = None


@dataclass(slots=True)
class Result:
    """What became of a job. With the state QUEUED it is to be tried again at `retry_at`."""

    job: Job
    state: State
    cause: Cause | None = None
    requested: bool = True
    permanent: bool = False  # Trying again soon cannot help, as with a bad certificate.
    at: float = 0
    status: int | None = None
    content_type: str | None = None
    size: int = 0
    seconds: float = 0
    request_headers: str | None = None
    headers: str | None = None
    location: str | None = None
    private: bool = False
    set_cookie: bool = False
    retry_at: float = 0
    etag: str | None = None
    modified: str | None = None
    saved_as: str | None = None
    parsed: bool = False  # Whether `page` comes from a body.
    page: ParsedPage = field(default_factory=ParsedPage)
    rendering: Rendering | None = None
    difference: Difference | None = None  # From the version before, if there was one and it differs at a glance.
    packed_served: bytes | None = None  # What the server sent, if the page's own body is a rendered one.


class Exchange(NamedTuple):
    """A request with its answer, which an archive keeps although it gave no page: robots.txt, data, an error."""

    key: int  # Equal for the same request,
    digest: int  # and this for the same answer.
    url: str
    method: str
    at: float
    request_headers: str
    request_body: bytes | None
    status: int
    headers: str
    body: bytes  # Packed.
    is_cut: int


class FilePart(NamedTuple):
    """A piece of a file that is too large to be held or stored in one."""

    url_id: int
    digest: int
    number: int
    data: bytes  # Packed.


class Attempt(NamedTuple):
    """One request as it went out. `url_id` is None unless it was for a URL; `delay` is the gap that was owed."""

    host_id: int
    url_id: int | None
    method: str
    started: float
    seconds: float
    status: int | None
    trouble: str | None
    delay: float


class Event(NamedTuple):
    """A line of the crawl's log."""

    kind: str
    subject: str
    message: str
    at: float
    id: int | None = None
    data: str | None = None  # JSON, for the HTTP API.

    @classmethod
    def of(cls, kind: str, subject: str, message: str, at: float, data: Mapping[str, object] | None = None) -> Self:
        return cls(kind, subject, message, at, data=json.dumps(data) if data else None)


class Cluster(NamedTuple):
    """Where Dask is to run the workers: a scheduler's address or "local". With 0, each of its workers runs one."""

    scheduler: str
    workers: int = 0
