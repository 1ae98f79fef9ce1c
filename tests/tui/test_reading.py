"""The summary, the reader, selectors and lists."""

import csv
import json
from pathlib import Path

import pytest

from pickytui.tui.cells import telling
from tests.support.web import html, served, status, words


@pytest.fixture
def site(picky, web):
    filler = "".join(f"<p>{words(number)}</p>" for number in range(40))
    home = f"""<title>Birds</title><h1>Birds</h1><p>See <a href="/owls#food">the owls</a>.</p>{filler}
        <p>First kestrel</p>{filler}<p>Second kestrel</p><a href="/gone">x</a><a href="/wrens">y</a>"""
    owls = f'<h1>Owls</h1><b class="price">$20</b>{filler}<h2 id="food">Food</h2><ul><li>Voles</ul>{filler}'
    pages = {"/": home, "/owls": owls, "/wrens": '<h1>Wrens</h1><b class="price">$3.99</b>'}
    site = web.site({path: served(body, "text/html") for path, body in pages.items()})
    picky.crawl(site.url)
    return site


@pytest.mark.contract
async def test_a_finished_crawl_opens_on_its_summary_whose_lines_and_bars_open_urls(dashboard, site):
    async with dashboard(size=(160, 48), opens_summary=True) as person:
        await person.sees("3 URLs fetched", "1 URL failed", "broken-link", "Depth", "Response time", "Pages over time")
        await person.press("down", "enter", "down", "enter")
        await person.points_at("/gone")
        await person.press("escape", "tab", "enter")
        await person.sees("Findings of title-missing")
        await person.press("escape")
        for rows in ("3 rows", "1 row ", "3 rows", "rows", "row"):
            await person.press("tab", "enter")
            await person.sees(rows, "TITLE OR REASON")
            await person.press("escape")


async def test_a_crawl_that_finishes_goes_to_its_summary_and_says_what_was_not_read(dashboard, web):
    site = web.site({"/": html("/a"), "/a": html("/b")})
    async with dashboard(site.url, delay=0, max_depth=1, opens_summary=True) as person:
        await person.sees("Not all was read", "1 URL past the depth limit", "Set max depth")
        await person.press("tab", "enter", "enter")
        await person.types("2")
        await person.until(lambda: "/b" in site.asked())


@pytest.mark.contract
async def test_a_hit_opens_in_its_page_and_links_lead_on_and_back(dashboard, site):
    async with dashboard() as person:
        await person.press("ctrl+f", *"kestrel", "enter")
        await person.points_at("kestrel")
        await person.press("enter")
        await person.points_at("First kestrel")
        await person.press("n")
        await person.points_at("Second kestrel")
        await person.sees("2 of 2")
        await person.press("home", "tab", "enter")
        await person.points_at("Food")
        await person.sees("• Voles")
        await person.press("escape")
        await person.points_at("the owls")
        await person.press("left", "left")
        await person.sees("broken-link", "/gone")


async def test_a_page_goes_to_the_pager_and_the_browser_only_when_asked(dashboard, picky, web, monkeypatch):
    site = web.site({"/": html(text="Owl \x1b]52;c;eA==\x07 \x9b2J <a href='file:///etc/passwd'>file</a>")})
    assert picky.start(site.url).wait() == 0
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda url: opened.append(url) or True)
    monkeypatch.setenv("PAGER", "tee paged")
    async with dashboard() as person:
        await person.press("2", "enter")
        await person.sees("Owl")
        await person.chooses("pager")
        await person.chooses("browser")
        await person.press("tab", "enter")
    assert "Owl" in (paged := Path("paged").read_text()) and not {"\x1b", "\x9b", "\x07"} & set(paged)
    assert opened == [site / ""]


@pytest.mark.one_store
async def test_a_very_long_page_is_read_to_its_end(dashboard, picky, web):
    site = web.site({"/": served(f"<p>{words(1, 600)}</p>" * 800 + "<p>The end", "text/html")})
    assert picky.start(site.url).wait() == 0
    async with dashboard() as person:
        await person.press("2", "enter")
        await person.sees("0%")
        await person.press("end")
        await person.points_at("The end")


@pytest.mark.contract
async def test_a_selector_is_tried_as_typed_and_kept_as_a_column_that_sorts(dashboard, picky, site):
    async with dashboard(size=(120, 30)) as person:
        person.bursts("m", *"selector", "enter", *"//h1[")
        await person.sees("not a whole CSS or XPath selector")
        await person.press(*"nope()]")
        await person.sees("It fails on")
        await person.press(*["backspace"] * 8)
        await person.sees("matches on 3 of 3", "Wrens")
        await person.press("ctrl+t")
        await person.until(lambda: person.crawl.settings().content_selector == "//h1")
        await person.types(".price")
        await person.sees("What shall the column")
        await person.types("price")
        await person.sees("2 pages gave it a value")
        await person.press("escape", "2", "slash")
        await person.types("price~.")
        await person.sees("2 rows", "PRICE")
        await person.chooses("sort by price")
        await person.sees("PRICE▲")
        await person.points_at("/wrens")
    assert {json.loads(line).get("price") for line in picky("export").out.splitlines()} >= {"$20", "$3.99"}


