"""Watching from Python. The engine gets a thread of its own, and the user's code stays on the user's."""

import asyncio
import inspect
import os
import queue
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any, Unpack

from pickytui.api.crawl import EngineThread, Run, crawl
from pickytui.config.arguments import SettingsByName
from pickytui.errors import UsageError
from pickytui.hooks.concurrency import awaited, start_on_helper_loop
from pickytui.model.changes import Change

Record = dict[str, Any]


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _wait_for(awaitable: Awaitable[object]) -> None:
    if _has_running_loop():  # As in a notebook. This thread cannot run a second one.
        start_on_helper_loop(awaitable).result()
    else:
        asyncio.run(awaited(awaitable))


class Watch:
    """A watch starts when it is iterated, with `for` or `async for`, or by `run`. Leaving the loop ends it."""

    def __init__(self, run: Run, on_change: Callable[[Record], object] | None) -> None:
        self._run, self._on_change = run, on_change or (lambda _change: None)

    def __iter__(self) -> Iterator[Record]:
        mail: queue.SimpleQueue[list[Change] | None] = queue.SimpleQueue()
        engine = EngineThread(self._run, lambda _end: mail.put(None), mail.put)
        try:
            for changes in iter(mail.get, None):
                for record in map(Change.record, changes):
                    if inspect.isawaitable(given := self._on_change(record)):
                        _wait_for(given)
                    yield record
        finally:
            engine.close()
        engine.ended.result()

    async def __aiter__(self) -> AsyncIterator[Record]:
        mail, loop = asyncio.Queue[list[Change] | None](), asyncio.get_running_loop()

        def post(changes: list[Change] | None) -> None:
            loop.call_soon_threadsafe(mail.put_nowait, changes)

        engine = EngineThread(self._run, lambda _end: post(None), post)
        try:
            while (changes := await mail.get()) is not None:
                for record in map(Change.record, changes):
                    if inspect.isawaitable(given := self._on_change(record)):
                        await given
                    yield record
        finally:
            engine.leave()
            await asyncio.to_thread(engine.close)
        engine.ended.result()

    def run(self) -> int:
        """Watch until it is stopped, for the sake of `on_change` or the crawl file. Returns the number of changes."""
        return sum(1 for _ in self)


class WatchOptions(SettingsByName, total=False):
    db: str | os.PathLike[str] | None
    config: str | os.PathLike[str] | None
    cookies: str | os.PathLike[str] | Mapping[str, str] | None
    headers: Mapping[str, str] | None


def watch(
    *seeds: str | Iterable[str], on_change: Callable[[Record], object] | None = None, **options: Unpack[WatchOptions]
) -> Watch:
    """Crawl, stay, and give each change as a dict. It takes the options of `crawl`, but for the hooks of pages.

    for change in pickytui.watch("https://example.com", every="6h", db="site.sqlite"):
        print(change["url"], change["fields"], change["added"])
    """
    if hooks := sorted(options.keys() & {"should_visit", "visit", "parsers"}):
        raise UsageError(f"for {hooks[0]}, use pickytui.crawl with every=; it stays too, and gives pages")
    options["watch"] = True
    return Watch(crawl(*seeds, **options), on_change)
