"""The engine's one way to the store. Calls run in order, in one thread or process, and never on the event loop."""

import asyncio
import math
from collections.abc import Callable
from functools import partial
from typing import cast

from pickytui.engine.writer_process import WriterProcess
from pickytui.model.batch import Batch, CommitResult, Control
from pickytui.model.changes import Change, Version
from pickytui.model.queue import HostQuery, LoadedHosts, NextUrls, UrlQuery
from pickytui.model.values import Cookie
from pickytui.rules.login import Schemes
from pickytui.store.backends.database import Database
from pickytui.store.writer.writer import Writer
from pickytui.util.threads import CallThread

_COMMIT_AFTER = 0.07
_STARVED_COMMIT_AFTER = 0.004
_MOST_BEHIND = 0.25  # While the store is further behind than this, no new work starts.
_GAP_SHARE = 1 / 3  # After a commit, the write lock is left free for this part of its time, so that commands get it.
_LONGEST_GAP = 0.01


class _Remote:
    """Stands in for the writer that a process has."""

    def __init__(self, process: WriterProcess, db: Database) -> None:
        self._process, self._db = process, db

    def __getattr__(self, method: str) -> Callable[..., object]:
        def call(*arguments: object, **options: object) -> object:
            answer, now = self._process.call(method, *arguments, **options)
            self._db.set_clock(now)
            return answer

        return call


class Committer:
    """`wake` is called when a commit is wanted at once."""

    def __init__(
        self, db: Database, now: Callable[[], float], wake: Callable[[], None], process: WriterProcess | None
    ) -> None:
        self._db, self._now, self._wake = db, now, wake
        self._thread = CallThread("pickytui store")
        self._writer: Writer
        self._process = process
        self._waiters: list[asyncio.Future[None]] = []
        self._uncommitted_since: float | None = None
        self._free_at = 0.0

    async def open(self, *, detailed_log: bool) -> None:
        self._db.lock_patience = math.inf
        if process := self._process:
            await self._thread.call(lambda: process.call("open", self._db.address, detailed_log=detailed_log))
            self._writer = cast(Writer, _Remote(process, self._db))
        else:
            self._writer = await self._thread.call(lambda: Writer(self._db, detailed_log=detailed_log))

    @property
    def seconds_elsewhere(self) -> float:
        """How long the writer's process, if there is one, has been at work."""
        return self._process.busy_for if self._process else 0

    def stop_waiting(self) -> None:
        """From here on, a locked store is an error."""
        self._db.lock_patience = 0
        if self._process:
            self._process.stop_waiting()

    async def close(self) -> None:
        try:
            await self._thread.call(partial(self._process.call, "close") if self._process else self._db.close)
        finally:
            self._db.lock_patience = Database.lock_patience
            self._thread.close()

    # The only write

    async def commit(self, batch: Batch) -> CommitResult:
        waiters, started = self._waiters, self._now()
        self._waiters, self._uncommitted_since = [], None
        result = await self._thread.call(lambda: self._writer.commit(batch))
        self._free_at = self._now() + min((self._now() - started) * _GAP_SHARE, _LONGEST_GAP)
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        return result

    # When to commit

    def note_uncommitted(self) -> None:
        self._uncommitted_since = self._uncommitted_since or self._now()

    def due_at(self, *, starved: bool, idle: bool) -> float:
        """Results gather for a moment, unless work is waiting for them. `idle` means that no more can come."""
        if self._uncommitted_since is None:
            return float("inf")
        if starved and idle:
            return self._uncommitted_since
        gathering = _STARVED_COMMIT_AFTER if starved or self._waiters else _COMMIT_AFTER
        return max(self._uncommitted_since + gathering, self._free_at)

    def is_behind(self) -> bool:
        """As when another program has locked the file. This bounds both memory and what a crash has to repeat."""
        return self._uncommitted_since is not None and self._now() > self._uncommitted_since + _MOST_BEHIND

    async def next_commit(self) -> None:
        """Wait until what is in the batch now has been stored."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        self._wake()
        await waiter

    # Reads

    async def poll_control(self, *, with_remaining: bool = False) -> Control:
        return await self._thread.call(lambda: self._writer.poll_control(with_remaining=with_remaining))

    async def load_hosts(self, query: HostQuery) -> LoadedHosts:
        return await self._thread.call(lambda: self._writer.load_hosts(query))

    async def next_urls(self, queries: list[UrlQuery]) -> list[NextUrls]:
        return await self._thread.call(lambda: self._writer.next_urls(queries))

    async def robots_file(self, origin_id: int) -> bytes:
        return await self._thread.call(lambda: self._writer.robots_file(origin_id))

    async def stored_version(self, url_id: int) -> Version | None:
        return await self._thread.call(lambda: self._writer.stored_version(url_id))

    async def changes_after(self, change_id: int) -> list[Change]:
        return await self._thread.call(lambda: self._writer.changes_after(change_id))

    async def notice(self, notice_id: int) -> str | None:
        return await self._thread.call(lambda: self._writer.notice(notice_id))

    async def schemes(self, origin: str) -> Schemes:
        return await self._thread.call(lambda: self._writer.schemes(origin))

    async def cookies(self, site: str) -> list[Cookie]:
        return await self._thread.call(lambda: self._writer.cookies(site))
