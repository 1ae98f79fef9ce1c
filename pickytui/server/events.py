"""Server-Sent Events. Each listener reads the crawl's log at its own pace, so a stalled one holds up nobody."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aiohttp import web

from pickytui.model.values import Event
from pickytui.store import queries
from pickytui.store.crawl import Crawl

KEEPALIVE = 5.0
_POLL = 0.1
_AT_ONCE = 500


def frame(name: str, data: dict[str, object], id_: int | None = None) -> bytes:
    id_line = "" if id_ is None else f"id: {id_}\n"
    return f"{id_line}data: {json.dumps({'event': name, 'data': data})}\n\n".encode()


def _frame_of(event: Event) -> bytes:
    kind, url, message, _, id_, stored = event
    data = json.loads(stored) if stored else {}
    if kind in ("waiting", "fetching", "links_found", "saved"):
        return frame(kind, {"url": url, **data}, id_)
    if kind in ("robots", "change") and data:
        return frame(kind, data, id_)
    if kind == "disallowed":
        return frame("skipped", {"url": url, "reason": f"disallowed by robots.txt: {message}"}, id_)
    if kind == "skipped":
        return frame("skipped", {"url": url, "reason": message}, id_)
    if kind in ("error", "held"):
        return frame("error", {"url": url, "msg": message}, id_)
    if kind == "allowed":
        return b""
    # An engine's end is only news here. Whether it is the crawl's end is known when the log runs out.
    # It has no id, so that only a listener that has had `done` can come back with that id.
    return frame(
        "status", {"msg": f"{url}: {message}" if url and kind != "done" else message}, None if kind == "done" else id_
    )


class Feed:
    """One crawl's log, for all its listeners. Those at the same place share one read."""

    def __init__(self, path: Path, is_starting: Callable[[], bool]) -> None:
        self._crawl, self._is_starting = Crawl(path), is_starting
        self._batch = lru_cache(16)(self._read)
        self._looked_at, self._newest, self._ended = 0.0, 0, False
        self.listeners = 0

    def _look(self, *, now: bool = False) -> None:
        if now or time.monotonic() >= self._looked_at + _POLL / 2:
            self._looked_at = time.monotonic()
            self._ended = not (self._is_starting() or self._crawl.is_running())  # First, so no last event is missed.
            self._newest = next((event.id or 0 for _, event in queries.events(self._crawl.db).before(None, 1)), 0)

    def _read(self, after: int, _newest: int) -> tuple[int, bytes]:
        events = [event for _, event in queries.events(self._crawl.db).after((after, after), _AT_ONCE)]
        return events[-1].id or 0, b"".join(map(_frame_of, events))

    def has_nothing_after(self, event_id: int) -> bool:
        self._look(now=True)
        return self._ended and event_id == self._newest > 0

    async def stream(self, response: web.StreamResponse, domain: str, after: int) -> None:
        self._look(now=True)
        after, wrote_at = min(after, self._newest), time.monotonic()
        with suppress(ConnectionError):
            await response.write(frame("connected", {"domain": domain}))
            while after < self._newest or not self._ended:
                if after < self._newest:
                    after, data = self._batch(after, min(self._newest, after + _AT_ONCE))
                    await response.write(data)
                    wrote_at = time.monotonic()
                elif time.monotonic() > wrote_at + KEEPALIVE:
                    await response.write(b": keepalive\n\n")
                    wrote_at = time.monotonic()
                await asyncio.sleep(0 if after < self._newest else _POLL - time.monotonic() % _POLL)
                self._look()
            await response.write(frame("done", {"domain": domain, "msg": self._crawl.status().message}, after))

    def close(self) -> None:
        self._crawl.close()
