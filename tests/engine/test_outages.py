"""Whose fault a failure is: the URL's, its host's, or our own network's."""

import pytest

from tests.support.running import closed_port
from tests.support.web import HANG_UP, html, status, words


def chain(length):
    paths = ["/", *(f"/p/{number}" for number in range(1, length))]
    return {path: html(*paths[place + 1 : place + 2], text=words(path)) for place, path in enumerate(paths)}


@pytest.mark.parametrize(("failure", "retries"), [(HANG_UP, 0), (status(502), 1), (status(500), 2)])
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
    assert len(site.asked()) < 6 + 2 * 150 + 15


@pytest.mark.parametrize("is_our_network", [True, False])
def test_an_outside_site_is_called_dead_only_while_others_answer(picky, web, is_our_network):
    dead = f"http://dead.localhost:{closed_port()}/"
    site = web.site({"/robots.txt": status(404)})
    site.default = lambda _visit: HANG_UP if is_our_network and len(site.asked()) > 1 else html(dead)
    said = picky.crawl(site.url, "--check-external", "--retries", 0, code=3 if is_our_network else 0).err
    broken = [row["url"] for row in picky("report", "broken", "--format", "jsonl").records if row["status"] is None]
    assert ("our own network may be down" in said, picky.status()["failed"]) == (is_our_network, 1 - is_our_network)
    assert broken == ([] if is_our_network else [dead])
