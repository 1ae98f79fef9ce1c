import itertools
import shutil
import threading
import time
from contextlib import closing

import pytest

import pickytui
from pickytui.rules import yields
from tests.support.running import wait_for
from tests.support.web import branching, html, moved, status, words

DATE = "Tue, 01 Dec 2026 10:00:00 GMT"


def conditional(page, tag='"1"'):
    page.headers |= {"ETag": tag, "Last-Modified": DATE}
    return lambda visit: status(304) if visit.headers.get("if-none-match") == tag else page


def changes(picky, site):
    rows = picky("report", "changes", "--format", "jsonl").records
    return {row["url"].removeprefix(site.url): row["change"] for row in rows}


def test_a_recrawl_asks_what_changed(picky, web):
    pages = {"/same": conditional(html("/deep", text="still here")), "/deep": html(), "/edit": conditional(html())}
    pages |= {"/gone": html(text="farewell"), "/down": html(text="kept safe"), "/token": html(head="<!-- 1 -->")}
    site = web.site({"/": html(*pages, "/mended"), **pages})
    picky.crawl(site.url, "--retries", 0)
    site.pages |= {"/edit": conditional(html("/born"), '"2"'), "/born": html(), "/mended": html(), "/gone": status(410)}
    site.pages |= {"/down": status(501), "/token": html(head="<!-- 2 -->")}
    picky("recrawl")

    sent = site.visit("/same").headers
    assert (sent["if-none-match"], sent["if-modified-since"], sent.get("referer")) == ('"1"', DATE, None)
    assert changes(picky, site) == {"/edit": "changed", "/gone": "gone", "/mended": "new", "/born": "new"}
    rows = picky.rows(site)
    assert (rows["/same"]["status"], rows["/same"]["links"], rows["/deep"]["inlinks"]) == (200, [site / "deep"], 2)
    assert [bool(picky("search", phrase).out) for phrase in ("still here", "kept safe", "farewell")] == [
        True,
        True,
        False,
    ]

    picky("recrawl")
    assert changes(picky, site) == {}


def test_only_old_pages_are_revisited_on_request(picky, web):
    site = web.site(branching(4))
    picky.crawl(site.url)
    picky.sql(f"UPDATE url SET fetched_at = fetched_at - 7200 WHERE url = '{site / 'page-2'}'")
    picky("recrawl", "--older-than", "1h")
    assert site.asked()[4:] == ["/page-2"]


def test_a_page_is_fetched_whole_when_more_is_wanted_of_it(picky, web):
    site = web.site({"/": conditional(html(text="<b>bold</b>"))})
    picky.crawl(site.url)
    picky("recrawl", "--extract", "loud=b")
    assert (picky.rows(site)["/"]["loud"], changes(picky, site)) == ("bold", {})


def test_a_killed_recrawl_goes_on_where_it_stopped(picky, web):
    site = web.site(branching(60))
    picky.crawl(site.url)
    site.pages["/page-1"] = html(text=words("other"))
    site.log.clear()
    process = picky.spawn("recrawl", "--db", picky.db, "--delay", 0.03)
    wait_for(lambda: len(site.asked()) > 20)
    process.kill()
    process.wait()
    picky("recrawl", "--delay", 0)
    assert len(set(site.asked())) == 60 and site.counts()["/"] == 1
    assert changes(picky, site) == {"/page-1": "changed"}


def test_a_recrawl_that_a_limit_cut_short_does_not_block_the_next(picky, web):
    site = web.site(branching(3))
    picky.crawl(site.url, "--max-pages", 3)
    site.pages |= {"/page-1": moved("/new"), "/new": html()}
    picky("recrawl")
    picky("recrawl")
    assert site.counts()["/"] == 3


