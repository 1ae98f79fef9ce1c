"""What is fetched, in what order, and what is recorded of the rest."""

import pytest

import pickytui
from pickytui.store.backends.sqlite import SqliteCrawl
from tests.support.web import branching, html, served, status, text


def test_each_page_is_fetched_once_breadth_first(picky, web):
    site = web.site(branching(25))
    picky.crawl(site.url)
    assert site.asked() == list(site.pages)
    rows = picky.rows(site)
    assert [rows[path]["depth"] for path in ("/", "/page-3", "/page-4", "/page-13")] == [0, 1, 2, 3]
    assert rows["/page-4"]["parent"] == site / "page-1"
    assert rows["/"]["inlinks"] == 24


def test_spellings_of_one_page_are_one_request(picky, web):
    site = web.site(default=html())
    spellings = ("/~a?x=1&y=2", "/%7Ea?y=2&x=1", "/b/../~a?x=1&y=2#top", "/~a?x=1&utm_source=z&y=2")
    site.pages["/"] = html(*spellings, site.url.upper() + "/~a;jsessionid=9?x=1&y=2")
    picky.crawl(site.url)
    assert site.asked() == ["/", "/~a?x=1&y=2"]


def test_escapes_go_out_as_they_were_written(picky, web):
    site = web.site({"/": html("/a%2Fb?q=a+b%20c&r=%2f", "/ü b")}, default=html())
    picky.crawl(site.url)
    assert site.asked()[1:] == ["/%C3%BC%20b", "/a%2Fb?q=a+b%20c&r=%2f"]


def test_referer_names_the_page_that_first_linked(picky, web):
    site = web.site({"/": html("/a", "/b"), "/a": html("/c"), "/b": html("/c"), "/c": html()})
    picky.crawl(site.url)
    assert "referer" not in site.visit("/").headers
    assert site.visit("/c").headers["referer"] == site / "a"


@pytest.mark.parametrize(
    ("scope", "reached"),
    [
        ("prefix", {"inside"}),
        ("domain", {"inside", "beside", "twin", "sub"}),
    ],
)
def test_scope_decides_how_far_to_go(picky, web, scope, reached):
    names = ("one.localhost", "www.one.localhost", "sub.one.localhost", "two.localhost")
    sites = home, twin, sub, other = [web.site(host=name, default=html()) for name in names]
    home.pages["/docs/"] = html("inside", "/docs-beside", twin / "twin", sub / "sub", other / "other")
    picky.crawl(home / "docs/", "--scope", scope)
    asked = {path.replace("-", "/").rpartition("/")[2] for site in sites for path in site.asked()}
    assert asked - {""} == reached
    assert list(picky.reasons().values()) == ["scope"] * (5 - len(reached))


def test_every_refusal_is_stored_with_its_reason(picky, web):
    links = ("/keep", "/keep/old", "/other", "/keep.zip", "/keep" + "x" * 3000, "mailto:a@b.test", "http://[", "/keep2")
    site = web.site({"/": html(*links), "/keep": html(), "/keep2": served(b"\x89PNG", "image/png")})
    picky.crawl(site.url, "--include", "keep", "--exclude", "/old$")
    assert list(picky.reasons().values()) == [
        *("excluded", "not-included", "suffix", "too-long", "scheme", "invalid", "type")
    ]
    assert picky.rows(site)["/keep/old"]["reason"] == "excluded by pattern: /old$"
    assert site.asked() == ["/", "/keep", "/keep2"]


def test_a_404_fails_without_a_retry(picky, web):
    site = web.site({"/": html("/gone")})
    picky.crawl(site.url)
    row = picky.rows(site)["/gone"]
    assert (row["state"], row["status"], row["reason"]) == ("failed", 404, "HTTP 404 Not Found")
    assert site.counts()["/gone"] == 1


def test_a_shorter_way_found_later_lifts_the_depth_limit(picky, web):
    far = web.site({"/": html("/1"), "/1": html("/2"), "/2": html("/3"), "/3": html()})
    slow = web.site({"/": html(far / "2", after=0.8)})
    picky.crawl(far.url, slow.url, "--max-depth", 2)
    assert picky.rows(far)["/3"]["depth"] == 2
    assert "/3" in far.asked()


def test_noindex_and_nofollow_are_obeyed_in_tags_and_headers(picky, web):
    pages = {
        "/": html("/meta", "/header", "/theirs"),
        "/meta": html("/m", head='<meta name="ROBOTS" content="NoIndex, NoFollow">'),
        "/header": html("/h", x_robots_tag="pickytui: none"),
        "/theirs": html("/t", x_robots_tag="otherbot: nofollow, noindex"),
    }
    site = web.site(pages, default=html())
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/m": "nofollow", "/h": "nofollow"}
    assert [path for path, row in picky.rows(site).items() if row["noindex"]] == ["/meta", "/header"]


def test_exact_duplicates_and_canonicals_are_recorded(picky, web):
    twin = html(text="the same", head='<link rel="canonical" href="/a">')
    site = web.site({"/": html("/a", "/b"), "/a": twin, "/b": twin})
    picky.crawl(site.url)
    rows = picky.rows(site)
    assert (rows["/a"]["duplicate_of"], rows["/b"]["duplicate_of"]) == (None, site / "a")
    assert rows["/b"]["canonical"] == site / "a"


def test_head_spares_unwanted_downloads_and_never_prevents_a_get(picky, web):
    def no_head(visit):
        return status(405) if visit.method == "HEAD" else html()

    site = web.site({"/": html("/film", "/shy", "/note"), "/film": served("x", "video/mp4"), "/shy": no_head})
    site.pages["/note"] = text("hello")
    picky.crawl(site.url, "--head")
    assert site.asked() == ["/", "/shy", "/note"]
    assert picky.reasons(site) == {"/film": "type"}


def test_a_page_without_a_type_is_judged_by_its_first_bytes(picky, web):
    site = web.site({"/": served("<html><a href=/blob>", None), "/blob": served(b"\0\1\2", None)})
    picky.crawl(site.url)
    assert picky.rows(site)["/"]["content_type"] == "text/html"
    assert picky.reasons(site) == {"/blob": "type"}


@pytest.mark.one_store
def test_the_pages_of_a_commit_are_written_together(picky, web, monkeypatch):
    sizes, write = [], SqliteCrawl._write_many

    def count(db, sql, rows):
        sizes.extend([len(rows)] * sql.startswith("INSERT INTO page"))
        write(db, sql, rows)

    monkeypatch.setattr(SqliteCrawl, "_write_many", count)
    monkeypatch.setattr("pickytui.engine.committer._COMMIT_AFTER", 0.2)
    site = web.site({"/": html(*(f"/{letter}" for letter in "abcdefghijklmnop"))}, default=html())
    pickytui.crawl(site.url, delay=0, per_host=16).run()
    assert sum(sizes) == 17 and max(sizes) > 1
