import asyncio
import http.client
import json
import resource
import socket
from pathlib import Path

import aiohttp
import pytest

from pickytui.store.crawl import Crawl
from tests.support.browser import browser_page
from tests.support.running import limited, wait_for
from tests.support.web import branching, html, one_by_one, smallest_gap, text


class Server:
    def __init__(self, picky, *flags, **options):
        self.process = picky.spawn("serve", "--port", 0, "--dir", "crawls", *flags, **options)
        self.url = self.process.stderr.readline().split()[-1].rstrip("/")
        self.port = int(self.url.rpartition(":")[2])

    def send(self, path, body=None, method=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            method or ("GET" if body is None else "POST"),
            path,
            data,
            {k.replace("_", "-"): v for k, v in headers.items()},
        )
        return connection.getresponse()

    def ask(self, *arguments, **headers):
        response = self.send(*arguments, **headers)
        return response.status, json.load(response)

    def add(self, domain, delay=0):
        return self.ask("/api/add_domain", {"domain": domain, "Crawl-delay": delay})

    def events(self, domain, **headers):
        return parsed(self.send(f"/api/sse/{domain}", **headers).read())


def parsed(stream):
    """Each event as (id, name, data)."""
    frames = [
        dict(line.split(": ", 1) for line in frame.split("\n")) for frame in stream.decode().split("\n\n") if frame
    ]
    return [(frame.get("id"), *json.loads(frame["data"]).values()) for frame in frames if "data" in frame]


@pytest.fixture
def server(picky):
    return Server(picky, "--allow-private")


def test_a_domain_is_added_once_and_told_from_connected_to_done(server, web):
    pages = {"/robots.txt": text("User-agent: *\nDisallow: /no\nCrawl-delay: 0.2"), "/": html("/a", "/no", "/gone")}
    site = web.site(pages | {"/a": html(text="barn owl")}, host="www.one.localhost")
    about = {
        "domain": "one.localhost",
        "interval": 0.1,
        "db_file": "one.localhost.sqlite",
        "sse": "/api/sse/one.localhost",
    }
    assert server.add(site.url, "0.1") == (201, {"message": "domain added, crawler started", **about})
    assert server.add("ONE.localhost", 5) == (
        200,
        {"message": "domain already added", **about, "ignored": ["Crawl-delay"]},
    )

    events = server.events("one.localhost")
    assert {name: " ".join(data) for _, name, data in events} == {
        "connected": "domain",
        "status": "msg",
        "robots": "disallowed robots_delay effective_delay",
        "waiting": "url delay_s queue",
        "fetching": "url",
        "saved": "url status content_type",
        "links_found": "url found new queue_len",
        "skipped": "url reason",
        "error": "url msg",
        "done": "domain msg",
    }
    assert [name for _, name, data in events if data.get("url") == site / "a"] == [
        "waiting",
        "fetching",
        "saved",
        "links_found",
    ]
    assert [list(data.values()) for _, name, data in events if name == "robots"] == [[["/no"], 0.2, 0.2]]
    assert (site.asked(), smallest_gap(site) >= 0.2) == (["/", "/a", "/gone"], True)
    assert server.events("one.localhost", Last_Event_ID=events[5][0]) == [events[0], *events[6:]]

    assert server.ask("/api/domains")[1]["domains"][0]["state"] == "finished"
    assert [hit["url"] for hit in server.ask("/api/domains/one.localhost/search?q=BARN+owl")[1]["hits"]] == [site / "a"]
    assert server.send("/api/domains/one.localhost/export?format=csv&where=status:404").read().count(b"\n") == 2


def test_domains_are_steered_and_resume_after_a_kill(picky, server, web):
    sites = [web.site(branching(25)) for _ in range(12)]
    for site in sites:
        server.add(site.url, 0.05)
    paused = f"/api/domains/{sites[-1].host}"
    assert server.ask(f"{paused}/pause", "")[0] == 200
    wait_for(lambda: len(sites[0].asked()) > 6)
    server.process.kill()
    server.process.wait()
    server = Server(picky, "--allow-private")
    wait_for(lambda: server.ask(paused)[1]["state"] == "paused")
    server.ask(f"{paused}/resume", "")
    for site in sites:
        assert server.events(site.host)[-1][2]["msg"] == "finished"
        assert set(site.asked()) == set(site.pages) and smallest_gap(site) >= 0.05
    assert sites[0].counts()["/"] == 1
    assert "already serving" in picky.run("serve", "--port", 0, "--dir", "crawls", code=1).err
    server.process.terminate()
    assert (server.process.wait(), server.process.stderr.read()) == (0, "")


