"""A crawl stored in a released format opens whole, and goes on.

Each fixture is a dump of a crawl that the release itself made, beside that release's export of it. `1` stopped at its
page limit. `1-killed` was killed during a request; then `--exclude later` was set, and a seed was added and withdrawn.
"""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from pickytui.model.values import UrlFlag
from pickytui.store import migrations, schema
from pickytui.store.backends.lock import engine_lock
from pickytui.store.backends.sqlite import SqliteCrawl
from pickytui.store.crawl import Crawl
from tests.store.old_site import URL, serve
from tests.support.running import DB

HERE = Path(__file__).parent / "formats"


def load_file(name):
    with closing(sqlite3.connect(DB)) as connection:
        connection.executescript((HERE / name).read_text())


class OldCrawl:
    """The crawl `1-killed`, seen without pickytui, which would upgrade it."""

    def __init__(self, address, store):
        self.address, self.store = address, store
        if store == "sqlite":
            load_file("1-killed.sqlite.sql")
        else:
            self.schema = address.rpartition("=")[2]
            with self.connect() as connection:
                connection.execute((HERE / "1-killed.postgres.sql").read_text().replace("fixture", self.schema))
        with self.connect() as connection:  # However old the dump is, its robots.txt is not due again.
            connection.execute(f"UPDATE origin SET robots_at = {time.time()} WHERE robots_at > 0")

    def connect(self):
        if self.store == "sqlite":
            return closing(sqlite3.connect(DB, isolation_level=None))
        return psycopg.connect(self.address.partition("?")[0], autocommit=True, options=f"-csearch_path={self.schema}")

    def value(self, sql):
        with self.connect() as connection:
            return connection.execute(sql).fetchone()[0]

    def format(self):
        return self.value("PRAGMA user_version" if self.store == "sqlite" else "SELECT version FROM pickytui_format")

    def is_flagged(self):
        return bool(self.value(f"SELECT marks FROM url WHERE url = '{URL}/withdrawn'") & UrlFlag.WITHDRAWN)

    @contextmanager
    def running(self):
        """Hold the lock that an engine of that release holds."""
        if self.store == "sqlite":
            with engine_lock(Path(DB)):
                yield
        else:
            with self.connect() as connection:
                key = f"(to_regnamespace('{self.schema}')::oid::bigint % 2147483647)::integer"
                connection.execute(f"SELECT pg_advisory_lock({key}, 1)")
                yield
                connection.execute("SELECT pg_advisory_unlock_all()")


@pytest.fixture
def old(picky, store):
    return OldCrawl(picky.db, store)


def assert_exports(picky, name, *, leave_out=()):
    stored = [json.loads(line) for line in (HERE / name).read_text().splitlines()]
    for row, then in zip(picky("export", "--text").records, stored, strict=True):
        kept = then.keys() - set(leave_out)
        assert {field: row[field] for field in kept} == {field: then[field] for field in kept}


def test_a_crawl_that_stopped_opens_whole(picky):
    picky.db = DB
    load_file("1.sql")
    assert_exports(picky, "1.jsonl")
    assert len(picky("search", "barn owl", "--format", "jsonl").records) == 1
    assert len(picky("report", "broken", "--format", "jsonl").records) == 2
    assert "undid: --exclude" in picky("undo").out
    assert picky.status()["queued"] == 2


@pytest.mark.contract
def test_a_crawl_that_was_killed_opens_whole_and_goes_on(picky, web, old, store):
    assert_exports(picky, f"1-killed.{store}.jsonl")
    assert (old.format(), old.is_flagged()) == (schema.FORMAT, True)
    assert len(picky("search", "barn owl", "--format", "jsonl").records) == 1

    assert "undid: --exclude" in picky("undo").out  # That judges every URL again.
    assert picky.reasons()[f"{URL}/withdrawn"] == "withdrawn"
    site, through_proxy = serve(web)
    picky.crawl(*through_proxy)
    assert sorted(path.removeprefix(URL) for path in site.asked()) == ["/deep", "/later", "/slow", "/withdrawn"]
    assert {visit.headers["cookie"] for visit in site.log} == {"k=v"}
    assert picky.rows()[f"{URL}/a"]["inlinks"] == 3


@pytest.mark.contract
def test_cookies_given_to_an_older_crawl_still_count_as_a_login(picky, old):
    old.value("INSERT INTO cookie VALUES (2, '', 'receipt', '', '', 0) RETURNING id")
    with picky.open() as crawl:
        assert crawl.settings().cookie_sites == ("old.localhost",)


@pytest.mark.contract
def test_an_upgraded_crawl_has_the_columns_of_a_new_one(picky, old):
    with picky.open() as crawl:
        for table in map(schema.describe, schema.TABLES):
            with old.connect() as connection:
                columns = [column[0] for column in connection.execute(f'SELECT * FROM "{table.name}"').description]
            assert sorted(columns) == sorted(field.column_name for field in table.fields)
        assert crawl.db.format() == schema.FORMAT == max(migrations.MIGRATIONS)


@pytest.mark.contract
def test_a_kill_during_an_upgrade_leaves_the_old_format_whole(picky, old, store):
    kill = "lambda *_: os.kill(os.getpid(), 9)"  # Progress is reported after rows have been changed.
    code = f"import os, sys, pickytui; pickytui.Crawl(sys.argv[1], progress={kill})"
    assert subprocess.run([sys.executable, "-c", code, picky.db]).returncode == -9
    assert (old.format(), old.is_flagged()) == (1, False)
    assert_exports(picky, f"1-killed.{store}.jsonl")
    assert (old.format(), old.is_flagged()) == (schema.FORMAT, True)


@pytest.mark.contract
def test_an_upgrade_reports_its_progress(picky, old, monkeypatch):
    monkeypatch.setattr(migrations, "_ROWS_A_STEP", 4)
    heard = []
    Crawl(picky.db, progress=lambda *report: heard.append(report)).close()
    assert heard == [("upgrading", done, 9) for done in (4, 8, 9)]


@pytest.mark.contract
def test_a_crawl_is_not_upgraded_under_an_older_engine_but_can_be_read_and_stopped(picky, old, store):
    with old.running():
        assert picky.status()["state"] == "running"
        assert_exports(picky, f"1-killed.{store}.jsonl", leave_out=["rank"])
        refusal = picky.crawl(code=1).err
        assert ("already being crawled" if store == "sqlite" else "an older pickytui") in refusal
        assert "stopping" in picky("stop").out
        assert (old.format(), old.value("SELECT wanted FROM control")) == (1, "stop")
    picky.status()
    assert old.format() == schema.FORMAT


def test_an_older_file_that_cannot_be_written_is_read_as_it_is(picky, monkeypatch):
    picky.db = DB
    old = OldCrawl(DB, "sqlite")
    monkeypatch.setattr(SqliteCrawl, "can_write", lambda _db: False)  # File modes do not bind root.
    before = Path(DB).read_bytes()
    assert_exports(picky, "1-killed.sqlite.jsonl", leave_out=["rank"])
    assert (old.format(), Path(DB).read_bytes()) == (1, before)
