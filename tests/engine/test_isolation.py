"""The engine keeps to itself: the store stays off its loop, and the program around it is left as it was."""

import asyncio
import gc
import pickle
import resource
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing

import pytest

import pickytui
from pickytui.engine.http import client
from pickytui.store.backends.database import Database
from pickytui.store.writer.writer import Writer
from tests.support.running import DB, wait_for
from tests.support.web import branching, html, moved, one_by_one, status, text

pytestmark = pytest.mark.one_store


@pytest.fixture
def varied_site(web):
    rules = web.site({"/robots.txt": text("User-agent: *\nDisallow: /no\n" + "Disallow: /x\n" * 4000)})
    pages = {
        "/robots.txt": moved(rules / "robots.txt"),
        "/": html("/no", "/old", "/flaky", "/many", set_cookie="k=v"),
        "/old": moved("/"),
        "/flaky": one_by_one(status(500), html()),
        "/many": html(*(f"/no/{n}" for n in range(1100))),
    }
    return web.site(pages)


def test_no_statement_runs_on_an_event_loop_and_the_engine_writes_only_by_commit(picky, varied_site, monkeypatch):
    on_a_loop, committing, other_writes = [], [], []
    real_compile, real_commit = Database.compile, Writer.commit

    def compile_(db, query):
        sql = real_compile(db, query)
        if asyncio._get_running_loop():
            on_a_loop.append(sql.text)
        is_write = sql.text.startswith(("INSERT", "UPDATE", "DELETE"))
        if is_write and threading.current_thread().name == "pickytui store" and not committing:
            other_writes.append(sql.text)
        return sql

    def commit(writer, batch):
        committing.append(batch)
        result = real_commit(writer, batch)
        committing.pop()
        return result

    monkeypatch.setattr(Database, "compile", compile_)
    monkeypatch.setattr(Writer, "commit", commit)
    picky.crawl(varied_site.url, "--sitemaps", "--head")
    picky("recrawl")
    assert (on_a_loop, other_writes) == ([], [])
    assert picky.status()["fetched"] == 4


def test_batches_and_their_results_can_cross_to_another_process(picky, varied_site, monkeypatch):
    real = Writer.commit

    def commit(writer, batch):
        return pickle.loads(pickle.dumps(real(writer, pickle.loads(pickle.dumps(batch)))))

    monkeypatch.setattr(Writer, "commit", commit)
    picky.crawl(varied_site.url)
    assert [picky.status()[name] for name in ("fetched", "skipped", "queued")] == [4, 1101, 0]


def test_a_crawl_from_python_changes_nothing_in_the_program(picky, varied_site):
    def state():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return sys.getswitchinterval(), resource.getrlimit(resource.RLIMIT_NOFILE), gc.get_threshold(), handlers

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (900, hard))
    try:
        before = state()
        during = [state() for _ in pickytui.crawl(varied_site.url, db=picky.db, delay=0)]
        assert (during, state()) == ([before] * 3, before)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_a_locked_file_times_no_request_out_and_stops_new_ones(picky, web):
    site = web.site(branching(400, after=0.2))
    process = picky.start(site.url, "--per-host", 8, "--timeout", 1.5, "--retries", 0, "--max-pages", 100)
    wait_for(lambda: len(site.asked()) > 20)
    with closing(sqlite3.connect(DB, isolation_level=None, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        time.sleep(1.5)
        asked = len(site.asked())
        time.sleep(1)
        assert len(site.asked()) == asked
    assert process.wait() == 0
    assert (picky.status()["fetched"], picky.status()["failed"]) == (100, 0)


def test_a_bug_of_ours_is_not_blamed_on_the_server(picky, web, monkeypatch):
    def plain(value):
        return 1 / 0 if value else None

    monkeypatch.setattr(client, "_plain", plain)
    site = web.site({"/": html("/bug", "/fine"), "/bug": html(etag="x"), "/fine": html()})
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/bug": "internal"}
    assert picky.rows(site)["/bug"]["reason"].startswith("a bug in pickytui: ZeroDivisionError in test_isolation.py")
    assert site.counts()["/bug"] == 1
