"""A crawl on a disk that is read-only or full, and exports that cannot be finished."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from pickytui.store.backends.sqlite import is_crawl
from tests.store.test_formats import load_file
from tests.support.running import DB, limited, wait_for
from tests.support.web import branching, html, words


@pytest.fixture(params=["closed", "killed", "older"])
def crawled(request, picky, web):
    """A crawl that holds the words "barn owl". A killed one has a -wal file, and no -shm."""
    picky.db = DB
    if request.param == "older":
        load_file("1.sql")
        return
    picky.crawl(web.site({"/": html("/a"), "/a": html(text="a barn owl")}).url)
    if request.param == "killed":
        with closing(sqlite3.connect(DB)) as connection:
            connection.executescript("UPDATE control SET revision = revision + 1")
            for suffix in ("", "-wal"):
                shutil.copy(DB + suffix, f"copy{suffix}")
        for suffix in ("", "-wal"):
            os.rename(f"copy{suffix}", DB + suffix)


def test_a_read_only_crawl_is_read_and_left_as_it_was(picky, crawled, monkeypatch):
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    with monkeypatch.context() as patched:
        patched.setattr(os, "access", lambda path, _: Path(path).name != DB)  # Root may write whatever the mode.
        assert len(picky("search", "barn owl", "--format", "jsonl").records) == 1
        assert picky("export").records and "<html" in picky("report", "html", "-o", "-").out
        assert "read-only" in picky("pause", code=1).err
        assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
    picky("pause")


def test_a_crawl_on_a_full_disk_is_read(picky, crawled):
    options = {"stdout": subprocess.PIPE, "preexec_fn": limited(resource.RLIMIT_FSIZE, 0)}
    for command in (["search", "barn owl"], ["export", "--text"]):
        out, err = picky.spawn(*command, "--db", DB, **options).communicate()
        assert "barn owl" in out, err
    picky("pause")


@pytest.mark.parametrize("is_writable", [True, False])
def test_looking_at_a_crawl_spares_the_log_that_another_process_has_just_made(picky, web, monkeypatch, is_writable):
    picky.db = DB
    picky.crawl(web.site({"/": html()}).url)
    with open(f"{DB}-wal", "wb") as theirs:
        monkeypatch.setattr(os, "access", lambda *_: is_writable)
        assert is_crawl(Path(DB))
        assert os.fstat(theirs.fileno()).st_nlink == 1


def test_a_full_disk_under_a_workbook_gives_one_line_and_leaves_nothing(picky, web, monkeypatch):
    picky.db = DB
    monkeypatch.delenv("PICKYTUI_DEBUG")
    picky.crawl(web.site({"/": html(text=words(1, 4000))}).url)
    picky("export")
    process = picky.spawn("export", "--text", "-o", "a.xlsx", preexec_fn=limited(resource.RLIMIT_FSIZE, 33_000))
    said = process.communicate()[1]
    left = [path.name for path in Path().iterdir() if not path.name.startswith(DB)]
    assert (process.returncode, said.count("\n"), left) == (1, 1, []), said


def test_a_signal_leaves_no_part_file(picky, web):
    picky.db = DB
    picky.crawl(web.site(branching(2)).url)
    with closing(sqlite3.connect(DB, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")  # The export waits for this, to store the ranks.
        process = picky.spawn("export", "-o", "a.csv")
        wait_for(lambda: list(Path().glob(".*.part")))
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), list(Path().glob(".*.part"))) == (143, [])


def test_too_old_a_sqlite_is_named(picky, monkeypatch):
    picky.db = DB
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "needs SQLite 3.38" in picky.crawl("a.localhost", code=1).err


@pytest.mark.contract
def test_the_sql_views(picky, web):
    site = web.site({"/": html("/a", "/gone"), "/a": html("/", title="A")})
    picky.crawl(site.url)
    assert (
        picky.sql("SELECT count(*) FROM urls WHERE id > 0 AND updated_at >= created_at AND created_at > '2020-01-01'")
        == 3
    )
    assert picky.sql("SELECT url FROM pages WHERE title = 'A' AND status = 200") == site / "a"
    assert picky.sql(f"SELECT source FROM links WHERE target = '{site.url}/'") == site / "a"
    assert picky.sql("SELECT count(*) FROM links") == 3
