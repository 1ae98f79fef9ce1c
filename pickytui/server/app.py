"""Starting the server, resuming its domains, and ending it."""

import asyncio
import logging
import signal
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from aiohttp import web

from pickytui.errors import AlreadyRunningError, PickyError, UsageError, os_words
from pickytui.launch import Plan
from pickytui.server.engines import Engines
from pickytui.server.guard import Access, guard
from pickytui.server.registry import Registry
from pickytui.server.routes import Routes
from pickytui.store.backends.lock import engine_lock, is_locked
from pickytui.store.crawl import Crawl

_LARGEST_BODY = 16 << 10


async def _no_sniffing(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers["X-Content-Type-Options"] = "nosniff"


def _one_line(log: Callable[[str], None]) -> Callable[[object, dict[str, Any]], None]:
    """asyncio would print a traceback for each connection that it cannot accept, as with too many open files."""
    log_once = lru_cache(1)(log)
    return lambda _loop, context: log_once(f"{context['message']}: {context.get('exception', '')}")


def _is_unfinished(path: Path) -> bool:
    with Crawl(path) as crawl:
        return crawl.status().state != "finished" or crawl.settings().watch


async def _resume(registry: Registry, engines: Engines, log: Callable[[str], None]) -> None:
    for path in map(registry.path_of, list(registry.domains.values())):
        try:
            if await asyncio.to_thread(_is_unfinished, path):
                engines.start(path)
        except PickyError as error:
            log(str(error))


async def _serve(registry: Registry, access: Access, port: int, plan: Plan, log: Callable[[str], None]) -> None:
    engines, told_to_end = Engines(log), asyncio.Event()
    app = web.Application(middlewares=[guard(access, log)], client_max_size=_LARGEST_BODY)
    app.add_routes(Routes(registry, engines, plan, Path("static")).table())
    app.on_response_prepare.append(_no_sniffing)
    asyncio.get_running_loop().set_exception_handler(_one_line(log))
    runner = web.AppRunner(app, access_log=None, handler_cancellation=False, shutdown_timeout=0.1)
    await runner.setup()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, told_to_end.set)
    try:
        try:
            await web.TCPSite(runner, access.host, port, backlog=1024).start()
        except OSError as error:
            words = os_words(error).rpartition(": ")[2]
            raise PickyError(f"cannot listen on {access.host} port {port}: {words}") from None
        await _resume(registry, engines, log)
        host = f"[{access.host}]" if ":" in access.host else access.host
        log(f"serving {registry.folder} at http://{host}:{runner.addresses[0][1]}/")
        await told_to_end.wait()
    finally:
        await runner.cleanup()
        await engines.close()


def serve(folder: Path, access: Access, port: int, plan: Plan, log: Callable[[str], None]) -> None:
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())  # It prints a traceback for a malformed request.
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot use {folder} as a folder: {os_words(error)}") from None
    registry = Registry(folder)
    if is_locked(registry.path):
        raise AlreadyRunningError(f"another pickytui is already serving {folder}")
    with engine_lock(registry.path):
        registry.raise_delays(plan.changes.get("delay", 0))
        asyncio.run(_serve(registry, access, port, plan, log))
