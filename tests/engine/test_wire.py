"""What goes over the wire: cookies, the Referer, kept connections, encodings and TLS."""

import gzip
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
import trustme

import pickytui
from tests.support.programs import program
from tests.support.web import HANG_UP, html, moved, one_by_one, served, text, wire

pytestmark = pytest.mark.one_store


def test_cookies_come_back_as_a_browser_sends_them(picky, web):
    given = [
        "long=" + "y" * 4000,
        "same=root",
        "same=deep; Path=/a",
        "wide=1; Domain=.Shop.Example.TEST",
        "old=1",
        "old=2; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
        "kept=1; Expires=Thu, 01 Jan 1970 00:00:00 GMT; Max-Age=600",
    ]
    head = "".join(f"Set-Cookie: {one}\r\n" for one in given).replace("Example.TEST", "LocalHost")
    home = wire(f"HTTP/1.1 302 X\r\nLocation: /a/b\r\n{head}\r\n".encode())
    site = web.site({"/": home, "/a/b": html()}, host="www.shop.localhost")
    picky.crawl(site.url)
    first, *rest = site.visit("/a/b").headers["cookie"].split("; ")
    assert (first, set(rest)) == ("same=deep", {given[0], "same=root", "wide=1", "kept=1"})


@pytest.mark.parametrize(("host", "expires", "said"), [("a.localhost", 5, "expired"), ("b.test", 0, "for b.test")])
def test_a_cookie_file_with_nothing_usable_gets_a_warning(picky, web, host, expires, said):
    Path("cookies.txt").write_text(f"{host}\tFALSE\t/\tFALSE\t{expires}\tsid\t1\n")
    assert said in picky.crawl(web.site({"/": html()}, host="a.localhost").url, "--cookies", "cookies.txt").err


@pytest.mark.parametrize(
    ("page", "flags", "inside", "outside"),
    [
        ({}, [], "whole", "origin"),
        ({}, ["--full-referer"], "whole", "whole"),
        ({}, ["--full-referer", "--auth", "a:b"], "whole", "origin"),
        ({"referrer_policy": "unknown, no-referrer"}, ["--full-referer"], None, None),
        ({"referrer_policy": "unsafe-url", "head": '<meta name="referrer" content="origin">'}, [], "origin", "origin"),
    ],
)
def test_the_referer_follows_the_policy(picky, web, page, flags, inside, outside):
    other = web.site(default=html())
    silent = '<a href="/silent" rel="NoOpener noreferrer">a</a>'
    site = web.site(
        {"/plan?k=1": html("/in", "/hop", text=silent, **page), "/hop": moved(other / "out")}, default=html()
    )
    picky.crawl(site / "plan?k=1", "--check-external", *flags)
    names = {site / "plan?k=1": "whole", site / "": "origin", None: None}
    visits = (site.visit("/in"), other.visit("/out"), site.visit("/silent"))
    assert [names[visit.headers.get("referer")] for visit in visits] == [inside, outside, None]


@pytest.mark.parametrize(("timeout", "connections"), [(60, 1), (0, 3)])
def test_a_connection_is_kept_only_as_long_as_the_server_says(picky, web, timeout, connections):
    site = web.site(default=html("/a", keep_alive=f"max=9, timeout={timeout}"))
    picky.crawl(site.url)
    assert len({visit.port for visit in site.log}) == connections


@pytest.mark.one_store
def test_a_slow_crawl_keeps_its_connection(picky, web):
    site = web.site(default=html())
    picky("crawl", site.url, "--delay", 4.5)
    assert len(site.log) == 2 and len({visit.port for visit in site.log}) == 1


@pytest.mark.one_store
def test_only_so_many_connections_stay_idle(picky, web, monkeypatch):
    monkeypatch.setattr("pickytui.engine.http.connector._SHORT_IDLE", 0)
    monkeypatch.setattr("pickytui.engine.http.connector._MOST_LONG_IDLE", 0)
    other = web.site(default=html())
    site = web.site({"/": html(other / "page", "/next"), "/robots.txt": html()}, default=html())
    pickytui.crawl(site.url, db=picky.db, delay=1.1, scope="all").run()
    assert len({visit.port for visit in site.log}) > 1


def test_a_kept_connection_that_closes_costs_no_attempt(picky, web):
    site = web.site({"/": html("/a"), "/a": one_by_one(HANG_UP, html())})
    picky.crawl(site.url, "--retries", 0)
    assert [(row["state"], row["attempts"]) for row in picky.rows().values()] == [("fetched", 1)] * 2


def test_an_empty_query_a_packed_transfer_and_a_named_download(picky, web):
    packed = gzip.compress(b"<title>Unpacked</title>")
    head = b"HTTP/1.1 200 X\r\nContent-Type: text/html\r\nTransfer-Encoding: gzip, chunked\r\n\r\n"
    pages = {
        "/": html("/q?", "/packed", "/get?id=1", "/get?id=2"),
        "/q?": html(),
        "/packed": wire(head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)),
        "/get?id=1": served(
            "x", "application/octet-stream", content_disposition="attachment; filename*=UTF-8''%C3%A4.PNG"
        ),
        "/get?id=2": served("x", "application/force-download", content_disposition='attachment; filename="a.zip"'),
    }
    site = web.site(pages)
    picky.crawl(site.url, "--types", "png")
    assert (picky.reasons(site), picky.rows(site)["/packed"]["title"]) == ({"/get?id=2": "type"}, "Unpacked")


