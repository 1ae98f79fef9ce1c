"""The routes. Each is a thin call on a `Crawl`."""

import asyncio
import io
import json
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from aiohttp import web

from pickytui.config.settings import SETTINGS
from pickytui.engine.http.connections import look_up
from pickytui.errors import PickyError, UsageError
from pickytui.launch import Plan
from pickytui.model.filters import with_since
from pickytui.model.urls import host_of, is_address
from pickytui.results.audit.stored import urls_where
from pickytui.results.export import exporter
from pickytui.results.export import formats as export_formats
from pickytui.results.export.atom import write_atom
from pickytui.results.export.options import OPTIONS, read_options
from pickytui.results.search import search
from pickytui.results.status.summary import counts_record, status_record
from pickytui.rules.addresses import is_private, is_private_host
from pickytui.server.engines import Engines
from pickytui.server.events import Feed
from pickytui.server.registry import Domain, Registry, field_name, name_of, read_delay, read_request
from pickytui.store.crawl import Crawl
from pickytui.util.text import decode_saved

T = TypeVar("T")
_MOST_HITS = 1000
_PAGE_POLICY = "default-src 'self'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'none'"


async def _is_private(host: str) -> bool:
    """A name that gives no answer now passes; the engine's own guard judges it when it connects."""
    if is_private_host(host) or is_address(host):
        return is_private_host(host)
    with suppress(OSError, TimeoutError):
        async with asyncio.timeout(2):
            return all(map(is_private, await look_up(host)))
    return False


async def _json_body(request: web.Request) -> Any:
    try:
        return json.loads(decode_saved(await request.read()))
    except (ValueError, RecursionError, web.RequestPayloadError):
        raise UsageError("the body is not valid JSON") from None


def _ignored(fields: list[str]) -> dict[str, list[str]]:
    return {"ignored": fields} if fields else {}


def _switch(request: web.Request, name: str) -> bool:
    return name in request.query and bool(SETTINGS["jitter"].parse(request.query[name] or True, name))


