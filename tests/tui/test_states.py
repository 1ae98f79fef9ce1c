"""What the smallest terminal says of a crawl that is in trouble, and of an export."""

import csv
from pathlib import Path

import pytest
from textual.events import Paste

from pickytui.store import commands, queries
from tests.support.running import closed_port
from tests.support.web import branching, html, status, text

SMALL = (80, 24)


async def test_a_dead_address_is_down_with_its_cause_and_no_eta(dashboard):
    async with dashboard(f"http://library.localhost:{closed_port()}/", size=SMALL) as person:
        await person.sees("DOWN", "connection refused", "down: could not connect", "1 held on 1 host")
        assert "ETA" not in person.screen()


@pytest.mark.contract
async def test_held_hosts_are_counted_filtered_and_kept_out_of_the_queue(dashboard, web):
    live = web.site({"/robots.txt": text("User-agent: *\nCrawl-delay: 9"), **branching(40)})
    dead = [f"http://dead{n}.localhost:{closed_port()}/" for n in range(3)]
    async with dashboard(*dead, live.url, size=(120, 30)) as person:
        await person.sees("RUNNING", "(4: 3 down)", "3 held on 3 hosts", "Crawl-delay 9")
        await person.press("slash")
        await person.types("down")
        await person.sees("3 rows")
        await person.press("escape", "3", "enter", "down", "enter")
        await person.sees("dead2.localhost", "3 rows")


async def test_a_crawl_that_robots_txt_shut_out_opens_on_that(dashboard, web):
    site = web.site({"/robots.txt": text("User-agent: *\nDisallow: /")})
    async with dashboard(site.url, size=SMALL, opens_summary=True) as person:
        await person.sees("REFUSED BY ROBOTS.TXT", "No page was fetched", "Add another address")
        await person.press("1")
        await person.sees("✗ 1 line 2 Disallow: /")


async def test_a_crawl_at_its_limit_opens_on_the_way_to_raise_it(dashboard, web):
    site = web.site(branching(9))
    async with dashboard(site.url, size=SMALL, opens_summary=True, delay=0, max_pages_per_host=2) as person:
        await person.sees("AT A LIMIT", "Raise the limit")
        await person.press("enter")
        await person.types("50")
        await person.sees("All that is in scope was read")


@pytest.mark.contract
async def test_a_filter_matches_the_state_and_the_reason_that_a_row_shows(dashboard, web):
    site = web.site({"/": html("/a", "/b", "http://elsewhere.localhost/"), "/a": status(410), "/b": html()})
    async with dashboard(site.url, delay=0) as person:
        await person.sees("FINISHED")
        await person.press("2")
        for word, url in (("skipped", "elsewhere"), ("scope", "elsewhere"), ("410", "/a"), ("gone", "/a")):
            await person.press("slash")
            await person.types(word)
            await person.sees(f"/{word}  1 row")
            await person.points_at(url)


async def test_an_export_starts_on_what_was_fetched_asks_before_replacing_and_says_what_went_wrong(dashboard, web):
    site = web.site({"/": html("/a", *(f"http://elsewhere.localhost/{n}" for n in range(5))), "/a": html()})
    Path("mine.csv").write_text("mine")
    async with dashboard(site.url, delay=0, size=SMALL, opens_summary=True) as person:
        await person.sees("2 URLs fetched")
        await person.press("e")
        await person.sees("◉ fetched: 2 URLs", ": 7 URLs", "warc")
        await person.press("enter")
        await person.types("nowhere/pages.csv")
        await person.sees("cannot write nowhere/pages.csv")
        await person.types("mine.csv")
        await person.sees("mine.csv exists")
        await person.press("enter", "n")
        assert Path("mine.csv").read_text() == "mine"
        await person.press("enter", "y")
        await person.sees("Wrote 2 URLs")
    with open("mine.csv", encoding="utf-8-sig") as file:
        assert [row["url"] for row in csv.DictReader(file)] == [site / "", site / "a"]


async def test_a_pasted_address_with_a_space_is_one_seed(dashboard, web):
    site = web.site({}, default=html())
    async with dashboard(site.url, delay=0) as person:
        await person.press("a")
        await person.sees("Add seeds")
        person.app.post_message(Paste(f"{site / 'annual report.html'}\n{site / 'b'}"))
        await person.sees("2 seeds")
        await person.press("enter")
        await person.until(lambda: {"/annual%20report.html", "/b"} <= set(site.asked()))


@pytest.mark.contract
async def test_marked_rows_stand_for_all_their_urls_and_a_host_of_a_group_is_found(dashboard, web):
    sites = [web.site({"/": html("/a", "/b")}, host=f"site{n}.localhost") for n in range(3)]
    async with dashboard(*(site.url for site in sites), delay=0) as person:
        await person.sees("FINISHED", "404 Not Found")
        await person.press("space", "space", "m", "down", "enter")
        await person.sees(r"localhost[:/]|://site")
        await person.press("escape", "escape", "shift+tab", "space", "e")
        await person.sees("marked: 6 URLs")
        await person.press("escape", "escape", "slash")
        await person.types("site2.localhost")
        await person.press("space", "e")
        await person.sees("marked: 2 URLs")


def test_trying_one_cause_now_leaves_the_other_holds(picky, web):
    dead = [f"http://dead{n}.localhost:{closed_port()}/" for n in range(2)]
    busy = web.site(default=status(503))
    picky.crawl(*dead, busy.url, "--retries", 0, code=None)
    with picky.open() as crawl:
        commands.release_hosts(crawl.db, queries.host(crawl.db, "dead0.localhost").trouble, None)
        assert [host.name for host in queries.held_hosts(crawl.db, crawl.db.now())] == [busy.host]
