"""Each check, on a page where it fires and beside pages where it must not."""

import datetime
import gzip
import os
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme

import pickytui
from pickytui.model.checks import CHECKS
from tests.support.browser import browser_page
from tests.support.languages import SENTENCES
from tests.support.web import html, moved, served, status, text, words

SECURE = {"x_content_type_options": "nosniff", "strict_transport_security": "max-age=1", "content_encoding": "gzip"}
VIEWPORT = '<meta name="viewport" content="width=device-width">'
NOINDEX = '<meta name="robots" content="noindex">'


def sound(path, body="", *, head="", lang="en", prose=None, after=0, **parts):
    """A page with nothing to find, but for what is given. An empty part is left out."""
    usual = {"title": words(("t", path), 5), "description": words(("d", path), 12), "canonical": path, "h1": "Top"}
    forms = {
        "title": "<title>{}</title>",
        "description": '<meta name="description" content="{}">',
        "canonical": '<link rel="canonical" href="{}">',
        "viewport": "{}",
        "h1": head + "</head><body><h1>{}</h1>",
    }
    given = usual | {"viewport": VIEWPORT} | parts
    top = "".join(form.format(given[name]) for name, form in forms.items() if given[name])
    prose = f"{SENTENCES['en'] * 30} {path}" if prose is None else prose
    page = f'<!doctype html><html lang="{lang}"><head>{top}<p>{prose}</p>{body}<a href="/">Home</a>'
    return served(gzip.compress(page.encode()), "text/html; charset=utf-8", after=after, **SECURE)


def link(href):
    return f'<a href="{href}">A link</a>'


def alternate(code, href):
    return f'<link rel="alternate" hreflang="{code}" href="{href}">'


#: By path: the page's making, and the checks that it fails. Those with none are close to failing one.
PAGES = {
    "/fine": ({"body": '<h2 id="a">A</h2><img src="/i.png" alt=""><a href="/"><img src="/i.png" alt="Home"></a>'}, ""),
    "/fragments": ({"body": "".join(map(link, ("/fine#a", "#top", "/fine#!/x", "/fine#q=1", "mailto:a@b.test")))}, ""),
    "/broken": ({"body": link("/gone")}, "broken-link"),
    "/no-image": ({"body": '<img src="/gone.png" alt="">'}, "broken-link"),
    "/mistyped": ({"body": link("htp://a.test/")}, "broken-link"),
    "/fragment": ({"body": link("/fine#b")}, "broken-fragment"),
    "/loops": ({"body": link("/loop")}, "redirect-loop"),
    "/untitled": ({"title": " "}, "title-missing"),
    "/astray": ({"canonical": "/once"}, "canonical-target sitemap-not-indexable"),
    "/torn": ({"head": '<link rel="canonical" href="/fine">'}, "canonical-target"),
    "/hidden": ({"head": NOINDEX, "title": "", "prose": "few"}, "noindex sitemap-not-indexable"),
    "/mixed": ({"body": '<form action="http://a.localhost/"></form>'}, "mixed-content"),
    "/plain-link": ({"body": link("http://a.localhost/")}, ""),
    "/data": ({"body": '<script type="application/ld+json">{"a": 1,}</script>'}, "structured-data-invalid"),
    "/good-data": ({"body": '<script type="application/ld+json">{"a": 1}</script>'}, ""),
    "/stale": ({"body": link("/once")}, "link-to-redirect"),
    "/staler": ({"body": link("/twice")}, "link-to-redirect redirect-chain"),
    "/title-1": ({"title": "The same title stands on two pages"}, "title-duplicate"),
    "/title-2": ({"title": "The same title stands on two pages"}, "title-duplicate"),
    "/about-1": ({"description": words("same", 12)}, "description-duplicate"),
    "/about-2": ({"description": words("same", 12)}, "description-duplicate"),
    "/text-1": ({"prose": SENTENCES["en"] * 30}, "content-duplicate"),
    "/text-2": ({"prose": SENTENCES["en"] * 30}, "content-duplicate"),
    "/undescribed": ({"description": ""}, "description-missing"),
    "/no-h1": ({"h1": ""}, "h1-missing"),
    "/no-lang": ({"lang": ""}, "lang-missing"),
    "/no-viewport": ({"viewport": ""}, "viewport-missing"),
    "/one-way": ({"head": alternate("de", "/fine")}, "hreflang-return hreflang-invalid"),
    "/bad-code": ({"head": alternate("en-UK", "/bad-code")}, "hreflang-invalid"),
    "/orphan": ({}, "orphan"),
    "/no-alt": ({"body": '<img src="/i.png">'}, "alt-missing"),
    "/heavy": ({"body": "<!--" + "x" * 2_100_000 + "-->"}, "heavy"),
    "/photo": ({"body": '<img src="/large.png" alt="">'}, "heavy"),
    "/scripted": ({"body": '<script src="/closed/a.js"></script>'}, "resource-disallowed"),
    "/short": ({"title": "Short", "description": "Short"}, "title-length description-length"),
    "/two-h1": ({"body": "<h1>Again</h1>"}, "h1-multiple"),
    "/skips": ({"body": "<h3>Deep</h3>"}, "heading-skipped"),
    "/mute": ({"body": '<a href="/fine"></a>'}, "link-text-empty"),
    "/no-canonical": ({"canonical": ""}, "canonical-missing"),
    "/thin": ({"prose": "A few words"}, "thin"),
    "/1": ({"body": link("/2")}, ""),
    "/2": ({"body": link("/3")}, ""),
    "/3": ({"body": link("/4")}, ""),
    "/4": ({}, "deep"),
    "/unlisted": ({}, "not-in-sitemap"),
    "/german": ({"prose": SENTENCES["de"] * 30}, "lang-mismatch"),
}
TESTED_ELSEWHERE = {"canonical-outside-head", "local-link", "near-duplicate"}
TESTED_APART = {
    "site-noindex",
    "slow",
    "certificate-expiring",
    "unverified-link",
    "security-headers",
    "uncompressed",
}
OF_RENDERING = {"script-error", "resource-refused"}  # See tests/engine/test_rendering.py.