def test_a_link_with_a_token_stops_being_news_and_still_shows_its_page(picky, web):
    tokens, contact = (f"{number:08}f00d" for number in itertools.count()), {"text": words("contact")}

    def answer(visit):
        if "contact" in visit.path:
            return html(title="Contact", **contact)
        return html(f"/contact?form={next(tokens)}", f"http://ads.test/click?id={next(tokens)}", text=words(1))

    site = web.site({"/robots.txt": status(404)}, default=answer)
    picky.crawl(site.url, "--archive")
    for _ in range(2):
        picky("recrawl")
    sizes = [picky.sql(f"SELECT count(*) FROM {table}") for table in ("url", "content", "change")]
    picky("recrawl")
    assert [picky.sql(f"SELECT count(*) FROM {table}") for table in ("url", "content", "change")] == sizes
    contact["text"] += " Closed on Mondays."
    picky("recrawl")
    assert {row["title"] for row in picky("report", "changes", "--format", "jsonl").records} == {"Contact"}


def test_a_link_that_moves_on_to_other_pages_stays_news(picky, web):
    numbers = itertools.count(20260101)
    site = web.site({"/": lambda _: html(f"/issue?of={next(numbers)}")}, default=lambda at: html(text=words(at.path)))
    picky.crawl(site.url)
    for _ in range(3):
        picky("recrawl")
    assert [row["change"] for row in picky("report", "changes", "--format", "jsonl").records] == ["changed", "new"]


@pytest.mark.parametrize("link", ["/app-1.2.{}.zip", "http://video.test/watch?v=dQw4w9WgX{}", "/same?v={}"])
def test_a_link_that_is_edited_a_few_times_is_no_token(picky, web, link):
    site = web.site({"/robots.txt": status(404), "/": html(link.format(10))}, default=html(text=words(1)))
    picky.crawl(site.url)
    for version in (11, 12, 12):
        site.pages["/"] = html(link.format(version))
        picky("recrawl")
    assert picky.rows(site)["/"]["links"][0].endswith(link.format(12))
    assert link.format(12) in picky("diff", site.url).out


def test_a_trap_is_sampled_and_let_go_once_it_brings_something(picky, web, monkeypatch):
    monkeypatch.setattr(yields, "_COST_OF_SERIES", 1)
    events = {}

    def day(visit):
        number = int(visit.path.rpartition("=")[2] or 0)
        return html(f"/day?n={number + 1}", text=events.get(number, "Nothing is planned for this day."))

    site = web.site({"/robots.txt": status(404), "/": html("/day?n=1")}, default=day)
    picky.crawl(site.url)
    before = picky.reasons(site)
    (held,) = before
    picky("recrawl")
    assert (picky.reasons(site), site.counts()[held]) == (before, 1)
    events[int(held.rpartition("=")[2])] = words("a fair")
    picky("recrawl")
    assert picky.rows(site)[held]["state"] == "fetched" and list(picky.reasons(site).values()) == ["trap"]


@pytest.mark.parametrize("jump", [-86_400, 86_400])
@pytest.mark.one_store
def test_a_clock_that_jumps_neither_shortens_a_wait_nor_stalls_a_watch(picky, web, monkeypatch, jump):
    real, shift = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real() + shift[0])

    def jumps(_visit):
        threading.Timer(0.3, shift.__setitem__, (0, jump)).start()
        return status(429, retry_after=2)

    site = web.site()
    answers = iter([lambda _: html(text="Open"), jumps, lambda _: html(text="Open")])
    site.pages["/"] = lambda visit: next(answers, lambda _: html(text="Open again"))(visit)
    with closing(iter(pickytui.watch(site.url, db=picky.db, every=1, delay=0))) as changes:
        assert next(changes)["added"] == "Open again"
    refused = [visit for visit in site.log if visit.path == "/"][1]
    assert site.log[site.log.index(refused) + 1].started - refused.ended >= 2


@pytest.mark.one_store
def test_the_one_file_is_whole_while_a_reader_stays_open(picky, web):
    site = web.site(branching(14))
    with pickytui.Crawl(picky.db, create=True) as reader:
        reader.status()
        picky.crawl(site.url)
        shutil.copy(picky.db, "copy.sqlite")
    assert len(picky.run("export", "--db", "copy.sqlite", "--where", "state:fetched").records) == 14
