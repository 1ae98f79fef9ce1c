"""--render, with a real Chromium. Starting one is dear, so each test looks at several things."""

import json
import os
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
import trustme

import pickytui
from pickytui.engine.browser import chromium
from pickytui.engine.http import connections
from tests.support.programs import program
from tests.support.running import wait_for
from tests.support.web import html, moved, one_by_one, served, smallest_gap, status, text, words

SHELL = '<header><a href="/">Shop</a></header><div id="root"></div><footer>Since 1999</footer>'
APP = """const data = await (await fetch("/api" + location.pathname)).json();
document.title = data.title;
root.innerHTML = `<h1>${data.title}</h1><p>${data.text}</p><img src="/a.png">`
    + data.links.map(link => `<a href="${link}">go</a>`).join("");"""


@pytest.fixture(autouse=True)
def _browser():
    program("chromium")


def script(code, **options):
    return served(code, "text/javascript", **options)


def scripted(code, before=SHELL, **options):
    return served(f'<!doctype html>{before}<script type="module">{code}</script>', "text/html", **options)


def data(**values):
    return served(json.dumps(values), "application/json")


def application(paths, bundle="/app.js"):
    shell = served(f'<!doctype html>{SHELL}<script type="module" src="{bundle}"></script>', "text/html", etag='"1"')
    pages = dict.fromkeys(paths, lambda visit: status(304) if "if-none-match" in visit.headers else shell)
    return pages | {f"/api{path}": data(title=f"T{path}", text=words(path), links=paths) for path in paths}


def texts(picky, site):
    return {row["url"].removeprefix(site.url): row["text"] or "" for row in picky("export", "--text").records}


def test_an_application_is_rendered_politely_and_everything_uses_its_document(picky, web):
    bundle = script(
        'fetch("/track").catch(() => 0); setTimeout(() => missing());' + APP, access_control_allow_origin="*"
    )
    cdn = web.site({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "/app.js": bundle})
    site = web.site(
        application(["/", "/a", "/b"], cdn / "app.js") | {"/robots.txt": text("User-agent: *\nDisallow: /track")}
    )
    assert "1 page empty without JavaScript; --render auto" in picky.crawl(site.url, "--extract", "h=h1").err
    site.log.clear()
    picky.crawl("--render", "auto", "--max-pages", 3, "--concurrency", 1, delay=0.05)
    assert sorted(site.asked()) == ["/", "/a", "/api/", "/api/a", "/api/b", "/b"] and cdn.asked() == ["/app.js"]
    assert smallest_gap(site) >= 0.05 and smallest_gap(cdn) >= 0.2
    assert {visit.headers["user-agent"].partition("/")[0] for visit in site.log + cdn.log} == {"pickytui"}
    assert {row["host"]: row["requests"] for row in pickytui.report(picky.db, "politeness")}[cdn.host] == 2
    row = picky("export", "--markdown", "--where", "url:/b").records[0]
    assert (row["title"], row["h"], row["rendered"], row["duplicate_of"]) == ("T/b", "T/b", True, None)
    assert row["markdown"].startswith(f"# T/b\n\n{words('/b')}")
    why = picky("why", site / "b").out
    assert "rendered: it is empty without" in why and "missing is not defined" in why and "Disallow: /track" in why
    fixes = {row["check"]: row["pages"] for row in pickytui.report(picky.db, "fixes")}
    assert (fixes["script-error"], fixes["resource-refused"], fixes.get("h1-missing")) == (3, 3, None)
    picky("export", "-o", "site.warc")
    assert words("/b") not in Path("site.warc").read_text() and SHELL in Path("site.warc").read_text()

    site.pages["/api/a"] = data(title="T/a", text=words("new"), links=["/", "/a", "/b"])
    picky("recrawl")
    assert [row["url"] for row in pickytui.report(picky.db, "changes")] == [site / "a"]