def secure_site(web, pages, days):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    end = datetime.datetime.now() + datetime.timedelta(days)
    authority.issue_cert("a.localhost", not_after=end).configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    return web.site(pages, host="a.localhost", tls=context)


def found(picky, site, *flags):
    checks = {}
    for row in picky("report", "audit", "--format", "jsonl", *flags).records:
        checks.setdefault(row["url"].removeprefix(site.url), set()).add(row["check"])
    return checks


def test_each_planted_fault_is_found_and_no_other(picky, web):
    linked = [path for path in PAGES if path not in ("/orphan", "/2", "/3", "/4")]
    pages = {path: sound(path, **making) for path, (making, _) in PAGES.items()}
    pages |= {"/": sound("/", "".join(map(link, linked))), "/robots.txt": text("User-agent: *\nDisallow: /closed")}
    pages |= {"/loop": moved("/loop2"), "/loop2": moved("/loop"), "/once": moved("/fine"), "/twice": moved("/once")}
    pages |= {"/i.png": served("x", "image/png"), "/large.png": served("x" * 600_000, "image/png")}
    site = secure_site(web, pages, 90)
    site.pages["/sitemap.xml"] = text("\n".join(site.url + path for path in ("/", *PAGES) if path != "/unlisted"))
    picky.crawl(site.url, "--ca-file", "ca.pem", "--sitemaps", "--check-assets", "--no-traps", "--exclude", "^http:")
    requests = len(site.log)
    assert found(picky, site) == {path: set(checks.split()) for path, (_, checks) in PAGES.items() if checks}
    assert len(site.log) == requests
    assert {
        check for _, checks in PAGES.values() for check in checks.split()
    } | TESTED_APART | OF_RENDERING | TESTED_ELSEWHERE == set(CHECKS)


