"""A thread that runs calls in order, for a coroutine."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class CallThread:
    """Unlike a ThreadPoolExecutor, it still takes calls while the interpreter exits, so a last commit gets through."""

    def __init__(self, name: str) -> None:
        self._calls = queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]()
        threading.Thread(target=self._serve, name=name, daemon=True).start()

    def _serve(self) -> None:
        while call := self._calls.get():
            future, work = call
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

    async def call(self, work: Callable[[], T]) -> T:
        self._calls.put((future := Future[T](), work))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        """The thread ends after the calls that it has been given."""
        self._calls.put(None)
