"""Naming crawls and addresses on the command line."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import pickytui
from pickytui.model.urls import addresses_in
from tests.support.web import html


def test_two_ports_get_two_files_which_ls_lists_and_commands_take_as_an_argument(picky, web):
    first = web.site({"/": html(text="Barn owls")})
    port = web.listen()
    second = web.site({"/": html("/a"), "/a": html()}, host=first.host, port=port)
    for site in (first, second, second, first):
        picky.run("crawl", site.url, "--delay", 0)
    names = [f"{first.host}.sqlite", f"{first.host}_{port}.sqlite"]
    rows = [json.loads(line) for line in picky.run("ls", "--json").out.splitlines()]
    assert [(row["crawl"], row["condition"], row["fetched"]) for row in rows] == [
        (names[0], "finished", 1),
        (names[1], "finished", 2),
    ]
    assert rows == pickytui.crawls() and second.url in picky.run("ls", ".").out
    assert "name one" in picky.run("status", code=2).err
    assert "1 fetched" in picky.run("status", first.host).out
    assert len(picky.run("export", "--format", "jsonl", names[1]).out.splitlines()) == 2
    assert "Barn" in picky.run("search", names[0], "owls").out
    assert "fetched: 200" in picky.run("why", second / "a", names[1]).out
    assert "broken: none" in picky.run("report", names[1], "broken").err
    assert "fetched: 200" in picky.run("why", first.host, first.url).out
    assert 'did you mean "--format"' in picky.run("export", "--db", names[0], "--form", "csv", code=2).err
    assert "give one crawl" in picky.run("status", *names, code=2).err
    assert "gone.sqlite" in picky.run("report", "broken", "gone.sqlite", code=None).err


def test_ls_leaves_an_older_crawl_as_it_is(picky):
    with closing(sqlite3.connect("old.sqlite")) as old:
        old.executescript((Path(__file__).parent.parent / "store/formats/1.sql").read_text())
    before = Path("old.sqlite").read_bytes()
    (row,) = pickytui.crawls()
    assert (
        row["condition"] == "older format"
        and row["fetched"]
        and Path("old.sqlite").read_bytes()[60:64] == before[60:64]
    )


def test_the_short_flag_gives_the_version(picky, capfd):
    with pytest.raises(SystemExit):
        picky.run("-V")
    assert pickytui.__version__ in capfd.readouterr().out


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("http://files.test/annual report.html", 1),
        ("example.com/my annual report.zip", 1),
        ("example.com/a b/c.d/e", 1),
        ("example.com/docs example.org", 2),
        ("example.com/docs/ example.test", 2),
        ("example.com/a b.pdf https://example.org/c d", 2),
        ("example.com example.test localhost:8000", 3),
        ("example.com/a intranet:8080/b 10.0.0.1", 3),
        ("example.com/a wiki.internal/b nas.local user:secret@b.example.com/", 4),
        ("example.com/a\r\nnotes.md\n", 2),
    ],
)
def test_a_space_inside_a_path_parts_no_addresses(text, count):
    assert len(addresses_in(text)) == count
