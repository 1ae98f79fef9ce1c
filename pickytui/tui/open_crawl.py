"""The dashboard's hold on one crawl: its latest status, its engine, and the threads that read it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Self, TypeVar

from pickytui.launch import EngineProcess, Plan
from pickytui.model.urls import WEB, host_of, split, without_scheme
from pickytui.model.values import Ending
from pickytui.results.status.activity import Condition
from pickytui.results.status.alerts import Need, TroubledHosts, advice_for, needs, troubled_hosts
from pickytui.results.status.standing import seconds_left, standing_of
from pickytui.rules.exclusions import Advice
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import history
from pickytui.store.queries.rows import Status
from pickytui.tui.preferences import Preferences

if TYPE_CHECKING:
    from pickytui.results.parser_client import ParserClient

T = TypeVar("T")

HISTORY = 40  # Seconds of request rate that are kept for the sparkline.
_ENDING_TAKES = 4
_STANDING_EVERY, _NEEDS_EVERY = 0.7, 2
_READING_SHARE = 10  # What took 1 s to read is left alone for 10 s.
_ETA_SECONDS = 15


class _Rereading:
    """Reads something again when the crawl has changed: at once if its state has, and else only so often."""

    def __init__(self, every: float) -> None:
        self.due, self._every = 0.0, every
        self._state = self._version = object()

    def run(self, status: Status, version: object, read: Callable[[], None]) -> None:
        state, started = (status.state, status.ending), time.monotonic()
        if state != self._state or (version != self._version and started >= self.due):
            read()
            self._state, self._version = state, version
            self.due = started + max(self._every * status.alive, _READING_SHARE * (time.monotonic() - started))


class OpenCrawl:
    def __init__(self, crawl: Crawl, plan: Plan | None = None, *, temporary: bool = False) -> None:
        self.crawl, self._plan, self.temporary = crawl, plan or Plan(), temporary
        self.status, self.stamp, self.now = crawl.status(), queries.stamp(crawl.db), crawl.db.now()
        self.rates = [0] * HISTORY
        self.has_changes = self.has_incident = self.frozen = self.stopping = self.closed = False
        self.standing = standing_of(crawl, self.status, self.now)
        self.seconds_left: float | None = None
        self.has_workers = bool(queries.workers(crawl.db))
        self.preferences = Preferences()
        self.needs: list[Need] = []
        self.troubled: list[TroubledHosts] = []
        self.advice: Advice | None = None
        self._standing, self._needs = _Rereading(_STANDING_EVERY), _Rereading(_NEEDS_EVERY)
        self._parsers: ParserClient | None = None
        self._rated_at, self._revive_until = 0, 0.0
        self._engine: EngineProcess | None = None
        # Slow lists must keep neither the status nor a command waiting, so each kind has its own threads.
        self._lists = ThreadPoolExecutor(3, "lists")
        self._long = ThreadPoolExecutor(2, "long")
        self._commands = ThreadPoolExecutor(1, "commands")
        self._asking = ThreadPoolExecutor(1, "asking")
        self._tick = ThreadPoolExecutor(1, "tick")

    @classmethod
    def opening(cls, crawl: Crawl, plan: Plan, apply: Callable[[Plan, Crawl], None] = Plan.apply) -> Self:
        """Give a crawl the plan. Only seeds start an engine: merely looking sends nothing."""
        apply(plan, crawl)
        open_crawl = cls(crawl, plan)
        if plan.has_seeds:
            open_crawl.start_engine()
        return open_crawl

    async def read(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._lists.submit(work))

    async def run_long(self, work: Callable[[], T]) -> T:
        """For work that may take minutes, such as an export."""
        return await asyncio.wrap_future(self._long.submit(work))

    async def ask(self, work: Callable[["ParserClient"], T]) -> T:
        """For questions to stored pages. Their processes start with the first, and stay."""

        def run() -> T:
            from pickytui.results.parser_client import ParserClient

            self._parsers = self._parsers or ParserClient()
            return work(self._parsers)

        return await asyncio.wrap_future(self._asking.submit(run))

    async def command(self, work: Callable[[], T]) -> T:
        """Commands run one at a time, in the order given."""
        return await asyncio.wrap_future(self._commands.submit(work))

    async def refresh(self) -> None:
        await asyncio.wrap_future(self._tick.submit(self._refresh))

    def _refresh(self) -> None:
        now = self.crawl.db.now()
        if passed := min(int(now) - self._rated_at, HISTORY):
            fresh = queries.recent_rates(
                self.crawl.db, now, min(max(passed, 1) + 1, HISTORY)
            )  # The last one again too.
            older = self.rates[passed : HISTORY - 1] if passed > 0 else [0] * HISTORY  # Or the clock has gone back.
            self.rates = (older + fresh)[-HISTORY:]
            self._rated_at = int(now)
        old_stamp, status = self.stamp, self.crawl.status()
        self.stamp = queries.stamp(self.crawl.db)
        # While URLs wait, time alone changes how the crawl stands.
        moment = int(now) if status.alive and status.queued else None
        self._standing.run(status, (self.stamp, moment), lambda: self._read_standing(status, now))
        self.status, self.now = status, now
        self._needs.run(status, self.stamp, lambda: self._read_needs(status, now))
        if self.status.settings.watch and self.stamp != old_stamp and not self.has_changes:
            self.has_changes = bool(history(self.crawl.db).first(1))
        revive = now < self._revive_until and self._ran_out and self.status.queued and not self.status.paused
        if revive and not self.starting and self.standing.state is not Condition.AT_LIMIT:
            self._revive_until = 0
            self.start_engine()

    def _read_standing(self, status: Status, now: float) -> None:
        rate = self.rate(_ETA_SECONDS)
        self.standing, self.seconds_left = (
            standing_of(self.crawl, status, now),
            seconds_left(self.crawl, status, now, rate),
        )

    def _read_needs(self, status: Status, now: float) -> None:
        self.needs, self.troubled = needs(self.crawl, status), troubled_hosts(self.crawl, status, now)
        self.has_incident = bool(queries.incidents(self.crawl.db).first(1))
        self.advice, self.has_workers = advice_for(self.crawl, status), bool(queries.workers(self.crawl.db))

    @property
    def standing_stamp(self) -> object:
        """For lists that show how the crawl and its hosts stand, which is read later than `stamp`."""
        return self.stamp, self.standing.state, self.troubled, self.advice, self.has_incident

    def rate(self, seconds: int) -> float:
        """Requests a second, of late."""
        return sum(self.rates[-seconds:]) / min(max(self.status.elapsed, 1), seconds)

    @property
    def has_ended(self) -> bool:
        """An engine has run, and none runs now."""
        status = self.status
        return not (status.alive or self.starting) and bool(status.ending or status.died or self.engine_error)

    def expect_work(self) -> None:
        """A command may have given work to an engine that has run out of it, or is ending just now."""
        self._revive_until = self.crawl.db.now() + _ENDING_TAKES
        self._standing.due = self._needs.due = 0

    @property
    def starting(self) -> bool:
        """Our engine has been started, and has not taken the crawl yet."""
        return not self.status.alive and self._engine is not None and self._engine.is_alive()

    @property
    def _ran_out(self) -> bool:
        """The engine ended for want of work that it was allowed to do, not because it was told to."""
        return self.status.ending in (Ending.FINISHED, Ending.LIMIT, Ending.HELD)

    @property
    def engine_error(self) -> str | None:
        return self._engine.engine_error() if self._engine and not self.status.alive else None

    def short(self, url: str) -> str:
        """A URL for a narrow column: without its scheme, and without its host while the crawl has only that one."""
        alone = (
            self.status.hosts == 1 and url.startswith(WEB) and url.count("/") > 2 and host_of(url) == self.status.name
        )
        return split(url)[1] if alone else without_scheme(url)

    def start_engine(self) -> None:
        if not ((self.crawl.is_running() and not self._plan.cluster) or (self._engine and self._engine.is_alive())):
            self._engine = EngineProcess(self.crawl.db.address, self._plan, tied=self.temporary)

    def stop_engine(self) -> str:
        while self._engine and self._engine.is_alive() and not self.crawl.is_running():
            time.sleep(0.02)  # It is still starting.
        return self.crawl.stop()

    def close(self) -> None:
        self.closed = True
        for pool in (self._lists, self._long, self._tick):
            pool.shutdown(wait=False, cancel_futures=True)
        if parsers := self._parsers:
            self._parsers = None
            self._asking.submit(parsers.__exit__)
        self._asking.shutdown(wait=False)
        self._commands.shutdown()
