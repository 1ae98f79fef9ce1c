"""`pickytui check`: sites, folders and lists of moves."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pickytui
from pickytui.ci import crawls
from tests.support.builds import build
from tests.support.web import branching, html, moved, served, smallest_gap, status, text, words

SHELL = served('<!doctype html><div id="root"></div><script src="/app.js"></script>', "text/html")


def places(picky, *flags, code=1):
    rows = picky.run("check", "public", "--format", "jsonl", *flags, code=code).records
    return {(row["file"], row["line"], row["check"], row["subject"]) for row in rows}


def test_a_folder_is_served_as_a_static_host_would(picky):
    Path("secret.html").write_text("<p>")
    good = ["guide", "guide/", "guide/index.html#a", "about", "about.html?x=1", "caf%C3%A9%20x.html", "s.css"]
    build(
        {
            "index.html": "".join(f'<a href="{href}">a</a>' for href in good) + '<link rel=stylesheet href="s.css">',
            "guide/index.html": '<h2 id="a">A</h2>\n<a href="../About.html">a</a>\n<a href="#b">b</a>',
            "about.html": '\n<a href="../secret.html">a</a>\n<a href="leak.html">b</a>',
            "café x.html": "<p>",
            "404.html": '<title>Not found</title><meta name="robots" content="none">\n\n<img src="/lost.png">',
            "s.css": "a {}\nb { background: url(img/lost.png) }",
            "robots.txt": "User-agent: *\nDisallow: /",
        }
    )
    os.symlink("../secret.html", "public/leak.html")
    assert places(picky) == {
        ("public/guide/index.html", 2, "broken-link", "/About.html"),
        ("public/guide/index.html", 3, "broken-fragment", "/guide/#b"),
        ("public/about.html", 2, "broken-link", "/secret.html"),
        ("public/about.html", 3, "broken-link", "/leak.html"),
        ("public/404.html", 3, "broken-link", "/lost.png"),
        ("public/s.css", 2, "broken-link", "/img/lost.png"),
    }
    assert sorted(os.listdir()) == ["public", "secret.html"]


def test_outside_hosts_are_asked_only_on_request_and_then_politely(picky, web):
    production, outside = web.site(), web.site({"/robots.txt": text("User-agent: *\nDisallow: /no"), "/ok": html()})
    links = [production / "docs/a", production / "shop", outside / "ok", outside / "no"]
    body = "".join(f'<a href="{href}">a</a>' for href in links) + f'\n<img src="{outside / "gone.png"}">'
    build({"index.html": body, "a.html": "<p>"})
    base = ("--base-url", production / "docs")
    assert places(picky, *base, code=0) == set() and production.log == outside.log == []
    assert {place[3] for place in places(picky, *base, "--check-external", "--delay", 0.1)} == {
        *(production / "shop", outside / "gone.png")
    }
    assert (production.asked(), sorted(outside.asked())) == (["/shop"], ["/gone.png", "/ok"])
    assert smallest_gap(outside) >= 0.1


def test_mistakes_with_paths_are_one_fix_each(picky):
    footer = '<footer><a href="privacy.html">a</a><a href="/about.html">b</a><a href="/">c</a></footer>'
    build(
        {f"{folder}index.html": footer for folder in ("", "a/", "b/", "c/")}
        | {"privacy.html": "<p>", "about.html": "<p>"}
    )
    fixes = pickytui.check("public", base_url="example.test/docs").fixes
    assert [(fix.subject, fix.pages, fix.suggestion) for fix in fixes] == [
        ("https://example.test/about.html", 4, "https://example.test/docs/about.html"),
        ("privacy.html", 3, None),
    ]


def test_stubs_are_not_audited_and_any_file_name_is_read(picky):
    stubs = {"r.html": '<meta http-equiv=refresh content="0; url=/">', "proof.html": "verification: 1"}
    build(stubs | {"q?.html": "<title>a</title>", "index.html": "<title>b</title>"})
    assert {place[0] for place in places(picky, "--audit", code=0)} == {"public/q?.html", "public/index.html"}


def test_what_robots_txt_hides_is_named_and_a_hidden_seed_does_not_pass(picky, web):
    site = web.site({"/robots.txt": text("User-agent: *\nDisallow: /no"), "/": html("/no")})
    assert "1 URL that robots.txt disallows went untested" in picky.run("check", site.url, "--delay", 0).err
    picky.run("check", site.url, site / "no", "--delay", 0, code=3)


def test_the_audit_of_a_folder_points_at_lines_and_fails_as_asked(picky):
    build(
        {"index.html": '<html lang="en">\n<title>Short</title>\n<h1>A</h1>\n<img src="i.png">\n<h3>B</h3>', "i.png": ""}
    )
    lines = {check: line for _, line, check, _ in places(picky, "--audit", code=0)}
    assert (lines["title-length"], lines["alt-missing"], lines["heading-skipped"]) == (2, 4, 5)
    assert not {"security-headers", "link-to-redirect"} & set(lines)
    picky.run("check", "public", "--audit", "--fail-on", "warning", code=1)


@pytest.mark.parametrize(
    ("page", "line"),
    [
        ('<p>\r\n<script\n  defer\n  src="js/gone.js"></script>', 2),
        ('<p>See gone.js\n<p>\n<script src="js/gone.js"></script>', 3),
        ('<p>See gone.js\n<p>\n<script src="js/g&#111;ne.js"></script>', 3),
        ('<!-- <script src="js/gone.js"> -->\n<script src="js/gone&#46;js"></script>', 2),
        ('<p>\r<script title="a>b"\nsrc="js/gone.js"></script>', 2),
    ],
)
def test_a_broken_link_has_the_line_of_its_tag(picky, page, line):
    build({"index.html": page + '<a href="/">Home</a>'})
    assert places(picky) == {("public/index.html", line, "broken-link", "/js/gone.js")}


def test_every_format_keeps_foreign_text_as_text(picky):
    build({"a,b%.html": '<a href="/x|`]]>">&lt;b>\n::error::\x1b[2J {0} @all</a>', "index.html": "<p>"})

    def written(format_):
        return picky.run("check", "public", "--format", format_, code=1).out

    suite = ElementTree.fromstring(written("junit")).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("5", "1")
    (result,) = json.loads(written("sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "public/a%2Cb%25.html"},
        "region": {"startLine": 1},
    }
    (command,) = written("github").splitlines()
    assert command.startswith("::error file=public/a%2Cb%25.html,line=1,title=broken-link::/x")
    assert '`no such file; the link says "<b> ::error::[2J {0} @all"`' in written("markdown")
    assert "\x1b" not in written("text") + written("csv")


def test_ignoring_and_a_baseline_that_outlives_moved_lines(picky):
    build({"index.html": '<a href="/a">a</a><a href="/b">b</a><a href="#c">c</a><a href="/d">d</a>'})
    Path(".pickytuiignore").write_bytes(b"\xef\xbb\xbf# Known\r\n\r\n#c$\r\n")
    assert {place[3] for place in places(picky, "--ignore", "/d$")} == {"/a", "/b"}
    picky.run("check", "public", "--write-baseline", "known.json")
    build({"index.html": '\n\n<a href="/b">b</a><a href="/a">a</a>'})
    said = picky.run("check", "public", "--baseline", "known.json", "--base-url", "example.test")
    assert "2 findings known from known.json; 1 that it records were not found" in said.err
    build({"new.html": '<a href="/a">a</a>'})
    assert places(picky, "--baseline", "known.json") == {("public/new.html", 1, "broken-link", "/a")}


@pytest.mark.contract
def test_a_site_is_checked_afresh_and_the_crawl_can_be_kept(picky, web):
    outside = web.site()
    body = f'<img src="/lost.png"><script src="{outside / "a.js"}"></script>'
    site = web.site(
        {"/": html("/a", outside.url, head='<meta name="robots" content="nofollow">'), "/a": html(text=body)}
    )
    assert "ERROR  broken-link" in picky("check", site.url, "--delay", 0, code=1).out
    assert picky.rows(site)["/lost.png"]["status"] == 404 and outside.log == []
    assert "starts fresh" in picky("check", site.url, code=2).err
    assert pickytui.check(site.url, delay=0, accept=404).exit_code == 0
    site.pages["/lost.png"] = served("x", "image/png")
    assert str(pickytui.check(site.url, delay=0)) == "passed: 2 pages checked; no findings"


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        ({"/robots.txt": text("User-agent: *\nDisallow: /"), "/": html()}, "disallowed"),
        ({"/robots.txt": text("User-agent: *\nDisallow: /p"), "/": html("/p1", "/p2")}, "2 pages unseen"),
        ({"/": html("/a"), "/a": status(429, retry_after=9999)}, "is held"),
        ({"/": html("/a"), "/a": status(403, cf_mitigated="challenge")}, "challenge"),
        ({"/": SHELL}, "without JavaScript"),
        ({"/": status(401)}, "no seed"),
        ({"/": served("{}", "application/json")}, "no HTML page"),
    ],
)
def test_a_site_that_was_not_seen_does_not_pass(picky, web, pages, why):
    said = picky.run("check", web.site(pages).url, "--delay", 0, "--write-baseline", "known.json", code=3)
    assert why in said.err and not os.path.exists("known.json")


def test_only_a_limit_that_the_user_did_not_set_is_a_failure(picky, web, monkeypatch):
    site = web.site(branching(6))
    assert "still queued" in picky.run("check", site.url, "--delay", 0, "--max-pages-per-host", 2).err
    monkeypatch.setitem(crawls._OF_SITE, "max_pages_per_host", 2)
    assert "raise --max-pages-per-host" in picky.run("check", site.url, "--delay", 0, code=3).err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "give a URL or a folder"),
        (["pubic/docs"], "no folder pubic/docs"),
        (["public/index.html"], "is a file"),
        (["a.localhost", "--markdown"], "needs a folder"),
        (["public", "--baseline", "none.json"], "no baseline"),
        (["public", "--baseline", "public/index.html"], "not valid JSON"),
        (["public", "--ignore-file", "public/index.html"], "line 1: must be a regular expression"),
        (["--moves", "paths.txt"], 'line 1: "/old" is only a path'),
        (["a.localhost", "--moves", "bare.csv"], 'line 2: "old.html" is no URL'),
        (["public", "-o", "nowhere/a.xml"], "cannot write"),
    ],
)
def test_bad_input_is_named(picky, arguments, complaint):
    build({"index.html": "("})
    Path("bare.csv").write_text("From,To\nold.html,new\n/a,/b")
    Path("paths.txt").write_text("/old /new")
    assert complaint in picky.run("check", *arguments, code=2).err


def test_an_empty_folder_does_not_pass(picky):
    build({"notes.txt": ""})
    assert pickytui.check(Path("public")).unseen == ["there is no HTML or Markdown file in public"]


@pytest.mark.parametrize(
    "form",
    [
        "URL to test;Expected URL\r\n{0}/a;{0}/new\r\n;\r\n{0}/b;{0}/new\r\n{0}/c;\r\n{0}/d;\r\n",
        'Moves, spring\n\nNote,To,From\n"a, b",/new,/a\n,/new,/b\n,,/c\n,,/d\n',
        "/a  /new 301\n/b -> /new\n/c\n/d\n",
    ],
)
def test_moves(picky, web, form):
    pages = {"/a": moved("/new", 301), "/b": moved("/"), "/c": moved("/gone"), "/": html("/other")}
    site = web.site(pages | {"/new": html(text=words(1)), "/d": served("x", "application/pdf")})
    Path("moves.csv").write_text(form.format(site.url), "utf-16")
    rows = picky.run("check", site.url, "--moves", "moves.csv", "--delay", 0, "--format", "jsonl", code=1).records
    assert [tuple(row.values())[:6] for row in rows] == [
        (site / "a", 301, site / "new", 200, site / "new", True),
        (site / "b", 302, site / "", 200, site / "new", False),
        (site / "c", 302, site / "gone", 404, None, False),
        (site / "d", 200, site / "d", 200, None, True),
    ]
    assert "/other" not in site.asked()


def test_a_move_that_robots_txt_hides_is_unseen(picky, web):
    site = web.site({"/robots.txt": text("User-agent: *\nDisallow: /a")})
    Path("moves.txt").write_text(site / "a")
    assert "not seen: disallowed" in picky.run("check", "--moves", "moves.txt", code=3).out
