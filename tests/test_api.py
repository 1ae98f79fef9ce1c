import asyncio
import contextlib
import pickle
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from aiohttp import ClientSession

import pickytui
from tests.manual import DOCS
from tests.support.running import DB, closed_port
from tests.support.web import branching, html, served, text, words


def crawl(*seeds, **options):
    return pickytui.crawl(*seeds, delay=0, **options)


def test_a_page_offers_what_was_fetched_and_nothing_is_left_behind(picky, web):
    site = web.site({"/": html("/gone", "mailto:a@b.test", title="Café", text="<b>Hi</b>", x_mood="calm")})
    (page,) = crawl(site.url)
    assert (page.url, page.status, page.title, page.links) == (site / "", 200, "Café", [site / "gone"])
    assert (page.headers["x-MOOD"], page.body, page.text[:2]) == ("calm", site.pages["/"].body, "Hi")
    assert page.selector.css("b::text").get() == "Hi"
    assert list(Path().iterdir()) == []


async def test_both_forms_work_inside_a_running_loop_with_either_kind_of_hook(web):
    site, places = web.site(branching(5)), set()

    async def should_visit(_page, url):
        await asyncio.sleep(0)
        return not url.endswith("1")

    hooks = {"should_visit": should_visit, "visit": lambda _page: places.add(threading.current_thread())}
    wanted = [site / path for path in ("", "page-2", "page-3")]
    assert [page.url async for page in crawl(site.url, **hooks)] == wanted
    assert [page.url for page in crawl(site.url, **hooks)] == wanted
    assert (await crawl(site.url), places) == (5, {threading.current_thread()})


def test_a_slow_consumer_slows_the_crawl_and_times_nothing_out(web):
    site = web.site({"/": html(*(f"/{n}" for n in range(60)))}, default=html())
    pages = iter(crawl(site.url, per_host=4, timeout=2, retries=0))
    next(pages), next(pages)
    time.sleep(2.3)
    assert len(site.asked()) <= 6
    assert len(list(pages)) == 59


@pytest.mark.parametrize("form", ["sync", "async"])
async def test_leaving_the_loop_loses_and_repeats_no_page(picky, web, form):
    site, had = web.site(branching(30)), []
    for goal in (4, 11, None):
        run = crawl(site.url, db=DB, per_host=8)
        if form == "sync":
            for page in run:
                had.append(page.url)
                if len(had) == goal:
                    break
        else:
            async with contextlib.aclosing(aiter(run)) as pages:
                async for page in pages:
                    had.append(page.url)
                    if len(had) == goal:
                        break
        assert set(picky.rows(where="state:fetched")) == set(had)
    assert len(had) == len(set(had)) == 30


def test_an_exception_in_a_hook_is_recorded_against_its_url(picky, web, caplog):
    site = web.site(branching(6))
    assert crawl(site.url, db=DB, visit=lambda page: 1 / (page.title != "Page 1")).run() == 6
    assert picky.reasons(site) == {"/page-1": "hook"}
    assert re.search(r"visit: ZeroDivisionError.*test_api.py, line \d+", picky.rows(site)["/page-1"]["reason"])
    assert "ZeroDivisionError" in caplog.text
    with pytest.raises(pickytui.UsageError, match="started with hooks"):
        crawl(db=DB).run()


def test_mistakes_are_raised_at_once_and_a_dead_seed_when_it_is_known():
    for options, complaint in (({"max_pagse": 1}, "max_pages"), ({"should_visit": lambda url: 1}, r"\(page, url\)")):
        with pytest.raises(pickytui.UsageError, match=complaint):
            crawl("a.localhost", **options)
    with pytest.raises(pickytui.PickyError, match="connection refused"):
        crawl(f"127.0.0.1:{closed_port()}", retries=0).run()


HOOKS = """
import sqlite3
open("loaded", "a").write("x")
seen = sqlite3.connect("seen.db", isolation_level=None)
seen.execute("CREATE TABLE IF NOT EXISTS page (url)")

def should_visit(page, url):
    return not url.endswith("2")

async def visit(page):
    seen.execute("INSERT INTO page VALUES (?)", [page.url])
"""


def test_a_file_of_hooks_must_be_given_again_and_is_never_loaded_unasked(picky, web):
    site = web.site(branching(4))
    Path("hooks.py").write_text(HOOKS)
    assert "--hooks" in picky.crawl(site.url, "--hooks", "hooks.py", "--max-pages", 2).err
    assert "resume it with --hooks" in picky.crawl("--max-pages", 9, code=2).err
    assert (picky.reasons(site), Path("loaded").read_text()) == ({"/page-2": "vetoed"}, "x")
    picky.crawl("--hooks", "hooks.py", "--max-pages", 9)
    assert site.asked() == ["/", "/page-1", "/page-3"]
    picky.crawl("--hooks", "none")
    assert site.asked()[3:] == ["/page-2"]


@pytest.mark.parametrize(
    ("code", "words"), [("def (", "not valid Python"), ("\nimport nope", "line 2"), ("", "none of")]
)
def test_a_bad_file_of_hooks_is_refused(picky, code, words):
    Path("hooks.py").write_text(code)
    assert words in picky.crawl("a.localhost", "--hooks", "hooks.py", code=2).err
    assert not Path(DB).exists()


