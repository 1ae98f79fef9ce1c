"""Things that once froze a crawl, or made it claim more than it had."""

import os
import resource
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import pickytui
from pickytui.config.seeds import SeedList
from pickytui.content.document import Source
from pickytui.content.pool import ParserPool
from pickytui.launch import Plan
from pickytui.model.body import Body
from pickytui.store.commands import urls as url_commands
from tests.support.running import DB, limited, wait_for
from tests.support.web import branching, html, status

pytestmark = pytest.mark.one_store


def test_a_pattern_that_backtracks_is_bounded_and_named(picky, web):
    pattern, hard = r"/(a|aa|\w)+\1\d!", [f"/{'a' * 60}-{n}" for n in range(20)]
    site = web.site({"/": html(*hard, "/b")}, default=html())
    assert pattern in picky.crawl(site.url, "--exclude", pattern).err
    assert (site.asked(), set(picky.reasons().values())) == (["/", "/b"], {"slow-pattern"})


async def test_a_parser_that_is_killed_from_outside_is_not_the_pages_fault():
    with closing(ParserPool()) as parsers, closing(Body()) as body:
        body.write(b"plain words")
        os.kill(parsers._all[0].child.process.pid, signal.SIGKILL)
        assert (await parsers.parse(Source("http://a.test/", "text/plain"), body)).packed_text


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_locked_file_is_waited_for_aloud(picky, web, is_interrupted):
    site = web.site(branching(30, after=0.05))
    process = picky.start(site.url, "--quiet")
    wait_for(site.asked)
    with closing(sqlite3.connect(DB, isolation_level=None, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "waiting for crawl.sqlite" in process.stderr.readline()
        if is_interrupted:
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
    assert is_interrupted or (process.wait(60), picky.status()["fetched"]) == (0, 30)


def test_undo_takes_back_all_of_a_large_add_or_retry(picky, web, monkeypatch):
    monkeypatch.setattr(url_commands, "_SEEDS_AT_ONCE", 2)
    monkeypatch.setattr(url_commands, "_UNDOABLE_ROWS", 2)
    site = web.site({"/": html(*(f"/gone/{n}" for n in range(7))), "/robots.txt": status(404)}, default=status(501))
    picky.crawl(site.url)
    for command, label in ((["add", *(site / f"new/{n}" for n in range(250))], "250 seeds"), (["retry"], "7 failed")):
        picky(*command)
        assert label in picky("undo").out
        assert (picky.status()["queued"], picky.status()["failed"]) == (0, 7)


def test_a_crawl_whose_seeds_were_only_partly_loaded_is_not_finished(picky, web, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(url_commands, "_SEEDS_AT_ONCE", 2)
    site = web.site(default=html())
    Path("seeds.txt").write_text("".join(f"{site.url}/{n}\n" for n in range(5)))
    with pickytui.Crawl(picky.db, create=True) as crawl, pytest.raises(KeyboardInterrupt):
        Plan(lists=[SeedList("seeds.txt")]).apply(crawl, die)
    assert "only a part of seeds.txt" in picky.crawl(code=1).err
    assert picky.status()["state"] == "stopped"
    picky.crawl("seeds.txt")
    assert (picky.status()["state"], len(site.asked())) == ("finished", 5)


def test_work_that_a_setting_adds_is_not_finished(picky, web):
    picky.crawl(web.site({"/": html()}).url)
    picky("set", "--sitemaps")
    assert picky.status()["state"] == "stopped"
    picky.crawl()
    assert picky.status()["state"] == "finished"


def test_a_crawl_fits_a_low_limit_on_open_files(picky, web):
    sites = [web.site({"/": html(after=0.1)}) for _ in range(200)]
    Path("seeds.txt").write_text("\n".join(site.url for site in sites))
    process = picky.start("seeds.txt", "--concurrency", 300, preexec_fn=limited(resource.RLIMIT_NOFILE, 160))
    said = process.communicate()[1]
    assert "at most 26 requests" in said and "error" not in said
    assert picky.status()["fetched"] == 200