def test_a_refusal_is_seen_beside_an_address_that_is_unreachable(picky, monkeypatch):
    async def look_up(_host):
        return ["::1", "127.0.0.1"]

    def connect(self, address):
        raise OSError(101 if self.family == socket.AF_INET6 else 111, "no")

    monkeypatch.setattr("pickytui.engine.http.connections.look_up", look_up)
    monkeypatch.setattr(socket.socket, "connect", connect)  # Port 443 is not ours to use.
    picky.crawl("site.test", "--retries", 0, code=1)
    assert picky.reasons() == {"https://site.test/": "no-https"} and "http://site.test/" in picky.rows()


def tls_site(web, authority, *, ciphers=None, with_chain=True):
    context, issued = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        authority.issue_cert("a.localhost", key_type=trustme.KeyType.RSA),
    )
    Path("server.pem").write_bytes(
        issued.private_key_and_cert_chain_pem.bytes()
        if with_chain
        else issued.private_key_pem.bytes() + issued.cert_chain_pems[0].bytes()
    )
    context.load_cert_chain("server.pem")
    if ciphers:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
    return web.site({"/": html()}, host="a.localhost", tls=context)


@pytest.mark.parametrize("ciphers", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA"])
def test_insecure_reaches_old_servers(picky, web, ciphers):
    site = tls_site(web, trustme.CA(), ciphers=ciphers)
    picky.crawl(site.url, "--insecure")
    assert site.asked() == ["/"]


@pytest.mark.one_store
def test_the_command_trusts_the_systems_authorities(picky, web, monkeypatch):
    (root := trustme.CA()).cert_pem.write_to_path("system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
    site = tls_site(web, root)
    assert picky.start(site.url).wait(60) == 0 and site.asked() == ["/"]


@pytest.mark.one_store
def test_a_hook_that_imports_aiohttp_late_trusts_them_too(picky, web, monkeypatch):
    (root := trustme.CA()).cert_pem.write_to_path("system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
    root.issue_cert("127.0.0.1").configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    other = web.site(default=html(), host="127.0.0.1", tls=context)
    post = f"async with aiohttp.request('POST', '{other.url}'): pass"
    Path("hooks.py").write_text(f"async def visit(page):\n    import aiohttp\n    {post}\n")
    assert picky.start(web.site({"/": html()}).url, "--hooks", "hooks.py").wait(60) == 0
    assert other.asked("POST") == ["/"]


def test_a_missing_intermediate_certificate_is_named(picky, web):
    (root := trustme.CA()).cert_pem.write_to_path("ca.pem")
    site = tls_site(web, root.create_child_ca(), with_chain=False)
    assert "intermediate certificate" in picky.crawl(site.url, "--ca-file", "ca.pem", code=1).err


def test_a_home_made_authority_is_accepted(picky, web):
    def openssl(command):
        subprocess.run([program("openssl"), *command.split()], check=True, capture_output=True)

    Path("names").write_text("subjectAltName=DNS:a.localhost")
    openssl("req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=Home")  # It has no key usage.
    openssl("req -newkey rsa:2048 -nodes -keyout a.key -out a.csr -subj /CN=a.localhost")
    openssl("x509 -req -in a.csr -CA ca.pem -CAkey ca.key -CAcreateserial -extfile names -out a.pem")
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("a.pem", "a.key")
    site = web.site({"/": html()}, host="a.localhost", tls=context)
    picky.crawl(site.url, "--ca-file", "ca.pem")
    assert site.asked() == ["/"]


def test_the_pickybot_preset_obeys_a_group_for_either_name(picky, web):
    robots = text(
        "User-agent: PickyBot\nDisallow: /a\n\nUser-agent: pickytui\nDisallow: /b\n\nUser-agent: *\nDisallow: /"
    )
    site = web.site({"/robots.txt": robots, "/": html("/a", "/b", "/c")}, default=html())
    picky.crawl(site.url, "--preset", "pickybot", "--fallback-delay", 0)
    assert site.asked() == ["/", "/c"]


def test_the_full_referer_yields_to_any_stated_policy_also_of_a_redirect(picky, web):
    other = web.site(default=html())
    silent = f'<a rel="NoReferrer" href="{other / "silent"}">a</a>'
    pages = {
        "/": html(other / "usual", "/hop", text=silent, referrer_policy="strict-origin-when-cross-origin"),
        "/hop": moved(other / "hopped", referrer_policy="no-referrer"),
    }
    site = web.site(pages | {"/?k=1": pages["/"]})
    picky.crawl(site / "?k=1", "--check-external", "--full-referer")
    told = [other.visit(path).headers.get("referer") for path in ("/usual", "/silent", "/hopped")]
    assert told == [site / "", None, None]
