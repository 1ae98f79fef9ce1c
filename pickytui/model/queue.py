"""What the engine asks the store about the queue, and the answers."""

from collections.abc import Sequence
from typing import NamedTuple

from pickytui.model.values import Job


class Counts(NamedTuple):
    """Of a host, or of the whole crawl."""

    queued: int = 0
    done: int = 0  # Fetched or failed.
    retrying: int = 0  # Queued, and requested at least once.
    bytes: int = 0


class OriginRow(NamedTuple):
    """An origin with its host, as they are stored."""

    id: int
    name: str
    host_id: int
    host: str
    queued: int = 0
    done: int = 0
    retrying: int = 0
    robots_at: float = 0
    crawl_delay: float | None = None
    holds: int = 0
    held_until: float = 0
    paused: bool = False
    own_delay: float | None = None
    own_limit: int | None = None
    strain: float = 0
    last_end: float = 0
    stretch: float = 1
    not_before: float = 0
    address: str | None = None
    proxy: str | None = None
    language: str | None = None
    good_urls: str | None = None
    member_url: str | None = None
    is_private: bool = False
    dropped: bool = False


class HostQuery(NamedTuple):
    host_ids: Sequence[int] = ()
    origin_ids: Sequence[int] = ()  # The hosts of these origins.
    urgent: bool = False  # The hosts of the latest seeds, and of URLs that were moved to the front.
    scan_after: int = 0
    scan_limit: int = 0  # This many hosts with queued URLs, in the order of their ids.
    survey_limit: int = 0  # In a shared crawl: count the hosts to be crawled, up to this many for each worker.


class Survey(NamedTuple):
    """How the work of a shared crawl is spread."""

    workers: int
    runnable: int  # Hosts that someone could be crawling now. Those that share a delay count as one.
    unowned: int  # Such hosts that we could claim.
    idle: set[int]  # Our hosts that are not among them, or that another worker has asked for.
    seconds: float = 0  # What this survey took.


class LoadedHosts(NamedTuple):
    origins: list[OriginRow]  # For all of the query but its `origin_ids`.
    by_origin: list[OriginRow]  # For those.
    scanned: list[int]
    survey: Survey | None = None


class UrlQuery(NamedTuple):
    origin_id: int
    origin: str
    in_flight: list[int]  # These are left out.
    limit: int
    with_retries: bool
    position: float | None = None  # Start this far into the queue, from 0 to 1.


class NextUrls(NamedTuple):
    query: UrlQuery
    fresh: list[Job]  # Never requested, in the order of the queue.
    retries: list[Job]  # In the order in which they fall due.
    in_scope: bool = True  # Otherwise links to the origin are only being tested.


class Remaining(NamedTuple):
    """The hosts that still have URLs queued."""

    hosts: int
    paused: int
    full: int  # At their page limit.
    runnable: bool = False  # In a shared crawl: some worker could be crawling one now.
