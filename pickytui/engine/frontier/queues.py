"""What the frontier keeps in memory about the places it crawls.

Each origin has a queue. A host is a name with its origins and its pace. A gate is the right to send a request: each
host has one, or shares one with the rest of its domain or address.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from pickytui.model.queue import Counts
from pickytui.model.values import Job
from pickytui.rules.politeness import Pace


@dataclass(slots=True, eq=False)
class Gate:
    busy: int = 0  # Turns under way.
    holder: Host | None = None  # The host that had the latest turn.
    last: Host | None = None  # The host that sent the latest request.
    queues: list[OriginQueue] = field(default_factory=list)  # Those waiting for a turn, in order.
    due: float | None = None  # Its place in the scheduler's heap, while it has one.


@dataclass(slots=True, eq=False)
class Host:
    id: int
    name: str
    pace: Pace
    gate: Gate | None = None  # None until its address is known, when delays are shared by address.
    queues: list[OriginQueue] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)  # As of the latest commit.
    paused: bool = False
    dropped: bool = False
    renders: bool = False  # A page of it has gone to the browser.
    own_limit: int | None = None
    address: str | None = None
    proxy: str | None = None
    language: str | None = None
    latencies: str = ""  # The latest, in milliseconds, separated by spaces.
    slowed_at: float = 0  # When an answer last made it back off.
    turns: int = 0  # Since it was loaded.
    leaving: bool = False  # It starts no more URLs here, so that another worker can have it.

    def adopt_crawl_delay(self) -> None:
        """A host's origins may ask for different delays. The longest holds for all of them."""
        asked = [queue.crawl_delay for queue in self.queues if queue.crawl_delay is not None]
        self.pace = self.pace._replace(crawl_delay=max(asked, default=None))


@dataclass(slots=True, eq=False)
class OriginQueue:
    id: int
    origin: str
    host: Host
    robots_at: float = 0
    crawl_delay: float | None = None
    certificate_end: float | None = None
    has_used_robots: bool = True  # A URL has had its turn since robots.txt was last asked for.
    in_scope: bool = True  # Otherwise links to it are only being tested.
    carries_login: bool = False  # Requests to it do.
    uses_login_form: bool = False
    private: str | None = None  # The private address that its name turned out to have.
    suspended: bool = False  # It starts no URL until its robots.txt, or its failure, has been committed.
    # The front of the queue. The rest is in the store.
    fresh: list[Job] = field(default_factory=list)  # The next is the last.
    retries: list[Job] = field(default_factory=list)  # Likewise.
    has_more: bool = True  # The store may have URLs that are not here.
    read_at: float | None = None  # Where in the queue `fresh` was read, if not at its front.
    generation: int = 0  # Rises whenever what was read from the store may be out of date.
    waiting: tuple[Lease, ...] = ()  # Leases that want another turn here. They go first.
    # For the scheduler
    at_gate: bool = False
    timer: float | None = None
    # Pages that can be asked for again, to see whether the origin is up and whether the login holds
    good_urls: tuple[str, ...] = ()  # The latest that were served, the best witness first.
    member_url: str | None = None  # One that offered to log out.
    # For `Sessions`
    denied: list[int] = field(default_factory=list)  # The URLs that were denied since a page was last served.
    is_downgrade: bool = False  # Its requests go without the login, since its host is crawled over HTTPS.
    # For `Health`
    misses: int = 0  # Tries in a row that reached nothing.
    failing: int = 0  # Distinct URLs that have failed one after another.
    failed: tuple[int, ...] = ()  # The ids of all that have failed since a page was last served.
    troubled_at: float = 0
    is_private: bool = False  # Its `good_urls` came from a private address.
    has_answered: bool = False  # In this run.
    unprobed: int = 0  # Failures since a page or a probe was last served.
    good_probes: int = 0  # Since it was last held.
    rest_until: float = 0  # After a miss.
    holds: int = 0  # Times in a row that it was found down.
    held_until: float = 0
    needs_user: bool = False  # It is held for something that only the user can mend.


@dataclass(slots=True, frozen=True)
class RobotsRequest:
    """The origin's robots.txt must be fetched before this job, which stays in its queue."""

    job: Job


@dataclass(slots=True, frozen=True)
class LoginRequest:
    """The form of --login must be sent before this job, which stays in its queue."""

    job: Job


@dataclass(slots=True, frozen=True)
class ResourceRequest:
    """Something that the browser needs for this job's page, such as a script."""

    job: Job


@dataclass(slots=True, eq=False)
class Lease:
    """The right to work on one URL, a robots.txt, a login or a page's resource. It may ask for turn after turn."""

    queue: OriginQueue  # Whose work it is.
    work: Job | RobotsRequest | LoginRequest | ResourceRequest
    url: str  # Of the latest request, or of the next.
    target: OriginQueue  # Where the latest turn was given. After a redirect that may be another origin.
    gate: Gate | None = None  # Held for as long as the turn lasts.
    started: float = 0
    delay: float = 0  # The delay that was owed before the turn.
    sending: bool = False
    generation: int = 0  # Of its queue, when it was given.
    # What a probe showed, if one was sent and gave a clear answer
    is_up: bool | None = None
    bad_witnesses: tuple[str, ...] = ()  # Good URLs that broke, come from a cache, or may no longer be asked for.
    is_probing: bool = False
    is_logged_in: bool | None = None

    @property
    def has_turn(self) -> bool:
        return self.gate is not None

    @property
    def is_outdated(self) -> bool:
        """Whether a command has come since its URL was read, so that the URL may no longer be wanted."""
        return isinstance(self.work, Job) and self.generation != self.queue.generation
