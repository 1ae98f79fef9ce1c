"""What is asked of stored pages after the crawl."""

import csv
import json
from pathlib import Path

import pyarrow.parquet
import pytest

import pickytui
from tests.support.web import html, one_by_one, served, status, text, words


def framed(number, extra=""):
    own = f'<h1>Part {number}</h1><p>{words(number, 9)}</p><h2 id="more">More</h2><pre>\tx = {number}</pre>{extra}'
    return served(f"<title>T{number}</title><p>{words('top')}</p>{own}<p>{words('foot')}</p>", "text/html")


@pytest.fixture
def site(web):
    pages = {f"/docs/{number}": framed(number) for number in range(4)}
    pages |= {"/copy": framed(0), "/near": framed(0, "<!-- 12 ms -->"), "/notes": served("# N\n\n\tc", "text/markdown")}
    return web.site({"/": html(*pages, title="Home", head='<meta name="description" content="All [of] it">'), **pages})


def test_content_markdown_chunks_and_llms_need_no_flag_and_no_request(picky, site):
    picky.crawl(site.url)
    site.log.clear()
    markdown = f"# Part 1\n\n{words(1, 9)}\n\n## More\n\n```\n\tx = 1\n```"
    rows = {row["url"]: row for row in picky("export", "--content", "--markdown").records}
    assert (rows[site / "docs/1"]["markdown"], rows[site / "copy"]["markdown"]) == (markdown, None)
    assert rows[site / "docs/1"]["content"].split() == f"Part 1 {words(1, 9)} More x = 1".split()

    assert "wrote 6 pages" in picky("export", "-o", "pages/").err
    assert sum(path.read_text().endswith(f"\n{markdown}\n") for path in Path("pages").rglob("*.md")) == 1

    chunks = picky("export", "--format", "chunks", "--where", "docs/1").records
    assert [(one["url"], one["headings"]) for one in chunks] == [
        (site / "docs/1", ["Part 1"]),
        (site / "docs/1#more", ["Part 1", "More"]),
    ]
    picky("export", "-o", "llms.txt")
    index = Path("llms.txt").read_text()
    assert index.startswith("# Home\n\n> All \\[of\\] it\n") and f"## docs\n\n- [T0]({site / 'docs/0'})\n" in index
    assert markdown in Path("llms-full.txt").read_text() and "# N\n\n\tc" in Path("llms-full.txt").read_text()
    assert site.log == []

    site.pages["/docs/1"] = framed(1, "<p>new</p>")
    picky("recrawl")
    again = picky("export", "--format", "chunks", "--where", "docs/1").records
    assert [old["id"] == new["id"] for old, new in zip(chunks, again, strict=True)] == [True, False]


@pytest.mark.one_store
@pytest.mark.parametrize("flags", [["--no-keep-bodies"], ["--preset", "pickybot", "--fallback-delay", "0"]])
def test_without_bodies_the_text_stands_in_and_one_line_says_so(picky, web, flags):
    picky.crawl(web.site({"/": framed(1)}).url, *flags)
    said = picky("export", "--markdown", "--extract", "h=h1")
    assert "Part 1" in said.records[0]["markdown"] and said.records[0]["h"] is None
    assert said.err.count("\n") == 1 and "recrawl --keep-bodies" in said.err
    picky("recrawl", "--keep-bodies")
    assert picky("export", "--extract", "h=h1").records[0]["h"] == "Part 1"


def test_columns_rows_and_metadata_come_from_stored_bodies(picky, web):
    shop = "<li><h2>Kettle</h2><b>9</b><li><h2>=Pot</h2></ul>"
    shop += '<script type="application/ld+json">{"author": "Shop"}</script>'
    pages = {"/": html("/api", text=shop), "/api": served('{"all": [{"n": 1}, {"n": "b"}, {}]}', "application/json")}
    picky.crawl(web.site(pages).url, "--extract", "description=b")
    picky("set", "--extract", "description=b", "--extract", "later=h2")
    picky("export", "--metadata", "--extract", "title=b", "-o", "a.csv")
    row = next(csv.DictReader(Path("a.csv").read_text().splitlines(keepends=True)))
    assert (row["description"], row["title"], row["author"], row["later"]) == ("9", "9", "Shop", "Kettle\n=Pot")
    assert json.loads(row["structured_data"]) == {"json_ld": [{"author": "Shop"}]}
    rows = picky("export", "--each", "li", "--extract", "title=h2", "--extract", "price=b").records
    assert [(row["title"], row["price"]) for row in rows] == [("Kettle", "9"), ("=Pot", None)]
    rows = pickytui.records(picky.db, each="jmespath:all", extract={"n": "jmespath:n"})
    assert [row["n"] for row in rows] == [1, "b", None]


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--each", "li", "--markdown"], "--each gives rows of its own"),
        (["--items", "-o", "pages/"], "--items needs a format with rows"),
        (["--content-selector", "p["], "--content-selector must be a CSS or XPath"),
        (["--drop-selector", "//p["], "--drop-selector must be a CSS or XPath"),
        (["--purpose", "fun"], "ai-train, ai-input or search"),
        (["--chunk-size", "0"], "more than 0"),
        (["--format", "mirror"], "goes into a folder"),
    ],
)
def test_what_cannot_be_asked_is_refused(picky, flags, complaint):
    pickytui.Crawl(picky.db, create=True).close()
    assert complaint in picky("export", *flags, code=2).err


