"""Public pages cannot lead the crawler to private addresses. Only loopback is ever connected to."""

import pytest

from pickytui.engine.http import connections
from tests.support.web import html, moved

pytestmark = pytest.mark.one_store


@pytest.fixture
def public(web, dns, monkeypatch):
    """A site whose address counts as public. The resolver gives inner.test another spelling of loopback."""
    addresses = {"public.test": "127.0.0.1", "inner.test": "127.1"}

    async def look_up(host):
        return [addresses[host]]

    monkeypatch.setattr(connections, "look_up", look_up)
    monkeypatch.setattr(connections, "is_private", lambda address: address != "127.0.0.1")
    dns["127.1"] = "127.0.0.1"
    return web.site(host="public.test")


@pytest.fixture
def inner(web, public):
    by_address, by_name = (web.site(host=host, default=html()) for host in ("127.0.0.1", "inner.test"))
    spellings = [f"http://{host}:{web.port}/{host}" for host in ("2130706433", "0x7f.1", "[::ffff:127.0.0.1]")]
    public.pages |= {"/": html(by_name / "link", "/away", *spellings), "/away": moved(by_address / "redirect")}
    return by_address, by_name


def test_links_redirects_and_dns_are_all_guarded(picky, public, inner):
    picky.crawl(public.url, "--scope", "all")
    assert [site.log for site in inner] == [[], []]
    assert list(picky.reasons().values()) == ["private"] * 5


def test_robots_txt_cannot_redirect_there_either(picky, public, inner):
    public.pages["/robots.txt"] = moved(inner[0] / "robots.txt")
    picky.crawl(public.url, "--retries", 0, code=3)
    assert inner[0].log == []


def test_the_guard_can_be_lifted(picky, public, inner):
    picky.crawl(public.url, "--scope", "all", "--exclude", "::ffff|inner")
    picky.crawl("--allow-private")
    assert "/redirect" in inner[0].asked()


def test_a_private_seed_opens_no_door_for_public_pages(picky, public, inner):
    inner[0].pages["/"] = html("/own")
    picky.crawl(public.url, inner[0].url, "--scope", "all")
    assert inner[0].asked() == ["/", "/own"]
