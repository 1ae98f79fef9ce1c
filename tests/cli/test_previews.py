"""Checks of a site that is not yet where it will live."""

import os

import pytest

import pickytui
from pickytui.rules.production import Production, as_given, by_canonical, by_sitemap, widened
from tests.support.builds import LIVE, build, document, pages, sitemap, stub, subjects
from tests.support.web import html, moved, served, status, text

HERE = "http://localhost:8000"


def manual(base):
    return {
        "index.html": document("home", "tides/", f"{base}tides/#high", f"{base}retired/", canonical=base),
        "tides/index.html": document("tides", base, canonical=f"{base}tides/").replace("<title>tides</title>", ""),
        "archive/index.html": document("archive", canonical=f"{base}archive/"),
        "sitemap.xml": sitemap(base, f"{base}tides/", f"{base}archive/", f"{base}lost/"),
    }


def found(checked):
    return {(one.check, one.subject) for one in checked.findings if one.severity == "error" or one.check == "orphan"}


@pytest.mark.parametrize(
    ("page", "canonical", "start", "links", "expected"),
    [
        ("/", "/", "/", [], ("/", "/")),
        ("/", "/manual/index.html", "/", ["/tides/"], ("/manual/", "/")),
        ("/", "/en/", "/", ["/en/tides/"], ("/", "/")),
        ("/manual/", "/manual/", "/manual/", [], ("/manual/", "/manual/")),
        ("/pr-7/tides.html", "/tides", "/pr-7/", [], ("/", "/pr-7/")),
        ("/tides/", "/blog/reprinted/", "/", [], None),
    ],
)
def test_a_canonical_pairs_the_preview_with_its_live_site(page, canonical, start, links, expected):
    pair = by_canonical(HERE + page, LIVE + canonical, HERE + start, [HERE + link for link in links])
    assert pair == (expected and (LIVE + expected[0], HERE + expected[1]))


def test_the_pair_is_widened_given_or_taken_from_a_sitemap():
    narrow = Production(f"{LIVE}/guide/", f"{HERE}/guide/")
    assert widened(narrow, f"{HERE}/blog/a", f"{LIVE}/blog/a") == (f"{LIVE}/", f"{HERE}/")
    assert widened(narrow, f"{HERE}/blog/a", "https://other.test/blog/a") is None
    assert narrow.on_preview("http://www.docs.example.test/guide") == f"{HERE}/guide/"
    assert narrow.on_preview(f"{LIVE}/guidelines") == f"{LIVE}/guidelines"
    assert as_given(f"{LIVE}/v1.2", f"{HERE}/v1.2/a/") == (f"{LIVE}/v1.2/", f"{HERE}/v1.2/")
    assert as_given(LIVE, f"{LIVE}/a") is None
    entries = [f"{LIVE}/docs/a", f"{LIVE}/docs/b"]
    assert by_sitemap(f"{HERE}/sitemap.xml", entries, lambda _: False) == (f"{LIVE}/docs/", f"{HERE}/")
    assert by_sitemap(f"{HERE}/sitemap.xml", entries, lambda _: True) == (f"{LIVE}/", f"{HERE}/")


@pytest.mark.parametrize(("path", "under"), [("/", "/"), ("/manual/", "/manual/"), ("/manual/", "/")])
def test_a_folder_and_its_preview_get_the_same_findings_and_share_a_baseline(picky, web, path, under):
    base = LIVE + path
    build(manual(base))
    robots = {"/robots.txt": text(f"Sitemap: {base}sitemap.xml")}
    site = web.site(pages(manual(base), under) | robots)
    of_folder = pickytui.check("public", audit=True, write_baseline="known.json")
    of_preview = pickytui.check(site.url + under, audit=True, delay=0)
    expected = {("broken-link", f"{base}retired/"), ("broken-fragment", f"{base}tides/#high")}
    expected |= {("title-missing", None), ("orphan", None), ("sitemap-not-indexable", f"{base}lost/")}
    assert found(of_folder) == found(of_preview) == expected
    assert base in of_folder.remarks[0] and base in of_preview.remarks[0]
    assert pickytui.check(site.url + under, audit=True, delay=0, baseline="known.json").exit_code == 0


