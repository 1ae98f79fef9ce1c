from pathlib import Path

from tests.support.browser import browser_page
from tests.support.languages import SENTENCES
from tests.support.running import closed_port
from tests.support.web import branching, html, moved, served, text, words


def report(picky, kind, *fields, site=None):
    def short(value):
        return value.removeprefix(site.url) if site and isinstance(value, str) else value

    return [tuple(short(row[name]) for name in fields) for row in picky("report", kind, "--format", "jsonl").records]


def test_broken_links_name_each_source_also_through_redirects_and_fragments(picky, web):
    good = [
        "/doc#here",
        "/doc#old",
        "/doc#top",
        "/doc#caf%C3%A9",
        "/doc#:~:text=a",
        "/doc#",
        "/to-doc#here",
        "/plain#x",
    ]
    pages = {
        "/": html("/a", "/old", *good, "/to-doc#lost", text='<a href="/gone">the\n <b>manual</b></a>'),
        "/a": html("/gone#x", "/gone#y", "http://[", "#nowhere"),
        "/doc": html(text='<i id="here"></i><a name="old"></a><i id="café"></i>'),
    }
    site = web.site(pages | {"/old": moved("/gone"), "/to-doc": moved("/doc"), "/plain": text("x")})
    picky.crawl(site.url)
    assert report(picky, "broken", "source", "url", "text", "status", "final_url", site=site) == [
        ("/", "/gone", "the manual", 404, None),
        ("/", "/old", "go", 404, "/gone"),
        ("/", "/to-doc#lost", "go", 200, "/doc"),
        ("/a", "/gone", "go", 404, None),
        ("/a", "invalid:http://[", "go", None, None),
        ("/a", "/a#nowhere", "go", 200, None),
    ]
    assert "HTTP 404 Not Found" in picky("report", "broken", "--fail", code=1).out
    assert picky("report", "broken", "--fail", "--where", "status:5xx").out == ""


def test_outside_links_and_assets_are_tested_once_politely_and_not_followed(picky, web):
    outside = web.site(
        {"/robots.txt": text("User-agent: *\nDisallow: /no"), "/ok": html("/further"), "/m": moved("/x")}
    )
    dead = f"http://127.0.0.1:{closed_port()}/"
    links = (outside / "ok", outside / "m", outside / "no", dead, "/lost.zip")
    assets = (
        f'<img src="/lost.png" alt="Logo"><script src="/app.js"></script><link rel=stylesheet href="{outside / "s"}">'
    )
    site = web.site(
        {"/": html("/a", *links, text=assets), "/a": html(*links), "/app.js": served("x", "text/javascript")}
    )
    picky.crawl(site.url, "--check-external", "--retries", 0)
    assert set(report(picky, "broken", "url")) == {(outside / "m",), (dead,)}
    assert outside.asked() == ["/ok", "/m", "/x"]
    picky("recrawl", "--check-assets")
    assert {url for source, url in report(picky, "broken", "source", "url", site=site) if source == "/"} == {
        *(outside / "m", dead, "/lost.zip", "/lost.png", outside / "s")
    }
    assert (site.counts()["/app.js"], picky.reasons(site)["/app.js"]) == (1, "tested")
    assert not {"/further", "/no"} & set(outside.asked())


def test_redirects_show_chains_and_loops(picky, web):
    site = web.site({"/": html("/1", "/x"), "/1": moved("/2"), "/2": moved("/"), "/x": moved("/y"), "/y": moved("/x")})
    picky.crawl(site.url)
    rows = report(picky, "redirects", "url", "hops", "final_url", "loop", site=site)
    assert sorted(rows) == [("/1", 2, "/", False), ("/2", 1, "/", False), ("/x", 2, "/x", True), ("/y", 2, "/y", True)]


def test_duplicates_are_exact_or_near(picky, web):
    story = words("story", 300)
    texts = {"/a": story, "/b": story, "/c": story + " and a new end", "/half": story[:1200] + words("more", 150)}
    site = web.site({"/": html(*texts), **{path: html(text=text) for path, text in texts.items()}})
    picky.crawl(site.url)
    assert report(picky, "duplicates", "url", "kind", "duplicate_of", site=site) == [
        ("/b", "exact", "/a"),
        ("/c", "near", "/a"),
    ]


def test_hosts_languages_skipped_and_politeness(picky, web):
    slow = web.site(
        {"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "/": html("/a.zip", text=SENTENCES["de"] * 3)}
    )
    quick = web.site({path: html("/b", text=SENTENCES["en"] * 3) for path in ("/", "/b")})
    picky.crawl(slow.url, quick.url)
    assert report(picky, "hosts", "host", "fetched") == [(quick.host, 2), (slow.host, 1)]
    assert report(picky, "languages", "language", "pages") == [("en", 2), ("de", 1)]
    assert report(picky, "skipped", "url", "reason_code", "parent", site=slow) == [("/a.zip", "suffix", "/")]
    (required, gap, violations), _ = report(picky, "politeness", "required_delay", "smallest_gap", "violations")
    assert (required, violations) == (0.2, 0) and gap >= 0.2
    picky.sql("UPDATE request SET delay = 99")
    picky("report", "politeness", "--fail", code=1)


def test_the_html_report_stands_alone_and_shows_foreign_text_as_text(picky, web):
    hostile = '<a href="/gone?a=\'x">&lt;img src=x onerror=alert(1)&gt;</a>'
    site = web.site(branching(9) | {"/page-8": html(text=hostile)})
    picky.crawl(site.url)
    picky("report", "-o", "report.html")
    with browser_page() as (page, errors):
        loaded = []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(Path("report.html").absolute().as_uri())
        assert "<img src=x onerror=alert(1)>" in page.inner_text("#broken")
        widths = [bar.bounding_box()["width"] for bar in page.locator("figure:has-text('by depth') rect").all()]
        assert [round(width / widths[0]) for width in widths] == [1, 3, 5]
        assert (len(loaded), errors) == (1, [])