@pytest.mark.one_store
def test_findings_come_in_the_same_order_in_every_run(picky):
    (folder := Path("site")).mkdir()
    for number in range(16):
        (folder / f"{number}.html").write_text(f'<title>Title {number // 2}</title><a href="gone{number % 8}">a</a>')
    (folder / "index.html").write_text("<title>Home</title>")
    command = [sys.executable, "-m", "pickytui", "check", "site", "--audit"]
    first, second = (
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, text=True, check=False)
        for seed in "12"
    )
    assert "title-duplicate" in first.stdout and first.stdout == second.stdout


def test_the_checks_of_a_whole_host(picky, web):
    shut = web.site(default=status(403))
    site = secure_site(web, {"/": html(shut.url, text=words(1, 300), head=NOINDEX, after=0.1)}, 5)
    picky.crawl(site.url, "--ca-file", "ca.pem", "--check-external")
    assert found(picky, site, "--audit-limit", "slow=50ms") == {"/": TESTED_APART | {"noindex"}}
    assert "unverified-link" not in found(picky, site, "--accept", "4xx")["/"]


def test_most_of_a_site_being_hidden_is_an_error(picky, web):
    hidden = {f"/{number}": html(text=words(number), head=NOINDEX) for number in range(3)}
    site = web.site({"/": html(*hidden), **hidden})
    picky.crawl(site.url)
    (row,) = pickytui.report(picky.db, "audit", where="check:site-noindex")
    assert row["detail"] == "3 of 4 pages are noindex or disallowed"


def test_checks_are_switched_off_and_limited_for_once_or_for_good(picky, web):
    site = web.site({"/": sound("/", prose="A few words", title="Short")})
    picky.crawl(site.url)
    assert found(picky, site) == {"/": {"thin", "title-length"}}
    assert found(picky, site, "--skip-check", "THIN", "--audit-limit", "title-length=1-9") == {}
    picky("set", "--audit-limit", "thin=2")
    assert found(picky, site) == {"/": {"title-length"}}
    assert 'such as "thin"' in picky("report", "audit", "--skip-check", "thn", code=2).err


def test_a_check_that_lacks_its_data_names_the_flag(picky, web):
    picky.crawl(web.site({"/": html("http://far.test/")}).url, "--no-keep-bodies")
    said = picky("report", "fixes")
    assert [
        flag for flag in ("keep-bodies", "check-assets", "check-external", "sitemaps") if flag not in said.err
    ] == []
    assert "h1-missing" not in said.out and "h1-missing" in said.err


def test_an_audit_is_stored_until_the_crawl_changes(picky, web):
    site = web.site({"/": html("/a"), "/a": html("/gone")})
    picky.crawl(site.url, "--max-pages", 2)
    assert "broken-link" not in found(picky, site)["/a"]
    picky.sql("UPDATE finding SET detail = 'as stored'")
    assert "as stored" in picky("report", "audit").out
    picky.crawl("--max-pages", "none")
    assert "broken-link" in found(picky, site)["/a"] and picky.sql("SELECT count(*) FROM audit") == 1


@pytest.fixture
def footers(picky, web):
    """Twelve pages share a broken link, and one has five of its own."""
    own = ["/Guide/Setup", "/docs", "/old/prices", "/guide/setup#instal", "/unlike-any"]
    pages = {
        f"/p{n}": html(*own[: 5 * (n == 7)], text=f"{words(n)}<footer>{link('/gone')}</footer>") for n in range(12)
    }
    pages |= {"/guide/setup": html(text='<i id="install"></i>'), "/docs/": html(text="d"), "/shop/prices": html()}
    site = web.site({"/": html(*pages, title="Home"), **pages})
    picky.crawl(site.url, "--extract", "Name=title")
    return site


def test_fixes_go_by_cause_and_offer_the_likely_target(picky, footers):
    rows = list(pickytui.report(picky.db, "fixes", where="check:broken-link,broken-fragment"))
    told = [(row["subject"], row["pages"], row["in_template"], row["suggestion"]) for row in rows]
    assert told[0] == (footers / "gone", 12, True, None)
    assert set(told[1:]) == {
        (footers / "Guide/Setup", 1, False, footers / "guide/setup"),
        (footers / "docs", 1, False, footers / "docs/"),
        (footers / "old/prices", 1, False, footers / "shop/prices"),
        (footers / "guide/setup#instal", 1, False, footers / "guide/setup#install"),
        (footers / "unlike-any", 1, False, None),
    }
    assert "one edit mends every page" in picky("report", "fixes", "--fail", code=1).out