@pytest.mark.contract
def test_a_crawl_of_a_preview_asks_nothing_of_production_and_compares_with_it(picky, web):
    live = web.site()
    files = {"index.html": document("home", "/tides/"), "tides/index.html": document("tides")}
    files |= {"archive/index.html": document("archive"), "sitemap.xml": sitemap(live / "", live / "archive/")}
    live.pages |= pages(files)
    preview = web.site(pages(files))
    assert f"a preview of {live.url}/" in picky.crawl(preview.url, "--preset", "audit", "--check-external").err
    assert live.log == [] and "/archive/" in preview.asked()
    assert f"<loc>{live / 'archive/'}</loc>" in picky("export", "--format", "sitemap").out
    picky.run("crawl", live.url, "--sitemaps", "--db", "live.sqlite", "--delay", 0)
    assert [row for row in pickytui.compare("live.sqlite", picky.db) if row["change"] in ("gone", "unread")] == []


def test_base_url_overrides_what_was_inferred_also_later(picky, web):
    site = web.site(pages({"index.html": document("home", f"{LIVE}/a"), "a": document("a")}))
    picky.crawl(site.url)
    picky("set", "--base-url", LIVE)
    picky.crawl()
    assert site.asked() == ["/", "/a"]
    copy = web.site(pages({"index.html": document("home", f"{LIVE}/a", canonical=f"{LIVE}/")}))
    checked = pickytui.check(copy.url, base_url=copy.url, audit=True, delay=0)
    assert (checked.exit_code, checked.unseen) == (3, ["the audit judged no page"]) and "/a" not in copy.asked()


def test_the_noindex_header_of_a_preview_is_not_the_sites(picky, web):
    home = served(document("home", canonical=f"{LIVE}/"), "text/html", x_robots_tag="noindex")
    checked = pickytui.check(web.site({"/": home}).url, audit=True, delay=0)
    assert checked.exit_code == 0 and any("the preview's own" in line for line in checked.remarks)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"sitemap.xml": sitemap(f"{LIVE}/docs/", f"{LIVE}/docs/a/")}, f"{LIVE}/docs/, going by its sitemap"),
        ({"b.html": '<script src="/docs/app.js"></script>', "app.js": ""}, "/docs/, going by its scripts"),
        ({"b.html": document("b", canonical="https://other.test/b")}, None),
        ({"sitemap.xml": sitemap("http://localhost:1313/", "http://localhost:1313/a/")}, None),
    ],
)
def test_what_a_folder_shows_of_its_address(picky, files, said):
    build({"index.html": "<p>", "a/index.html": "<p>", **files})
    inferred = [line for line in pickytui.check("public").remarks if "will live at" in line]
    assert [said in line for line in inferred] == [True] * bool(said)


def test_a_link_to_the_authors_machine_is_an_error_unless_it_says_so(picky):
    told = '<a href="http://localhost:8000/">http://localhost:8000</a>'
    build({"index.html": document("home", "http://localhost:5173/a", "http://127.0.0.1/b", body=told)})
    assert subjects(pickytui.check("public", base_url=LIVE), "local-link") == {
        *("http://localhost:5173/a", "http://127.0.0.1/b")
    }


@pytest.mark.parametrize("kind", ["home", "echo", "clock", "redirect"])
def test_a_host_that_answers_everything_hides_no_dead_link(picky, web, kind):
    images = '<img src="/lost.png"><img src="/mislabelled.gif"><script src="/lost.js"></script><img src="#">'
    home = served(document("home", "/tides", "/retired", "/a.pdf", "/index.html", "/?ref=1", body=images), "text/html")
    default = {
        "home": home,
        "echo": lambda visit: html(f"/search{visit.path}", text=f"Nothing of ours is at {visit.path} today"),
        "clock": lambda visit: html("/", title="Harbour", text=f"Welcome, at {visit.started}"),
        "redirect": moved("/"),
    }[kind]
    known = {"/": home, "/index.html": home, "/?ref=1": home, "/tides": html(text="Tides"), "/robots.txt": status(404)}
    site = web.site(known | {"/mislabelled.gif": served(b"GIF89a\0\0", "text/html")}, default=default)
    checked = pickytui.check(site.url, delay=0)
    assert subjects(checked) == {site / "retired", site / "a.pdf", site / "lost.png", site / "lost.js"}
    assert sum("pickytui-not-found-" in path for path in site.asked()) == 1


