"""What front ends read from a crawl."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pickytui.config.settings import Settings
from pickytui.model.reasons import ASKED_AND_SKIPPED, IN_PART, Cause, stored_cause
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
    queued: int
    fetched: int
    skipped: int
    failed: int
    bytes: int
    hosts: int
    held_hosts: int
    held_urls: int  # In traps.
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
    def done(self) -> int:
        return self.fetched + self.failed

    @property
    def remaining(self) -> int:
        """Pages still to do, as far as is known now."""
        most = self.settings.max_pages
        return self.queued if most is None else max(min(self.queued, most - self.done), 0)


class HostRow(NamedTuple):
    id: int
    name: str
    queued: int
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
    trouble: str | None
    holds: int | None
    held_until: float | None
    retry_at: float | None
    next_visit: float | None  # In a watch.

    @property
    def pace(self) -> Pace:
        return Pace(self.crawl_delay, self.own_delay, self.strain, self.last_end, self.stretch, self.not_before)

    def limit(self, settings: Settings) -> int | None:
        return settings.max_pages_per_host if self.own_limit is None else self.own_limit


class UrlRow(NamedTuple):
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

    @property
    def cause(self) -> Cause | None:
        return stored_cause(self.reason, self.detail)

    def as_last_seen(self) -> "UrlRow":
        """A URL that a watch has queued again still has the status and the reason of its latest visit."""
        if self.state != "queued" or self.attempts or not self.page_id or not (self.status or self.reason):
            return self
        state = (
            "fetched"
            if not self.reason or self.reason in IN_PART
            else "skipped"
            if self.reason in ASKED_AND_SKIPPED
            else "failed"
        )
        return self._replace(state=state)


class ErrorGroup(NamedTuple):
    """URLs of one host that failed alike or await a retry alike, or an origin that is in trouble."""

    id: str
    kind: str  # failed, retry or held
    host_id: int
    host: str
    reason: str
    status: int
    urls: int
    example: str
    until: float


class TrapRow(NamedTuple):
    id: int
    pattern: str
    example: str
    urls: int
    released: bool
    held_at: float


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


class Anchor(NamedTuple):
    url: str
    fragment: str
    text: str


class WorkerRow(NamedTuple):
    id: int
    name: str
    started_at: float
    seen_at: float
    pages: int
    hosts: int
    state: str  # working, idle, silent or dead
