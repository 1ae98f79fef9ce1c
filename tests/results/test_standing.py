"""The words for how a crawl and its hosts stand."""

import pytest

from pickytui.results.status.alerts import troubled_hosts
from pickytui.results.status.standing import seconds_left
from pickytui.results.status.upcoming import upcoming
from pickytui.store import queries
from pickytui.store.commands.steps import apply_step
from pickytui.store.crawl import Crawl
from tests.support.running import closed_port, wait_for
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
        ({"/": html(*MANY), **dict.fromkeys(MANY, status(401))}, [], "logged out", "401 Unauthorized, 12 of 13"),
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
        assert {row.url for row in queries.urls_of_error(crawl.db, causes[0])} == {site / "gone" for site in sites}
    assert picky("retry", "--host", sites[0].host).out == "queued 1 failed URL again; left alone: 1 URL not found\n"
    assert picky("retry").out == "queued 1 failed URL again; left alone: 2 URLs not found\n"
    assert "queued 2 failed URLs" in picky("retry", "--where", "status:404").out


def test_what_comes_next_takes_turns_by_each_hosts_delay(picky):
    with Crawl(picky.db, create=True) as crawl:
        crawl.add(*(f"http://{host}.localhost/{n}" for host in ("slow", "fast", "paused") for n in range(9)))
        crawl.set_host("slow.localhost", delay=2.5)
        crawl.pause("paused.localhost")
        turns = upcoming(crawl, crawl.status(), 100, 6)
    assert {turn.row.url[7] for turn in turns[:2]} == {"s", "f"} and turns[1].at == 100
    assert [(turn.row.url[7], turn.at) for turn in turns[2:]] == [("f", 101), ("f", 102), ("s", 102.5), ("f", 103)]


def test_a_site_that_starts_to_refuse_everything_is_held_and_loses_no_url(picky, web):
    pages, limit = branching(60), 12
    site = web.site(default=lambda visit: status(403) if len(site.log) > limit else pages.get(visit.path, status(404)))
    picky.crawl(site.url, code=3)
    said = picky.status()
    assert (said["condition"], said["failed"]) == ("turned away", 0) and len(site.log) < 25
    limit = 1000
    picky("retry")
    picky.crawl()
    assert picky.status()["fetched"] == 60


def test_a_dead_port_is_named_beside_a_live_one(picky, web):
    site, port = web.site({"/": html()}), closed_port()
    picky.crawl(site.url, f"http://{site.host}:{port}/", "--retries", 0, code=3)
    assert f"port {port}: could not connect" in picky.status()["cause"]


def test_a_dead_link_makes_no_outside_host_a_host_in_trouble(picky, web):
    picky.crawl(web.site({"/": html(web.site() / "gone")}).url, "--check-external")
    with picky.open() as crawl:
        assert crawl.status().failed == 1 and not troubled_hosts(crawl, crawl.status(), crawl.db.now())


@pytest.mark.contract
def test_a_second_job_on_a_finished_crawl_reads_what_the_first_left_out(picky, web):
    site = web.site({"/": served('<img src="/gone.png"><img src="/a.png">', "text/html"), "/a.png": text("png")})
    picky.crawl(site.url)
    picky.crawl(site.url, "--preset", "links")
    assert "gone.png" in picky("report", "broken", code=None).out
    picky.crawl(site.url, "--preset", "archive")
    with picky.open() as crawl:
        assert crawl.find(site / "a.png").state == "fetched" and "/sitemap.xml" in site.asked()


def test_a_new_password_tries_again_what_answered_401(picky, web):
    site = web.site({"/": lambda visit: html() if "authorization" in visit.headers else status(401)})
    picky.crawl(site.url, code=None)
    picky.crawl("--auth", "reader:secret")
    assert picky.status()["fetched"] == 1


def test_a_stored_pattern_that_looks_like_a_glob_does_not_stand_in_the_way(picky, web):
    picky.crawl(web.site({"/": html()}).url)
    with picky.open() as crawl:
        apply_step(crawl.db, ("settings", {"exclude": ["/blog/*/print"]}))
        crawl.exclude("/tag/")
        assert crawl.settings().exclude == ("/blog/*/print", "/tag/")
