"""`pickytui fetch`, and `pickytui mcp` as the SDK's own client drives it."""

import asyncio
import json
import os
import sys
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

import pickytui
from tests.support.files import pdf
from tests.support.running import wait_for
from tests.support.web import html, moved, served, smallest_gap, text, words

GUIDE = html(
    title="Guide",
    text='<nav>Menu</nav><main><h2 id="ropes">Ropes</h2><p>Replace a <a href="/x">frayed</a> rope.</main>',
)
ROBOTS = text("User-agent: *\nDisallow: /private")


def test_fetch_prints_one_page_and_leaves_nothing(picky, web):
    shell = served('<div id="app"></div><script src="/a.js"></script>', "text/html")
    pages = {"/old": moved("/guide"), "/guide": GUIDE, "/app": shell, "/a.pdf": served(pdf("Tides"), "application/pdf")}
    site = web.site({"/robots.txt": ROBOTS, **pages})

    def fetch(path, *flags, code=0):
        return picky.run("fetch", site / path, "--delay", 0, *flags, code=code)

    assert fetch("old", "--header", "X-Key: k").out == f"## Ropes\n\nReplace a [frayed]({site / 'x'}) rope.\n"
    assert site.visit("/guide").headers["x-key"] == "k"
    assert fetch("guide", "--no-link-targets").out == "## Ropes\n\nReplace a frayed rope.\n"
    assert "disallowed by robots.txt: line 2" in fetch("private", code=1).err
    assert "404" in fetch("gone", code=1).err and "--render auto" in fetch("app", code=1).err
    assert pickytui.fetch(site / "a.pdf", delay=0) == (site / "a.pdf", None, "Tides", None)
    assert set(site.asked()) == {*pages, "/gone"} and [path.name for path in Path().iterdir()] == [".config"]


def connected(*flags):
    from mcp import Client, StdioServerParameters, stdio_client

    arguments = ["-m", "pickytui", "mcp", *map(str, flags)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    return Client(stdio_client(server, sys.stderr))


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


@pytest.mark.contract
async def test_an_agent_searches_and_reads_a_crawl_but_for_what_is_reserved(picky, web):
    sections = "".join(f'<h2 id="s{number}">Part</h2><p>{words(number, 150)}' for number in range(20))
    pages = {"/guide": GUIDE, "/long": html(text=sections), "/paid": html(text="frayed", content_signal="ai-input=no")}
    site = web.site({"/": html(*pages), **pages})
    await pickytui.crawl(site.url, db=picky.db, delay=0)
    site.log.clear()
    async with connected("--db", picky.db) as client:
        found = await call(client, "search", query="fraying ropes")
        assert site / "guide#ropes" in found and site / "paid" not in found and "1 page whose site reserves" in found
        assert "reserves ai-input" in await call(client, "read", url=site / "paid", fails=True)
        first, last = [await call(client, "read", url=site / path) for path in ("long", "long#s19")]
        assert first.endswith("ask for page 2.)") and "Page 2 of 2" in last
        assert all((words(number, 150) in first) != (words(number, 150) in last) for number in range(20))
        assert "not in the crawl" in await call(client, "read", url=site / "other", fails=True)
        for tool in ("fetch", "crawl"):
            assert "web address" in await call(client, tool, url="file:///etc/passwd", fails=True)
        assert "private address" in await call(client, "fetch", url=site / "guide", fails=True)
    assert site.log == []


async def test_an_agents_calls_share_the_delay_and_robots_txt_and_carry_no_login(picky, web):
    pages = {f"/docs/{number}": html(text=words(number)) for number in range(9)}
    site = web.site({"/robots.txt": ROBOTS, "/guide": GUIDE, "/docs/": html("/guide", *pages), **pages})
    async with connected("--allow-private", "--delay", 0.15, "--auth", "*=me:hush") as client:
        await call(client, "crawl", url=site / "docs/", max_pages=4)
        address = site.url.replace("//", "//me:hush@")
        fetched = await asyncio.gather(*(call(client, "fetch", url=f"{address}/guide") for _ in range(2)))
        assert all("frayed rope" in one for one in fetched)
        assert "robots.txt" in await call(client, "fetch", url=site / "private", fails=True)
        standing = await call(client, "crawl_status", wait_seconds=50)
        assert "4 fetched" in standing and "6 URLs still queued" in standing
        assert site / "docs/0" in await call(client, "search", query=words(0, 2))
    counts = site.counts()
    assert (counts["/robots.txt"], counts["/.well-known/tdmrep.json"], counts["/guide"]) == (1, 1, 2)
    assert smallest_gap(site) >= 0.15 and not any("authorization" in visit.headers for visit in site.log)


@pytest.mark.one_store
@pytest.mark.parametrize("by_signal", [False, True])
def test_the_server_ends_during_a_slow_fetch_and_leaves_no_file(picky, web, by_signal):
    site = web.site({"/": html(after=60), "/robots.txt": text("")})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "fetch", "arguments": {"url": site.url}}},
    ]
    (scratch := Path("scratch").absolute()).mkdir()
    command = [sys.executable, "-m", "pickytui", "mcp", "--allow-private", "--delay", "0"]
    with Popen(
        command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True, env=os.environ | {"TMPDIR": str(scratch)}
    ) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
        server.stdin.flush()
        wait_for(lambda: "/" in site.asked())
        server.terminate() if by_signal else server.stdin.close()
        assert server.wait(30) == 0 and "Traceback" not in server.stderr.read()
    assert not list(scratch.iterdir())
