"""Pages that stand in for another, and saying what a crawl has not seen."""

import pytest

from tests.support.running import closed_port
from tests.support.web import html, moved, status, words

CHECK = {"title": "Just a moment...", "text": "<script>solve()</script>"}
STAND_INS = {
    "/marked": (html(status=403, cf_mitigated="challenge"), "challenge"),
    "/check": (html(**CHECK), "challenge"),
    "/busy": (html(**CHECK, status=503), "challenge"),
    "/paid": (status(402), "payment"),
    "/typo": (html(title="Page not found | Shop", text="<h1>Sorry</h1>"), "soft-404"),
    "/weg": (html(title="Laden", text="<h1>Seite nicht gefunden</h1>"), "soft-404"),
    "/inside": (html(title="Sign in", text="<form><input name=u><input type=password name=p></form>"), "login"),
}


def broken(picky):
    return {record["url"].rpartition("/")[2] for record in picky("report", "broken", "--format", "jsonl").records}


def test_a_stand_in_gets_its_reason_at_no_extra_request(picky, web):
    articles = {
        "/about-404": html(title="404 Not Found", text="What this status means."),
        "/essay": html(title="Just a moment", text=words(1, 300) + "<script></script>"),
        "/modal": html(title="Shoe", text="<dialog><h1>Log in</h1><form><input type=password name=p></form></dialog>"),
        "/thread": html(title="File not found", text=words(3, 200)),
        "/photo": html(text="<div id=a><img src=a.jpg></div><script></script>"),
        "/room": html(title="404", text="The room on the fourth floor."),
        "/boxed": html(title="News", text=words(2) + "<form><input name=u><input type=password name=p></form>"),
    }
    pages = {path: answer for path, (answer, _) in STAND_INS.items()} | articles
    site = web.site({"/": html(*pages)} | pages)
    said = picky.crawl(site.url).err
    assert picky.reasons(site) == {path: reason for path, (_, reason) in STAND_INS.items()}
    assert sorted(site.asked()) == sorted(["/", *pages])
    assert broken(picky) == {"typo", "weg"}
    assert "3 pages behind a bot challenge" in said


def test_a_stand_in_does_not_replace_a_pages_text(picky, web):
    site = web.site({"/": html(*STAND_INS)} | {path: html(text="the real text") for path in STAND_INS})
    picky.crawl(site.url)
    site.pages |= {path: answer for path, (answer, _) in STAND_INS.items()}
    picky("recrawl")
    with picky.open() as crawl:
        kept = {path for path in STAND_INS if crawl.text(crawl.find(site.url + path)) == "the real text"}
    assert STAND_INS.keys() - kept == {"/typo", "/weg"}
    changes = picky("report", "changes", "--format", "jsonl").records
    assert {(row["url"], row["change"]) for row in changes} == {(site / "typo", "gone"), (site / "weg", "gone")}


def test_an_outside_link_that_turns_robots_away_is_unverified(picky, web):
    away = {f"/{code}": status(code) for code in (401, 403, 429, 999)} | {"/check": STAND_INS["/marked"][0]}
    outside, walled = web.site(away), web.site(default=status(429))
    links = [*(outside.url + path for path in away), outside / "gone", walled / "wall"]
    site = web.site({"/": html(*links, "/own"), "/own": status(403)})
    said = picky.crawl(site.url, "--check-external", "--retries", 0).err
    assert broken(picky) == {"gone", "own"}
    assert list(picky.reasons().values()).count("unverified") == 6 and "6 outside links unverified" in said


def test_every_front_end_says_what_was_not_read(picky, web):
    pages = {
        "/": html("/app", "/closed", "/down", "/hop"),
        "/app": html(text='<div id="root"></div><script src="/app.js"></script>'),
        "/closed": html("/behind", head='<meta name="robots" content="nofollow">'),
        "/down": status(500),
        "/hop": html("/deep"),
        "/deep": html("/deeper"),
    }
    site = web.site(pages, default=html())
    summary = picky.crawl(site.url, "--retries", 0, "--max-depth", 2).err
    page = picky("report", "html", "-o", "-").out
    assert (
        all(gap in page for gap in ("without JavaScript", "nofollow", "depth limit")) and "pickytui retry" not in page
    )
    outputs = [summary, picky("status").out, picky("report", "broken").err, picky("search", "go").err]
    for way_on in ("JavaScript", "--follow-nofollow", "pickytui retry", "--max-depth"):
        assert all(way_on in output for output in [*outputs, str(picky.status()["unread"])]), way_on
    assert "nothing was fetched" not in summary
    assert "pickytui recrawl" in picky.crawl().err
    assert "nothing was fetched" not in picky.crawl("--follow-nofollow").err
    assert site.asked()[-1] == "/behind"


@pytest.mark.one_store
def test_a_crawl_with_no_gap_names_none(picky, web):
    site = web.site({"/": html("/old", f"http://elsewhere.localhost:{closed_port()}/", "/gone"), "/old": moved("/")})
    assert "not read" not in picky.crawl(site.url).err
