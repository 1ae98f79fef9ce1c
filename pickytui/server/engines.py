"""The engines of all domains. They share a pool of parsers, and an event loop apart from the one that serves HTTP."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pickytui.content.pool import ParserPool
from pickytui.engine.engine import Engine
from pickytui.errors import AlreadyRunningError, ClockError, PickyError
from pickytui.store import commands
from pickytui.store.backends.database import Database
from pickytui.store.crawl import Crawl
from pickytui.util.processes import descriptor_limit, descriptor_share

_LOOK_EVERY = 0.3
_DESCRIPTORS_A_DOMAIN = 8  # Its file, the two beside it, its lock, and its connections.


def _written(log_file: str) -> object:
    try:
        state = os.stat(log_file)
    except OSError:
        return object()  # Unlike any other.
    return state.st_mtime_ns, state.st_size


class Engines:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log, self._closing = log, False
        self._loop = asyncio.new_event_loop()
        self._parsers = ParserPool()
        self._claimers: dict[Path, threading.Thread] = {}
        self._engines: dict[Path, Engine] = {}
        self._log_files: dict[Engine, str] = {}
        self._stopping: set[Path] = set()
        self._most = max(descriptor_share() * 2 // _DESCRIPTORS_A_DOMAIN, 1)
        self._places = threading.Semaphore(self._most)
        self.waiting: set[Path] = set()
        limit = f"only {descriptor_limit()} files may be open, so {self._most} domains are crawled at once"
        self.why_waiting = f"waits for a place: {limit}; see ulimit -n"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._watching = asyncio.run_coroutine_threadsafe(self._watch_files(), self._loop)

    async def _watch_files(self) -> None:
        """Looking at each crawl's log file costs far less than having each engine ask for commands."""
        seen: dict[Engine, tuple[object, object]] = {}
        while True:
            before, seen = seen, {}
            for engine, log_file in self._log_files.items():
                older, old = before.get(engine, (None, None))
                seen[engine] = old, (new := _written(log_file))
                if not older == old == new:  # Twice, since a write is seen a moment before its commit is.
                    engine.store_changed()
            await asyncio.sleep(_LOOK_EVERY)

    def is_running(self, path: Path) -> bool:
        """True also while the engine is starting."""
        return path in self._claimers and self._claimers[path].is_alive()

    def start(self, path: Path) -> None:
        if not self.is_running(path):
            self._claimers[path] = threading.Thread(target=self._claim, args=(path,), daemon=True)
            self._claimers[path].start()

    async def stop(self, path: Path) -> bool:
        """Returns once its engine has ended, and whether it had one."""
        if not self.is_running(path):
            return False
        self._stopping.add(path)
        self._loop.call_soon_threadsafe(self._stop_engine, path)
        await asyncio.to_thread(self._claimers[path].join)
        self._stopping.discard(path)
        return True

    def _stop_engine(self, path: Path) -> None:
        if engine := self._engines.get(path):
            engine.stop()

    def _claim(self, path: Path) -> None:
        """Open and claim a crawl for as long as its engine runs. A locked file holds up only this thread."""
        if not self._take_place(path):
            return
        try:
            with Crawl(path) as crawl, suppress(AlreadyRunningError), crawl.db.claimed(timeout=0.05):
                commands.use_hooks(crawl.db, None)
                crawl.close()  # This thread needs no connection while it waits.
                asyncio.run_coroutine_threadsafe(self._run(path, crawl.db), self._loop).result()
        except Exception as error:  # One domain's failure is not the others'.
            self._log(f"{path.name}: {error if isinstance(error, PickyError) else f'internal error: {error!r}'}")
        finally:
            self._places.release()

    def _take_place(self, path: Path) -> bool:
        if self._places.acquire(blocking=False):
            return True
        self._log(f"{path.name} {self.why_waiting}")
        self.waiting.add(path)
        try:
            while not (self._closing or path in self._stopping):
                self._loop.call_soon_threadsafe(self._end_paused)
                if self._places.acquire(timeout=0.5):
                    return True
            return False
        finally:
            self.waiting.discard(path)

    def _end_paused(self) -> None:
        """End the engines of paused crawls, which start again when they are resumed."""
        for engine in self._engines.values():
            if engine.is_paused:
                engine.interrupt()

    async def _run(self, path: Path, db: Database) -> None:
        while True:
            with suppress(ClockError):
                return await self._run_once(path, db)

    async def _run_once(self, path: Path, db: Database) -> None:
        engine = self._engines[path] = Engine(db, wait_for_held=True, parsers=self._parsers, detailed_log=True)
        self._log_files[engine] = f"{path.resolve()}-wal"
        if self._closing:
            engine.interrupt()
        elif path in self._stopping:
            engine.stop()
        try:
            await engine.run()
        finally:
            del self._engines[path], self._log_files[engine]

    async def close(self) -> None:
        def interrupt() -> None:
            self._closing = True
            for engine in self._engines.values():
                engine.interrupt()

        self._watching.cancel()
        self._loop.call_soon_threadsafe(interrupt)
        for holder in self._claimers.values():
            await asyncio.to_thread(holder.join)
        self._loop.call_soon_threadsafe(self._parsers.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