def test_a_purpose_leaves_out_what_is_reserved_and_why_quotes_the_line(picky, web):
    pages = {
        "/robots.txt": text("User-agent: *\nContent-Usage: /shop search=n"),
        "/": html("/meta", "/shop", "/gone"),
        "/meta": html(head='<meta name="Robots" content="noai">'),
        "/shop": html(text="shop"),
    }
    site = web.site(pages)
    picky.crawl(site.url)
    for _ in ("as recorded", "from the bodies, as for a page of format 1"):
        said = picky("export", "--purpose", "AI_train")
        assert [row["url"] for row in said.records] == [site / "", site / "shop"] and "left out 1 page" in said.err
        picky.sql("UPDATE content SET metas = NULL")
    assert 'search, by robots.txt line 2: "Content-Usage: /shop search=n"' in picky("why", site / "shop").out
    picky.sql("UPDATE content SET body = NULL")
    assert "3 pages were not stored, so they were not checked" in picky("export", "--purpose", "search").err


def test_items_are_stored_with_their_page_and_come_out_once(picky, web):
    site = web.site({"/": html(text="<i>a</i><i>b</i>"), "/hidden": html(text="<i>c</i>")})

    def visit(page):
        page.follow("hidden#x")
        for name in page.selector.css("i::text").getall():
            yield {"name": name, "price": 1.5 if name == "a" else 2, "tags": [name], "odd": float("nan")}
        if page.url.endswith("hidden") and len(site.asked()) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pickytui.crawl(site.url, db=picky.db, delay=0, visit=visit).run()
    pickytui.crawl(db=picky.db, visit=visit).run()
    items = picky("export", "--items").records
    assert [(item["url"], item["name"], item["odd"]) for item in items] == [
        (site / "", "a", None),
        (site / "", "b", None),
        (site / "hidden", "c", None),
    ]
    assert pickytui.export(picky.db, "items.parquet", items=True) == "3 items"
    table = pyarrow.parquet.read_table("items.parquet").to_pydict()
    assert (table["price"], table["tags"][0]) == ([1.5, 2, 2], '["a"]')


def test_a_reservation_that_comes_with_a_304_is_recorded(picky, web):
    site = web.site({"/": one_by_one(html(text="a", etag='"1"'), status(304, x_robots_tag="noai, noindex"))})
    picky.crawl(site.url)
    picky("recrawl")
    assert picky("export", "--purpose", "ai-train").records == []
    assert picky.rows(site)["/"]["noindex"]


def test_pages_that_differ_only_in_their_images_are_no_copies(picky, web):
    photos = {f"/{name}": html(title="Photo", text=f'Photo <img src="/{name}.png">') for name in "ab"}
    picky.crawl(web.site({"/": html(*photos), **photos}).url)
    assert "wrote 3 pages" in picky("export", "-o", "pages/").err


def test_items_come_from_any_collection_and_a_recrawl_replaces_them(picky, web):
    site = web.site({"/": lambda visit: status(304) if "if-none-match" in visit.headers else html(etag='"1"')})
    for number, command in enumerate(("crawl", "recrawl")):
        given = f"iter([types.SimpleNamespace(n={number}, raw=b'x')])"
        Path(f"hooks{number}.py").write_text(f"import types\ndef visit(page): return {given}")
        picky(command, site.url, "--delay", 0, "--hooks", f"hooks{number}.py")
        assert picky("export", "--items").records == [{"url": site / "", "n": number, "raw": "x"}]


def test_a_purpose_obeys_the_sites_file_of_reservations(picky, web):
    rules = '[{"location": "/paid/free", "tdm-reservation": 0}, {"location": "/paid/*", "tdm-reservation": 1}]'
    pages = {path: html(text=words(path)) for path in ("/paid/a", "/paid/free")}
    pages["/paid/b"] = html(text=words("b"), tdm_reservation=0)
    site = web.site({"/": html(*pages), **pages, "/.well-known/tdmrep.json": served(rules, "application/octet-stream")})
    picky.crawl(site.url)
    assert "recrawl --tdmrep" in picky("export", "--purpose", "ai-train").err
    picky("recrawl", "--tdmrep")
    exported = picky("export", "--purpose", "ai-train", "--format", "chunks")
    assert {one["url"].removeprefix(site.url) for one in exported.records} == {"/", "/paid/free", "/paid/b"}
    assert "tdmrep" not in exported.err and site.counts()["/.well-known/tdmrep.json"] == 1
    assert 'tdmrep.json, for "/paid/*"' in picky("why", site / "paid/a").out


@pytest.mark.one_store
def test_an_export_that_noindex_has_emptied_says_so(picky, web):
    picky.crawl(web.site({"/": html(text=words(1), x_robots_tag="noindex")}).url)
    assert all("left out 1 marked noindex" in picky("export", "-o", name).err for name in ("pages/", "sitemap.xml"))
