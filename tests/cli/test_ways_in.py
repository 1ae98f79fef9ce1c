"""Starting without a terminal, and from the files that people have."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from tests.support.web import html


def test_without_a_terminal_it_crawls_what_config_json_names(picky, web):
    site = web.site({"/": html("/a"), "/a": html()})
    Path("config.json").write_text(json.dumps({"seed_url": site.url, "delay": 0}))
    assert picky.run().out.splitlines()[:2] == [site / "", "  " + site / "a"]


def workbook(urls):
    book = openpyxl.Workbook()
    for row in (["Our sites"], [], ["Name", "Website", "Rank"], *(["a, b", url, 1] for url in urls)):
        book.active.append(row)
    book.save("seeds.xlsx")
    return Path("seeds.xlsx").read_bytes()


def jsonl(urls):
    return "".join(json.dumps({"title": "a, b", "site": "x.test", "url": url}) + "\n" for url in urls).encode()


LISTS = {
    "seeds.xlsx": workbook,
    "seeds.jsonl": jsonl,
    "strings.ndjson": lambda urls: "\r\n".join(map(json.dumps, urls)).encode(),
    "seeds.jsonl.gz": lambda urls: gzip.compress(jsonl(urls)),
    "seeds.gz": lambda urls: gzip.compress("\n".join(urls).encode("utf-16")),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_of_seeds_may_be_a_workbook_jsonl_or_gzipped(picky, web, name):
    site = web.site(default=html())
    Path(name).write_bytes(LISTS[name]([site / "1", site / "2?a=1,2"]))
    assert "passed over" not in picky.crawl(name).err.replace("passed over seeds.xlsx, line 1", "")
    assert site.asked() == ["/1", "/2?a=1,2"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("seeds.xlsx", None, "cannot read seeds.xlsx"),
        ("seeds.bak", None, "cannot read seeds.bak"),
        ("seeds.jsonl", b'{"name": "a.example"}\n{"url": "no url"}', "line 1: it has no URL"),
        ("index.html", None, "cannot read index.html"),
        ("urls.lst", None, "cannot read urls.lst"),
        ("seeds.gz", b"\x1f\x8b\x08", "corrupt"),
        ("seeds.xlsx", b"PK\x03\x04junk", "workbook"),
        ("empty.json", b" \n", "has no seeds"),
        ("empty.toml", b"delay = 2", "has no seeds"),
    ],
)
def test_a_file_that_gives_no_seeds_is_named(picky, name, content, said):
    if content:
        Path(name).write_bytes(content)
    assert said in picky.run("crawl", name, code=2).err
    assert not list(Path().glob("*.sqlite"))


def test_a_lost_backslash_gets_a_warning(picky, web):
    site = web.site({"/": html()})
    Path("a.properties").write_text(f"seed = {site.url}\n# \\d\nexclude.1 = /q\\\\d\nexclude.2 = /p\\d+\n")
    warnings = [line for line in picky.crawl("a.properties").err.splitlines() if "backslash" in line]
    assert len(warnings) == 1 and 'line 4: "\\d"' in warnings[0]