def test_only_checks_probe_and_the_probe_obeys_robots_txt(picky, web):
    site = web.site({"/": html("/a"), "/a": html(), "/robots.txt": text("User-agent: *\nDisallow: /pickytui")})
    picky.crawl(site.url, "--preset", "links")
    plain = web.site({"/": html()})
    picky.run("crawl", plain.url, "--db", "plain.sqlite")
    assert (site.asked(), plain.asked()) == (["/", "/a"], ["/"])


def test_an_instant_refresh_is_a_redirect(picky, web):
    outside = web.site({"/": html("/more")})
    scripted = '<noscript><meta http-equiv="refresh" content="0; url=/guide/"></noscript>'
    files = {
        "index.html": document("home", "/old/#setup", "/old/#absent", "/own/#any", "/a/", "/app/#x", "/sphinx/#setup"),
        "old/index.html": stub("/guide/") + '<a href="/other/">Deutsch</a>',
        "own/index.html": stub("/guide/#setup"),
        "sphinx/index.html": scripted + '<script>location.replace("/guide/" + location.hash)</script>',
        "app/index.html": document("app", head=scripted, body='<p id="x">'),
        "guide/index.html": document("guide", body='<h2 id="setup">Setup</h2>'),
        "other/index.html": document("other"),
        "a/index.html": stub("/b/"),
        "b/index.html": stub("/a/"),
    }
    build(files | {"away.html": stub(outside.url), "unlinked.html": stub("/lost/")})
    assert subjects(pickytui.check("public")) == {"/old/#absent", "/a/", "/b/", "/lost/"} and outside.log == []
    site = web.site(pages(files))
    picky.crawl(site.url)
    assert picky("export", "--format", "sitemap").out.count("<loc>") == 4 and "/other/" in site.asked()
    assert {row["url"] for row in pickytui.report(picky.db, "broken") if row["source"] == site / ""} == {
        *(site / "old/#absent", site / "a/")
    }


RULES = """# Moves
/start /guide/
/v1/* /:splat 301
/blog/:year/:name /posts/:name.html 302
/prices /retired/
/guide/ /retired/
/forced.html /retired/ 301!
/app/* /guide/index.html 200
/gone /guide/ 410
/shop id=:id /retired/
/de /guide/ 302 Language=de
/* /de/:splat 302 Language=de
/api/* /.netlify/functions/:splat 200
/round /round 200
"""


def test_a_hosts_rules_answer_for_links_and_moves(picky):
    good = ["/start/", "/v1/guide/#setup", "/blog/2020/tides", "/guide/", "/app/a/b", "/de", "/api/a", "/v1/c%23"]
    bad = ["/prices", "/forced.html", "/gone", "/round", "/v1/lost"]
    files = {"guide/index.html": '<p id="setup">', "posts/tides.html": "<p>", "forced.html": "<p>", "c#.html": "<p>"}
    build({"index.html": document("home", *good, *bad), "_redirects": RULES, "old.html": stub("/guide/"), **files})
    assert subjects(pickytui.check("public")) == set(bad)
    assert "/app/a/b" not in (redirecting := subjects(pickytui.check("public", audit=True), "link-to-redirect"))
    assert "/start/" in redirecting
    build({"moves.csv": "From,To\n/start,/guide\n/old.html,/guide/\n/prices,\n/v1/guide/,/posts/tides\n"}, ".")
    rows = picky.run("check", "public", "--moves", "moves.csv", "--format", "jsonl", code=1).records
    assert [(row["url"], row["ok"]) for row in rows] == [
        *(("/start", True), ("/old.html", True), ("/prices", False), ("/v1/guide/", False))
    ]