@pytest.mark.one_store
def test_auto_goes_on_only_with_the_kinds_that_gain(picky, web):
    def kind(folder, code):
        return {f"/{folder}/{n}": scripted(code, f'<p>{words((folder, n))}</p><div id="more"></div>') for n in range(7)}

    pages = kind("banner", 'more.append("We use cookies on this site")')
    pages |= kind("list", "more.innerHTML = `<a href='/found${location.pathname}'>a</a>`")
    site = web.site({"/": html(*pages), **pages})
    picky.crawl(site.url, "--render", "auto")
    rendered = [path for path, row in picky.rows(site).items() if row["rendered"]]
    assert sum("list" in path for path in rendered) == 7 and 1 <= sum("banner" in path for path in rendered) <= 3
    assert "/found/list/6" in site.asked()
    assert "not rendered: rendering added no text" in picky("why", site / "banner/6").out
    assert "not rendered: it runs no script" in picky("why", site.url).out


@pytest.mark.one_store
def test_nothing_leaves_the_browser(picky, web, monkeypatch):
    """Chromium's own guard for local addresses is lifted, so that it cannot hide a leak."""
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        port, other = tcp.getsockname()[1], web.site(default=html())
        udp.bind(("127.0.0.1", port))
        lifted = f"--ip-address-space-overrides=127.0.0.1:{port}=public,127.0.0.1:{web.port}=public"
        monkeypatch.setattr(chromium, "_FLAGS", (*chromium._FLAGS, lifted))
        tries = [
            *(f"new WebSocket('ws://{host}:{port}/')" for host in ("127.0.0.1", "localhost")),
            f"new WebTransport('https://127.0.0.1:{port}/').ready.catch(() => 0)",
            f"const c = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{port}'}},"
            f" {{urls: 'turn:127.0.0.1:{port}?transport=tcp', username: 'a', credential: 'b'}}]}});"
            " c.createDataChannel('a'); c.setLocalDescription()",
            *(
                "navigator.sendBeacon(out, 'x')",
                "new EventSource(out)",
                "new Image().src = out",
                "new Audio(out).play()",
            ),
            *("fetch(out, {method: 'POST', body: 'x'})", "fetch(out, {method: 'DELETE'})", "frames[0].open(out)"),
            *("open(out)", "alert(1)", "document.forms[0].submit()", "document.forms[0].requestSubmit()"),
            *("document.links[0].click()", "document.links[1].click()", "navigator.serviceWorker.register('/sw.js')"),
            "new SharedWorker(URL.createObjectURL(new Blob([`fetch('${out}')`])))",
            "addEventListener('pagehide', () => fetch(out, {keepalive: true}))",
        ]
        code = f"const out = '{other.url}/out';" + "".join(f"try {{ {one} }} catch {{}}" for one in tries)
        markup = f"""<link rel=preconnect href="http://127.0.0.1:{port}"><link rel=prefetch href="{other.url}/pre">
            <script type=speculationrules>{{"prefetch": [{{"urls": ["http://127.0.0.1:{port}/"]}}]}}</script>
            <iframe></iframe><iframe src="{other.url}/frame"></iframe><form action="/sent"></form><div id=root></div>
            <a download href="/file.zip">a</a><a target=_blank href="{other.url}/blank">b</a>"""
        site = web.site(
            {"/": scripted(code + f"setTimeout(() => root.append('{words(1)}'), 1000)", markup)}, host="127.0.0.1"
        )
        picky.crawl(site.url, "--render", "always")
        assert words(1) in texts(picky, site)["/"] and (site.asked(), other.log) == (["/"], [])
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


@pytest.mark.one_store
def test_a_public_page_reaches_no_private_address(picky, web, dns, monkeypatch):
    async def look_up(host):
        return [{"public.test": "127.0.0.1", "inner.test": "127.1"}[host]]

    monkeypatch.setattr(connections, "look_up", look_up)
    monkeypatch.setattr(connections, "is_private", lambda address: address != "127.0.0.1")
    dns["127.1"] = "127.0.0.1"
    inner = [web.site(host=host, default=html()) for host in ("127.0.0.1", "inner.test")]
    code = "".join(f"await fetch('{url}').catch(() => 0);" for url in (inner[1].url, "/away"))
    site = web.site({"/": scripted(code, "<p>Words</p>"), "/away": moved(inner[0].url)}, host="public.test")
    picky.crawl(site.url, "--render", "always")
    assert inner[0].log == inner[1].log == [] and picky("why", site.url).out.count("private address") == 2


