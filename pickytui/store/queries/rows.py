"""What front ends read from a crawl."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pickytui.config.settings import Settings
from pickytui.model.reasons import BY_RULE, Cause, stored_cause
from pickytui.model.urls import host_of
from pickytui.model.values import Ending
from pickytui.rules.politeness import Pace


@dataclass(frozen=True)
class Status:
    name: str
    state: str  # running, paused, stopped or finished
    paused: bool  # Whether a pause is in force, with or without an engine.
    ending: Ending | None
    message: str
    queued: int  # A URL that waits for another visit counts both here and by its state.
    done: int  # Fetched or failed, and not queued again.
    fetched: int
    skipped: int
    failed: int
    bytes: int
    hosts: int
    held_hosts: int
    held_urls: int  # In traps.
    new_at: float  # When the latest page came that brought something new; 0 if that is not known.
    wasted_since: int
    elapsed: float
    active: dict[str, float]  # The URLs in flight, and when each set out.
    settings: Settings
    died: bool  # The last engine ended without a word, as after `kill -9`.
    is_stalled: bool = False  # An engine holds the crawl, and has written nothing for a while.

    @property
    def alive(self) -> bool:
        return self.state in ("running", "paused")

    @cached_property
    def active_hosts(self) -> set[str]:
        return set(map(host_of, self.active))

    @property
    def remaining(self) -> int:
        """Pages still to do, as far as is known now."""
        most = self.settings.max_pages
        return self.queued if most is None else max(min(self.queued, most - self.done), 0)


class HostRow(NamedTuple):
    id: int
    name: str
    queued: int
    done: int
    fetched: int
    skipped: int
    failed: int
    retrying: int
    bytes: int
    paused: bool
    dropped: bool
    own_limit: int | None
    crawl_delay: float | None
    own_delay: float | None
    strain: float
    last_end: float
    stretch: float
    not_before: float
    shared_due: float
    address: str | None
    proxy: str | None
    latencies: str | None
    trouble: str | None  # This and the next four are of its origin that is worst off.
    trouble_reason: str | None
    trouble_origin: str | None  # Only where the host has several.
    holds: int | None
    held_until: float | None
    retry_at: float | None
    next_visit: float | None  # In a watch.
    served: int  # URLs that it gave at their latest visit. A redirect is none.
    turned_away: int  # URLs that it kept from the crawler, as with a 403 or a challenge.
    setback: str | None  # The commonest reason for which it gave no page.
    setback_status: int | None

    @property
    def pace(self) -> Pace:
        return Pace(self.crawl_delay, self.own_delay, self.strain, self.last_end, self.stretch, self.not_before)

    def limit(self, settings: Settings) -> int | None:
        return settings.max_pages_per_host if self.own_limit is None else self.own_limit

    def is_full(self, settings: Settings) -> bool:
        return (limit := self.limit(settings)) is not None and self.done >= limit


class UrlRow(NamedTuple):
    """See `schema.Url` for its three facts, and `schema.Page` for the fields from `page_id` on."""

    id: int
    url: str
    host_id: int | None
    state: str
    reason: str | None
    detail: str | None
    status: int | None
    rule: str | None
    depth: int
    priority: int
    parent_id: int | None
    flags: int
    attempts: int
    not_before: float
    inlinks: int
    rank: float | None
    change: str | None
    found_at: float
    fetched_at: float | None
    queued: bool
    tried_at: float | None
    error: str | None
    error_detail: str | None
    error_status: int | None
    failures: int
    page_id: int | None
    content_type: str | None
    size: int | None
    seconds: float | None
    title: str | None
    language: str | None
    redirect_to: str | None
    canonical: str | None
    duplicate_of: int | None
    noindex: bool | None
    digest: int | None
    saved_as: str | None
    captured_at: float | None

    @property
    def cause(self) -> Cause | None:
        return stored_cause(self.reason, self.detail)

    @property
    def last_error(self) -> Cause | None:
        """Why its latest attempt failed, if it did."""
        return stored_cause(self.error, self.error_detail)

    @property
    def has_page(self) -> bool:
        """Whether its capture has content, as a redirect has not."""
        return self.state == "fetched" and bool(self.page_id and self.content_type and not self.redirect_to)

    @property
    def is_refresh(self) -> bool:
        """Whether it is a page that sends the browser on at once."""
        return bool(self.redirect_to) and self.status == 200

    def as_last_tried(self) -> "UrlRow":
        """As a link's target: broken if the server failed at its latest visit, whatever was captured before."""
        if not self.failures or self.error is None or self.error in BY_RULE:
            return self
        failure = {"reason": self.error, "detail": self.error_detail, "status": self.error_status}
        return self._replace(state="failed", redirect_to=None, **failure)  # type: ignore[arg-type]

    @property
    def is_stale(self) -> bool:
        """Whether its latest visit failed, so that what it shows is from an earlier one."""
        return self.error not in (None, self.reason) and self.state != "failed" and not self.queued


class ErrorGroup(NamedTuple):
    """URLs of one host that failed alike, for good or so far or at a revisit, or an origin that is in trouble."""

    id: str
    kind: str  # failed, stale, retry or held
    host_id: int
    host: str
    reason: str
    status: int
    urls: int
    example: str
    until: float


class ErrorCause(NamedTuple):
    """The `ErrorGroup`s of all hosts that have one cause."""

    id: str
    kind: str
    reason: str
    status: int
    urls: int
    hosts: int
    host: str  # One of them.
    example: str  # A URL; for origins in trouble, the words for it.
    until: float


class IncidentRow(NamedTuple):
    """Most pages of an origin have given one answer in place of their own."""

    id: int
    origin: str
    words: str
    pages: int
    began_at: float


class TrapRow(NamedTuple):
    """A family of URLs that has been tried."""

    id: int
    pattern: str
    example: str
    urls: int  # Those that it holds.
    released: bool
    held_at: float
    is_held: bool
    tries: int
    wasted: int

    @property
    def state(self) -> str:
        return "released" if self.released else "held" if self.is_held else "open"

    @property
    def share(self) -> float | None:
        """Its yield. None for a family that an older pickytui held, and that has not been tried since."""
        return 1 - self.wasted / self.tries if self.tries else None

    @property
    def yield_words(self) -> str:
        return f"{self.tries:,} tried, {self.wasted:,} wasted" if self.tries else "no tries on record"


class Branch(NamedTuple):
    """A folder of a site, or a page in it. `id` is its URL without the scheme."""

    id: str
    urls: int
    fetched: int
    queued: int
    failed: int
    url: str  # One of those below it.


class RobotsFile(NamedTuple):
    origin: str
    fetched_at: float
    note: str | None
    trouble: str | None
    body: bytes


class RobotsRow(NamedTuple):
    """An origin's robots.txt, or one of a host's rules that has refused URLs."""

    id: str
    host: str
    origin: str
    words: str  # What the file holds, or the rule.
    refused: int = 0
    example: str | None = None  # Only a rule has one.


class RequestRow(NamedTuple):
    url: str
    ended: float
    seconds: float
    status: int | None
    trouble: str | None
    title: str | None


class Anchor(NamedTuple):
    url: str
    fragment: str
    text: str
    kind: str  # A `LinkKind`.
    needs_no_page: bool = False


class WorkerRow(NamedTuple):
    id: int
    name: str
    started_at: float
    seen_at: float
    pages: int
    hosts: int
    state: str  # working, idle, silent or dead
