"""Whose fault a failure is: the URL's, its host's, or our own network's."""

import pytest

from tests.support.running import closed_port
from tests.support.web import HANG_UP, html, one_by_one, status, words


def chain(length):
    paths = ["/", *(f"/p/{number}" for number in range(1, length))]
    return {path: html(*paths[place + 1 : place + 2], text=words(path)) for place, path in enumerate(paths)}


@pytest.mark.parametrize(("failure", "retries"), [(HANG_UP, 0), (status(502), 1), (status(500), 2), (status(429), 0)])
def test_an_outage_loses_nothing_however_short_the_queue(picky, web, failure, retries):
    pages = chain(6)
    site = web.site(default=lambda visit: failure if "/p/3" in site.asked() else pages.get(visit.path, status(404)))
    assert "a page that worked fails too" in picky.crawl(site.url, "--retries", retries, code=3).err
    site.pages = pages
    picky.crawl()
    assert (picky.status()["fetched"], picky.status()["failed"]) == (6, 0)


def test_many_broken_pages_are_no_outage_and_cost_few_probes(picky, web):
    bad, good = [f"/bad/{n}" for n in range(150)], [f"/good/{n}" for n in range(5)]
    site = web.site({"/": html(*bad, *good), "/robots.txt": status(404)}, default=status(500))
    site.pages |= dict.fromkeys(good, html())
    picky.crawl(site.url, "--retries", 1)
    assert (picky.status()["fetched"], picky.status()["failed"]) == (6, 150)
    assert len(site.asked()) < 6 + 2 * 150 + 45


@pytest.mark.parametrize("is_our_network", [True, False])
def test_an_outside_site_is_called_dead_only_while_others_answer(picky, web, is_our_network):
    dead = f"http://dead.localhost:{closed_port()}/"
    site = web.site({"/": html(dead)})
    site.default = lambda _visit: HANG_UP if is_our_network and site.asked() else status(404)
    said = picky.crawl(site.url, "--check-external", "--retries", 0, code=3 if is_our_network else 0).err
    broken = [row["url"] for row in picky("report", "broken", "--format", "jsonl").records if row["status"] is None]
    assert ("our own network may be down" in said, picky.status()["failed"]) == (is_our_network, 1 - is_our_network)
    assert broken == ([] if is_our_network else [dead])


def test_a_page_that_worked_and_then_broke_holds_no_host(picky, web):
    pages = {"/": html("/a", "/b"), "/a": html(), "/b": one_by_one(html("/bad"), status(503)), "/bad": status(503)}
    site = web.site(pages)
    picky.crawl(site.url, "--retries", 0, "--per-host", 1)
    assert site.asked()[-3:] == ["/bad", "/b", "/a"]
    assert site.log[-1].headers["cache-control"] == "no-cache"


def test_good_probes_earlier_do_not_hide_a_later_outage(picky, web):
    pages = chain(5) | {"/p/1": html("/x", "/y", "/z", "/p/2"), "/robots.txt": status(404)}
    site = web.site(default=lambda visit: status(500) if "/p/4" in site.asked() else pages.get(visit.path, status(500)))
    picky.crawl(site.url, "--retries", 0, "--per-host", 1, code=3)
    assert picky.rows()[site / "p/4"]["state"] == "queued"


def test_a_page_from_a_cache_does_not_vouch_for_its_host(picky, web):
    pages = {"/": html("/a"), "/a": html("/b"), "/b": html("/c", age="40"), "/robots.txt": status(404)}
    site = web.site(
        default=lambda visit: status(503) if "/c" in site.asked() and visit.path != "/b" else pages[visit.path]
    )
    picky.crawl(site.url, "--retries", 0, code=3)


def test_a_probe_asks_for_nothing_that_is_excluded_by_now(picky, web):
    site = web.site({"/": html("/a", "/bad"), "/a": html(), "/bad": status(503)})
    picky.crawl(site.url, "--max-pages", 2, "--per-host", 1)
    picky.crawl("--max-pages", 9, "--exclude", "/a$", "--retries", 0)
    assert site.asked() == ["/", "/a", "/bad"]


def test_a_url_that_always_says_retry_after_fails_in_the_end(picky, web):
    site = web.site({"/": html("/a"), "/a": html("/busy"), "/busy": status(503, retry_after="1")})
    picky.crawl(site.url, "--retries", 0)
    assert site.asked() == ["/", "/a", "/busy", "/a"]