async def test_200_listeners_lose_no_event_though_one_is_stalled(server, web):
    site = web.site(
        branching(60) | {"/page-1": html(*(f"http://outside.localhost/{n}{'x' * 300}" for n in range(300)))}
    )
    server.add(site.url, 0.01)
    stalled = socket.socket()
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stalled.connect(("127.0.0.1", server.port))
    stalled.sendall(f"GET /api/sse/{site.host} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())

    async def listen(session):
        async with session.get(f"{server.url}/api/sse/{site.host}") as response:
            return (await response.read()).replace(b": keepalive\n\n", b"")

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        (heard,) = set(await asyncio.gather(*(listen(session) for _ in range(199))))
    assert sum(name == "saved" for _, name, _ in parsed(heard)) == len(site.asked())
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)  # Else the kernel's timers set the pace.
    with stalled, stalled.makefile("rb") as late:
        assert parsed(late.read().partition(b"\r\n\r\n")[2]) == parsed(heard)


def test_bad_and_foreign_requests_are_refused_with_a_reason(picky, web):
    server, site = Server(picky), web.site()
    bodies = [
        "{",
        "[]",
        "{}",
        b"\xff\0",
        '{"domain": 7}',
        *({"domain": name} for name in ("../x", "/etc", "a b", "ftp://a.localhost")),
    ]
    bodies += [{"domain": site.url, "Crawl-delay": delay} for delay in (-1, "soon", True, [1], 1e9, float("nan"))]
    answers = [(400, server.ask("/api/add_domain", body)) for body in bodies]
    answers += [(403, server.add(domain)) for domain in (site.url, f"127.0.0.1:{web.port}", f"[::1]:{web.port}")]
    answers += [(403, server.ask("/api/domains", Origin=origin)) for origin in ("https://a.test", "null", site.url)]
    answers += [(403, server.ask("/", Host="a.test")), (413, server.ask("/api/add_domain", " " * 20_000))]
    answers += [(404, server.ask(path)) for path in ("/api/sse/none", "/api/domains/..%2Fdomains.json", "/x")]
    assert [(status, list(body)) for _, (status, body) in answers] == [(wanted, ["error"]) for wanted, _ in answers]
    assert (site.log, list(Path("crawls").glob("*.sqlite"))) == ([], [])


def test_a_token_guards_the_api_and_static_files_stay_in_their_folder(picky):
    assert "needs a token" in picky.run("serve", "--host", "0.0.0.0", code=2).err
    Path("static").mkdir()
    for name in ("static/index.html", "static/.env", "secret"):
        Path(name).write_text(name)
    Path("static/out").symlink_to("../secret")
    server = Server(picky, "--token", "t0k")
    tries = [
        ("", {}),
        ("?token=%ff%c3%a9", {}),
        ("?token=no", {}),
        ("?token=t0k", {}),
        ("", {"Authorization": "Bearer t0k"}),
    ]
    assert [server.send(f"/api/domains{query}", **headers).status for query, headers in tries] == [
        401,
        401,
        401,
        200,
        200,
    ]
    assert server.send("/").read() == b"static/index.html"
    assert {
        server.send(path).status for path in ("/../secret", "/%2e%2e/secret", "/.env", "/out", "//etc/passwd", "/%00")
    } == {404}


def test_the_built_in_page_adds_a_domain_and_shows_its_events(server, web):
    site = web.site({"/": html("/a", "mailto:<img src=x onerror=alert(1)>"), "/a": html()})
    with browser_page() as (page, errors):
        page.goto(server.url)
        for domain in ("ftp://x", site.url):
            page.get_by_label("Domain").fill(domain)
            page.get_by_label("Delay").fill("0")
            page.get_by_role("button", name="Crawl").click()
            page.wait_for_selector("#problem:has-text('http or https')" if "ftp" in domain else "#events .done")
        assert page.locator("#events .saved").count() == 2
        assert "<img src=x" in page.inner_text("#events .skipped")
        page.wait_for_selector("tbody :text('finished')")
        assert errors == []


def test_a_client_sets_limits_and_patterns_but_no_file_or_proxy(picky, web):
    server, site = Server(picky, "--allow-private", "--max-pages", 3), web.site(branching(20))
    asked = {"domain": site.url, "crawl_delay": 0, "max-pages": 9, "exclude": ["page-1$"], "proxy": "a:1", "save": "x"}
    assert server.ask("/api/add_domain", asked)[1]["ignored"] == ["proxy", "save"]
    server.events(site.host)
    assert site.asked() == ["/", "/page-2", "/page-3"]
    assert server.ask("/api/add_domain", {"domain": "b.localhost", "exclude": "("})[0] == 400


