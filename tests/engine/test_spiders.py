"""Hooks that carry data from page to page, send POSTs, and run again on what is stored."""

import csv
import re
from pathlib import Path

import openpyxl
import pytest

import pickytui
from tests.manual import DOCS
from tests.support.web import html, moved, served, status, text, words


def test_meta_reaches_its_page_after_a_stop_a_redirect_or_a_plain_link(picky, web):
    pages = {"/": html("/early", "/list"), "/list": html(text=words(1), after=0.2), "/old": moved("/new")}
    site = web.site(pages | {"/robots.txt": status(404)}, default=html())

    def visit(page):
        if page.url.endswith("/list"):
            for shelf, path in enumerate(["/early", "/old", "/late", "/late", "/"]):
                page.follow(path, meta={"shelf": shelf})
        return page.meta or None

    for page in pickytui.crawl(site.url, db=picky.db, delay=0, visit=visit):
        if page.url.endswith("/list"):
            break
    pickytui.crawl(db=picky.db, visit=visit).run()
    items = {row["url"].removeprefix(site.url): row["shelf"] for row in pickytui.records(picky.db, items=True)}
    assert items == {"/early": 0, "/new": 1, "/late": 2} and site.counts()["/"] == 1
    picky.run("copy", picky.db, "copy.sqlite")
    assert [page.meta for page in pickytui.pages("copy.sqlite", where="/late")] == [{"shelf": 2}]


def test_each_distinct_post_goes_out_once_and_is_a_page_of_its_own(picky, web):
    def find(visit):
        return html(title=f"{visit.method} {visit.body.decode()}")

    site = web.site(
        {"/": html(), "/find": find, "/moved": moved("/find", 307), "/done": moved("/find", 303), "/bad": status(500)}
    )

    def visit(page):
        if not page.depth:
            for word in ("rope", "chain", "rope"):
                page.follow("/find", form={"q": word, "none": None}, meta={"word": word})
            page.follow("/moved", json={"password": "hush"})
            page.follow("/done", form={})
            page.follow("/bad", form={"a": [1, 2]})

    pickytui.crawl(site.url, db=picky.db, delay=0.02, visit=visit).run()
    assert {page.title: page.meta for page in pickytui.pages(picky.db) if page.url == site / "find"} == {
        "POST q=rope": {"word": "rope"},
        "POST q=chain": {"word": "chain"},
        'POST {"password":"hush"}': {},
        "GET": {},
    }
    assert sorted(site.asked("POST")) == ["/bad", "/done", "/find", "/find", "/find", "/moved"]
    assert site.visit("/moved").headers["content-type"] == "application/json" and site.visit("/bad").body == b"a=1&a=2"
    assert picky.sql("SELECT count(*) FROM errand WHERE is_sealed = 1 AND substr(body, 1, 1) != '{'") == 2


def test_what_a_hook_follows_is_neither_trapped_nor_vetoed_nor_merged(picky, web):
    pages = {"/": html("/d"), "/old": moved("/d"), "/find": moved("/", 303), "/d": html()}
    site = web.site(pages, default=served("{}", "application/json"))

    def visit(page):
        if not page.depth:
            page.follow("/old")
            page.follow("/find", form={"q": 1}, meta={"q": 1})
            page.follow("/find", form={"q": 2}, meta={"q": 2})
        if (not page.depth or "/api" in page.url) and page.depth < 60:
            page.follow(f"/api?max=60&page={page.depth}")
        return page.meta or None

    pickytui.crawl(site.url, db=picky.db, delay=0, visit=visit, should_visit=lambda page, url: False).run()
    assert sum("/api" in path for path in site.asked()) == 60 and "/d" in site.asked()
    assert sorted(row["q"] for row in pickytui.records(picky.db, items=True)) == [1, 2]


def test_a_recrawl_has_todays_meta_and_sends_only_the_posts_asked_for_again(picky, web):
    site = web.site({"/": html(after=0.1, etag='"1"'), "/robots.txt": status(404)}, default=html())
    hook = """def visit(page):
        if not page.depth:
            page.follow("/item", meta={"kind": "item", "round": ROUND})
            page.follow("/find", form={"token": ROUND}, meta={"kind": "token", "round": ROUND})
            page.follow("/same", form={"q": 1}, meta={"kind": "same", "round": ROUND})
        return page.meta or None
    """
    for number, command in enumerate([("crawl", site.url), ("recrawl",), ("recrawl",)]):
        Path("hooks.py").write_text(hook.replace("ROUND", str(10**number)))
        picky(*command, "--hooks", "hooks.py", "--delay", 0)
    items = sorted((row["kind"], row["round"]) for row in pickytui.records(picky.db, items=True))
    assert items == [("item", 100), ("same", 100), ("token", 100)]
    assert sorted(site.asked("POST")) == 3 * ["/find"] + 3 * ["/same"]


