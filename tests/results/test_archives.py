"""--archive, and the WARC and the mirror that come of it."""

import re
from pathlib import Path

import pytest
import warcio

from tests.support.browser import browser_page
from tests.support.web import html, moved, served, smallest_gap, status, text

IMAGE = served('<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>', "image/svg+xml")


@pytest.fixture
def sites(web):
    files = {"/main.css": served('@import "base.css";', "text/css"), "/old.svg": moved("/a.svg"), "/a.svg": IMAGE}
    files |= {"/base.css": served("p {color: rgb(1, 2, 3); background: url(/b)}", "text/css"), "/b": IMAGE}
    cdn = web.site({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.05\nDisallow: /secret"), **files})
    head = f"""<base href="/docs/"><meta charset="latin1"><meta name="robots" content="nofollow">
        <link rel="stylesheet" href="{cdn / "main.css"}" crossorigin integrity="sha256-x">
        <script src="/run.js"></script>"""
    images = f'café <img data-src="{cdn / "old.svg"}"><img src="{cdn / "secret.png"}">'
    pages = {
        "/docs/": html("../%2e%2e/up?v=2#top", "file:///etc/passwd", cdn / "page", text=images, head=head),
        "/run.js": served("document.title = 'ran'", "application/javascript"),
        "/up?v=2": html(text="up"),
    }
    return web.site(pages), cdn


def test_an_archive_has_what_its_pages_need_and_no_secret(picky, sites):
    site, cdn = sites
    picky.crawl(site / "docs/", "--archive", "--scope", "prefix", "--max-depth", 0, "--header", "X-Key: hush")
    assert (site.asked(), sorted(cdn.asked())) == (
        ["/docs/", "/run.js"],
        ["/a.svg", "/b", "/base.css", "/main.css", "/old.svg"],
    )
    assert smallest_gap(cdn) >= 0.05
    picky("export", "-o", "site.warc")
    with open("site.warc", "rb") as file:
        kinds = [record.rec_type for record in warcio.ArchiveIterator(file)]
    assert (kinds.count("request"), kinds.count("response")) == (7, 7)
    assert b"GET /docs/ HTTP/1.1" in Path("site.warc").read_bytes() and b"hush" not in Path("site.warc").read_bytes()
    assert "wrote 1 page" in picky("export", "-o", "pages/").err


@pytest.mark.one_store
def test_a_mirror_shows_in_a_browser_that_has_no_network(picky, sites):
    site, cdn = sites
    picky.crawl(site / "docs/", site / "up?v=2", "--archive")
    picky("export", "--format", "mirror", "-o", "copy")
    with browser_page() as (page, errors):
        page.goto(Path("copy/index.html").absolute().as_uri())
        page.click("a")
        page.wait_for_load_state()
        look = "[getComputedStyle(document.querySelector('p')).color, document.images[0].naturalWidth, document.title]"
        assert page.evaluate(look) == ["rgb(1, 2, 3)", 7, "ran"] and "café" in page.inner_text("p")
        assert page.evaluate("[...document.links].map(a => a.getAttribute('href'))")[1:] == ["#", cdn / "page"]
        page.click("a")
        assert (page.inner_text("p"), page.url[-9:], errors) == ("up", ".html#top", [])


def test_sprites_buttons_and_backgrounds_are_archived_and_relinked(picky, web):
    body = """<svg><use href="/1.svg#i"/><image href="/2.svg"/></svg><input type=image src="/3.svg">
        <table background="/4.svg"></table><style>p {background: image-set("/5.svg" 1x)}</style>"""
    site = web.site({"/": html(text=body), **{f"/{number}.svg": IMAGE for number in range(1, 6)}})
    picky.crawl(site.url, "--archive")
    picky("export", "-o", "site.mirror")
    (page,) = [text for path in Path("site.mirror").rglob("*.html") if "image-set" in (text := path.read_text())]
    assert len(site.asked()) == 6 and not re.search(r"""["(]/\d|http://site""", page)


def test_an_archive_keeps_each_distinct_capture_with_its_real_headers(picky, web):
    promise = html(text="Fares will never rise.", x_long="v" * 5000, set_cookie="id=hush")
    site = web.site({"/": html("/promise"), "/promise": promise})
    picky.crawl(site.url, "--archive", "--header", "X-Key: hush")
    for answer in (promise, html(text="Fares will rise a little."), status(404)):
        site.pages["/promise"] = answer
        picky("recrawl")
    picky("export", "-o", "site.warc")
    with Path("site.warc").open("rb") as file:
        records = [
            (record.rec_type, dict(record.http_headers.headers), record.content_stream().read())
            for record in warcio.ArchiveIterator(file)
            if record.rec_headers["WARC-Target-URI"] == site / "promise"
        ]
    first, second = [record for record in records if record[0] == "response"]
    assert b"never rise" in first[2] and b"a little" in second[2] and first[1]["X-Long"] == "v" * 5000
    assert all("Accept-Encoding" in headers for kind, headers, _ in records if kind == "request")
    assert b"hush" not in Path("site.warc").read_bytes()
    picky("export", "-o", "site.mirror")
    assert "a little" in next(Path("site.mirror").rglob("promise*")).read_text()


@pytest.mark.one_store
def test_opening_a_mirror_calls_nobody(picky, web):
    tracker = web.site(default=html(), host="127.0.0.1")
    calls = f"""<meta http-equiv="refresh" content="1; url={tracker / "refresh"}">
        <script src="{tracker / "js"}"></script>
        <link rel="prefetch" href="{tracker / "next"}"><iframe src="{tracker / "frame"}"></iframe>
        <object data="/a.svg"></object><script>document.title = "ran"; const to = "{tracker / "hit"}";
        fetch(to).catch(() => 0); new Image().src = to; navigator.sendBeacon(to); location.href = to;</script>"""
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" onload="fetch(`{tracker.url}`)"><image href="{tracker / "i"}"/></svg>'
    )
    site = web.site({"/": html(text=calls), "/a.svg": served(picture, "image/svg+xml")})
    picky.crawl(site.url, "--archive")
    picky("export", "--format", "mirror", "-o", "copy")
    tracker.log.clear()
    (home,) = (path for path in Path("copy").glob("site*/*.html") if "sendBeacon" in path.read_text())
    with browser_page() as (page, _):
        page.goto(home.absolute().as_uri(), wait_until="commit")
        page.wait_for_timeout(1000)
        assert (page.title(), [visit.path for visit in tracker.log]) == ("ran", [])
