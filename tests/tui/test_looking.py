"""Every key that inspects."""

import csv
from pathlib import Path

import pytest

from pickytui.demo.server import demo_crawl
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.tui.keys import ACTIONS
from pickytui.tui.screens.help import manual_pages
from tests.support.running import DB
from tests.support.web import branching, html, moved, text

HOSTILE = "[/b][@click=app.quit]\x1b]0;x\x07\u202e東"


@pytest.fixture
def site(picky, web):
    home = html("/docs/a", "/old", "/secret", "/gone", "/x[/b]", title="Home", x_note="[/i]")
    pages = {"/robots.txt": text("User-agent: *\nDisallow: /sec*t # [/b]\x1b[2J"), "/": home, "/old": moved("/docs/a")}
    site = web.site(pages | {"/docs/a": html("/", title=HOSTILE)})
    picky.crawl(site.url)
    return site


async def test_enter_goes_down_and_escape_comes_back(dashboard, site):
    async with dashboard(size=(80, 24)) as person:
        await person.sees("Hosts and delays", "Robots", "Queue (0)", "404 Not Found", "FINISHED")
        await person.press("enter")
        await person.sees("▌ Disallow: /sec*t", "200 ×2", "Latency", "direct")
        await person.picks("/docs/a")
        await person.press("enter")
        for shown in ("[/b][@click=app.quit]]0;x東", "Links in", "Content-Type", "Links out (1)", "<title>"):
            await person.sees(shown)
            assert "\x1b" not in person.screen()
            await person.press("right")
        await person.press("right")
        await person.sees("GET 200")
        await person.press("escape", "escape", "escape")
        await person.sees("Hosts and delays")


async def test_why_answers_for_the_selection_and_for_any_url(dashboard, site):
    async with dashboard() as person:
        await person.press("2")
        await person.picks("secret")
        await person.press("w")
        await person.sees("line 2 Disallow: /sec*t", "(seed)")
        await person.press("escape")
        await person.chooses("any url")
        await person.types(site / "unseen")
        await person.sees("would be queued")


async def test_lists_filter_sort_copy_and_export(dashboard, site):
    async with dashboard() as person:
        await person.press("2", "slash")
        await person.types("status:4x4")
        await person.sees("status: takes")
        await person.types("status:4xx")
        await person.misses("Home")
        await person.chooses("sort by url")
        await person.chooses("reverse")
        await person.sees("URL▼")
        await person.points_at("x[/b]")
        await person.press("j")
        await person.chooses("copy")
        await person.until(lambda: person.app.clipboard == site / "gone")
        await person.exports("broken")
        await person.sees("Wrote 2 URLs", "broken.csv")
        await person.press("enter", "e", "enter", "down", "down", "space", "enter")
        await person.sees("Wrote 2 URLs", "crawl.csv")
    assert ",content" in next(Path().glob("crawl*.csv")).read_text()
    with open("broken.csv", encoding="utf-8-sig") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["404", "404"]


@pytest.mark.contract
async def test_the_other_views_zoom_theme_and_mouse(dashboard, site):
    async with dashboard() as person:
        await person.press("2", "right")
        await person.picks("docs/")
        await person.press("enter")
        await person.sees("▾ docs/")
        await person.press("3", "right")
        await person.sees("No family has been tried")
        await person.press("5")
        await person.sees("Event log", "engine started")
        await person.press("1")
        await person.chooses("zoom")
        await person.misses("Queue (")
        await person.press("escape")
        await person.chooses("theme")
        assert not person.app.current_theme.dark
        await person.sees("404 Not Found")
        await person.pilot.double_click("#errors", offset=(5, 2))
        await person.sees("404 Not Found on")


async def test_help_shows_the_keys_and_the_manual_and_the_palette_every_action(dashboard, site):
    async with dashboard(size=(100, 48)) as person:
        await person.sees("FINISHED")
        offered = {command.title for command in person.app.get_system_commands(person.app.screen)}
        assert offered == {action.name for action in ACTIONS} - {"Command palette", "Workers"}
        await person.press("question_mark")
        await person.sees("Pause or resume", *manual_pages().values())
        await person.press("down")
        await person.misses("Pause or resume")
        await person.press("escape", "colon", *"traps")
        await person.sees("families of URLs")
        await person.press("enter")
        await person.sees("Families and traps")


