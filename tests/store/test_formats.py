"""A crawl stored in any released format opens whole. Each fixture is a dump of one that was stopped halfway."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pickytui.store import schema
from tests.support.running import DB

HERE = Path(__file__).parent / "formats"


@pytest.mark.parametrize("version", range(1, schema.FORMAT + 1))
def test_a_stored_crawl_opens_whole(picky, version):
    with closing(sqlite3.connect(DB)) as connection:
        connection.executescript((HERE / f"{version}.sql").read_text())
    rows = picky("export", "--text").records
    stored = [json.loads(line) for line in (HERE / f"{version}.jsonl").read_text().splitlines()]
    for row, old in zip(rows, stored, strict=True):
        assert {name: row[name] for name in old} == old
    assert len(picky("search", "barn owl", "--format", "jsonl").records) == 1
    assert len(picky("report", "broken", "--format", "jsonl").records) == 2
    assert "undid: --exclude" in picky("undo").out
    assert picky.status()["queued"] == 2
