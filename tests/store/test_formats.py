"""A crawl stored in a released format opens whole, and goes on.

Each fixture is a dump of a crawl that the release itself made, beside that release's export of it. `1` stopped at its
page limit. `1-killed` was killed during a request; then `--exclude later` was set, and a seed was added and withdrawn.
`2-recrawling` stopped in the middle of a recrawl that met an error; its export is from before that recrawl.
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

from pickytui.model.urls import host_of
from pickytui.model.values import UrlFlag
from pickytui.store import migrations, schema
from pickytui.store.backends.lock import engine_lock
from pickytui.store.crawl import Crawl
from pickytui.store.migrations import format_3
from pickytui.store.writer.cookies import load_cookies
from tests.store.old_site import URL, second_site, serve
from tests.support.running import DB
from tests.support.web import status

HERE = Path(__file__).parent / "formats"


def load_file(name):
    with closing(sqlite3.connect(DB)) as connection:
        connection.executescript((HERE / name).read_text())


class OldCrawl:
    """A stored crawl, seen without pickytui, which would upgrade it."""

    def __init__(self, address, store, name="1-killed"):
        self.address, self.store = address, store
        if store == "sqlite":
            load_file(f"{name}.sqlite.sql")
        else:
            self.schema = address.rpartition("=")[2]
            with self.connect() as connection:
                connection.execute((HERE / f"{name}.postgres.sql").read_text().replace("fixture", self.schema))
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


def assert_exports(picky, name, *, leave_out=(), but=None):
    stored = [json.loads(line) for line in (HERE / name).read_text().splitlines()]
    for row, then in zip(picky("export", "--text").records, stored, strict=True):
        kept = then.keys() - set(leave_out) if then["url"] != but else ["url"]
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
    monkeypatch.setattr(format_3, "_PAGES_A_STEP", 3)
    heard = []
    Crawl(picky.db, progress=lambda *report: heard.append(report)).close()
    assert heard == [("upgrading", done, 5) for done in (3, 5)]


@pytest.mark.contract
def test_a_crawl_is_not_upgraded_under_an_older_engine_but_can_be_paused_and_stopped(picky, old, store):
    with old.running():
        if store == "sqlite":
            assert picky.status()["state"] == "running"
            assert_exports(picky, "1-killed.sqlite.jsonl", leave_out=["rank"])
        else:
            assert 'end all its workers with "pickytui stop"' in picky("status", code=1).err
        assert "an older pickytui" in picky.crawl(code=1).err
        assert "paused" in picky("pause").out
        assert old.value("SELECT wanted FROM control") == "pause"
        assert "stopping" in picky("stop").out
        assert (old.format(), old.value("SELECT wanted FROM control")) == (1, "stop")
    picky.status()
    assert old.format() == schema.FORMAT


def test_an_older_file_that_cannot_be_written_is_read_through_a_copy(picky, monkeypatch):
    picky.db = DB
    old = OldCrawl(DB, "sqlite")
    monkeypatch.setattr("pickytui.store.backends.sqlite.os.access", lambda *_: False)  # File modes do not bind root.
    before = Path(DB).read_bytes()
    assert_exports(picky, "1-killed.sqlite.jsonl", leave_out=["rank"])
    assert len(picky("search", "barn owl", "--format", "jsonl").records) == 1
    assert len(picky("report", "broken", "--format", "jsonl").records) == 2
    assert "a copy of it was read" in picky("status").out
    assert (old.format(), Path(DB).read_bytes()) == (1, before)


@pytest.mark.contract
def test_a_recrawl_of_format_2_gives_its_pages_back_and_finds_no_change(picky, web, store):
    OldCrawl(picky.db, store, "2-recrawling")
    of_visits = ["attempts", "fetched_at", "seconds", "robots_rule", "change", "rank"]
    assert_exports(picky, f"2-recrawling.{store}.jsonl", leave_out=of_visits, but=f"{URL}/no")  # robots.txt changed.
    assert picky.rows()[f"{URL}/down"]["last_error"] == "HTTP 501 Not Implemented"
    findings = picky("report", "audit", "--format", "jsonl").records
    assert f"{URL}/lost" in {row["subject"] for row in findings if row["check"] == "broken-link"}

    receiver, changes = web.site({"/": status(204)}), picky.sql("SELECT count(*) FROM change")
    _, through_proxy = second_site(web, "other bytes")
    picky.crawl(*through_proxy, "--max-pages", "none", "--notify", receiver.url)
    picky("recrawl")
    assert picky.sql("SELECT count(*) FROM change") == changes
    assert picky.rows(where="visit:failed") == {}
    assert "Closed until spring." in json.loads(receiver.log[0].body)["text"]


@pytest.mark.contract
def test_an_upgrade_seals_secrets_and_leaves_no_trace_of_them(picky, old, store):
    settings = json.loads(old.value("SELECT settings FROM control")) | {"auth": [f"{URL}=ann:s3cret"]}
    removed = json.dumps([["settings", {"header": ["*=X-Key: s3cret" + "x" * 9000]}]])
    with old.connect() as connection:
        connection.execute(f"UPDATE control SET settings = '{json.dumps(settings)}'")
        for label in ("dropped", "kept"):
            connection.execute(f"INSERT INTO undo (label, inverse) VALUES ('{label}', '{removed}')")
        connection.execute("DELETE FROM undo WHERE label = 'dropped'")
        for site in ("", host_of(URL + "/"), "bank.test"):
            cookie = f"'{site}', 'jar', 'https://{site}/', 'jar=s3cret', 0"
            connection.execute(f"INSERT INTO cookie (site, slot, url, header, set_at) VALUES ({cookie})")
    with picky.open() as crawl:
        assert crawl.settings().auth == (f"{URL}=ann:s3cret",)
        assert "jar=s3cret" in [cookie.header for cookie in load_cookies(crawl.db, host_of(URL + "/"))]
        assert load_cookies(crawl.db, "bank.test") == []
    if store == "sqlite":
        files = [path.read_bytes() for path in Path().glob(f"{DB}*")]
    else:
        picky.sql("CHECKPOINT")
        files = [
            old.value(f"SELECT pg_read_binary_file(pg_relation_filepath('{name}'))")
            for name in ("control", "cookie", "undo")
        ]
    assert not any(b"s3cret" in data for data in files)
    assert "needs --header again" in picky("undo").out