def test_a_catch_all_rule_hides_no_dead_link_but_may_serve_an_application(picky):
    build({"index.html": document("home", "/lost"), "_redirects": "/* /index.html 200"})
    assert subjects(pickytui.check("public")) == {"/lost"}
    build({"app.html": '<div id="root"></div><script src="/a.js"></script>', "a.js": "", "_redirects": "/* /app 200"})
    assert subjects(pickytui.check("public")) == set()


def test_a_list_of_live_urls_is_tested_on_the_preview(picky, web):
    site = web.site({"/old": moved(f"{LIVE}/new"), "/new": html(), "/round": moved(f"{LIVE}/round")})
    build({"moves.csv": f"{LIVE}/old,{LIVE}/new\n{LIVE}/round,\n"}, ".")
    checked = pickytui.check(site.url, moves="moves.csv", base_url=LIVE, delay=0)
    assert [row["ok"] for row in checked.moves] == [True, False] and checked.exit_code == 1


def test_folders_that_link_to_each_other_are_read_once(picky):
    names = [f"l{number}" for number in range(12)]
    build({f"{name}/index.html": "<p>" for name in names} | {"index.html": document("home", "l0/l1/l2/", "l0/l1/x")})
    for name in names:
        for other in set(names) - {name}:
            os.symlink(f"../{other}", f"public/{name}/{other}")
    checked = pickytui.check("public")
    assert (checked.pages, subjects(checked)) == (13, {"/l0/l1/x"})


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("a.3f9a1c7e.css", "a.b82d40aa.css", 0),
        ("a-Di_rgTda.css", "a-BxQ-k9Lm.css", 0),
        ("a.css", "b.css", 1),
        ("a.dataTables.css", "a.css", 1),
        ("a-bootstrap4.css", "a-select2full.css", 1),
    ],
)
def test_a_baseline_outlives_a_renamed_bundle(picky, before, after, code):
    for root, name in (("old", before), ("new", after)):
        build({"index.html": f'<link rel="stylesheet" href="{name}">', name: "a { background: url(lost.png) }"}, root)
    pickytui.check("old", write_baseline="known.json")
    assert pickytui.check("new", baseline="known.json").exit_code == code


def test_a_preview_without_canonicals_is_known_by_its_sitemap_and_other_ports_are_not_its_site(picky, web):
    other = web.site({"/": html()}, host="localhost", port=web.listen())
    files = {"index.html": document("home", f"{LIVE}/lost", other.url), "sitemap.xml": sitemap(f"{LIVE}/")}
    checked = pickytui.check(web.site(pages(files), host="localhost").url, delay=0)
    assert {(one.check, one.subject) for one in checked.findings} == {
        *(("broken-link", f"{LIVE}/lost"), ("local-link", other / ""))
    }
    assert other.log == [] and not checked.unseen


def test_sitemaps_on_another_host_make_no_preview_and_a_download_page_stays_a_page(picky, web):
    store = web.site({"/a.xml": text("https://a.test/")})
    index = f"<sitemapindex><sitemap><loc>{store / 'a.xml'}</loc></sitemap></sitemapindex>"
    home = document("home", head='<meta http-equiv="refresh" content="0; url=/a.zip">')
    site = web.site(pages({"index.html": home, "sitemap.xml": index}))
    assert "preview" not in picky.crawl(site.url, "--preset", "audit").err
    assert picky.rows(site)["/"]["title"] == "home"


@pytest.mark.parametrize(
    "files",
    [
        {"index.html": document("home", "/a.html", canonical=f"{LIVE}/home"), "home.html": "<p>"},
        {"index.html": document("home", "/a.html"), "sitemap.xml": sitemap(f"{LIVE}/sitemap-0.xml")},
    ],
)
def test_one_odd_address_does_not_move_a_folder(picky, files):
    build(files | {"a.html": "<p>"})
    assert pickytui.check("public").exit_code == 0


def test_a_home_page_above_the_seed_is_no_soft_404(picky, web):
    home = html("/docs/guide/", text="Home")
    site = web.site({"/docs/guide/": html("/docs/", "/docs/lost"), "/robots.txt": status(404)}, default=home)
    assert subjects(pickytui.check(site / "docs/guide/", delay=0)) == {site / "docs/lost"}
