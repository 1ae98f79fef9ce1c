"""The hooks of --hooks FILE.py. They load and run in one thread, so what the file opens can be used by its hooks."""

import asyncio
import inspect
import logging
import sys
import threading
import types
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from pickytui.errors import UsageError
from pickytui.hooks.concurrency import hooked_async
from pickytui.hooks.runner import Delivery, Hooks, describe
from pickytui.model.changes import Change
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.store.drivers import give_peewee_psycopg
from pickytui.util.text import read_bytes

_LARGEST = 8 << 20


def source_of(path: Path) -> bytes:
    return read_bytes(path, _LARGEST)


def compiled(path: Path, source: bytes | None = None) -> types.CodeType:
    """Reads and checks the file, and runs none of it."""
    try:
        return compile(source_of(path) if source is None else source, str(path), "exec")
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} is not valid Python: {error}") from None


def load_hooks(path: Path, source: bytes | None = None) -> Hooks:
    code, module = compiled(path, source), types.ModuleType("pickytui_hooks")
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.append(str(path.parent))  # It may import its neighbours.
    give_peewee_psycopg()  # It may use those itself.
    try:
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        raise UsageError(f"{path} failed to load: {describe(error, str(path))}") from None
    found = vars(module)
    of_pages = found.get("should_visit"), found.get("visit"), found.get("parsers", {})
    if not (hooks := Hooks(str(path), *of_pages, found.get("on_change"))):
        raise UsageError(f"{path} defines none of should_visit(page, url), visit(page), on_change(change) and parsers")
    return hooks


class HookFile:
    def __init__(self, path: Path, source: bytes | None = None) -> None:
        self._deliveries: asyncio.Queue[Delivery | None] = asyncio.Queue()
        self._telling: Future[None] | None = None
        self._loop, loaded = asyncio.new_event_loop(), Future[Hooks]()
        threading.Thread(target=self._serve, args=(path, source, loaded), daemon=True).start()
        self.hooks = loaded.result()

    def _serve(self, path: Path, source: bytes | None, loaded: Future[Hooks]) -> None:
        asyncio.set_event_loop(self._loop)
        try:
            loaded.set_result(hooks := load_hooks(path, source))
        except UsageError as error:
            self._loop.close()
            loaded.set_exception(error)
            return
        self._loop.run_until_complete(self._take(hooks))

    async def _take(self, hooks: Hooks) -> None:
        async for delivery in hooked_async(hooks, self._deliveries):
            delivery.confirm()

    @staticmethod
    def for_crawl(crawl: Crawl, hooks: "HookFile | None", *, drop: bool = False) -> Callable[[Delivery], None] | None:
        """Tell the crawl which hooks it runs with, if any. Returns what the engine is to deliver pages to."""
        commands.use_hooks(
            crawl.db, hooks.hooks.name if hooks else None, hooks.hooks.parsers if hooks else (), drop=drop
        )
        return hooks.deliver if hooks else None

    def tell(self, changes: list[Change]) -> None:
        """An error in the hook is logged, and the watch goes on."""

        async def call(hook: Callable[[dict[str, Any]], object]) -> None:
            for change in changes:
                try:
                    if inspect.isawaitable(given := hook(change.record())):
                        await given
                except (Exception, SystemExit) as error:
                    logging.getLogger("pickytui").warning("on_change: %s", describe(error, self.hooks.name))

        if self.hooks.on_change:
            self._telling = asyncio.run_coroutine_threadsafe(call(self.hooks.on_change), self._loop)

    def finish(self) -> None:
        """Wait until the hook has had the last changes."""
        if self._telling:
            self._telling.result()

    def deliver(self, delivery: Delivery) -> None:
        self._loop.call_soon_threadsafe(self._deliveries.put_nowait, delivery)
