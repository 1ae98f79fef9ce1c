import csv
import gzip
import io
import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
import warcio.cli
from pyarrow import parquet

from pickytui.results.export import sitemap
from tests.support.running import DB
from tests.support.web import html, moved, served

CONTRACT = "url state status reason depth parent content_type size title language redirect_to fetched_at"


@pytest.fixture
def site(picky, web):
    site = web.site({"/": html("/old", "/gone", title="=SUM(1,2)"), "/old": moved("/new")})
    site.pages["/new"] = html(title='a\x1b[2J "b",\n東')
    picky.crawl(site.url)
    return site


def test_jsonl_holds_the_promised_fields(picky, site):
    rows = picky.rows(site)
    assert list(rows["/"])[:12] == CONTRACT.split()
    assert rows["/"]["links"] == [site / "old", site / "gone"]
    assert rows["/"]["fetched_at"].endswith("Z")


def test_titles_stay_text_in_csv(picky, site):
    picky("export", "-o", "pages.CSV")
    rows = csv.DictReader(io.StringIO(Path("pages.CSV").read_text("utf-8-sig")))
    assert [row["title"] for row in rows if row["title"]] == ["'=SUM(1,2)", 'a[2J "b", 東']


def test_a_failed_export_leaves_the_old_file_whole(picky, site):
    Path("pages.csv").write_text("old")
    picky.sql("DROP TABLE content")
    picky("export", "-o", "pages.csv", "--format", "jsonl", code=1)
    assert (Path("pages.csv").read_text(), set(os.listdir()) - {DB}) == ("old", {"pages.csv"})


@pytest.mark.one_store
def test_the_crawl_file_is_never_the_target(picky, site):
    assert "is a crawl file" in picky("export", "-o", DB, "--format", "csv", code=2).err


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(picky, site):
    picky("export", "-o", "pages.xlsx")
    head, first, *_ = openpyxl.load_workbook("pages.xlsx").active.rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(head, first, strict=True)}
    assert (cells["title"], cells["status"]) == (("=SUM(1,2)", "s"), (200, "n"))


def test_parquet_holds_the_same_as_jsonl(picky, site):
    picky("export", "-o", "pages.parquet", "--text")
    only_nested = ("links", "change", "rendered")
    rows = [{name: row[name] for name in row if name not in only_nested} for row in picky("export", "--text").records]
    assert parquet.read_table("pages.parquet").to_pylist() == rows


def test_a_missing_writer_names_its_install_command(picky, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install '.[parquet]'" in picky("export", "-o", "pages.parquet", code=1).err
    assert set(os.listdir()) <= {DB}


def test_the_link_graph(picky, site):
    edges = {(site / a, site / b) for a, b in (("", "old"), ("", "gone"), ("old", "new"))}
    picky("export", "-o", "site.links.csv")
    assert {
        (row["source"], row["target"]) for row in csv.DictReader(io.StringIO(Path("site.links.csv").read_text()))
    } == edges
    graph = ElementTree.fromstring(picky("export", "--format", "graphml", "--where", "!gone").out)
    urls = {node.get("id"): node[0].text for node in graph.iterfind(".//{*}node")}
    drawn = {(urls[edge.get("source")], urls[edge.get("target")]) for edge in graph.iterfind(".//{*}edge")}
    assert drawn == {edge for edge in edges if "gone" not in edge[1]}


def test_a_sitemap_lists_what_should_be_indexed_and_splits_at_its_limit(picky, web, monkeypatch):
    pages = {"/a?x&y": html(text="A"), "/hidden": html(x_robots_tag="noindex"), "/old": moved("/")}
    site = web.site({"/": html(*pages, "/gone", "/print"), "/print": html(head="<link rel=canonical href=/>"), **pages})
    picky.crawl(site.url)

    def listed(name):
        return [loc.text for loc in ElementTree.parse(name).iterfind(".//{*}loc")]

    picky("export", "-o", "sitemap.xml")
    assert listed("sitemap.xml") == [site / "", site / "a?x&y"]
    monkeypatch.setattr(sitemap, "MAX_URLS", 1)
    picky("export", "-o", "sitemap.xml")
    assert (listed("sitemap.xml")[1], listed("sitemap-2.xml")) == (site / "sitemap-2.xml", [site / "a?x&y"])


@pytest.mark.parametrize(("flags", "heading"), [(["--no-keep-bodies"], "\nOwls\n"), ([], "\n## Owls\n")])
def test_markdown_is_a_file_a_page_in_which_markup_stays_text(picky, web, flags, heading):
    body = '<h2>Owls</h2>&lt;script&gt; [a](b) <a href="javascript:go()">x</a>'
    picky.crawl(web.site({"/": html(text=body, title='a: "b"')}).url, *flags)
    picky("export", "-o", "corpus/")
    (written,) = [path.read_text() for path in Path("corpus").rglob("*.md")]
    assert heading in written and 'title: "a: \\"b\\""' in written
    assert not re.search(r"(?<!\\)<script|(?<!\\)\[a\]|javascript:", written)


def test_warc_needs_kept_bodies_and_passes_warcio_check(picky, web):
    body = html("/old", text="kept").body
    site = web.site({"/": served(gzip.compress(body), "text/html", content_encoding="gzip"), "/old": moved("/")})
    picky.crawl(site.url, "--no-keep-bodies")
    assert "--keep-bodies" in picky("export", "-o", "site.warc.gz", code=2).err
    picky("recrawl", "--keep-bodies")
    picky("export", "-o", "site.warc.gz")
    with pytest.raises(SystemExit, match="0"):
        warcio.cli.main(["check", "site.warc.gz"])
    with open("site.warc.gz", "rb") as file:
        bodies = [record.content_stream().read() for record in warcio.ArchiveIterator(file)]
    assert bodies[1::2] == [body, b""]


@pytest.mark.one_store
def test_a_sitemap_holds_one_host_and_a_workbook_says_what_it_cut(picky, web):
    first, second = web.site({"/": html(text="word " * 9000)}), web.site({"/": html()})
    picky.crawl(first.url, second.url)
    sitemap = picky("export", "--format", "sitemap")
    assert (first.url in sitemap.out, second.url in sitemap.out) == (True, False)
    assert f"host:{second.host}" in sitemap.err
    assert "1 cell cut" in picky("export", "--text", "-o", "a.xlsx").err


def test_a_filter_finds_an_address_by_its_own_letters(picky, web):
    site = web.site({"/": html("/Архив/a b", "/новости/", "http://пример.test/")}, default=html())
    picky.crawl(site.url)
    for where in ("архив", "url:/Архив/", "url:%D0%90", 'url:"a b"', "url~/арх[а-я]в/", "url~%D0%90"):
        assert list(picky.rows(site, where)) == ["/%D0%90%D1%80%D1%85%D0%B8%D0%B2/a%20b"], where
    assert list(picky.rows(site, "host:пример.test")) == ["http://xn--e1afmkfd.test/"]


@pytest.mark.one_store
def test_half_an_emoji_stops_no_export(picky, web):
    data = '<script type="application/ld+json">{"na\\ud83dme": "Good \\ud83d", "description": "\\ud83d!"}</script>'
    feed = served('{"version": "https://jsonfeed.org/version/1", "items": [{"url": "/\\ud83d"}]}', "application/json")
    site = web.site({"/": html(head=data, text="Cake"), "/feed": feed})
    picky.crawl(site.url, site / "feed")
    for name in ("a.csv", "a.xlsx", "a.parquet", "a.jsonl"):
        picky("export", "--metadata", "-o", name)
    assert "Good \ufffd" in Path("a.csv").read_text()
