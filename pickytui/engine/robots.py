"""Fetching, keeping and consulting each origin's robots.txt."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache

from pickytui.engine.archiver import record_exchange
from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.downloader import Downloader
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.engine.http.client import Request, Response
from pickytui.engine.probes import Prober
from pickytui.model.batch import FetchedRobots
from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import Job, UrlFlag, Verdict
from pickytui.rules.politeness import delay_for
from pickytui.rules.robots import MAX_AGE, MAX_BYTES, QUICK_BYTES, Robots, RobotsStep, robots_names, robots_step
from pickytui.util.text import plural

_CACHED_BYTES = 4 << 20
_OVERHEAD = 100
_CHECKED_AHEAD = 64
_VERDICTS_KEPT = 50_000
_ASSUMED_ABSENT_FOR = 3600
_GUESSED_SEED = UrlFlag.SEED | UrlFlag.GUESSED


class _Key(NamedTuple):
    """One version of an origin's file, as it applies to one crawler's name."""

    origin_id: int
    fetched_at: float
    names: str


async def download_robots(
    url: str, get: Callable[[Request], Awaitable[Response]], wait: Callable[[str], Awaitable[None]], *, trusted: bool
) -> tuple[str, RobotsStep, bytes, Response, int]:
    """Returns the last URL, what its answer means, the body, the answer, and the number of redirects."""
    hops = 0
    while True:
        with closing(await get(Request(url, MAX_BYTES + 1, trusted=trusted))) as response:
            step = robots_step(url, hops, response.status or 0, response.cause, response.location)
            if step.redirect_to is None:
                return url, step, response.body.read() if response.body else b"", response, hops
        url, trusted, hops = step.redirect_to, response.private, hops + 1
        await wait(url)


class RobotsCache:
    def __init__(
        self,
        context: Context,
        frontier: Frontier,
        downloader: Downloader,
        prober: Prober,
        committer: Committer,
        *,
        detailed_log: bool,
    ) -> None:
        self._settings, self._batch, self._now = self._context = context
        self._frontier, self._downloader, self._committer, self._prober = frontier, downloader, committer, prober
        self._detailed_log = detailed_log
        self._files = LRUCache[_Key, Robots](_CACHED_BYTES, lambda robots: robots.size + _OVERHEAD)
        self._verdicts = LRUCache[tuple[_Key, int], Verdict](_VERDICTS_KEPT)  # Of large files, by URL id.
        self._one_large = asyncio.Lock()  # Parsing one takes tens of megabytes.

    # Consulting

    async def check(self, queue: OriginQueue, job: Job) -> Verdict | None:
        """The verdict on a URL. None means that its turn is no longer good, and it must be given another."""
        key = self._key(queue)
        if verdict := self._verdicts.get((key, job.id)):
            return verdict
        robots = self._files.get(key) or await self._parse(key, await self._committer.robots_file(queue.id))
        if self._frontier.pacer.set_crawl_delay(queue, robots.crawl_delay):
            return None  # The crawler's name has changed, and the turn was timed by the old one's delay.
        if robots.size <= QUICK_BYTES:
            return robots.check(job.url)
        jobs = [job, *queue.front.fresh[-_CHECKED_AHEAD:]]
        self._verdicts.update(await asyncio.to_thread(lambda: {(key, one.id): robots.check(one.url) for one in jobs}))
        return None  # That may have taken seconds, and a command may have come.

    async def verdict_on(self, queue: OriginQueue, url: str) -> Verdict:
        """For a request that is made for no URL of the queue."""
        if self._settings.current.ignore_robots:
            return Verdict(True)
        key = self._key(queue)
        robots = self._files.get(key) or await self._parse(key, await self._committer.robots_file(queue.id))
        return robots.check(url) if robots.size <= QUICK_BYTES else await asyncio.to_thread(robots.check, url)

    def _key(self, queue: OriginQueue) -> _Key:
        return _Key(queue.id, queue.robots.fetched_at, robots_names(self._settings.current))

    async def _parse(self, key: _Key, body: bytes) -> Robots:
        if len(body) <= QUICK_BYTES:
            robots = Robots(body, key.names)
        else:
            async with self._one_large:
                while self._files and self._files.currsize + len(body) > _CACHED_BYTES:
                    self._files.popitem()  # Beforehand, so that the old and the new are not in memory together.
                robots = await asyncio.to_thread(Robots, body, key.names)
        self._files[key] = robots
        return robots

    # Fetching, as RFC 9309 says

    async def fetch(self, lease: Lease, job: Job) -> None:
        """Get the robots.txt that a job is waiting for."""
        if self._detailed_log:
            self._batch.log("status", "", "fetching robots.txt", self._now())
        if failure := await self._download(lease, lease.queue, trusted=bool(job.flags & UrlFlag.TRUSTED)):
            await self._unreachable(lease, job, *failure)

    def is_due(self, queue: OriginQueue) -> bool:
        return not self._settings.current.ignore_robots and self._now() - queue.robots.fetched_at >= MAX_AGE

    async def fetch_for_resource(self, lease: Lease, *, trusted: bool) -> Cause | None:
        """Get that of the origin where the lease has its turn. A failure is returned, and holds no host."""
        queue = lease.target
        if (failure := await self._download(lease, queue, trusted=trusted)) is None:
            return None
        response, cause, _ = failure
        if self._settings.current.robots_unreachable == "allow" and cause.reason is not Reason.PRIVATE:
            await self._assume_absent(queue, response, cause)
            return None
        return cause

    async def _download(self, lease: Lease, queue: OriginQueue, *, trusted: bool) -> tuple[Response, Cause, int] | None:
        """Each redirect takes a turn at the host that it leads to. A failure comes with the number of those."""

        async def get(request: Request) -> Response:
            response = await self._downloader.get(lease, request)
            if (response.status or 0) < 400:
                record_exchange(self._context, request, response, 0)
            return response

        wait = partial(self._downloader.wait_for_turn, lease)
        _, step, body, response, hops = await download_robots(lease.url, get, wait, trusted=trusted)
        if step.failure:
            return response, step.failure, hops
        await self._adopt(queue, FetchedRobots(body, response.private), step.absence)
        return None

    async def _assume_absent(self, queue: OriginQueue, response: Response, cause: Cause) -> None:
        note = f"robots.txt is unreachable ({cause}) and treated as absent"
        await self._adopt(queue, FetchedRobots(b"", response.private), note, age=MAX_AGE - _ASSUMED_ABSENT_FOR)

    async def _unreachable(self, lease: Lease, job: Job, response: Response, cause: Cause, hops: int) -> None:
        queue, health = lease.queue, self._frontier.health
        if cause.reason is Reason.PRIVATE and not hops:
            queue.private = cause.detail
            return
        if response.refused and not hops and queue.origin.startswith("https:"):
            self._batch.no_https.append(queue.id)
            if job.flags & (_GUESSED_SEED | UrlFlag.REVISIT) == _GUESSED_SEED and not job.attempts:
                return  # The commit puts its http:// form in its place.
        lenient = self._settings.current.robots_unreachable == "allow"
        if lenient and health.is_last_miss(queue, permanent=response.permanent):
            await self._assume_absent(queue, response, cause)
        else:
            if response.status is None and (url := health.probe_for_miss(queue, permanent=response.permanent)):
                lease.is_up = await self._prober.is_network_up(lease, url)
            health.missed(lease, cause, "robots.txt", permanent=response.permanent, status=response.status)

    async def _adopt(self, queue: OriginQueue, file: FetchedRobots, note: str | None, age: float = 0) -> None:
        key = self._key(queue)._replace(fetched_at=self._now() - age)
        robots = await self._parse(key, file.body)
        note = note or _summary(robots)
        self._batch.robots[queue.id] = file
        self._frontier.pacer.set_crawl_delay(queue, robots.crawl_delay)
        queue.robots.fetched_at = key.fetched_at
        if not queue.health.failing:
            self._frontier.health.answered(queue)
        cleared = {} if queue.health.holds else {"trouble": None, "trouble_reason": None}
        self._batch.update_origin(queue.id, robots_at=key.fetched_at, robots_note=note, **cleared)
        data = None
        if self._detailed_log:
            delay = delay_for(self._settings.current, queue.host.pace).seconds
            data = {"disallowed": robots.disallowed(1000), "robots_delay": robots.crawl_delay, "effective_delay": delay}
        self._batch.log("robots", queue.origin, note, self._now(), data)


def _summary(robots: Robots) -> str:
    parts = [f"{plural(robots.rule_count, 'rule')} for {robots.group}" if robots.group else "no group applies"]
    if robots.crawl_delay is not None:
        parts.append(f"Crawl-delay {robots.crawl_delay:g}")
    if robots.size > MAX_BYTES:
        parts.append(f"only the first {MAX_BYTES >> 20} MiB count")
    return ", ".join(parts)
