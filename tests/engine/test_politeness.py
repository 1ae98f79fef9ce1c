"""Judged from the server's side. A gap is only ever checked to be long enough, which load cannot upset."""

import random
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.support.web import HANG_UP, branching, html, moved, one_by_one, smallest_gap, status, text

pytestmark = pytest.mark.one_store


def robots(*lines):
    return {"/robots.txt": text("\n".join(["User-agent: *", *lines]))}


def test_every_kind_of_request_waits_its_turn(picky, web):
    site = web.site({"/robots.txt": moved("/rules.txt"), "/rules.txt": text(""), "/": html("/old", "/flaky")})
    site.pages |= {"/old": moved("/new"), "/new": html(), "/flaky": one_by_one(HANG_UP, status(500), html())}
    picky.crawl(site.url, "--head", "--per-host", 8, delay=0.1)
    assert len(site.log) == 11
    assert smallest_gap(site) >= 0.1


def test_one_second_is_kept_without_flags(picky, web):
    site = web.site({"/": html()})
    picky("crawl", site.url)
    assert smallest_gap(site) >= 1
    assert site.visit("/").headers["user-agent"].startswith("pickytui/")


@pytest.mark.parametrize(
    ("rules", "flags", "delay", "source"),
    [
        (["Crawl-delay: 0.3"], ["--delay", 0.1], 0.3, "Crawl-delay"),
        (["Crawl-delay: 0.1"], ["--delay", 0.3], 0.3, "--delay"),
        (["Crawl-delay: 9999"], ["--delay", 0, "--max-crawl-delay", 0.3], 0.3, "Crawl-delay capped"),
        ([], ["--delay", 0, "--fallback-delay", 0.3], 0.3, "fallback"),
        (["Crawl-delay: 0.2"], ["--delay", 0, "--fallback-delay", 0.5], 0.2, "Crawl-delay"),
        ([], ["--delay", 0.2, "--jitter"], 0.2, "--delay"),
    ],
)
def test_the_delay_and_its_source(picky, web, rules, flags, delay, source):
    site = web.site(robots(*rules) | branching(3))
    picky("crawl", site.url, *flags)
    (host,) = picky.status()["host_states"]
    assert (host["delay"], host["delay_source"]) == (delay, source)
    assert smallest_gap(site) >= delay


def test_a_waiting_host_holds_no_slot(picky, web):
    slow, quick = web.site(robots("Crawl-delay: 50") | branching(3)), web.site(branching(20))
    picky.crawl(slow.url, quick.url, "--concurrency", 1, "--max-pages", 20)
    assert (len(slow.asked()), len(quick.asked())) == (0, 20)


@pytest.mark.parametrize(
    ("flags", "most"), [([], 1), (["--per-host", 3], 3), (["--per-host", 9, "--concurrency", 2], 2)]
)
def test_requests_at_once_are_limited(picky, web, flags, most):
    site = web.site({"/": html(*(f"/{n}" for n in range(9)))}, default=html(after=0.4))
    picky.crawl(site.url, *flags)
    assert max(sum(o.started <= v.started < o.ended for o in site.log) for v in site.log) == most


@pytest.mark.parametrize(("share", "names"), [("domain", ("a.one", "b.one")), ("ip", ("one", "two"))])
def test_a_delay_can_be_shared(picky, web, share, names):
    sites = [web.site(branching(3), host=f"{name}.localhost") for name in names]
    picky.crawl(*(site.url for site in sites), "--share-delay", share, delay=0.1)
    assert smallest_gap(*sites) >= 0.1


def test_two_ports_of_a_host_share_its_delay(picky, web):
    sites = [web.site(branching(3), host="one.localhost", port=web.listen()) for _ in range(2)]
    picky.crawl(*(site.url for site in sites), delay=0.1)
    assert smallest_gap(*sites) >= 0.1
    assert [site.counts()["/robots.txt"] for site in sites] == [1, 1]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(picky, web, as_date):
    then = time.time() - 3600  # The server's clock is wrong.
    wait = formatdate(then + 2, usegmt=True) if as_date else 2
    busy = status(429, retry_after=wait, date=formatdate(then, usegmt=True))
    site = web.site({"/": html("/a", "/b"), "/a": one_by_one(busy, html()), "/b": html()})
    picky.crawl(site.url)
    assert site.log[3].started - site.log[2].ended >= 2
    assert picky.status()["fetched"] == 3


@pytest.mark.contract
def test_a_long_retry_after_ends_a_headless_crawl_and_outlives_it(picky, web):
    site = web.site({"/": html("/a", "/b"), "/a": status(503, retry_after=3600)})
    assert "Retry-After" in picky.crawl(site.url, code=3).err
    picky.crawl(site.url, code=3)
    assert site.asked() == ["/", "/a"]


def test_strain_slows_a_host_and_success_brings_it_back(picky, web):
    pages = branching(12)
    site = web.site(pages | {"/page-1": one_by_one(status(429), pages["/page-1"])})
    picky.crawl(site.url)
    assert site.log[3].started - site.log[2].ended >= 0.5
    assert picky.status()["host_states"][0]["delay"] == 0


@pytest.mark.contract
def test_a_host_that_stays_down_behind_a_cached_home_page_is_held_with_its_queue(picky, web):
    site = web.site({"/": html(*(f"/{n}" for n in range(40)))}, default=status(502))
    site.pages["/robots.txt"] = status(404)
    assert "502" in picky.crawl(site.url, code=3).err
    assert len(site.asked()) < 12
    assert picky.status()["queued"] == 40
    site.default = html()
    picky.crawl(site.url)
    assert picky.status()["fetched"] == 41


def test_a_run_of_broken_urls_does_not_hold_a_healthy_host(picky, web):
    broken = {f"/broken-{letter}": status(502) for letter in "abcdefg"}
    site = web.site({"/": html(*broken, *(f"/{n}" for n in range(20))), **broken}, default=html())
    picky.crawl(site.url, "--retries", 0)
    assert (picky.status()["fetched"], picky.status()["failed"]) == (21, 7)


@pytest.mark.contract
def test_the_first_request_after_a_restart_waits(picky, web):
    site = web.site(branching(2))
    picky.crawl(site.url, "--max-pages", 1, delay=0.7)
    picky.crawl(site.url, "--max-pages", 2, delay=0.7)
    assert [visit.path for visit in site.log] == ["/robots.txt", "/", "/page-1"]
    assert smallest_gap(site) >= 0.7


@pytest.mark.parametrize("seed", range(2))
def test_no_mix_of_outcomes_breaks_a_delay(picky, web, seed):
    chance = random.Random(seed)
    troubles = [HANG_UP, status(500), status(404), moved("/page-2"), moved("/elsewhere"), html(after=2), status(503)]

    def unreliable(page):
        return one_by_one(chance.choice(troubles), page) if chance.random() < 0.4 else page

    sites = [web.site({path: unreliable(page) for path, page in branching(8).items()}) for _ in range(8)]
    picky.crawl(*(site.url for site in sites), "--timeout", 0.5, "--per-host", 4, "--max-time", 4, delay=0.08)
    for site in sites:
        starts = [visit.started for visit in site.log]
        assert min(later - earlier for earlier, later in pairwise(starts)) >= 0.08