@pytest.mark.one_store
def test_hard_pages_cost_only_themselves(picky, web):
    show = f"root.append('{words(1)}');"
    pages = {
        "/spins": scripted("for (;;);", '<a href="/behind">a</a>'),
        "/polls": scripted(show + "setInterval(() => { root.append(Date.now()); fetch('/poll?t=' + Date.now()) }, 20)"),
        "/late": scripted(f"setTimeout(() => {{ {show} }}, 1200)"),
        "/waits": scripted(f"while (await (await fetch('/job')).text() != 'done'); {show}"),
        "/broken": scripted("throw Error('\\x1b[2J no')"),
    }
    job = one_by_one(*[text("busy", cache_control="no-store")] * 4, text("done"))
    site = web.site({"/": html(*pages), **pages, "/poll": text(""), "/job": job})
    picky.crawl(site.url, "--render", "always", "--timeout", 6)
    found, rows = texts(picky, site), picky.rows(site)
    assert all(words(1) in found[path] for path in ("/polls", "/late", "/waits")) and "/behind" in site.asked()
    assert rows["/spins"]["reason"] == "not rendered whole: its scripts never stop" and not rows["/spins"]["rendered"]
    assert rows["/broken"]["reason"] == "not rendered whole: it stayed empty; Error: [2J no"
    assert sum(path.startswith("/poll?") for path in site.asked()) <= 4


@pytest.mark.one_store
def test_a_page_is_not_taken_before_its_content_has_come(picky, web):
    show, heading = f"root.append('{words(1)}');", '<h1>Here is your dashboard for today</h1><div id="root"></div>'
    busy = web.site({"/ad.js": status(429, retry_after=100)})
    by_id = show.replace("root", "document.getElementById('root')")
    xhtml = (
        f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p id="root"/><br/><script>{by_id}</script></body></html>'
    )
    pages = {
        "/chain": scripted(f"for (let n = 0; n < 20; n++) await fetch('/item?n=' + n); {show}", heading),
        "/ticks": scripted(f"let n = 0; setInterval(() => {{ if (++n == 3) {show} }}, 200)", heading),
        "/works": scripted(f"new Worker('/worker.js').onmessage = () => {{ {show} }}; setTimeout(() => 0, 1500)"),
        "/keeps": scripted(f"if (!localStorage.a && !sessionStorage.a) {show} localStorage.a = sessionStorage.a = 1"),
        "/tab": scripted(show + "history.replaceState(0, '', '/tab/first')"),
        "/ad": scripted(show, f'{SHELL}<script async src="{busy.url}/ad.js"></script>'),
        "/xhtml": served(xhtml, "application/xhtml+xml"),
        "/café": scripted(f"root.append('{words(1)} café naïve')"),
    }
    pages = {quote(path): page for path, page in pages.items()} | {"/keeps-too": pages["/keeps"]}
    answers = {"/": html(*pages), "/worker.js": script("postMessage(1)"), **pages}
    site = web.site(answers, default=lambda visit: text(visit.path))
    picky.crawl(site.url, "--render", "always", "--tabs", 1)
    found = texts(picky, site)
    assert [path for path in pages if words(1) not in found[path]] == [] and "café naïve" in found[quote("/café")]
    assert busy.asked() == ["/ad.js"] and "ad.js" in picky("why", site / "ad").out


@pytest.mark.one_store
def test_routes_shadow_roots_and_redirects(picky, web):
    routes = {route: words(route) for route in ("", "#/a", "#!/b?id=7")}
    links = "<a href='#/'></a><a href='#/a?id=top'></a><a href='#/old'></a><a href='#!/b?id=7'></a><a href=/go></a>"
    code = f"""if (location.hash == "#/old") location.hash = "#/a";
        root.innerHTML = "<b slot=s>slotted</b>";
        root.attachShadow({{mode: "open"}}).innerHTML = `<p id=top>${{{json.dumps(routes)}[location.hash]}}
            <slot name=s></slot></p>{links}`"""
    site = web.site({"/": scripted(code), "/go": scripted("location.replace('/end')"), "/end": html(text="end")})
    picky.crawl(site.url, "--render", "auto")
    found = texts(picky, site)
    assert all(f"{routes[route]} slotted" in found[f"/{route}"] for route in routes) and len(found) == 6
    assert {(row["url"], row["final_url"]) for row in pickytui.report(picky.db, "redirects")} == {
        *((site / "go", site / "end"), (site / "#/old", site / "#/a"))
    }
    assert sorted(site.asked()) == ["/", "/end", "/go"]