def test_filters_by_source_amounts_checks_columns_and_patterns(picky, footers):
    def paths(where):
        return set(picky.rows(footers, where))

    assert paths("source:/p3") == {"/gone"} and paths("check:broken-fragment") == {"/p7"}
    assert paths(r"url~/p1\d$") == {"/p10", "/p11"} and paths("name:home") == paths("Name~^h") == {"/"}
    assert paths("size:>690 url:/p") == {"/p7"} and paths("seconds:>60") == paths("noindex:yes") == set()
    assert len(list(pickytui.report(picky.db, "audit", where="severity:error /gone"))) == 12
    assert len(picky("report", "broken", "--where", "source:/p3", "--format", "jsonl").records) == 1


@pytest.mark.one_store
def test_the_html_report_loses_no_cause_and_its_pages_sort(picky, web):
    pages = {f"/p{n}": html(*(f"/gone{k}" for k in range(30)), f"/own{n}", text=words(n, n + 1)) for n in range(20)}
    picky.crawl(web.site({"/": html(*pages, "/late"), **pages}).url, "--no-traps", "--max-depth", 2)
    picky("report", "html", "-o", "report.html")
    with browser_page() as (page, errors):
        page.goto(Path("report.html").absolute().as_uri())
        assert page.locator("#fixes summary:has-text('Broken link')").count() == 51
        assert page.locator("#broken tbody tr").count() == 51
        assert "pickytui report" not in page.content() and "Not checked" in page.inner_text("aside")
        for _ in ("up", "down"):
            page.click("#pages button:text('bytes')")
        assert page.inner_text("#pages tbody td").endswith("/p19") and errors == []


def test_two_crawls_are_compared_by_path(picky, web):
    def pages(is_new):
        def either(old, new):
            return new if is_new else old

        return {
            "/": html("/same", "/title", "/about", "/hidden", "/text", "/status", "/moved", either("/was", "/will")),
            "/same": html(f"{either(live, staging).url}/", head=f'<link rel="canonical" href="{live.url}/same">'),
            "/title": html(title=either("A", "B")),
            "/about": html(head=f'<meta name="description" content="{either("A", "B")}">'),
            "/hidden": html(text="h", head=either("", NOINDEX)),
            "/text": html(text=either("A", "B")),
            "/status": either(html(text="s"), status(404)),
            "/moved": moved(either("/same", "/text")),
            either("/was", "/will"): html(text="w"),
        }

    live, staging = web.site(), web.site()
    live.pages, staging.pages = pages(False), pages(True)
    picky.run("crawl", live.url, "--db", "live.sqlite", "--delay", 0)
    picky.crawl(staging.url)
    said = picky.run("compare", "live.sqlite", picky.db, "--format", "jsonl", "--fail", code=1)
    assert {row["url"].rpartition("/")[2]: row["fields"] or row["change"] for row in said.records} == {
        "": ["links"],
        "title": ["title"],
        "about": ["description"],
        "hidden": ["noindex"],
        "text": ["text"],
        "status": ["status"],
        "moved": ["redirect"],
        "was": "gone",
        "will": "new",
    }
    assert "findings gained: 1 broken-link" in said.err
    assert list(pickytui.compare(picky.db, picky.db)) == []


@pytest.mark.one_store
def test_what_a_crawl_did_not_reach_is_not_called_gone(picky, web):
    site = web.site({"/": html("/a"), "/a": html("/b"), "/b": html()})
    picky.crawl(site.url)
    picky.run("crawl", site.url, "--db", "short.sqlite", "--delay", 0, "--max-pages", 1)
    assert [row["change"] for row in pickytui.compare(picky.db, "short.sqlite")] == ["unread"] * 2