def test_the_manuals_examples_run(picky, web, monkeypatch, capfd):
    feed = '{"title": "News", "description": "", "items": [{"url": "/gallery"}]}'
    pages = {"/": html("/gallery", "/gone", title="Home"), "/gallery": html(text="<img src=/a.png>", title="Gallery")}
    site = web.site(pages | {"/a.png": served("dot", "image/png"), "/feed.json": served(feed, "application/feed+json")})
    other, sent, real, post = web.site(host="127.0.0.1", default=text("")), [], pickytui.crawl, ClientSession.post
    monkeypatch.setattr(pickytui, "crawl", lambda *seeds, **options: real(*seeds, delay=0, **options))
    monkeypatch.setattr(ClientSession, "post", lambda self, url, json: sent.append(json["url"]) or post(self, url))

    printed = []
    for page in (DOCS / "python.md", DOCS / "spiders.md", DOCS.parent.parent / "README.md"):
        for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
            exec(example.replace("https://example.com", site.url).replace("http://localhost:9200", other.url), {})
            printed.append(capfd.readouterr().out.replace(site.url, ""))
            Path("site.sqlite").unlink(missing_ok=True)
    first, feed = "/ Home\n/gallery Gallery\n", "/feed.json News\n/gallery Gallery\n"
    assert printed == [first, "", "", feed, "finished\n/gone HTTP 404 Not Found\n", "", first]
    assert [path.read_text() for path in Path().glob("*.png")] == ["dot"]
    assert sent == [site / "", site / "gallery"] and len(other.asked("POST")) == 2


def test_a_program_that_leaves_a_crawl_half_read_still_exits(picky, web):
    url = web.site(branching(9)).url
    code = f"import pickytui; pages = iter(pickytui.crawl('{url}', delay=0)); print(next(pages).title)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60).stdout == "Page 0\n"


def test_a_crawl_shows_only_the_methods_that_the_manual_names():
    table = (DOCS / "python.md").read_text().partition("| Methods |")[2].partition("\n\n")[0]
    assert {name for name in dir(pickytui.Crawl) if name[0] != "_" and name != "db"} == set(
        re.findall(r"`(\w+)\(", table)
    )


def test_cookies_headers_columns_and_a_configuration_are_plain_arguments(picky, web):
    site = web.site(
        {
            "/": html("/data", "/no", text="<h1>Hi</h1>"),
            "/data": served('{"a": [{"n": 1}, {"n": "b"}]}', "application/json"),
        }
    )
    Path("site.toml").write_text(f'seeds = ["{site.url}"]\nexclude = ["/no"]')
    columns = {"heading": "h1", "numbers": "jmespath:a[].n"}
    pages = list(crawl(config="site.toml", cookies={"sid": "a b"}, headers={"X-Key": "1"}, extract=columns))
    assert {(visit.headers["cookie"], visit.headers["x-key"]) for visit in site.log} == {("sid=a b", "1")}
    assert pages[1].selector.jmespath("a[1].n").get() == "b"
    copies = pickle.loads(pickle.dumps(pages))
    assert [page.columns for page in copies] == [
        {"heading": "Hi", "numbers": None},
        {"heading": None, "numbers": [1, "b"]},
    ]
    assert copies[1].headers["CONTENT-type"] == "application/json"


def test_a_recrawl_with_a_new_parser_really_parses(picky, web):
    site = web.site(
        default=lambda visit: text("a,b", status=304 if "if-none-match" in visit.headers else 200, etag='"1"')
    )
    crawl(site.url, db=DB).run()
    for title in ("first", "second"):
        with pickytui.Crawl(DB) as stored:
            stored.recrawl()
        parsers = {"text/plain": lambda _page, title=title: pickytui.Parsed(title=title)}
        assert [page.title for page in crawl(db=DB, parsers=parsers)] == [title]


def test_a_page_loses_its_template_although_no_body_is_kept(picky, web):
    paths = ["/", *(f"/{number}" for number in range(7))]
    site = web.site({path: html(*paths, text=f"{words(0, 20)}</p><p>{words(path)}") for path in paths})
    contents = [page.content for page in crawl(site.url, keep_bodies=False)]
    assert words(0, 20) in contents[0] and words(0, 20) not in contents[-1]


def test_a_page_gives_its_main_content_without_what_its_site_repeats(picky, web):
    paths = ["/", "/1", "/2", "/3"]
    site = web.site({path: html(*paths, text=f"Welcome to us<h1>At {path}</h1><i>ad</i>") for path in paths})
    pages = list(crawl(site.url, drop_selector="i"))
    assert (pages[0].content, pickle.loads(pickle.dumps(pages[1])).markdown) == ("At /", "# At /1")
    with pytest.raises(pickytui.UsageError, match="only in a hook"):
        pages[0].follow("/late")


@pytest.mark.parametrize("way", ["for", "async for", "file"])
def test_async_hooks_overlap_as_far_as_they_are_allowed_to(picky, web, way):
    Path("hooks.py").write_text("""
import asyncio
running, three = set(), asyncio.Event()
async def visit(page):
    running.add(page.url)
    if len(running) == 3:
        three.set()
    if page.depth:
        await three.wait()
        await asyncio.sleep(0.02)
    yield {"at_once": len(running)}
    running.remove(page.url)
""")
    site, hooks = web.site({"/": html(*"abcdefgh")}, default=html()), {}
    exec(Path("hooks.py").read_text(), hooks)
    run = crawl(site.url, db=DB, visit=hooks["visit"], hook_concurrency=3)

    async def awaited():
        await run

    if way == "file":
        picky.crawl(site.url, "--hooks", "hooks.py", "--hook-concurrency", 3)
    else:
        run.run() if way == "for" else asyncio.run(awaited())
    counts = [item["at_once"] for item in pickytui.records(picky.db if way == "file" else DB, items=True)]
    assert (len(counts), max(counts)) == (9, 3)
