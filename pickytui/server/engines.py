"""The engines of all domains. They share a pool of parsers, and an event loop apart from the one that serves HTTP."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pickytui.content.pool import ParserPool
from pickytui.engine.engine import Engine
from pickytui.errors import AlreadyRunningError, PickyError
from pickytui.store import commands
from pickytui.store.backends.database import Database
from pickytui.store.crawl import Crawl


class Engines:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log, self._closing = log, False
        self._loop = asyncio.new_event_loop()
        self._parsers = ParserPool()
        self._holders: dict[Path, threading.Thread] = {}
        self._engines: set[Engine] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def is_running(self, path: Path) -> bool:
        """Also while it is starting."""
        return path in self._holders and self._holders[path].is_alive()

    def start(self, path: Path) -> None:
        if not self.is_running(path):
            self._holders[path] = threading.Thread(target=self._hold, args=(path,), daemon=True)
            self._holders[path].start()

    def _hold(self, path: Path) -> None:
        """Open and claim a crawl for as long as its engine runs. A locked file holds up only this thread."""
        try:
            with Crawl(path) as crawl, suppress(AlreadyRunningError), crawl.db.claimed(timeout=0.05):
                commands.use_hooks(crawl.db, None)
                crawl.close()  # This thread needs no connection while it waits.
                asyncio.run_coroutine_threadsafe(self._run(crawl.db), self._loop).result()
        except Exception as error:  # One domain's failure is not the others'.
            self._log(f"{path.name}: {error if isinstance(error, PickyError) else f'internal error: {error!r}'}")

    async def _run(self, db: Database) -> None:
        engine = Engine(db, wait_for_held=True, parsers=self._parsers, detailed_log=True)
        self._engines.add(engine)
        if self._closing:
            engine.interrupt()
        try:
            await engine.run()
        finally:
            self._engines.remove(engine)

    async def close(self) -> None:
        def interrupt() -> None:
            self._closing = True
            for engine in self._engines:
                engine.interrupt()

        self._loop.call_soon_threadsafe(interrupt)
        for holder in self._holders.values():
            await asyncio.to_thread(holder.join)
        self._loop.call_soon_threadsafe(self._parsers.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
