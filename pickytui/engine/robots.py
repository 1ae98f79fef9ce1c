"""Getting, keeping and consulting each origin's robots.txt."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from typing import Any

from pickytui.engine.aside import aside
from pickytui.engine.frontier import Frontier
from pickytui.engine.health import Health
from pickytui.engine.hosts import Lane, RobotsErrand, Turn
from pickytui.engine.http.client import Response
from pickytui.engine.narrator import Narrator
from pickytui.model.packing import pack
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.model.urls import WEB, normalise, resolve, split, url_key
from pickytui.model.values import Job, UrlFlag, Verdict
from pickytui.rules import robots
from pickytui.rules.robots import Robots, agent_token
from pickytui.store.backlog import Backlog
from pickytui.store.intake import Via
from pickytui.store.ledger import Ledger
from pickytui.util.text import plural

_LARGE = 32 << 10  # A larger file is parsed and consulted in a thread, so that other hosts go on.
_CACHED_BYTES = 4 << 20
_LONGEST_DEFERRED = 15
_MOST_SITEMAPS = 1000
_ASSUMED_ABSENT_FOR = 3600


class RobotsDesk:
    def __init__(
        self,
        frontier: Frontier,
        backlog: Backlog,
        ledger: Ledger,
        health: Health,
        spawn: Callable[[Coroutine[Any, Any, None]], None],
        now: Callable[[], float],
        borrow: Callable[[int], bool],
    ) -> None:
        self._borrow, frontier.on_forget = borrow, self._drop
        self._deferred: dict[RobotsErrand, float] = {}  # They wait for another worker to let go of a host.
        self._frontier, self._backlog, self._ledger = frontier, backlog, ledger
        self._health, self._spawn, self._now = health, spawn, now
        self._cache: OrderedDict[int, tuple[Robots, int]] = OrderedDict()
        self.narrator: Narrator | None = None
        self._cached_bytes = 0
        self._verdicts: dict[int, dict[int, Verdict]] = {}  # For large files: by lane, then by job.
        self._one_large = asyncio.Lock()  # Parsing one takes tens of megabytes.
        ledger.intake.robots = self._verdict_at_hand

    def forget(self) -> None:
        """The crawler's name has changed, so another group may apply."""
        self._cache.clear()
        self._verdicts.clear()
        self._cached_bytes = 0

    def _drop(self, lane: Lane) -> None:
        if old := self._cache.pop(lane.id, None):
            self._cached_bytes -= old[1] + 100
        self._verdicts.pop(lane.id, None)

    def tend(self) -> None:
        """Two workers may each be waiting for a host of the other's, so after a while one gives its own up."""
        for errand, since in list(self._deferred.items()):
            if self._now() < since + _LONGEST_DEFERRED:
                self.send(errand)
            elif self._ledger.crew:
                del self._deferred[errand]
                with self._ledger.transaction():
                    self._ledger.crew.stop_asking()
                errand.owner.host.leaving = True
                self._resume(errand.owner)

    def _verdict_at_hand(self, lane_id: int, url: str) -> Verdict | None:
        cached = self._cache.get(lane_id)
        if cached is None or cached[1] > _LARGE or self._frontier.settings.ignore_robots:
            return None
        lane = self._frontier.lanes.get(lane_id)
        return cached[0].check(url) if lane and self._now() - lane.robots_at < robots.MAX_AGE else None

    def judge(self, lane: Lane, job: Job, now: float) -> bool:
        """Give the job its verdict, if that needs no waiting. Otherwise call `prepare`."""
        settings = self._frontier.settings
        if settings.ignore_robots:
            job.verdict = None
            return bool(lane.robots_at) or not settings.sitemaps
        if now - lane.robots_at >= robots.MAX_AGE:
            return False
        if lane.id in self._cache:
            self._cache.move_to_end(lane.id)
        elif lane.id not in self._verdicts:
            body, delay = self._backlog.robots_file(lane.id)[0], lane.crawl_delay
            if len(body) <= _LARGE:
                self._keep(lane, Robots(body, agent_token(settings.user_agent)), len(body))
            if lane.crawl_delay != delay:
                return False  # The turn was timed by the old delay.
        large = self._verdicts.get(lane.id)
        job.verdict = large.get(job.id) if large else self._verdict_at_hand(lane.id, job.url)
        return job.verdict is not None

    def prepare(self, lane: Lane, job: Job, now: float) -> RobotsErrand | None:
        """Set the lane aside until its robots.txt can answer. Returns the request, if one is needed."""
        lane.awaits_robots = True
        if now - lane.robots_at >= robots.MAX_AGE:
            return RobotsErrand(lane, lane.origin + "/robots.txt", bool(job.marks & UrlFlag.TRUSTED))
        self._spawn(self._judge_ahead(lane, [job, *lane.jobs]))
        return None

    async def _judge_ahead(self, lane: Lane, jobs: list[Job]) -> None:
        parsed, size = self._cache.get(lane.id) or await self._parse(lane, self._backlog.robots_file(lane.id)[0])
        if size > _LARGE:
            jobs = [*jobs, *self._backlog.fresh(lane.id, lane.out, 64)]
            self._verdicts[lane.id] = await aside(lambda: {j.id: parsed.check(j.url) for j in jobs})
        self._resume(lane)

    async def _parse(self, lane: Lane, body: bytes) -> tuple[Robots, int]:
        token = agent_token(self._frontier.settings.user_agent)
        if len(body) <= _LARGE:
            parsed = Robots(body, token)
        else:
            async with self._one_large:
                self._make_room(len(body))
                parsed = await aside(lambda: Robots(body, token))
        self._keep(lane, parsed, len(body))
        return parsed, len(body)

    def _make_room(self, size: int) -> None:
        while self._cache and self._cached_bytes + size > _CACHED_BYTES:
            self._cached_bytes -= self._cache.popitem(last=False)[1][1] + 100

    def _keep(self, lane: Lane, parsed: Robots, size: int) -> None:
        self._drop(lane)
        self._make_room(size)
        self._cache[lane.id] = parsed, size
        self._cached_bytes += size + 100
        if parsed.crawl_delay != lane.crawl_delay:
            lane.crawl_delay = parsed.crawl_delay
            lane.host.adopt_crawl_delay()
            with self._ledger.transaction():
                self._ledger.save_origin(lane.id, crawl_delay=lane.crawl_delay)

    def _resume(self, lane: Lane) -> None:
        lane.awaits_robots = False
        self._frontier.wake(lane)

    async def receive(self, turn: Turn, errand: RobotsErrand, answer: Response) -> None:
        """Act on the answer to a request for robots.txt, as RFC 9309 says."""
        lane, status = errand.owner, answer.status or 0
        target = resolve(answer.location, errand.url) if answer.location else None
        if answer.cause and answer.cause.reason is Reason.PRIVATE and not errand.hops:
            lane.private = answer.cause.detail
        elif answer.cause or status == 429 or not 200 <= status < 500:
            await self._unreachable(turn, lane, answer.cause or status_cause(status), answer)
        elif target and target.startswith(WEB) and len(split(target)[0]) < 300 and errand.hops < robots.MAX_REDIRECTS:
            self.send(RobotsErrand(lane, target, answer.private, errand.hops + 1))
            return
        elif status >= 300:
            why = "its redirects lead nowhere" if status < 400 else str(status)
            await self._adopt(lane, b"", f"no robots.txt ({why}), so all is allowed", answer.private)
        else:
            await self._adopt(lane, answer.body.read() if answer.body else b"", None, answer.private)
        self._resume(lane)

    def send(self, errand: RobotsErrand) -> None:
        """Have the request made in the next turn of the origin that it goes to."""
        with self._ledger.transaction():
            host_id, lane_id = self._ledger.intake.place(split(errand.url)[0])
        if not self._borrow(host_id):
            self._deferred.setdefault(errand, self._now())
            return
        self._deferred.pop(errand, None)
        lane = self._frontier.lanes[lane_id]
        lane.errands += (errand,)
        if lane.host.paused and lane is not errand.owner:
            words = f"its robots.txt redirects to {lane.host.name}, which is paused"
            with self._ledger.transaction():
                self._ledger.save_origin(errand.owner.id, trouble=words, trouble_reason=Reason.ROBOTS)
        self._frontier.wake(lane)

    async def _unreachable(self, turn: Turn, lane: Lane, cause: Cause, answer: Response) -> None:
        if answer.refused and lane.origin.startswith("https:") and turn.lane is lane:
            with self._ledger.transaction():
                replaced = self._ledger.fall_back_to_http(lane.id)
            if replaced:
                lane.jobs.clear()
                return
        lenient = self._frontier.settings.robots_unreachable == "allow"
        if lenient and self._health.is_last_miss(lane, cause):
            note = f"robots.txt is unreachable ({cause}) and treated as absent"
            await self._adopt(lane, b"", note, answer.private, robots.MAX_AGE - _ASSUMED_ABSENT_FOR)
        else:
            self._health.missed(lane, turn, cause, self._now(), "robots.txt: ")

    async def _adopt(self, lane: Lane, body: bytes, note: str | None, private: bool, age: float = 0) -> None:
        parsed, _ = await self._parse(lane, body)
        lane.robots_at = self._now() - age
        note = note or _summary(parsed, len(body))
        if not lane.failing:
            self._health.answered(lane)
        with self._ledger.transaction():
            self._ledger.save_robots(lane.id, pack(body), private)
            cleared = {} if lane.holds else {"trouble": None, "trouble_reason": None}
            self._ledger.save_origin(lane.id, robots_at=lane.robots_at, robots_note=note, **cleared)
            self._ledger.log(
                "robots", lane.origin, note, self.narrator.about_robots(lane, parsed) if self.narrator else None
            )
        if self._frontier.settings.sitemaps and not lane.mapped:
            self.queue_sitemaps(lane)

    def queue_sitemaps(self, lane: Lane) -> None:
        """Queue the sitemaps that robots.txt names, or else the one at the usual place."""
        body, private = self._backlog.robots_file(lane.id)
        named = (resolve(line, lane.origin + "/") for line in robots.sitemaps_in(body)[:_MOST_SITEMAPS])
        urls = {url_key(url): url for url in map(normalise, filter(None, named)) if url.startswith(WEB)}
        marks = UrlFlag.SITEMAP | UrlFlag.ANY_HOST | UrlFlag.FOLLOW | UrlFlag.LINKED | UrlFlag.VOUCHED
        marks |= UrlFlag.TRUSTED if private else 0
        if not urls:
            urls, marks = {url_key(url := lane.origin + "/sitemap.xml"): url}, marks | UrlFlag.GUESSED
        lane.mapped = True
        with self._ledger.transaction():
            self._ledger.save_origin(lane.id, mapped=True)
            if self._ledger.intake.rules.scope.reaches(lane.origin):
                self._ledger.intake.offer(list(urls.values()), list(urls), Via(0, marks))


def _summary(parsed: Robots, size: int) -> str:
    parts = [f"{plural(parsed.rule_count, 'rule')} for {parsed.group}" if parsed.group else "no group applies"]
    if parsed.crawl_delay is not None:
        parts.append(f"Crawl-delay {parsed.crawl_delay:g}")
    if size > robots.MAX_BYTES:
        parts.append(f"only the first {robots.MAX_BYTES >> 20} MiB count")
    return ", ".join(parts)
