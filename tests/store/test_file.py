import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from pickytui.store.crawl import Crawl
from tests.support.running import DB


def execute(statement):
    with closing(sqlite3.connect(DB)) as connection:
        connection.execute(statement)


def from_the_future():
    Crawl(DB, create=True).close()
    execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Path(DB).write_text("my notes\n" * 100), "not a pickytui crawl"),
        (lambda: execute("CREATE TABLE accounts (name)"), "not a pickytui crawl"),
        (from_the_future, "newer pickytui"),
    ],
)
def test_a_foreign_or_newer_file_is_refused_untouched(picky, make, words):
    make()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in picky.crawl("site.localhost", code=1).err
    assert words in picky("status", code=1).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_two_crawls_can_be_open_at_once(tmp_path):
    with Crawl(tmp_path / "a.db", create=True) as one, Crawl(tmp_path / "b.db", create=True) as two:
        one.add("one.test")
        two.add("two.test", "three.test")
        assert (one.seeds(), two.status().queued) == (["https://one.test/"], 2)


def test_a_new_file_waits_for_a_reader(tmp_path):
    (path := tmp_path / "new.sqlite").touch()
    with closing(sqlite3.connect(path, check_same_thread=False)) as reader:
        reader.executescript("BEGIN; SELECT * FROM sqlite_master")
        threading.Timer(0.3, reader.rollback).start()
        with Crawl(path, create=True) as crawl:
            assert crawl.seeds() == []