@pytest.mark.one_store
def test_cookies_queries_scrolling_and_pictures_over_https(picky, web):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.localhost").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    code = """const ask = query => fetch("/graph", {method: "POST", body: JSON.stringify({query})}).catch(() => 0);
        document.cookie = "own=1";
        await ask("mutation { drop }"); await ask("{ read }"); await fetch("/logout").catch(() => 0);
        root.innerHTML = `<p>It sees these cookies: ${document.cookie}</p><img src="/a.svg">`;
        const more = () => root.insertAdjacentHTML("beforeend", "<p style='height: 2000px'>more</p>");
        more(); addEventListener("scroll", more);
        setTimeout(() => root.insertAdjacentHTML("beforeend", "<i class=late></i>"), 2700)"""
    site = web.site({"/": scripted(code, set_cookie="open=1"), "/graph": data()}, host="a.localhost", tls=context)
    options = {"wait_for": ".late", "scroll": 2, "screenshots": "shots", "ca_file": "ca.pem", "delay": 0}
    (page,) = pickytui.crawl(site.url, render="auto", cookies={"secret": "1"}, **options)
    assert page.selector.css(".late") and page.text.count("more") == 3
    assert "open=1" in page.text and "secret" not in page.text
    assert [visit.body for visit in site.log if visit.method == "POST"] == [b'{"query":"{ read }"}']
    assert set(site.visit("/graph").headers["cookie"].split("; ")) == {"secret=1", "open=1", "own=1"}
    assert site.asked() == ["/", "/a.svg"] and next(Path("shots").rglob("*.png")).read_bytes()[1:4] == b"PNG"


def family_of(pid):
    listed = subprocess.run(["ps", "-ww", "-eo", "pid=,ppid=,stat=,args="], capture_output=True, text=True).stdout
    rows = [line.split(None, 3) for line in listed.splitlines()]
    family = {str(pid): ""}
    while grown := {row[0]: row[3] for row in rows if row[1] in family and row[0] not in family}:
        family |= grown
    return family, {row[0] for row in rows if not row[2].startswith("Z")}


@pytest.mark.one_store
def test_a_kill_of_the_browser_or_of_the_crawl_loses_nothing(picky, web):
    paths = ["/", *(f"/{n}" for n in range(9))]
    site = web.site(application(paths) | {"/app.js": script(APP)})
    process = picky.start(site.url, "--render", "auto", delay=0.1)
    wait_for(lambda: "/api/1" in site.asked())
    family, _ = family_of(process.pid)
    os.kill(next(int(pid) for pid, line in family.items() if "debugging-pipe" in line and "--type" not in line), 9)
    wait_for(lambda: "/api/6" in site.asked())
    family, _ = family_of(process.pid)
    process.kill()
    wait_for(lambda: not family.keys() & family_of(process.pid)[1])
    picky.crawl()
    assert {row["title"] for row in picky.rows().values()} == {f"T{path}" for path in paths}


@pytest.mark.one_store
def test_one_host_is_rendered_and_a_missing_browser_is_named_first(picky, web, monkeypatch):
    sites = [web.site({"/": scripted(f"root.append('{words(1)}')")}) for _ in range(2)]
    with monkeypatch.context() as patched:
        patched.setattr("pickytui.config.browser._USUAL", ())
        assert "apt install chromium" in picky.crawl(sites[0].url, "--render", "auto", code=1).err
    assert sites[0].log == [] and not Path(picky.db).exists()
    picky.crawl("--scroll", *(site.url for site in sites))
    picky("set", "--host", sites[1].host, "--render", "auto")
    assert "did not start" in picky.crawl("--browser", "false", code=1).err
    picky.crawl("--browser", "none")
    assert [row["rendered"] for row in picky.rows().values()] == [False, True]


def test_a_page_whose_data_fails_keeps_its_text_however_long_that_lasts(picky, web):
    said = lambda text: served(json.dumps({"title": "Shop", "text": text, "links": []}), "application/json")  # noqa: E731
    site = web.site({"/": scripted(APP), "/api/": said(words(1))})
    picky.crawl(site.url, "--render", "always", "--retries", 0)
    site.pages["/api/"] = status(503)
    picky.sql("UPDATE url SET faulty = 5")
    picky("recrawl")
    (row,) = picky("export", "--text", "--where", "visit:failed").records
    assert words(1) in row["text"] and "503" in row["last_error"] and row["change"] is None


@pytest.mark.one_store
def test_a_page_that_waits_apologises_or_lost_a_post_is_not_taken_for_read(picky, web, monkeypatch):
    monkeypatch.setattr("pickytui.engine.browser.page_ready._PATIENCE", 1)
    own, post = f'<main><p>{words(1)}</p><div id="root"></div></main>', '{method: "POST", body: "q=1"}'
    slices = """root.textContent = "Loading…"; const end = Date.now() + 700, channel = new MessageChannel();
        channel.port1.onmessage = () => Date.now() < end ? channel.port2.postMessage(0) : root.textContent = "Here";
        channel.port2.postMessage(0)"""
    codes = {
        "/slow": slices,
        "/stuck": 'root.textContent = "Loading…"',
        "/unseen": 'root.innerHTML = "<p hidden>Loading…</p>"',
        "/sorry": 'root.textContent = "Something went wrong."; throw Error("bad")',
        "/refused": f'fetch("/find", {post}).catch(() => root.textContent = "No results")',
        "/counted": f'fetch("/collect", {post}).catch(() => 0)',
        "/allowed": f'root.textContent = await (await fetch("/search", {post})).text()',
    }
    site = web.site({path: scripted(code, own) for path, code in codes.items()} | {"/search": text("Found")})
    picky.crawl(*(site.url + path for path in codes), "--render", "always", "--allow-action", "/search$")
    rows = {row["url"].removeprefix(site.url): row for row in picky("export", "--text").records}
    assert {path for path, row in rows.items() if row["reason_code"] == "render"} == {"/stuck", "/sorry", "/refused"}
    assert "--allow-action" in rows["/refused"]["reason"] and rows["/slow"]["text"].endswith("Here")
    assert rows["/allowed"]["text"].endswith("Found") and [one.body for one in site.log if one.body] == [b"q=1"]


@pytest.mark.one_store
def test_a_script_that_varies_by_origin_is_kept_for_each(picky, web):
    def answer(visit):
        return script('root.textContent = "Ferry"', access_control_allow_origin=visit.headers["origin"], vary="origin")

    cdn = web.site({"/app.js": answer})
    page = scripted(f'import "{cdn / "app.js"}"')
    sites = [web.site({"/": page, "/2": page}) for _ in range(2)]
    picky.crawl(*(site / path for site in sites for path in ("", "2")), "--render", "always")
    assert all("Ferry" in row["text"] for row in picky("export", "--text").records) and len(cdn.asked()) == 2


@pytest.mark.one_store
def test_only_the_named_button_is_clicked_and_only_while_the_page_grows(picky, web):
    code = """let n = 0; buy.onclick = () => fetch("/bought");
        more.onclick = async () => root.innerHTML += await (await fetch(`/more?n=${++n}`)).text()"""
    before = f'<main><p>{words(1)}</p><div id="root"></div><button id="buy">Buy</button><a id="more" href="/2">More</a>'
    parts = {f"/more?n={number}": text(f"<p>item{number}</p>" * (number < 11)) for number in range(1, 13)}
    site = web.site({"/": scripted(code, before), **parts})
    picky.crawl(site.url, "--click", "#more", "--max-depth", 0)
    (row,) = picky("export", "--text", "--where", "state:fetched").records
    assert "item10" in row["text"] and not row["reason"] and site.asked() == ["/", *list(parts)[:11]]
