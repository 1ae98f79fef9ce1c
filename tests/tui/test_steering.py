"""Every key that steers, against a real engine."""

from pathlib import Path

from pickytui.store import queries
from tests.support.running import DB, wait_for
from tests.support.web import branching, html, status, text

SLOW = {"/robots.txt": text("User-agent: *\nCrawl-delay: 30")}


async def test_pause_stop_restart_and_quit(dashboard, web):
    site = web.site(branching(900))
    async with dashboard(site.url, delay=0.1) as person:
        await person.sees("RUNNING")
        await person.press("p")
        await person.sees("PAUSED", "p resume")
        await person.press("p")
        await person.sees("RUNNING")
        await person.chooses("stop")
        await person.sees("STOPPED", "Press p to resume")
        asked = len(site.log)
        await person.press("p")
        await person.until(lambda: len(site.log) > asked)
        await person.press("q")
        await person.sees("Leave it running")
        await person.press("s")
        await person.until(lambda: not person.crawl.is_running())
    assert max(site.counts().values()) == 1


async def test_a_dead_engine_is_shown_and_restarted(dashboard, web):
    site = web.site(branching(900))
    async with dashboard(site.url, delay=0.1) as person:
        await person.until(site.asked)
        person.app.opened._engine.process.kill()
        await person.sees("the engine died")
        await person.press("p")
        await person.sees("RUNNING")


async def test_it_attaches_to_a_headless_crawl_and_leaves_it_running(dashboard, picky, web):
    site = web.site(SLOW)
    picky.start(site.url)
    wait_for(lambda: site.log)
    async with dashboard() as person:
        await person.sees("RUNNING", "30s Crawl-delay")
        await person.press("q", "l")
        await person.until(lambda: not person.app.is_running or person.app._exit)
    assert picky.status()["state"] == "running"


async def test_a_host_is_steered_by_keys(dashboard, web):
    site = web.site(SLOW)
    async with dashboard(site.url) as person:
        await person.points_at("30s Crawl-delay")
        await person.chooses("shorten")
        await person.sees("cannot go below 30s")
        await person.chooses("lengthen")
        await person.points_at("45s set by you")
        await person.chooses("pause the host")
        await person.points_at("paused")
        await person.chooses("resume the host")
        await person.points_at("waiting")
        await person.chooses("page limit")
        await person.press("down")
        await person.types("7")
        await person.until(lambda: queries.host(person.crawl.db, site.host).own_limit == 7)
        await person.misses("Settings of")
        await person.chooses("drop")
        await person.points_at("dropped")
        await person.press("u")
        await person.points_at("waiting")


async def test_the_queue_is_steered_by_keys(dashboard, web):
    site, other = web.site({"/": html("/tag/a", "/tag/b", "/keep")}, default=html()), web.site(branching(1))
    async with dashboard(site.url, delay=0, max_pages=1) as person:
        await person.sees("AT A LIMIT", "--max-pages 1, with 3 URLs queued", "p raise the limit")
        await person.press("tab", "tab")
        await person.points_at("/tag/a")
        await person.chooses("exclude urls")
        await person.sees("Would remove 2 of 3")
        await person.press("enter")
        await person.sees("Queue (1)")
        await person.press("u")
        await person.sees("Queue (3)")
        await person.picks("tag/b")
        await person.chooses("url next")
        await person.sees("to the front")
        await person.press("p")
        await person.types("soon")
        await person.sees("must be a whole number")
        await person.types("")
        await person.sees("FINISHED")
        await person.press("a")
        await person.types("ftp://x")
        await person.sees("must be http or https")
        await person.types(other.url)
        await person.until(other.asked)
    assert site.asked() == ["/", "/tag/b", "/tag/a", "/keep"]


async def test_errors_open_into_their_urls_and_are_retried(dashboard, web):
    site = web.site({"/": html("/gone-a", "/gone-b", "/odd"), "/odd": status(501)})
    async with dashboard(site.url, delay=0) as person:
        await person.sees("FINISHED")
        await person.press("shift+tab")
        await person.points_at("404 Not Found")
        await person.press("enter")
        await person.sees("gone-a", "gone-b")
        await person.chooses("retry it")
        await person.until(lambda: site.counts()["/gone-a"] == 2)
        assert site.counts()["/gone-b"] == 1
        await person.sees("FINISHED")
        await person.chooses("retry all")
        await person.until(lambda: site.counts()["/odd"] == 2)
        await person.sees("FINISHED")
    assert site.counts()["/gone-b"] == 1


async def test_a_trap_is_released(dashboard, picky, web):
    site = web.site({"/robots.txt": status(404)}, default=lambda v: html(f"/day/{int(v.path[5:]) + 1}", text="Free"))
    async with dashboard(site / "day/1", delay=0, max_pages=150) as person:
        await person.sees("FINISHED")
        await person.press("3")
        await person.points_at("/day/*")
        await person.press("enter", "enter", "right")
        await person.points_at("released")
        await person.until(lambda: len(site.asked()) == 150)


async def test_the_start_screen_starts_a_crawl_and_reopens_it(dashboard, web):
    site = web.site(SLOW)
    async with dashboard(start_screen=True, size=(80, 24)) as person:
        await person.sees("Start a crawl", "None yet")
        await person.press("enter")
        await person.types("./notes")
        await person.sees("not a valid URL")
        await person.types(site.url)
        await person.sees("30s Crawl-delay")
    assert Path(f"{site.host}.sqlite").exists() and not Path(DB).exists()
    async with dashboard(start_screen=True) as person:
        await person.sees(f"{site.host}.sqlite", "1 queued")
        await person.press("tab", "enter")
        await person.sees("Hosts and delays")


async def test_the_dashboard_runs_hooks_and_will_not_resume_without_them(dashboard, web):
    site = web.site(branching(900))
    Path("hooks.py").write_text("def visit(page):\n    open('visited', 'w').write(page.url)")
    async with dashboard(site.url, delay=0.1, hooks=Path("hooks.py").absolute()) as person:
        await person.until(Path("visited").exists)
    async with dashboard() as person:
        await person.press("p")
        await person.sees("was started with hooks")


async def test_a_finished_crawl_is_watched_and_its_change_is_shown(dashboard, web):
    site = web.site({"/": html(text="A barn owl")})
    async with dashboard(site.url, delay=0) as person:
        await person.sees("FINISHED")
        site.pages["/"] = html(text="A snowy owl")
        await person.chooses("watch")
        await person.types("2s")
        await person.misses("enter apply")
        await person.press("4")
        await person.sees("A [-barn-] {+snowy+} owl", "Watched every 2", "100%")