async def test_the_cursor_stays_on_its_row_and_a_freeze_does_not_pause(dashboard, web):
    site = web.site(branching(3000))
    async with dashboard(site.url, delay=0.05) as person:
        await person.press("5")
        await person.sees("saved")
        await person.press("down", "down")
        chosen, asked = person.cursor_line(), len(site.log)
        await person.until(lambda: len(site.log) > asked + 20)
        assert person.cursor_line() == chosen
        await person.press("home")
        await person.chooses("freeze")
        await person.press("home")
        await person.sees("FROZEN")
        asked = len(site.log)
        await person.until(lambda: len(site.log) > asked + 15)
        totals = person.screen().split("\n")[0]
        await person.until(lambda: len(site.log) > asked + 30)
        assert person.screen().split("\n")[0] == totals


async def test_ignoring_robots_is_plain_to_see(dashboard, site):
    async with dashboard(ignore_robots=True) as person:
        await person.sees("ROBOTS.TXT IGNORED")


async def test_the_demo_fills_every_pane(dashboard, tmp_path):
    with demo_crawl(tmp_path) as crawl:
        (tmp_path / DB).symlink_to(crawl.db.address)
        async with dashboard(size=(160, 48)) as person:
            await person.press("p")
            await person.sees("2s Crawl-delay", "Retry-After", "Disallow: /admin/", "404 Not Found", "TOOK", "DEPTH")


async def test_keys_that_arrive_in_one_burst_reach_the_field_that_the_first_opens(dashboard, site):
    async with dashboard() as person:
        await person.sees("FINISHED")
        person.bursts("2", "slash", *"gone", "enter", "e", *"q.csv", "enter")
        await person.sees("Wrote 1 URL", "q.csv")


async def test_search_reports_and_recrawl(dashboard, site):
    async with dashboard(size=(80, 24)) as person:
        await person.press("ctrl+f", *"home", "enter")
        await person.sees("Pages with “home” (1)")
        await person.press("ctrl+t")
        await person.sees("No page holds exactly")
        await person.press("ctrl+r")
        await person.sees("Passages for “home” (1)")
        await person.press("3", "right", "right")
        await person.points_at("404 Not Found")
        await person.exports("all.html")
        await person.sees("Wrote all reports")
        await person.press("enter")
        site.pages["/gone"] = html()
        await person.chooses("recrawl")
        await person.press("enter")
        await person.until(lambda: queries.changed(person.crawl.db).count())
        await person.press("4", "right")
        await person.points_at("new")
        await person.press("enter")
        await person.sees("Headers")


async def test_the_workers_of_a_shared_crawl_are_shown(dashboard, picky, web, postgres_url):
    picky.db = postgres_url
    async with dashboard(web.site(branching(900)).url) as person:
        await person.sees("1s --delay")
        await person.press("3")
        await person.sees("Workers")
        await person.press("right", "right")
        await person.points_at("working")


async def test_a_crash_is_kept_for_the_command_line_and_shows_no_traceback(picky, dashboard, monkeypatch, capfd):
    with Crawl(picky.db, create=True) as crawl:
        crawl.add("a.localhost")
    monkeypatch.delenv("PICKYTUI_DEBUG")
    with pytest.raises(ZeroDivisionError):  # The pilot raises what the app caught.
        async with dashboard() as person:
            person.app.call_later(lambda: 1 / 0)
            await person.until(lambda: person.app.crash)
    assert isinstance(person.app.crash, ZeroDivisionError)
    assert "Traceback" not in "".join(capfd.readouterr())


async def test_fixes_go_from_a_cause_to_its_pages_to_one_page(picky, web, dashboard):
    pages = {f"/p{n}": html("/gone", title=f"[/b]{n}", text=f"Page {n}") for n in range(4)}
    async with dashboard(web.site({"/": html(*pages, title="Home"), **pages}).url, size=(120, 30), delay=0) as person:
        await person.sees("for the summary")
        await person.press("3")
        await person.points_at("broken-link")
        await person.sees("Mend the template", "Correct the address", "not checked")
        await person.press("slash")
        await person.types("check:thin")
        await person.points_at("thin")
        await person.press("escape")
        await person.points_at("broken-link")
        await person.press("enter")
        await person.sees("Findings of broken-link (4)")
        await person.press("down", "enter")
        await person.sees("Page 1", "/p1")
