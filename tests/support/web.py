"""A loopback web server that does as it is told, however wrong, and records what it is asked."""

import asyncio
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise


@dataclass
class Visit:
    method: str
    path: str
    headers: dict
    started: float
    ended: float = 0
    body: bytes = b""
    port: int = 0  # The client's.


@dataclass
class Answer:
    """With `raw` the body is the whole response. A body that is a function gives an async stream of chunks."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    after: float = 0
    raw: bool = False


def words(seed, count=60):
    """Text that shares hardly a word with that of another seed."""
    letters = "".join(random.Random(str(seed)).choices("bcdfghklmnprstvaeiou", k=7 * count))
    return " ".join(letters[start : start + 7] for start in range(0, len(letters), 7))


def served(body, media_type, status=200, after=0, **headers):
    named = {name.replace("_", "-").title(): value for name, value in headers.items()}
    named |= {"Content-Type": media_type} if media_type else {}
    return Answer(body.encode() if isinstance(body, str) else body, status, named, after)


def html(*links, title="", text="", head="", **options):
    anchors = "".join(f'<a href="{link}">go</a>\n' for link in links)
    markup = f"<!doctype html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body>"
    return served(markup, "text/html; charset=utf-8", **options)


def text(body, **options):
    return served(body, "text/plain", **options)


def status(code, **options):
    return text("", status=code, **options)


def moved(location, code=302, **options):
    return status(code, location=location, **options)


def wire(data):
    return Answer(data, raw=True)


def one_by_one(*answers):
    """Each answer in turn; the last one stays."""
    waiting = list(answers)
    return lambda _visit: waiting.pop(0) if waiting[1:] else waiting[0]


def branching(size, **options):
    """`size` distinct pages, each with three children and a link home."""
    paths = ["/", *(f"/page-{number}" for number in range(1, size))]
    return {
        path: html("/", *paths[3 * number + 1 : 3 * number + 4], title=f"Page {number}", text=words(path), **options)
        for number, path in enumerate(paths)
    }


HANG_UP = wire(b"")


class Site:
    def __init__(self, url, pages, default):
        self.url, self.pages, self.default = url, dict(pages), default
        self.host = url.split("/")[2].rpartition(":")[0]
        self.log = []

    def __truediv__(self, path):
        return f"{self.url}/{path}"

    def asked(self, method="GET"):
        """The paths requested, in order, without robots.txt."""
        return [visit.path for visit in list(self.log) if visit.method == method and visit.path != "/robots.txt"]

    def counts(self):
        return Counter(visit.path for visit in list(self.log))

    def visit(self, path):
        return next(visit for visit in reversed(self.log) if visit.path == path)


def smallest_gap(*sites):
    """The shortest time from the start of one answer to the next request."""
    visits = sorted((visit for site in sites for visit in site.log), key=lambda visit: visit.started)
    return min(later.started - (earlier.ended or earlier.started) for earlier, later in pairwise(visits))


class Web:
    """All names under .localhost mean loopback, so one address serves any number of hosts."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._servers, self._sites = [], {}
        self.port = self.listen()

    def listen(self, tls=None, port=0):
        start = asyncio.start_server(self._serve, "127.0.0.1", port, ssl=tls, backlog=1024, limit=1 << 20)
        self._servers.append(asyncio.run_coroutine_threadsafe(start, self._loop).result())
        return self._servers[-1].sockets[0].getsockname()[1]

    def site(self, pages=(), *, host=None, default=None, tls=None, port=None):
        port = port or (self.listen(tls) if tls else self.port)
        authority = f"{host or f'site{len(self._sites) + 1}.localhost'}:{port}"
        site = Site(f"{'https' if tls else 'http'}://{authority}", pages, default or status(404))
        self._sites[authority] = site
        return site

    async def _serve(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while await self._exchange(reader, writer):
                pass
        writer.close()

    async def _exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        method, path, _ = first.split(" ")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        site, visit = self._sites[headers["host"]], Visit(method, path, headers, time.monotonic())
        visit.body = await reader.readexactly(int(headers.get("content-length", 0)))
        visit.port = writer.get_extra_info("peername")[1]
        site.log.append(visit)
        answer = site.pages.get(path, site.default)
        answer = answer(visit) if callable(answer) else answer
        if answer.after:
            await asyncio.sleep(answer.after)
        visit.ended = time.monotonic()
        if answer.raw:
            writer.write(answer.body)
            return False
        streamed = callable(answer.body)
        framing = {"Connection": "close"} if streamed else {"Content-Length": len(answer.body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in (framing | answer.headers).items())
        body = b"" if streamed or method == "HEAD" else answer.body
        writer.write(f"HTTP/1.1 {answer.status} X\r\n{head}\r\n".encode("latin-1") + body)
        if streamed:
            async for chunk in answer.body():
                writer.write(chunk)
                await writer.drain()
                await asyncio.sleep(0)
        return not streamed

    def close(self):
        async def end():
            for server in self._servers:
                server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
