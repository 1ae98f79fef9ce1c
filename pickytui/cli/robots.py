"""`pickytui robots`: test URLs against a robots.txt on disk or on a site."""

import asyncio
import sys
import time
from argparse import Namespace
from pathlib import Path

from pickytui.cli.terminal import say
from pickytui.config.environment_proxies import EnvironmentProxies
from pickytui.config.settings import Settings, SettingsHolder
from pickytui.errors import PickyError, UsageError
from pickytui.model.urls import hide_login, parse_typed, resolve, split
from pickytui.results.export.tables import json_line
from pickytui.rules.robots import MAX_BYTES, Robots, agent_token
from pickytui.util.text import as_typed, printable, read_bytes


async def _fetch(url: str, settings: Settings) -> bytes:
    from pickytui.engine.http.client import HttpClient, Request, Response
    from pickytui.engine.robots import download_robots

    async def wait(_url: str) -> None:
        await asyncio.sleep(settings.delay)

    async def get(request: Request) -> Response:
        proxy = EnvironmentProxies().proxy_for(request.url)
        if not (response := await client.send(request, proxy)).wants_digest:
            return response
        await wait(request.url)
        return await client.send(request, proxy)

    client = HttpClient(SettingsHolder(settings), None, time.time)
    try:
        url, step, body, *_ = await download_robots(url, get, wait, trusted=True)
    finally:
        await client.close()
    if step.failure:
        raise PickyError(f"{url}: {step.failure}; a crawl would hold this host")
    if step.absence:
        say(f"{url}: {step.absence}")
    return body


def _read(source: str, agent: str) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    name = source.split("/")[0].lower()
    is_site = ("." in name.strip(".") or ":" in name or name == "localhost") and not name.endswith(".txt")
    if "://" not in source and (Path(source).exists() or not is_site):
        return read_bytes(source, MAX_BYTES + 1)
    typed = parse_typed(source)
    origin = split(typed.url)[0]
    changes = {"user_agent": agent} if "/" in agent else {}
    settings = Settings().changed({**changes, "auth": typed.login and f"{origin}={typed.login}"})
    return asyncio.run(_fetch(typed.url if typed.url.endswith(".txt") else origin + "/robots.txt", settings))


def _checked(url: str) -> str:
    """The URL as the matcher takes it. Beyond escaping it is left as typed, since rules match text."""
    url = as_typed(url).strip()
    if url.startswith("/") and not url.startswith("//"):
        return "http://host" + url
    if url and "://" not in url:
        return parse_typed(url).url
    if url and resolve(url) is None:
        raise UsageError(f'"{hide_login(url)}" is not a valid URL; write it like https://example.com/a or /a')
    return url


def robots(options: Namespace) -> None:
    urls = [_checked(url) for url in options.urls]
    token = agent_token(options.agent) if "/" in options.agent else options.agent.strip()
    if token.lower() != agent_token(token) and token != "*":
        say(printable(f'no group can name "{token}": a crawler\'s name has only letters, "-" and "_"'))
    parsed = Robots(_read(options.source, options.agent), token)
    for given, url in zip(options.urls, urls, strict=True):
        sys.stdout.buffer.write(json_line({"url": as_typed(given), **parsed.check(url)._asdict()}).encode())
