"""TLS, and secrets: who receives them, and where they must never show."""

import hashlib
import os
import re
import ssl
from base64 import b64encode
from pathlib import Path

import pytest
import trustme

from pickytui.store import queries
from tests.support.running import DB
from tests.support.web import branching, html, moved, smallest_gap, status

pytestmark = pytest.mark.one_store


@pytest.fixture
def certified(picky):
    """Gives a server context for a name. Its authority is in ca.pem."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")

    def context_for(name):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return context

    return context_for


@pytest.mark.parametrize(
    ("name", "flags", "accepted"),
    [
        ("safe.localhost", [], False),
        ("safe.localhost", ["--ca-file", "ca.pem"], True),
        ("other.localhost", ["--ca-file", "ca.pem"], False),
        ("other.localhost", ["--insecure"], True),
    ],
)
def test_certificates_are_checked(picky, web, certified, name, flags, accepted):
    site = web.site(branching(3), host="safe.localhost", tls=certified(name))
    said = picky.crawl(site.url, *flags, code=0 if accepted else 1).err
    assert len(site.asked()) == (3 if accepted else 0)
    assert ("bad certificate" in said) != accepted


def test_an_https_page_is_not_named_to_a_plain_one(picky, web, certified):
    plain = web.site({"/": html()}, host="safe.localhost")
    secure = web.site({"/": html(plain.url)}, host="safe.localhost", tls=certified("safe.localhost"))
    picky.crawl(secure.url, "--ca-file", "ca.pem", "--auth", "ann:pw")
    assert not {"referer", "authorization"} & set(plain.visit("/").headers)


@pytest.mark.parametrize("way", ["header", "auth", "everywhere", "cookies"])
def test_a_login_for_an_https_host_never_goes_over_http(picky, web, certified, way):
    plain = web.site({"/linked": status(401), "/moved": html()}, host="safe.localhost")
    pages = {"/": html(plain / "linked", "/away", set_cookie="sid=1"), "/away": moved(plain / "moved")}
    secure = web.site(pages, host="safe.localhost", tls=certified("safe.localhost"))
    Path("cookies.txt").write_text("safe.localhost\tFALSE\t/\tFALSE\t0\tjar\t1\n")
    flags = {
        "header": ("--header", "safe.localhost=Authorization: Bearer k"),
        "auth": ("--auth", "safe.localhost=ann:pw"),
        "everywhere": ("--header", "*=Authorization: Bearer k"),
        "cookies": ("--cookies", "cookies.txt"),
    }[way]
    picky.crawl(secure.url, "--ca-file", "ca.pem", *flags, "--max-pages", 1)
    picky.crawl("--max-pages", "none")
    assert {"authorization", "cookie"} & set(secure.log[0].headers)
    assert set(plain.asked()) == {"/linked", "/moved"}
    assert [visit.path for visit in plain.log if {"authorization", "cookie"} & set(visit.headers)] == []


def test_a_seed_on_http_keeps_its_login_although_the_host_has_https_too(picky, web, certified):
    secure = web.site(default=html(), host="safe.localhost", tls=certified("safe.localhost"))
    plain = web.site({"/": html(secure.url, "/a"), "/a": html("/b"), "/b": html()}, host="safe.localhost")
    picky.crawl(plain.url, "--ca-file", "ca.pem", "--auth", "safe.localhost=ann:pw")
    assert secure.asked() and "authorization" in plain.visit("/b").headers


def test_digest_is_answered_in_a_turn_of_its_own(picky, web):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def answer(visit):
        sent = dict(re.findall(r'(\w+)="?([^",]*)', visit.headers.get("authorization", "")))
        secret, asked = md5("ann", "docs", "pw"), md5("GET", visit.path)
        if sent.get("response") == md5(secret, "n", sent.get("nc", ""), sent.get("cnonce", ""), "auth", asked):
            return html("/a?b=%C3%A4", text=visit.path)
        return status(401, www_authenticate='Digest realm="docs", nonce="n", qop="auth"')

    site = web.site({"/robots.txt": status(404)}, default=answer)
    picky.crawl(site.url, "--auth", "ann:pw", delay=0.05)
    assert site.asked() == ["/", "/", "/a?b=%C3%A4"] and picky.status()["fetched"] == 2
    assert smallest_gap(site) >= 0.05
    assert "login" in picky.run("crawl", site.url, "--auth", "ann:no", "--db", "b.db", "--delay", 0, code=None).err


@pytest.mark.parametrize(("host", "is_sent"), [("dev.localhost", True), ("127.0.0.1", True), ("plain.test", False)])
def test_only_loopback_gets_a_secure_cookie_over_http(picky, web, dns, host, is_sent):
    dns["plain.test"] = "127.0.0.1"
    site = web.site({"/": html("/in", set_cookie="sid=1; Secure"), "/in": html()}, host=host)
    picky.crawl(site.url)
    assert ("cookie" in site.visit("/in").headers) == is_sent


def test_secrets_reach_only_their_hosts_and_are_never_shown(picky, web):
    other = web.site(default=html())
    login = other.url.replace("//", "//eve:found@") + "/linked"
    site = web.site({"/": html("/away", login, set_cookie="sid=s3cret"), "/away": moved(other / "landing")})
    Path("cookies.txt").write_text(f"# Netscape\r\n#HttpOnly_{site.host}\tFALSE\t/\tFALSE\t0\tjar\ts3cret\r\n")
    flags = ("--header", "X-Key: s3cret", "--header", f"{other.host}=X-Own: yes", "--cookies", "cookies.txt")
    shown = picky.crawl(site.url.replace("//", "//ann:s3cret@"), "--scope", "all", *flags)[1:]

    sent = site.visit("/").headers
    assert (sent["x-key"], sent["cookie"]) == ("s3cret", "jar=s3cret")
    assert sent["authorization"] == "Basic " + b64encode(b"ann:s3cret").decode()
    assert len(other.asked()) == 2
    for visit in other.log:
        assert visit.headers["x-own"] == "yes"
        assert not {"x-key", "cookie", "authorization"} & set(visit.headers)

    for command in (["export"], ["status"], ["status", "--json"], ["set"], ["why", site.url]):
        shown += picky(*command)[1:]
    with picky.open() as crawl:
        shown += (
            str(list(queries.events(crawl.db))),
            queries.headers(crawl.db, queries.known(crawl.db, site.url)),
            repr(crawl.status()),
        )
    assert "s3cret" not in "".join(shown)
    assert picky.db != DB or os.stat(DB).st_mode & 0o777 == 0o600


def test_a_seed_added_later_gets_no_earlier_login(picky, web):
    first, second = web.site({"/": html()}), web.site({"/": html()})
    picky.crawl(first.url, "--auth", "ann:pw")
    picky.crawl(second.url)
    assert "authorization" not in second.visit("/").headers


def test_the_environment_lends_no_login(picky, web, monkeypatch):
    site = web.site({"/": html()})
    Path("netrc").write_text("default login ann password pw\n")
    monkeypatch.setenv("NETRC", "netrc")
    picky.crawl(site.url)
    assert "authorization" not in site.visit("/").headers
