"""What the engine keeps in memory about the places it crawls.

A lane is one origin's queue. A host is a name with its lanes and its pace. A gate is the right to send
a request: each host has one, or shares one with the rest of its domain or address.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from pickytui.model.values import Job
from pickytui.rules.politeness import Pace


@dataclass(slots=True, eq=False)
class Gate:
    busy: int = 0
    last: Host | None = None  # The host that had the latest turn.
    lanes: list[Lane] = field(default_factory=list)  # Those waiting for a turn, in order.
    due: float | None = None  # Its place in the frontier's heap, while it has one.


@dataclass(slots=True, eq=False)
class Host:
    id: int
    name: str
    pace: Pace
    gate: Gate | None = None  # None until its address is known, when delays are shared by address.
    lanes: list[Lane] = field(default_factory=list)
    paused: bool = False
    own_limit: int | None = None
    queued: int = 0
    done: int = 0
    retrying: int = 0
    fresh_out: int = 0  # Handed out and not yet committed.
    retries_out: int = 0
    address: str | None = None
    proxy: str | None = None
    language: str | None = None
    latencies: str = ""  # The latest, in milliseconds, separated by spaces.

    leaving: bool = False  # It gets no more turns here, so that another worker can have it.
    turns: int = 0  # Since it was loaded.

    @property
    def is_at_rest(self) -> bool:
        busy = any(lane.out or lane.errands or lane.awaits_robots for lane in self.lanes)
        return not busy and self.gate is not None and not self.gate.busy

    def adopt_crawl_delay(self) -> None:
        """A host's origins may ask for different delays. The longest holds for all of them."""
        asked = [lane.crawl_delay for lane in self.lanes if lane.crawl_delay is not None]
        self.pace = self.pace._replace(crawl_delay=max(asked, default=None))


@dataclass(slots=True, eq=False)
class Lane:
    id: int
    origin: str
    host: Host
    robots_at: float = 0
    crawl_delay: float | None = None
    mapped: bool = False
    jobs: list[Job] = field(default_factory=list)  # The next few fresh URLs, last first.
    out: list[int] = field(default_factory=list)  # Ids handed out and not yet committed.
    errands: tuple[RobotsErrand, ...] = ()
    listed: bool = False  # Among its gate's lanes.
    timer: float | None = None
    awaits_robots: bool = False
    private: str | None = None  # The private address that its name turned out to have.
    # Health
    misses: int = 0  # Tries in a row that reached nothing.
    failing: int = 0  # Distinct URLs that have failed one after another.
    failed: tuple[int, ...] = ()  # The ids of all that have failed since a page was last served.
    troubled_at: float = 0
    rest_until: float = 0
    holds: int = 0
    held_until: float = 0


@dataclass(slots=True, frozen=True)
class RobotsErrand:
    """A request for a lane's robots.txt. After a redirect it is made in the turn of another lane."""

    owner: Lane
    url: str
    trusted: bool
    hops: int = 0


@dataclass(slots=True, frozen=True, eq=False)
class Turn:
    lane: Lane
    gate: Gate
    work: Job | RobotsErrand
    started: float
    owed: float  # The delay in force when it began.
