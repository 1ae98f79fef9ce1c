"""Commands act on a running engine, and work as well with none."""

import time

import pytest

from tests.support.running import wait_for
from tests.support.web import branching, html, status, text


def await_quiet(picky, site):
    """Wait until the engine has nothing in flight, and has left the site alone for 30 of its delays."""
    with picky.open() as crawl:
        wait_for(lambda: time.monotonic() - site.log[-1].started > 0.6 and not crawl.status().active)


def test_pause_resume_and_stop(picky, web):
    site = web.site(branching(2000))
    process = picky.start(site.url, delay=0.02)
    wait_for(site.asked)
    picky("pause")
    await_quiet(picky, site)
    assert picky.status()["state"] == "paused"
    asked = len(site.log)
    picky("resume")
    wait_for(lambda: len(site.log) > asked)
    picky("stop")
    assert process.wait() == 0
    assert picky.status()["state"] == "stopped"
    assert max(site.counts().values()) == 1


def test_one_host_is_paused_sped_up_and_joined_by_another_while_the_crawl_runs(picky, web):
    paused, slow, added = web.site(branching(2000)), web.site(branching(4)), web.site(branching(3))
    process = picky.start(paused.url, slow.url, delay=600)
    wait_for(lambda: paused.log and slow.log)
    picky("pause", "--host", paused.host)
    picky("set", "--delay", 0.01)
    picky("add", added.url)
    wait_for(lambda: len(slow.asked()) == 4 and len(added.asked()) == 3)
    assert paused.asked() == []
    assert "you paused it" in picky("status", "--host", paused.host).out
    picky("drop", "--host", paused.host)
    assert process.wait() == 0
    assert picky.reasons(paused) == {"/": "dropped"}


@pytest.fixture
def begun(picky, web):
    """A crawl that has fetched its first page, with no engine running."""
    site = web.site(branching(4) | {"/robots.txt": text("User-agent: *\nCrawl-delay: 0.05")})
    picky.crawl(site.url, "--max-pages", 1)
    picky("set", "--max-pages", "none")
    return site


def test_a_delay_below_the_sites_own_is_refused(picky, begun):
    assert "Crawl-delay 0.05" in picky("set", "--host", begun.host, "--delay", 0, code=2).err
    picky("set", "--host", begun.host.upper(), "--delay", "2s")
    assert picky.status()["host_states"][0]["delay"] == 2


@pytest.mark.contract
def test_a_url_moves_to_the_front(picky, begun):
    picky("add", "--front", begun / "page-3")
    picky.crawl()
    assert begun.asked()[1] == "/page-3"


@pytest.mark.contract
def test_undo_takes_commands_back_one_by_one(picky, begun):
    states = []
    for command in (["set", "--also-exclude", "page-[12]"], ["add", "other.localhost"], ["drop", "--host", begun.host]):
        states.append(set(picky.rows(where="state:queued")))
        picky(*command)
        assert set(picky.rows(where="state:queued")) != states[-1]
    while states:
        picky("undo")
        assert set(picky.rows(where="state:queued")) == states.pop()


@pytest.mark.contract
def test_retry_takes_a_filter(picky, web):
    site = web.site({"/": html("/gone", "/odd"), "/odd": status(501)})
    picky.crawl(site.url)
    site.pages["/odd"] = site.pages["/gone"] = html()
    assert "1 failed URL" in picky("retry", "--where", "status:5xx").out
    picky.crawl()
    assert picky.reasons(site) == {"/gone": "status"}


def test_an_unknown_host_is_named_with_the_nearest(picky, begun):
    assert f'did you mean "{begun.host}"' in picky("pause", "--host", begun.host[1:], code=2).err
