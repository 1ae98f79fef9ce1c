"""A watch on a real clock. Rounds are short, and each test waits for what must come."""

import itertools
import json
import signal
import time
from contextlib import closing
from pathlib import Path

import pytest

import pickytui
from tests.support.running import wait_for
from tests.support.web import html, served, smallest_gap, status, words


def shop(web, said, size=4):
    """`said` has each page's own words, and may be changed."""
    paths = ["/", *(f"/p{number}" for number in range(size))]

    def answer(visit):
        tag = f'"{hash(own := said.get(visit.path, "Open on Mondays."))}"'
        if visit.headers.get("if-none-match") == tag:
            return status(304)
        return html(*paths, text=f"{words(visit.path)}</p><p>{own}", etag=tag)

    return web.site(dict.fromkeys(paths, answer))


def watch(picky, *arguments, **options):
    return picky.spawn("watch", *arguments, "--db", picky.db, **options)


def test_a_watch_tells_each_change_once_and_outlives_a_kill_and_a_dead_receiver(picky, web):
    said, receiver = {}, web.site({"/hook": status(503)})
    site = shop(web, said)
    flags = ("--every", "2s", "--delay", 0.05, "--notify", receiver / "hook")
    with Path("out").open("w") as out:
        process = watch(picky, site.url, *flags, stdout=out)
    wait_for(lambda: site.counts()["/p3"] >= 2)
    assert "if-none-match" in site.visit("/p3").headers
    said["/p2"] = "Closed until spring."
    (first,) = wait_for(lambda: receiver.log[:1])
    (line,) = map(json.loads, Path("out").read_text().splitlines())
    assert (line["url"], line["change"], line["fields"]) == (site / "p2", "changed", ["text"])
    assert (line["removed"], line["added"]) == ("Open on Mondays.", "Closed until spring.")
    process.kill()
    process.wait()

    receiver.pages["/hook"], tries = status(204), len(receiver.log)
    process = watch(picky)
    wait_for(lambda: receiver.log[tries:] and not picky.sql("SELECT count(*) FROM notice"))
    assert {visit.body for visit in receiver.log} == {first.body}
    (cause,) = json.loads(first.body)["causes"]
    assert (cause["pages"], cause["example"]) == (1, site / "p2")
    picky("stop")
    assert process.wait() == 0 and smallest_gap(site) >= 0.05
    picky.crawl()  # It ends, since only `watch` stays.


def test_a_sitemap_brings_a_page_forward_and_tells_of_a_new_one(picky, web):
    dates = dict.fromkeys((f"/p{number}" for number in range(20)), "2020-01-01")
    site = web.site({"/": html(), **{path: html(text=words(path)) for path in [*dates, "/new"]}})
    entries = lambda: "".join(f"<url><loc>{site.url}{p}</loc><lastmod>{d}</lastmod></url>" for p, d in dates.items())  # noqa: E731
    site.pages["/sitemap.xml"] = lambda _: served(f"<urlset>{entries()}</urlset>", "application/xml")
    changes = iter(pickytui.watch(site.url, db=picky.db, sitemaps=True, every=48, delay=0))
    first_sitemap = site.pages["/sitemap.xml"]

    def sitemap(visit):
        if site.counts()["/sitemap.xml"] == 3:
            site.pages["/p17"], dates["/p17"], dates["/new"] = html(text="Fresh"), "2021-01-01", "2021-01-01"
        return first_sitemap(visit)

    site.pages["/sitemap.xml"] = sitemap
    found = {(change["url"], change["change"]) for change in (next(changes), next(changes))}
    changes.close()
    assert found == {(site / "p17", "changed"), (site / "new", "new")}
    assert sum(site.counts()[path] > 1 for path in dates) < 15


@pytest.mark.one_store
def test_a_new_error_is_a_change_and_reaches_a_hook(picky, web):
    Path("hooks.py").write_text("def on_change(change):\n    print(change['added'], file=open('told', 'a'))")
    site = web.site({"/": html("/a", "/old-fault", text=words(1)), "/a": html(text=words(2))})
    process = watch(picky, site.url, "--every", "1s", "--delay", 0, "--hooks", "hooks.py")
    wait_for(lambda: site.log and picky.sql("SELECT count(*) FROM known_error"))
    site.pages["/a"] = status(404)
    wait_for(lambda: Path("told").exists() and "broken-link" in Path("told").read_text())
    assert "status: 404" in Path("told").read_text() and "old-fault" not in Path("told").read_text()
    process.send_signal(signal.SIGINT)
    assert "to go on: pickytui watch" in process.communicate()[1]


@pytest.mark.one_store
def test_a_host_too_large_for_its_delay_says_so_and_a_pause_holds(picky, web):
    site = shop(web, {}, size=9)
    process = watch(picky, site.url, "--every", "0.5s", "--delay", 0.1)
    assert "a round of its" in next(line for line in process.stderr if "round" in line)
    picky("pause")
    wait_for(lambda: time.monotonic() > site.log[-1].started + 1)
    asked = len(site.log)
    picky("resume")
    wait_for(lambda: len(site.log) > asked + 3)
    assert smallest_gap(site) >= 0.1


def test_a_link_with_a_token_is_not_watched_for_ever_and_a_passing_type_does_not_end_a_page(picky, web):
    site = web.site({"/a": html(text=words(1))}, default=html(text="Your basket"))
    site.pages["/"] = lambda _: html("/a", text=f'<a href="/basket?k={len(site.log)}">Basket</a> {words(2)}')
    process = watch(picky, site.url, "--every", "0.5s", "--delay", 0)
    wait_for(lambda: site.counts()["/a"] >= 2)
    site.pages["/a"], asked = served(b"\x89PNG", "image/png"), site.counts()["/a"]
    wait_for(lambda: site.counts()["/a"] >= asked + 6)
    first_basket = next(path for path in site.asked() if "basket" in path)
    assert site.counts()[first_basket] <= 3
    picky("stop")
    assert process.wait() == 0 and picky.status()["message"] == "stopped on request"


@pytest.mark.one_store
def test_a_shorter_round_takes_effect_at_once(picky, web):
    site = shop(web, {})
    watch(picky, site.url, "--every", "0.5s", "--delay", 0)
    wait_for(lambda: site.counts()["/p3"] >= 2)
    picky("set", "--every", "30d")
    wait_for(lambda: picky.sql("SELECT count(*) FROM origin WHERE due > strftime('%s') + 600"))
    asked = site.counts()["/p3"]
    picky("set", "--every", "0.5s")
    assert wait_for(lambda: site.counts()["/p3"] >= asked + 3)


@pytest.mark.one_store
async def test_a_plain_loop_awaits_its_hook_although_an_event_loop_is_running(picky, web):
    visits, told = itertools.count(), []
    site = web.site({"/": lambda _: html(text=words(next(visits)))})

    async def on_change(change):
        told.append(change)

    with closing(iter(pickytui.watch(site.url, every=1, delay=0, on_change=on_change))) as changes:
        assert [next(changes)] == told
