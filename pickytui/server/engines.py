"""The engines of all domains. They share one thread and one pool of readers, apart from the loop that serves HTTP."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from pickytui.content.pool import ParserPool
from pickytui.engine.engine import Engine
from pickytui.errors import AlreadyRunningError, PickyError
from pickytui.store import commands
from pickytui.store.crawl import Crawl


class Engines:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log, self._closing = log, False
        self._loop = asyncio.new_event_loop()
        self._readers = ParserPool()
        self._runs: dict[Path, Future[None]] = {}
        self._engines: set[Engine] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def is_running(self, path: Path) -> bool:
        """Also while it is starting."""
        return path in self._runs and not self._runs[path].done()

    def start(self, path: Path) -> None:
        if not self.is_running(path):
            self._runs[path] = asyncio.run_coroutine_threadsafe(self._run(path), self._loop)

    async def _run(self, path: Path) -> None:
        try:
            with Crawl(path) as crawl, suppress(AlreadyRunningError), crawl.db.claimed(timeout=0.05):
                commands.use_hooks(crawl.db, None)
                engine = Engine(crawl.db, patient=True, readers=self._readers, narrate=True)
                self._engines.add(engine)
                if self._closing:
                    engine.interrupt()
                try:
                    await engine.run()
                finally:
                    self._engines.remove(engine)
        except Exception as error:  # One domain's failure is not the others'.
            self._log(f"{path.name}: {error if isinstance(error, PickyError) else f'internal error: {error!r}'}")

    async def close(self) -> None:
        def interrupt() -> None:
            self._closing = True
            for engine in self._engines:
                engine.interrupt()

        self._loop.call_soon_threadsafe(interrupt)
        await asyncio.gather(*map(asyncio.wrap_future, self._runs.values()))
        self._loop.call_soon_threadsafe(self._readers.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
