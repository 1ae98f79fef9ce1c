"""The words for how a crawl and its hosts stand."""

import pytest

from pickytui.results.status.standing import seconds_left
from pickytui.results.status.upcoming import upcoming
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from tests.support.running import wait_for
from tests.support.web import branching, html, moved, served, status, text

FORM = served('<form method="post"><input name="user"><input type="password" name="pass"></form>', "text/html")
MANY = [f"/{name}" for name in "abcdefghijkl"]


@pytest.mark.parametrize(
    ("pages", "flags", "condition", "cause"),
    [
        ({"/": html("/gone")}, [], "finished", ""),
        ({"/robots.txt": text("User-agent: *\nDisallow: /")}, [], "refused by robots.txt", "allows no page"),
        ({"/": status(403)}, [], "turned away", "403 Forbidden"),
        ({"/": html(*MANY), **dict.fromkeys(MANY, status(403))}, [], "turned away", "12 of 13 URLs"),
        ({"/": html("/a", "/b"), "/a": status(403), "/b": status(403)}, [], "finished", ""),
        ({"/robots.txt": status(429)}, [], "turned away", "429"),
        ({"/robots.txt": status(503)}, [], "down", "503"),
        ({"/": moved("/login"), "/login": FORM}, [], "logged out", "needs a login"),
        ({}, [], "failed", "404 Not Found"),
        (branching(9), ["--max-pages", 2], "at a limit", "--max-pages 2"),
        (branching(9), ["--max-pages-per-host", 2], "at a limit", "it may have 2 pages"),
    ],
)
def test_the_crawl_and_its_host_say_how_it_ended(picky, web, pages, flags, condition, cause):
    picky.crawl(web.site(pages).url, "--retries", 0, *flags, code=None)
    said = picky.status()
    assert (said["condition"], said["host_states"][0]["state"]) == (condition, condition) and cause in said["cause"]
    assert picky("status").out.count(condition) >= 2


def test_one_host_in_trouble_does_not_speak_for_the_crawl(picky, web):
    picky.crawl(web.site({"/": html()}).url, web.site({"/": status(403)}).url)
    said = picky.status()
    assert said["condition"] == "finished" and [host["state"] for host in said["host_states"]] == [
        "finished",
        "turned away",
    ]


def test_a_pause_that_the_server_asked_for_is_waiting_and_counts_in_the_eta(picky, web):
    site = web.site({"/": html("/a", "/b")}, default=status(429, retry_after="200"))
    site.pages["/robots.txt"] = status(404)
    picky.start(site.url)
    wait_for(lambda: len(site.asked()) > 1 and "Retry-After" in picky.status()["cause"])
    assert picky.status()["condition"] == "waiting"
    with picky.open() as crawl:
        assert seconds_left(crawl, crawl.status(), crawl.db.now(), 100) > 150


def test_errors_are_grouped_across_hosts_and_a_retry_of_all_leaves_what_was_not_found(picky, web):
    sites = [web.site({"/": html("/gone", "/odd"), "/odd": status(501)}) for _ in range(2)]
    picky.crawl(*(site.url for site in sites))
    with picky.open() as crawl:
        causes = queries.by_cause(queries.errors(crawl.db))
        assert [(one.status, one.urls, one.hosts) for one in causes] == [(404, 2, 2), (501, 2, 2)]
        assert [row.url for row in queries.urls_of_error(crawl.db, causes[0])] == [site / "gone" for site in sites]
    assert picky("retry", "--host", sites[0].host).out == "queued 1 failed URL again; left alone: 1 URL not found\n"
    assert picky("retry").out == "queued 1 failed URL again; left alone: 2 URLs not found\n"
    assert "queued 2 failed URLs" in picky("retry", "--where", "status:404").out


def test_what_comes_next_takes_turns_by_each_hosts_delay(picky):
    with Crawl(picky.db, create=True) as crawl:
        crawl.add(*(f"http://{host}.localhost/{n}" for host in ("slow", "fast", "paused") for n in range(9)))
        crawl.set_host("slow.localhost", delay=2.5)
        crawl.pause("paused.localhost")
        turns = upcoming(crawl, crawl.status(), 100, 6)
    assert [(turn.row.url[7], turn.at) for turn in turns] == [
        *(("s", 100), ("f", 100), ("f", 101), ("f", 102), ("s", 102.5), ("f", 103))
    ]
