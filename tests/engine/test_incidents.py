"""What a recrawl or a watch keeps when the site, and not a page, is in trouble."""

import json
from pathlib import Path

import pytest

from tests.support.running import wait_for
from tests.support.web import html, moved, one_by_one, served, status, text, words

PAGES = [f"/p{number}" for number in range(8)]


class Manual:
    """While `instead` is set, everything but robots.txt answers with it."""

    def __init__(self, web):
        self.instead = None
        self.pages = {path: html("/", "/lost", title=path, text=words(path)) for path in PAGES}
        self.pages |= {"/": html(*PAGES, "/old", title="Home", text=words("/")), "/old": moved("/p1")}
        self.site = web.site({"/robots.txt": status(404)}, default=self._answer)

    def _answer(self, visit):
        answer = self.instead or self.pages.get(visit.path, status(404))
        return answer(visit) if callable(answer) else answer


@pytest.fixture
def manual(picky, web):
    manual = Manual(web)
    picky.crawl(manual.site.url, "--retries", 0)
    return manual


def known(picky):
    """All that the exports and reports say of the site."""
    fields = ("url", "state", "status", "title", "redirect_to", "links", "inlinks", "text")
    rows = [[row[name] for name in fields] for row in picky("export", "--text").records]
    return rows, picky("export", "--format", "chunks").out, picky("report", "broken").out


def changes(picky, site):
    rows = picky("report", "changes", "--format", "jsonl").records
    return {row["url"].removeprefix(site.url): row["change"] for row in rows}


def notice(visit):
    return html(
        title="Back soon", text=f"Sorry, {visit.path} is down for maintenance. You are number {id(visit) % 97}."
    )


@pytest.mark.parametrize(
    "answer",
    [status(403), status(404), html(), served("", "text/html"), moved("/maintenance"), notice],
    ids=["403", "404", "no text", "no bytes", "redirect", "notice"],
)
def test_one_answer_for_most_pages_is_one_event_and_changes_nothing(picky, manual, answer):
    before, manual.instead = known(picky), answer
    said = picky("recrawl", code=3).err
    assert (said.count("incident:"), said.count("error:")) == (1, said.count("/lost: HTTP 404")), said
    assert (known(picky), changes(picky, manual.site)) == (before, {})
    assert picky.rows(manual.site, "visit:failed").keys() >= {"/", *PAGES}

    manual.instead = None
    assert "answer as before" in picky("recrawl").err
    assert (known(picky), changes(picky, manual.site), picky.status()["stale"]) == (before, {}, 0)


def test_an_outage_and_a_stopped_recrawl_shrink_nothing(picky, manual):
    before, manual.instead = known(picky), status(503)
    with picky.open() as crawl:
        crawl.recrawl()
    assert known(picky) == before and picky.status()["queued"] == 11
    picky("recrawl", code=3)
    assert known(picky) == before
    row = picky.rows(manual.site)["/"]
    assert row["last_error"] == "HTTP 503 Service Unavailable" and row["tried_at"] >= row["fetched_at"]


def test_a_page_that_fails_alone_is_kept_and_is_a_broken_link(picky, manual):
    manual.pages["/p2"] = status(500)
    assert "1 URL not brought up to date" in picky("recrawl").err
    assert picky.rows(manual.site, "visit:failed")["/p2"]["title"] == "/p2"
    assert manual.site / "p2" in picky("report", "broken").out
    assert "failed: HTTP 500" in picky("why", manual.site / "p2").out
    manual.pages["/p2"] = html(text="mended")
    assert "queued 1 failed URL again" in picky("retry").out
    picky.crawl()
    assert changes(picky, manual.site) == {"/p2": "changed"} and picky.status()["stale"] == 0


@pytest.mark.parametrize("way", ["it lasts", "the user says so"])
def test_an_event_is_believed_in_the_end(picky, manual, way):
    for path in PAGES[1:]:
        del manual.pages[path]
    picky("recrawl", code=3)
    if way == "it lasts":
        manual.pages |= dict.fromkeys(PAGES[1:], status(410))
        picky("recrawl", code=3)
        picky("recrawl")
    else:
        assert "queued 7 URLs" in picky("retry", "--believe").out
        picky.crawl()
    assert changes(picky, manual.site) == dict.fromkeys(PAGES[1:], "gone")
    assert picky.status()["incidents"] == []


def test_a_few_pages_that_go_are_believed_at_once_and_a_short_lockout_is_not(picky, manual):
    del manual.pages["/p0"]
    manual.site.log.clear()
    picky("recrawl")
    assert changes(picky, manual.site) == {"/p0": "gone"} and set(manual.site.counts().values()) == {1}

    for path in PAGES[-3:]:
        manual.pages[path] = one_by_one(status(403), manual.pages[path])
    picky("recrawl")
    assert changes(picky, manual.site) == {} and picky.status()["stale"] == 0


def test_a_blank_page_is_believed_at_its_third_visit(picky, manual):
    manual.pages["/p3"], found = served("", "text/html"), []
    for _ in range(3):
        picky("recrawl")
        found.append((changes(picky, manual.site), picky.rows(manual.site)["/p3"]["last_error"]))
    assert found == [({}, "answered with a blank page")] * 2 + [({"/p3": "changed"}, None)]


def test_robots_txt_is_read_again_whatever_it_refused(picky, manual, web):
    closed, before = text("User-agent: *\nDisallow: /"), known(picky)
    manual.site.pages["/robots.txt"] = closed
    assert "robots.txt has come to refuse them" in picky("recrawl").err
    assert known(picky) == before
    other = web.site({"/robots.txt": closed, "/": html(text="open now")})
    picky.crawl(other.url)
    manual.site.pages["/robots.txt"] = other.pages["/robots.txt"] = status(404)
    picky("recrawl")
    assert picky.rows(other)["/"]["state"] == "fetched" and picky.status()["stale"] == 0


def test_a_watch_tells_of_a_lockout_once_and_outlives_a_closed_robots_txt(picky, web):
    manual = Manual(web)
    site = manual.site
    with Path("out").open("w") as out:
        picky.spawn("watch", site.url, "--every", "1s", "--delay", 0, "--db", picky.db, stdout=out)
    wait_for(lambda: site.counts()["/p7"] > 1)
    manual.instead = status(403)
    wait_for(lambda: picky.status()["stale"] == 10)
    manual.instead = None
    wait_for(lambda: picky.status()["stale"] == 0)
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /")
    wait_for(lambda: picky.status()["stale"] == 10)
    site.pages["/robots.txt"], manual.pages["/p5"] = status(404), html("/", "/lost", title="/p5", text="Closed.")
    wait_for(lambda: "Closed." in Path("out").read_text())
    told = [(line["change"], line["fields"]) for line in map(json.loads, Path("out").read_text().splitlines())]
    told = [news for news in told if news != ("error", ["site-noindex"])]  # The audit's, if it ran in that moment.
    assert told == [("error", ["incident"]), ("changed", ["text"])]