@pytest.mark.one_store
@pytest.mark.parametrize(
    "given", [{"meta": {"a": {1}}}, {"meta": [1]}, {"form": {}, "json": {}}, {"form": "q=1"}, {"form": {"a": {}}}]
)
def test_what_follow_cannot_store_is_refused(web, given):
    for page in pickytui.crawl(web.site({"/": html()}).url, delay=0):
        with pytest.raises(pickytui.UsageError, match="follow"):
            page.follow("/next", **given)


def test_a_hook_runs_again_on_stored_pages_with_no_request(picky, web):
    site = web.site({"/": html("/a", "/b", text="1", x_mood="calm"), "/a": html(text="-3.5"), "/b": html(text="none")})
    picky.crawl(site.url)
    site.log.clear()
    hook = """async def visit(page):
        print("busy")
        page.follow("/other")
        low = float(page.selector.css("p::text").get())
        yield {"low": low, "mood": page.headers.get("x-mood"), "n": len(page.links)}
    """
    Path("hooks.py").write_text(hook)
    exported = picky("export", "--items", "--hooks", "hooks.py", "--format", "csv", code=1)
    assert exported.out.splitlines() == ["url,low,mood,n", f"{site.url}/,1.0,calm,2", f"{site.url}/a,-3.5,,0"]
    assert re.search(r"failed on 1 page.*/b: ValueError.*line 4", exported.err) and exported.err.count("busy") == 3
    assert [row["value"] for row in pickytui.records(picky.db, where="/a", visit=lambda page: page.markdown)] == [
        "\\-3.5"
    ]
    assert site.log == []


def test_values_from_json_keep_their_types_and_a_formula_stays_text(picky, web):
    data = '{"price": -4.5, "sold": false, "sizes": [1, 2], "code": "007", "sign": "+12", "sum": "-1+cmd"}'
    names = ("price", "sold", "sizes", "code", "sign", "sum")
    columns = (part for name in names for part in ("--extract", f"{name}=jmespath:{name}"))
    picky.crawl(web.site({"/": served(data, "application/json")}).url, *columns)
    (row,) = picky("export", "--where", "sold:false price:4.5").records
    assert [row[name] for name in names] == [-4.5, False, [1, 2], "007", "+12", "-1+cmd"]
    (row,) = csv.DictReader(picky("export", "--format", "csv").out.splitlines())
    assert [row[name] for name in names] == ["-4.5", "false", "[1, 2]", "007", "+12", "'-1+cmd"]
    picky("export", "-o", "a.xlsx")
    row = dict(zip(*openpyxl.load_workbook("a.xlsx").active.values, strict=True))
    assert (row["price"], row["sold"], row["code"]) == (-4.5, False, "007")


@pytest.mark.one_store
def test_every_row_of_the_table_from_scrapy_runs(picky, web):
    table = (DOCS / "spiders.md").read_text().partition("## From Scrapy")[2]
    cells = re.findall(r"^\| `.*` \| `(.*)` \|$", table, re.M)
    in_hook = [cell for cell in cells if cell.startswith(("page.", "yield"))]
    pages = {"/": html("/admin", text='<h1>Shop</h1><a class="next" href="/2">2</a>'), "/robots.txt": text("")}
    site = web.site(pages, default=html(text='<h1>Item</h1><a class="next" href="/2">2</a>'))
    names = {"pickytui": pickytui, "url": site.url, "visit": None}
    exec("def visit(page):\n" + "".join(f"    {cell}\n" for cell in in_hook), names)
    options = ", ".join(cell for cell in cells if re.match(r"\w+=", cell))
    exec(f"pickytui.crawl(url, visit=visit, {options}).run()", names)
    (export,) = (cell for cell in cells if cell.startswith("pickytui."))
    exec(export, names)
    assert len(cells) == len(in_hook) + options.count("=") + 1 and "Item" in Path("items.csv").read_text()
    assert sorted(site.asked("POST")) == ["/api", "/find"] and "/admin" not in site.asked()
