"""The dashboard's hold on one crawl: its latest status, its engine, and the threads that read it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Self, TypeVar

from pickytui.launch import EngineProcess, Plan
from pickytui.model.urls import WEB, host_of, split, without_scheme
from pickytui.model.values import Ending
from pickytui.results.status.alerts import Need, needs
from pickytui.results.status.coverage import unread
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import history
from pickytui.tui.preferences import Preferences

if TYPE_CHECKING:
    from pickytui.results.parser_client import ParserClient

T = TypeVar("T")

HISTORY = 40  # Seconds of request rate that are kept for the sparkline.
_ENDING_TAKES = 4
_NEEDS_EVERY = 2


class OpenCrawl:
    def __init__(self, crawl: Crawl, plan: Plan | None = None, *, temporary: bool = False) -> None:
        self.crawl, self._plan, self.temporary = crawl, plan or Plan(), temporary
        self.status, self.stamp, self.now = crawl.status(), queries.stamp(crawl.db), crawl.db.now()
        self.rates = [0] * HISTORY
        self.has_changes = self.frozen = self.stopping = self.closed = False
        self.longest_queue = 0.0
        self.unread = unread(crawl, self.status)
        self.preferences = Preferences()
        self.needs: list[Need] = []
        self._needs_stamp: object = None
        self._needs_at = 0.0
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
            self.longest_queue = queries.longest_queue(self.crawl.db, self.status) if any(fresh) else self.longest_queue
        old_stamp, was_alive = self.stamp, self.status.alive
        self.status, self.stamp, self.now = self.crawl.status(), queries.stamp(self.crawl.db), now
        if not self.status.alive and (was_alive or self.stamp != old_stamp):  # It is shown only while no engine runs.
            self.unread = unread(self.crawl, self.status)
        if self.stamp != self._needs_stamp and not (self.status.alive and now < self._needs_at + _NEEDS_EVERY):
            self.needs, self._needs_stamp, self._needs_at = needs(self.crawl, self.status), self.stamp, now
        if self.status.settings.watch and self.stamp != old_stamp and not self.has_changes:
            self.has_changes = bool(history(self.crawl.db).first(1))
        revive = now < self._revive_until and self._ran_out and self.status.queued and not self.status.paused
        if revive and not self.starting:
            self._revive_until = 0
            self.start_engine()

    def expect_work(self) -> None:
        """A command may have given work to an engine that has run out of it, or is ending just now."""
        self._revive_until, self._needs_at = self.crawl.db.now() + _ENDING_TAKES, 0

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