def test_a_domain_is_stopped_sped_up_recrawled_and_removed(server, web):
    site = web.site(branching(3))
    path = f"/api/domains/{site.host}"
    server.add(site.url, 600)
    wait_for(lambda: site.log)
    assert server.ask(f"{path}/stop", "")[1] == {"message": "stopped"}
    assert server.ask(path, {"Crawl-delay": 0}, "PATCH")[1]["interval"] == 0
    server.ask(f"{path}/resume", "")
    server.events(site.host)
    server.ask(f"{path}/recrawl", "")
    server.events(site.host)
    assert sorted(site.asked()) == sorted([*site.pages] * 2)
    assert server.ask(path, None, "DELETE")[0] == 200
    assert (server.ask(path)[0], Path("crawls", f"{site.host}.sqlite").exists()) == (404, True)


def test_a_listener_hears_true_counts_and_is_told_not_to_come_back(server, web):
    site = web.site({"/": html("/a", *(f"http://far.localhost/{n}" for n in range(1200)), "/b")}, default=html())
    server.add(site.url)
    events = server.events(site.host)
    assert ("status", {"msg": "fetching robots.txt"}) in [event[1:] for event in events]
    assert next((data["found"], data["new"]) for _, name, data in events if name == "links_found") == (1202, 2)
    assert server.send(f"/api/sse/{site.host}", Last_Event_ID=events[-1][0]).status == 204
    before_done = [id_ for id_, _, _ in events[:-1] if id_][-1]
    assert server.events(site.host, Last_Event_ID=before_done)[-1][1] == "done"


def test_more_domains_than_descriptors_allow_take_turns(picky, web):
    server = Server(picky, "--allow-private", preexec_fn=limited(resource.RLIMIT_NOFILE, 110))
    sites = [web.site({"/": html(after=0.5)}) for _ in range(8)]
    assert [server.add(site.url)[0] for site in sites] == [201] * 8
    wait_for(lambda: all(site.asked() for site in sites))
    server.process.terminate()
    said = server.process.communicate()[1]
    assert "waits for a place" in said and "Traceback" not in said


def test_a_paused_domain_gives_its_place_to_one_that_waits(picky, web):
    server = Server(picky, "--allow-private", preexec_fn=limited(resource.RLIMIT_NOFILE, 110))
    sites = [web.site({"/": html("/next")}) for _ in range(5)]
    for site in sites:
        assert server.send("/api/add_domain", {"domain": site.url, "crawlDelay": 600}).status == 201
    wait_for(lambda: "waits for a place" in server.send(f"/api/domains/{sites[-1].host}").read().decode())
    for site in sites[:-1]:
        server.send(f"/api/domains/{site.host}/pause", {})
    wait_for(lambda: sites[-1].log)
    server.process.terminate()
    assert "Traceback" not in server.process.communicate()[1]


def test_a_watched_domain_sends_its_changes_as_events_and_as_a_feed(server, web):
    site = web.site({"/": one_by_one(html(text="barn owl"), html(text="snowy owl"))})
    assert server.ask("/api/add_domain", {"domain": site.url, "Crawl-delay": 0, "every": "2s"})[0] == 201
    line = next(line for line in server.send(f"/api/sse/{site.host}") if b"snowy" in line)
    assert json.loads(line.removeprefix(b"data: "))["data"]["removed"] == "barn owl"
    assert b"snowy" in server.send(f"/api/domains/{site.host}/changes.atom").read()
    server.ask(f"/api/domains/{site.host}/stop", "")
    wait_for(lambda: server.ask(f"/api/domains/{site.host}")[1]["state"] == "stopped")
    asked = len(site.log)
    server.ask(f"/api/domains/{site.host}/resume", "")
    wait_for(lambda: site.log[asked:])
    status, answer = server.ask("/api/add_domain", {"domain": "b.localhost", "notify": site / "hook"})
    assert "hook" not in site.asked() and (status == 400 or "notify" in answer["ignored"])


def test_a_client_cannot_go_below_the_servers_delay(picky, server, web):
    early, late = (web.site(branching(1)) for _ in range(2))
    assert server.add(early.url)[1]["interval"] == 0
    server.process.terminate()
    server.process.wait()
    slow = Server(picky, "--allow-private", "--delay", 2)
    assert slow.add(late.url)[1]["interval"] == 2
    assert slow.ask(f"/api/domains/{late.host}", {"Crawl-delay": 0}, "PATCH")[1]["interval"] == 2
    for site in (early, late):
        with Crawl(f"crawls/{site.host}.sqlite") as crawl:
            assert crawl.settings().delay == 2
