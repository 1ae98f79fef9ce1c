"""Putting questions to stored bodies: in parser processes on all cores, with the answers in the order asked."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from typing import Any, Self, TypeVar

from pickytui.content.document import Question
from pickytui.content.pool import ParserPool
from pickytui.model.body import Body
from pickytui.model.compression import unpack
from pickytui.util.processes import usable_cores

T = TypeVar("T")
#: A question with its packed body, or None where there is nothing to ask.
Asked = tuple[Question, bytes] | None

_AHEAD_A_CORE = 16
_MOST_AHEAD = 500  # With those for which nothing is asked.
_BYTES_AHEAD = 8 << 20
_TICK = 0.2


class ParserClient:
    """The processes start with the first question. Their pool runs on a thread of its own, so any thread may ask."""

    def __init__(self) -> None:
        self._cores = usable_cores()
        self._loop = asyncio.new_event_loop()
        self._pool: ParserPool | None = None
        self._closed = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._loop.call_soon_threadsafe(self._closed.set)
            self._thread.join()
        self._loop.close()

    def _serve(self) -> None:
        async def tick(pool: ParserPool) -> None:
            closed = asyncio.ensure_future(self._closed.wait())
            while not (await asyncio.wait([closed], timeout=_TICK))[0]:
                pool.tick()
            left = asyncio.all_tasks() - {asyncio.current_task()}
            for task in left:
                task.cancel()
            await asyncio.gather(*left, return_exceptions=True)
            pool.close()

        assert self._pool is not None
        self._loop.run_until_complete(tick(self._pool))

    def _submit(self, question: Question, packed: bytes) -> Future[Any]:
        async def ask(pool: ParserPool) -> Any:
            with closing(Body()) as body:
                body.write(unpack(packed))
                return await pool.ask(question, body)

        if self._pool is None:
            self._pool = ParserPool(expect_many_pages=True, most=self._cores)
            self._thread.start()
        return asyncio.run_coroutine_threadsafe(ask(self._pool), self._loop)

    def answers(self, jobs: Iterable[tuple[T, Asked]]) -> Iterator[tuple[T, Any]]:
        """Each job's own value with its answer: None if nothing was asked, and a `Cause` if there is no answer."""
        ahead: deque[tuple[T, Future[Any] | None, int]] = deque()
        questions = size = 0
        for value, asked in jobs:
            ahead.append((value, asked and self._submit(*asked), len(asked[1]) if asked else 0))
            questions, size = questions + bool(asked), size + ahead[-1][2]
            while ahead and (
                ahead[0][1] is None
                or questions > _AHEAD_A_CORE * self._cores
                or size > _BYTES_AHEAD
                or len(ahead) > _MOST_AHEAD
            ):
                first, answer, its_size = ahead.popleft()
                questions, size = questions - bool(answer), size - its_size
                yield first, answer and answer.result()
        for value, answer, _ in ahead:
            yield value, answer and answer.result()
