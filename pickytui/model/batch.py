"""What the engine commits, and what comes back. All of it is plain data that can be pickled."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from pickytui.model.queue import Counts, Remaining
from pickytui.model.reasons import Cause
from pickytui.model.values import Attempt, Cookie, Ending, Event, Exchange, FilePart, Result, Wanted


class HostState(NamedTuple):
    """What the engine has learnt of a host. See `Pace` and `schema.Host`."""

    crawl_delay: float | None
    strain: float
    last_end: float
    stretch: float
    not_before: float
    shared_due: float
    address: str | None
    proxy: str | None
    language: str | None
    latencies: str | None
    id: int


class FetchedRobots(NamedTuple):
    body: bytes
    private: bool  # Whether a private address served it.


class LinkPart(NamedTuple):
    """Some links of a page that has very many. They go in ahead of the page, so that no commit is long."""

    result: Result
    links: slice


class DeadOrigin(NamedTuple):
    """An origin outside the scope that cannot be reached. Its queued URLs get the cause, except those in flight."""

    id: int
    cause: Cause
    in_flight: list[int]


class Heartbeat(NamedTuple):
    elapsed: float
    recrawl_at: float | None  # The recrawl that `elapsed` counts from.
    active: list[tuple[str, float]]  # The URLs being requested, and since when.
    # For a worker's part of --max-pages, in new pages that are not in this batch:
    pages_out: int  # In flight now.
    pages_kept: int  # The most that may be in flight when the commit returns.
    pages_wanted: int  # Asked for beyond `pages_out`.


@dataclass
class Batch:
    """Everything that the next commit is to store, in one transaction."""

    results: list[Result] = field(default_factory=list)
    link_parts: list[LinkPart] = field(default_factory=list)
    file_parts: list[FilePart] = field(default_factory=list)  # They go in ahead of their result.
    exchanges: list[Exchange] = field(default_factory=list)
    exchange_uses: list[tuple[int, int]] = field(default_factory=list)  # See `schema.ExchangeUse`.
    attempts: list[Attempt] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    cookies: list[Cookie] = field(default_factory=list)
    hosts: list[HostState] = field(default_factory=list)
    requeue: list[int] = field(default_factory=list)  # URLs that failed while their host was going down.
    denied_redirects: list[int] = field(default_factory=list)  # What redirects to these URLs is to be asked again.
    # By origin:
    origins: dict[int, dict[str, Any]] = field(default_factory=dict)  # New values for columns of `schema.Origin`.
    robots: dict[int, FetchedRobots] = field(default_factory=dict)
    no_https: list[int] = field(default_factory=list)  # Seeds that were typed without a scheme become http://.
    dead_origins: list[DeadOrigin] = field(default_factory=list)
    # The hosts that this engine crawls:
    borrow: list[str] | None = None  # All the origins that it is waiting to send a request to, and has not loaded.
    release_hosts: list[int] = field(default_factory=list)
    claim_hosts: int = 0
    claim_groups: int = 0  # Under --share-delay: from how many groups that are not yet ours those may come.
    claim_found: bool = False  # Also the hosts that this commit gives work, if nobody has them.
    delivered: list[int] = field(default_factory=list)  # The notices that the receiver has taken.
    closes_notice: bool = False  # The changes that are waiting for others are to go out now.
    # The run:
    starting: bool = False
    heartbeat: Heartbeat | None = None
    index_pages: bool = False  # The engine has time to spare.
    ending: tuple[Ending, str] | None = None
    clock_was: float | None = None  # The clock has jumped from this time. Another engine takes over after this commit.

    def __bool__(self) -> bool:
        return any(vars(self).values()) or self.borrow is not None

    def take(self) -> Self:
        """What has been gathered. This batch starts again, empty."""
        taken = copy.copy(self)
        vars(self).update(vars(Batch()))
        return taken

    def log(self, kind: str, subject: str, message: str, at: float, data: Mapping[str, object] | None = None) -> None:
        self.events.append(Event.of(kind, subject, message, at, data))

    def update_origin(self, origin_id: int, **values: object) -> None:
        self.origins.setdefault(origin_id, {}).update(values)


class Control(NamedTuple):
    """What the user wants, and how the crawl stands."""

    wanted: Wanted = Wanted.RUN
    totals: Counts = Counts()
    settings: dict[str, Any] | None = None  # As they are stored. Given once after each command, and at the start.
    recrawl_at: float | None = None
    has_cookies: bool = False
    has_chores: bool = False  # The store needs more commits, to apply changed rules or to look for sitemaps.
    has_unindexed: bool = False
    languages: dict[str, int] | None = None  # Pages by language. Given now and then, under --order language.
    newest_change: int = 0
    next_notice: int | None = None
    announces: bool = True  # Of several workers, only the oldest posts notices and audits a watch.
    others_are_busy: bool = False  # Another worker has a host with queued URLs. Known only in a watch.
    chore_at: float = float("inf")  # When the store needs a commit, to queue visits or to make a notice.
    remaining: Remaining | None = None  # Given when asked for.

    @property
    def changed(self) -> bool:
        return self.settings is not None


class CommitResult(NamedTuple):
    control: Control
    counts: dict[int, Counts]  # Of each host that the commit may have changed.
    woken: set[int]  # The origins that were given work.
    outdated: set[int]  # The origins whose URLs must be read again before any more is requested.
    claimed: list[int]  # Hosts that were claimed or borrowed.
    amended: Mapping[int, Result] = {}  # By URL id: results that the store changed, as for a redirect loop.
    elapsed: float | None = None  # At the start: the time spent in earlier runs.
    page_allowance: int | None = None  # In a shared crawl: how many new pages may be in flight.
    send_until: float = float("inf")  # By `uptime`. After that, another worker may take our hosts.
    heartbeat_every: float = 3.0