class Routes:
    def __init__(self, registry: Registry, engines: Engines, plan: Plan, static: Path) -> None:
        self._registry, self._engines, self._plan, self._static = registry, engines, plan, static
        self._registering, self._feeds = asyncio.Lock(), dict[str, Feed]()

    def table(self) -> list[web.RouteDef]:
        return [
            web.post("/api/add_domain", self.add),
            web.get("/api/sse/{domain}", self.listen, allow_head=False),
            web.get("/api/domains", self.list_),
            web.get("/api/domains/{domain}", self.inspect),
            web.post("/api/domains/{domain}/pause", self.pause),
            web.post("/api/domains/{domain}/resume", self.resume),
            web.post("/api/domains/{domain}/stop", self.stop),
            web.post("/api/domains/{domain}/recrawl", self.recrawl),
            web.patch("/api/domains/{domain}", self.change),
            web.delete("/api/domains/{domain}", self.remove),
            web.get("/api/domains/{domain}/search", self.search),
            web.get("/api/domains/{domain}/export", self.export, allow_head=False),
            web.get("/api/domains/{domain}/changes.atom", self.changes),
            web.get("/{path:(?!api/).*}", self.page),
        ]

    def _domain(self, request: web.Request) -> Domain:
        given, domains = request.match_info["domain"], self._registry.domains
        with suppress(UnicodeError):
            if domain := domains.get(given) or domains.get(name_of(given.encode("idna").decode())):
                return domain
        raise web.HTTPNotFound(text="no such domain has been added")

    async def _on(self, domain: Domain, work: Callable[[Crawl], T]) -> T:
        def run() -> T:
            with Crawl(self._registry.path_of(domain)) as crawl:
                return work(crawl)

        return await asyncio.to_thread(run)

    async def add(self, request: web.Request) -> web.Response:
        body = await _json_body(request)
        addition = read_request(body, self._plan.changes)
        domain, seed = addition.domain, addition.seed
        if not self._plan.changes.get("allow_private"):
            addition = addition._replace(seed=seed._replace(trusted=False))
            if await _is_private(host_of(seed.url)):
                raise web.HTTPForbidden(text=f"{host_of(seed.url)} is private; the server needs --allow-private for it")
        async with self._registering:
            if known := self._registry.domains.get(domain.name):
                unused = [field for field in body if field.lower() != "domain"]
                return web.json_response({"message": "domain already added", **known.record(), **_ignored(unused)})
            await asyncio.to_thread(self._registry.add, addition, self._plan)
            self._engines.start(self._registry.path_of(domain))
        answer = {"message": "domain added, crawler started", **domain.record(), **_ignored(addition.ignored)}
        return web.json_response(answer, status=201)

    async def change(self, request: web.Request) -> web.Response:
        body = await _json_body(request)
        named = [field for field in body if field_name(field) == "crawl_delay"] if isinstance(body, dict) else []
        if not named:
            raise UsageError('the body must be a JSON object with a "Crawl-delay"')
        async with self._registering:
            message = await asyncio.to_thread(
                self._registry.set_delay, self._domain(request), read_delay(body[named[0]], self._plan.changes)
            )
        unused = [field for field in body if field != named[0]]
        return web.json_response({"message": message, **self._domain(request).record(), **_ignored(unused)})

    async def stop(self, request: web.Request) -> web.Response:
        domain = self._domain(request)
        was_running = await self._engines.stop(self._registry.path_of(domain))
        return web.json_response({"message": "stopped" if was_running else await self._on(domain, Crawl.stop)})

    async def recrawl(self, request: web.Request) -> web.Response:
        domain, age = self._domain(request), SETTINGS["delay"].parse(request.query.get("older_than", 0), "older_than")
        message = await self._on(domain, lambda crawl: crawl.recrawl(age))
        self._engines.start(self._registry.path_of(domain))
        return web.json_response({"message": message})

    async def remove(self, request: web.Request) -> web.Response:
        async with self._registering:
            domain = self._domain(request)
            await self._engines.stop(self._registry.path_of(domain))
            await asyncio.to_thread(self._registry.remove, domain)
        return web.json_response({"message": "domain removed; its file stays", "db_file": domain.db_file})

    async def listen(self, request: web.Request) -> web.StreamResponse:
        domain, last = self._domain(request), request.headers.get("Last-Event-ID", "").strip() or "0"
        if not re.fullmatch("[0-9]{1,18}", last):
            raise UsageError("Last-Event-ID must be the id of an event")
        if domain.name not in self._feeds:
            path = self._registry.path_of(domain)
            self._feeds[domain.name] = Feed(path, lambda: self._engines.is_running(path))
        feed = self._feeds[domain.name]
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        )
        feed.listeners += 1
        try:
            if feed.has_nothing_after(int(last)):  # With this, a browser's EventSource stops reconnecting.
                return web.Response(status=204)
            await response.prepare(request)
            await feed.stream(response, domain.name, int(last))
        finally:
            feed.listeners -= 1
            if not feed.listeners:
                self._feeds.pop(domain.name).close()
        return response

    async def list_(self, _request: web.Request) -> web.Response:
        records = []
        for domain in list(self._registry.domains.values()):
            try:
                records.append(await self._record(domain, lambda crawl: counts_record(crawl.status())))
            except PickyError as error:
                records.append(domain.record() | {"state": "stopped", "message": str(error)})
        return web.json_response({"domains": records})

    async def inspect(self, request: web.Request) -> web.Response:
        return web.json_response(await self._record(self._domain(request), status_record))

    async def _record(self, domain: Domain, describe: Callable[[Crawl], dict[str, Any]]) -> dict[str, object]:
        record = domain.record() | await self._on(domain, describe)
        is_waiting = self._registry.path_of(domain) in self._engines.waiting
        return record | {"message": self._engines.why_waiting} if is_waiting else record

    async def pause(self, request: web.Request) -> web.Response:
        return web.json_response({"message": await self._on(self._domain(request), Crawl.pause)})

    async def resume(self, request: web.Request) -> web.Response:
        domain = self._domain(request)
        message, status = await self._on(domain, lambda crawl: (crawl.resume(), crawl.status()))
        if status.queued or status.settings.watch:
            self._engines.start(self._registry.path_of(domain))
        return web.json_response({"message": message})

    async def search(self, request: web.Request) -> web.Response:
        phrase, where, case = request.query.get("q", ""), request.query.get("where", ""), _switch(request, "case")
        limit = min(SETTINGS["retries"].parse(request.query.get("limit", 20), "limit"), _MOST_HITS)

        def hits(crawl: Crawl) -> list[dict[str, object]]:
            return [hit.record() for hit in islice(search(crawl, phrase, case=case, where=where), limit)]

        return web.json_response({"hits": await self._on(self._domain(request), hits)})

    async def export(self, request: web.Request) -> web.StreamResponse:
        """An export goes to a temporary file first, so that a failure is an error and not a short download."""
        domain, query = self._domain(request), request.query
        files = {name: one for name, one in export_formats.FORMATS.items() if not one.is_folder}
        format_ = export_formats.format_for(None, query.get("format"), files)
        where = with_since(query.get("where", ""), query.get("since"))
        given = {name: query.getall(name) for name in query if field_name(name) in OPTIONS}
        options = read_options(
            {field_name(name): values if name == "extract" else values[-1] or True for name, values in given.items()}
        )
        with tempfile.TemporaryFile() as file:
            out = cast(BinaryIO, file)
            await self._on(
                domain, lambda crawl: exporter.export(crawl, out, format_, urls_where(crawl, where), options)
            )
            response = web.StreamResponse(
                headers={
                    "Content-Type": files[format_].media_type,
                    "Content-Disposition": f'attachment; filename="{domain.name}{files[format_].endings[0]}"',
                    "Content-Length": str(file.seek(0, 2)),
                }
            )
            file.seek(0)
            await response.prepare(request)
            while chunk := file.read(1 << 18):
                await response.write(chunk)
        return response

    async def changes(self, request: web.Request) -> web.Response:
        out, where = io.BytesIO(), with_since(request.query.get("where", ""), request.query.get("since"))
        await self._on(self._domain(request), lambda crawl: write_atom(crawl, where, out))
        return web.Response(body=out.getvalue(), content_type="application/atom+xml")

    async def page(self, request: web.Request) -> web.StreamResponse:
        name = request.match_info["path"]
        if self._static.is_dir():
            with suppress(OSError, ValueError):
                root = self._static.resolve()
                path = (root / name).resolve()
                path = (path / "index.html").resolve() if path.is_dir() else path
                if path.is_file() and not any(part.startswith(".") for part in path.relative_to(root).parts):
                    return web.FileResponse(path)
        if name:
            raise web.HTTPNotFound(text="no such file")
        page = (files(__package__) / "page.html").read_text("utf-8")
        return web.Response(text=page, content_type="text/html", headers={"Content-Security-Policy": _PAGE_POLICY})
