"""--archive, and the WARC and the mirror that come of it."""

import hashlib
import json
import random
import re
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
import warcio

from tests.support.browser import browser_page
from tests.support.files import book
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
    assert (kinds.count("request"), kinds.count("response")) == (8, 8)  # With the robots.txt that there is.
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
    first, second, gone = [record for record in records if record[0] == "response"]
    assert b"never rise" in first[2] and b"a little" in second[2] and first[1]["X-Long"] == "v" * 5000
    assert gone[2] == b""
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


def responses(data):
    records = (
        one for one in warcio.ArchiveIterator(BytesIO(data), check_digests="raise") if one.rec_type == "response"
    )
    return {
        one.rec_headers["WARC-Target-URI"]: (one.http_headers.get_statuscode(), one.content_stream().read())
        for one in records
    }


def script(code):
    return served(code, "text/javascript")


def test_an_archive_is_whole_and_lists_what_it_lacks(picky, web):
    film, other = random.Random(1).randbytes(9 << 20), web.site({"/large.png": served(b"\x89PNG", "image/png")})
    other.pages["/advert.mp4"] = served(b"advert", "video/mp4")
    body = f"""<video src="/film.mp4"></video><video src="{other / "advert.mp4"}"></video>
        <a href="{other / "large.png"}"><img src="/small.svg"></a><script type="module" src="/js/app.js"></script>
        <script type="importmap">{{"imports": {{"lib/": "/js/lib/"}}}}</script>
        <div><template shadowrootmode="open"><img src="/small.svg" alt="shadow"></template></div>"""
    files = {
        "/robots.txt": text("User-agent: *\nDisallow: /docs/private"),
        "/film.mp4": served(film, "video/mp4"),
        "/small.svg": IMAGE,
        "/files/broken.pdf": served(b"%PDF-1.7 and no more", "application/pdf"),
        "/js/app.js": script('import "/js/chart.js"; import "lib/axis.js"'),
        "/js/chart.js": script("1"),
        "/js/lib/axis.js": script("2"),
        "/docs/gone": served("withdrawn in May", "application/json", 410),
    }
    site = web.site({"/docs/": html("/files/broken.pdf", "gone", "private", text=body), **files})
    picky.crawl(site / "docs/", "--preset", "archive", "--scope", "prefix")
    assert "left out 2 URLs" in picky("export", "-o", "site.wacz").err
    lacking = {one["url"]: one["reason_code"] for one in picky("report", "left-out", "--format", "jsonl").records}
    assert lacking == {site / "docs/private": "robots", other / "advert.mp4": "type"}
    with zipfile.ZipFile("site.wacz") as package:
        for listed in json.loads(package.read("datapackage.json"))["resources"]:
            assert listed["hash"] == f"sha256:{hashlib.sha256(package.read(listed['path'])).hexdigest()}"
        warc, index = package.read("archive/data.warc.gz"), package.read("indexes/index.cdx").decode().splitlines()
        assert [json.loads(line).get("url") for line in package.open("pages/pages.jsonl")] == [None, site / "docs/"]
    found = responses(warc)
    assert all(found[site.url + path] == (str(one.status), one.body) for path, one in files.items())
    assert other / "large.png" in found and index == sorted(index) and len(index) == len(found)
    for entry in (json.loads(line.split(" ", 2)[2]) for line in index):
        assert list(responses(warc[int(entry["offset"]) :][: int(entry["length"])])) == [entry["url"]]
    picky("export", "-o", "site.mirror")
    own = Path("site.mirror", site.host)
    assert (own / "film.mp4").read_bytes() == film and "docs/private" in Path("site.mirror/index.html").read_text()
    assert (own / "js/app.js").read_text() == 'import "./chart.js"; import "lib/axis.js"'
    assert '<img src="../small.svg" alt="shadow">' in (own / "docs/index.html").read_text()


@pytest.mark.one_store
def test_a_document_has_a_limit_of_its_own_unless_the_user_sets_one_for_all(picky, web):
    report = book([(10, 700, "Dredging begins")], [(10, 700, "Dredging ends")], ballast=5 << 20)
    site = web.site({"/": html("/report.pdf"), "/report.pdf": served(report, "application/pdf")})
    picky.crawl(site.url, "--preset", "corpus", "--max-size", "4MiB")
    assert picky.reasons(site)["/report.pdf"] == "too-large"
    picky("recrawl", "--max-size", "none")
    chunks = picky("export", "--format", "chunks", "--where", "report").records
    assert [(one["url"][-7:], one["text"]) for one in chunks] == [
        ("#page=1", "Dredging begins"),
        ("#page=2", "Dredging ends"),
    ]


@pytest.mark.one_store
def test_a_large_file_that_is_replaced_leaves_no_parts_behind(picky, web):
    site = web.site({"/a.bin": served(b"1" * (5 << 20), "application/octet-stream")})
    picky.crawl(site / "a.bin", "--binary", "--keep-bodies")
    site.pages["/a.bin"] = served(b"2" * (6 << 20), "application/octet-stream")
    picky("recrawl")
    picky("export", "-o", "a.warc")
    assert responses(Path("a.warc").read_bytes())[site / "a.bin"][1] == b"2" * (6 << 20)
    assert picky.sql("SELECT count(*) FROM file_part") == 6


@pytest.mark.one_store
def test_an_archive_of_an_application_has_what_the_browser_fetched(picky, web):
    code = """const late = document.createElement("script");
        late.src = "/late.js"; late.onload = () => late.remove(); document.head.append(late);
        document.head.appendChild(document.createElement("style")).sheet.insertRule("p {color: red}");
        fetch("/api",
            {method: "POST", body: '{"query": "{news}"}', headers: {"X-Sid": document.cookie}})
            .then(r => r.text()).then(t => root.textContent = t)"""
    pages = {"/": html(text='<div id="root"></div><script src="/app.js"></script>'), "/late.js": script("1")}
    site = web.site({**pages, "/app.js": script(code), "/api": text("The ferry is late")})
    Path("cookies.txt").write_text(f"{site.host}\tFALSE\t/\tFALSE\t0\tid\thushhush\n")
    picky.crawl(site.url, "--archive", "--render", "always", "--cookies", "cookies.txt")
    picky("export", "-o", "site.warc")
    warc = Path("site.warc").read_bytes()
    assert set(responses(warc)) == {site.url + path for path in site.pages} and set(site.counts().values()) == {1}
    assert site.visit("/api").headers["x-sid"] == "id=hushhush" and b"hushhush" not in warc
    assert b"POST /api HTTP/1.1" in warc and b'{"query": "{news}"}' in warc
    picky("export", "-o", "site.mirror")
    copy = Path("site.mirror", site.host, "index.html").read_text()
    assert "The ferry is late" in copy and "color: red" in copy and "app.js" not in copy
