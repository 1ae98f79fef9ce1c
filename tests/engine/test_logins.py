"""TLS, and secrets: who receives them, and where they must never show."""

import os
import ssl
from base64 import b64encode
from pathlib import Path

import pytest
import trustme

from pickytui.store import queries
from tests.support.running import DB
from tests.support.web import branching, html, moved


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


def test_the_environment_lends_no_proxy_and_no_login(picky, web, monkeypatch):
    site, proxy = web.site({"/": html()}), web.site()
    Path("netrc").write_text("default login ann password pw\n")
    monkeypatch.setenv("NETRC", "netrc")
    monkeypatch.setenv("http_proxy", proxy.url)
    picky.crawl(site.url)
    assert "authorization" not in site.visit("/").headers
