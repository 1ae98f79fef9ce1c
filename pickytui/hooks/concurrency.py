"""Running the hooks of as many pages at once as --hook-concurrency allows. Each page is given when its hooks are done.

Only async hooks overlap, since a plain one holds the thread. The mail ends with None.
"""

import asyncio
import queue
import threading
import types
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from functools import cache, partial
from typing import Any, NamedTuple

from pickytui.hooks.runner import Delivery, Hooks


async def hooked_async(hooks: Hooks, mail: asyncio.Queue[Delivery | None]) -> AsyncGenerator[Delivery, None]:
    running: dict[asyncio.Future[Any], Delivery] = {}
    getting: asyncio.Future[Any] | None = None
    most = 1
    try:
        while True:
            if getting is None and len(running) < most:
                getting = asyncio.ensure_future(mail.get())
            done, _ = await asyncio.wait([*running, *filter(None, [getting])], return_when=asyncio.FIRST_COMPLETED)
            for task in [task for task in running if task in done]:
                task.result()
                yield running.pop(task)
            if getting and getting in done:
                if (delivery := getting.result()) is None:
                    return
                getting, most = None, delivery.at_once
                if not delivery.done.cancelled():
                    running[asyncio.ensure_future(hooks.run(delivery))] = delivery
    finally:
        for task in (*running, *filter(None, [getting])):
            task.cancel()


class Paused(NamedTuple):
    """A page's hooks, while an async one among them runs on the helper loop."""

    delivery: Delivery
    steps: Coroutine[Any, Any, None]


def hooked(hooks: Hooks, mail: queue.SimpleQueue[Delivery | Paused | None]) -> Iterator[Delivery]:
    """For a consumer that has no loop. Plain hooks run on its own thread, and async ones on a helper's loop."""
    waiting, running = deque[Delivery](), 0
    letter: Delivery | Paused | None
    while True:
        if waiting and running < waiting[0].at_once:
            running += 1
            letter = Paused(waiting[0], hooks.run(waiting.popleft(), _on_helper_loop))
        elif (letter := mail.get()) is None:
            return
        if isinstance(letter, Delivery):
            waiting.append(letter)
        elif (future := _step(letter)) is not None:
            future.add_done_callback(partial(lambda paused, _done: mail.put(paused), letter))
        else:
            running -= 1
            yield letter.delivery


def _step(paused: Paused) -> Future[Any] | None:
    """What the hooks wait for next, or None if they are done."""
    try:
        future: Future[Any] = paused.steps.send(None)
    except StopIteration:
        return None
    return future


@types.coroutine
def _on_helper_loop(awaitable: Awaitable[Any]) -> Generator[Future[Any], None, Any]:
    yield (future := start_on_helper_loop(awaitable))
    return future.result()


async def awaited(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def start_on_helper_loop(awaitable: Awaitable[Any]) -> Future[Any]:
    return asyncio.run_coroutine_threadsafe(awaited(awaitable), _helper_loop())


@cache
def _helper_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