async def test_a_filter_completes_names_and_values(dashboard, site):
    async with dashboard() as person:
        await person.press("2", "slash", *"statu", "tab", "4")
        await person.sees("tab 404")
        await person.press("tab", "enter")
        await person.sees("/status:404", "1 row")


async def test_marked_rows_are_exported_retried_and_excluded_together(dashboard, picky, web):
    site = web.site({"/": html("/a", "/b", "/c", "/tag/1", "/tag/2", "/z")})
    assert picky.start(site.url, "--max-pages", 4).wait() == 0
    async with dashboard() as person:
        await person.press("2", "down", "space", "space")
        await person.sees("2 marked")
        await person.exports("two.csv")
        await person.sees("Wrote 2 URLs")
        await person.press("enter", "slash")
        await person.types("tag")
        await person.press("escape")
        await person.chooses("exclude urls")
        await person.sees("(?i)tag", "Would remove 2")
        await person.press("escape", "escape", "end", "space")
        await person.chooses("exclude them")
        await person.sees("Would remove 1")
        await person.press("enter")
        await person.until(lambda: person.crawl.find(site / "z").reason == "excluded")
        await person.press("home", "down", "space", "down", "space", "m", "enter")
        await person.until(lambda: site.counts()["/a"] == site.counts()["/c"] == 2)
    with open("two.csv", encoding="utf-8-sig") as file:
        assert [row["url"] for row in csv.DictReader(file)] == [site / "a", site / "b"]
    assert site.counts()["/b"] == 1


def test_a_shortened_url_keeps_what_tells_it_from_its_neighbours():
    urls = [f"/library/reference/{name}/chapter/section/index.html" for name in ("barn-owl", "kestrel")]
    assert "kestrel" in telling(urls[1], urls, 24) and len(telling(urls[1], urls, 24)) <= 24


async def test_advice_needs_evidence_and_shows_what_it_would_drop(dashboard, picky, web):
    shell = served('<div id="root"></div><script src="/app.js"></script>', "text/html")
    links = [f"/find?colour={n}" for n in range(200)]
    site = web.site({"/": html("/app", *links), "/app": shell}, default=html(text="Nothing was found."))
    assert picky.start(site.url, "--max-pages", 2, "--no-traps").wait() == 0
    async with dashboard(size=(120, 30)) as person:
        await person.sees("1 page empty without JavaScript. Press 3")
        assert "nothing new" not in person.screen()
        await person.press("p")
        await person.types("42")
        await person.sees("like most of the queue brought nothing new")
        await person.chooses("what to exclude")
        await person.sees("Would remove 160 of 160", "/find?colour=")
        await person.press("enter")
        await person.misses("nothing new")


async def test_the_strip_offers_to_log_in_again(dashboard, picky, web):
    form = served('<form method="post"><input name="user"><input type="password" name="pass"></form>', "text/html")
    cookies = "{}\tFALSE\t/\tFALSE\t0\tid\t{}\n"

    def page(visit):
        is_in = "id=new" in visit.headers.get("cookie", "")
        return html("/a", text="Welcome") if is_in else status(302, location="/login")

    site = web.site({"/": page, "/a": page, "/login": form})
    for name in ("old", "new"):
        Path(name).write_text(cookies.format(site.host, name))
    assert picky.start(site.url, "--cookies", "old").wait() == 3
    async with dashboard(size=(120, 30)) as person:
        await person.sees("LOGGED OUT", "needs a login", "p log in")
        person.bursts("m", "enter", "down", "down", "down", *"new", "enter")
        await person.sees("FINISHED")
        await person.misses("needs a login")


async def test_one_host_takes_one_row(dashboard, site):
    async with dashboard(size=(80, 24)) as person:
        await person.until(lambda: person.app.screen.panes[0].size.height == 2)


async def test_keys_act_on_a_broken_url_itself_and_a_filter_by_status_excludes_no_more(dashboard, site):
    async with dashboard() as person:
        await person.press("2", "slash")
        await person.types(f"host:{site.host} status:404")
        await person.sees("1 row")
        await person.chooses("exclude urls")
        await person.sees("/gone)$")
        await person.press("escape", "enter")
        await person.sees("Links in")
        await person.chooses("copy")
        await person.until(lambda: person.app.clipboard == site / "gone")
