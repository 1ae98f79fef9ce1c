"""What the frontier keeps in memory about the places it crawls.

Each origin has a queue. A host is a name with its origins and its pace. A gate is the right to send a request: each
host has one, or shares one with the rest of its domain or address.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from pickytui.engine.frontier.front import Front
from pickytui.engine.frontier.origin_health import OriginHealth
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
        asked = [queue.robots.crawl_delay for queue in self.queues if queue.robots.crawl_delay is not None]
        self.pace = self.pace._replace(crawl_delay=max(asked, default=None))


@dataclass(slots=True)
class OriginRobots:
    fetched_at: float = 0
    crawl_delay: float | None = None
    is_used: bool = True  # A URL has had its turn since the file was last asked for.


@dataclass(slots=True)
class OriginLogin:
    member_url: str | None = None  # A page that offered to log out. It can be asked for again.
    is_carried: bool = False  # By the origin's requests.
    uses_form: bool = False
    is_downgrade: bool = False  # Its requests go without the login, since its host is crawled over HTTPS.
    denied: list[int] = field(default_factory=list)  # The URLs that were denied since a page was last served.


@dataclass(slots=True, eq=False)
class OriginQueue:
    id: int
    origin: str
    host: Host
    robots: OriginRobots
    health: OriginHealth
    login: OriginLogin
    front: Front = field(default_factory=Front)
    certificate_end: float | None = None
    in_scope: bool = True  # Otherwise links to it are only being tested.
    private: str | None = None  # The private address that its name turned out to have.
    suspended: bool = False  # It starts no URL until its robots.txt, or its failure, has been committed.
    waiting: tuple[Lease, ...] = ()  # Leases that want another turn here. They go first.
    at_gate: bool = False  # This and the next are the scheduler's.
    timer: float | None = None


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
        return isinstance(self.work, Job) and self.generation != self.queue.front.generation
