"""Politeness across the engines of one process, each of which has a crawl and a thread of its own."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from cachetools import TTLCache

from pickytui.engine.http.client import Request, Response
from pickytui.model.body import Body
from pickytui.model.urls import split
from pickytui.rules.reservations import TDMREP_PATH
from pickytui.rules.robots import MAX_AGE

_READ_ONCE = ("/robots.txt", TDMREP_PATH)
_KEPT_BYTES = 32 << 20
_TICK = 0.02


@dataclass
class Turns:
    """Those of one host. Times are by `time.monotonic`."""

    waiting: deque[object] = field(default_factory=deque)  # The first has the turn, or is about to.
    last_end: float = float("-inf")
    not_before: float = float("-inf")  # By a Retry-After.


class SharedHosts:
    def __init__(self) -> None:
        self._lock, self._turns = threading.Lock(), dict[str, Turns]()
        self._files: TTLCache[str, tuple[Response, bytes | None]] = TTLCache(
            _KEPT_BYTES, MAX_AGE, getsizeof=lambda kept: len(kept[1] or b"") + 1000
        )

    def wait_asked_by(self, host: str) -> float:
        """The seconds that are left of its Retry-After."""
        return max(self._turns.get(host, Turns()).not_before - time.monotonic(), 0)

    @asynccontextmanager
    async def turn(self, host: str, delay: float) -> AsyncIterator[None]:
        turns, ticket = self._turns.setdefault(host, Turns()), object()
        with self._lock:
            turns.waiting.append(ticket)
        try:
            while turns.waiting[0] is not ticket or time.monotonic() < max(turns.last_end + delay, turns.not_before):
                await asyncio.sleep(_TICK)
            try:
                yield
            finally:
                turns.last_end = time.monotonic()
        finally:
            with self._lock:
                turns.waiting.remove(ticket)

    def note(self, host: str, request: Request, response: Response) -> None:
        if response.retry_after and response.status in (429, 503):
            self._turns[host].not_before = time.monotonic() + response.retry_after
        is_lasting = response.cause is None and (response.status or 500) < 500 and response.status not in (304, 429)
        if is_lasting and split(request.url)[1] in _READ_ONCE and request.method == "GET":
            with self._lock:
                body = response.body.read() if response.body else None
                self._files[request.url] = replace(response, body=None, error_page=None), body

    def recall(self, request: Request) -> Response | None:
        """A site's rules, if another engine has fetched them."""
        with self._lock:
            if (kept := self._files.get(request.url)) is None:
                return None
        response = replace(kept[0], body=None if kept[1] is None else Body())
        if response.body:
            response.body.write(kept[1] or b"")
        return response
