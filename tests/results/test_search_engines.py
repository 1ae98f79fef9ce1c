"""Pages as search engines read them."""

from pathlib import Path

import parsel
import pytest

import pickytui
from pickytui.content.components import parse_whole
from pickytui.rules.near_copies import are_near_copies, sketch_of
from tests.support.builds import LIVE, build, document, pages
from tests.support.web import html, served, words

pytestmark = pytest.mark.one_store


def flagged(*checks):
    findings = pickytui.check("public", base_url=LIVE, audit=True).findings
    return {(one.check, one.url.removeprefix(LIVE)) for one in findings if one.check.startswith(checks)}


def alternates(tag="link", **paths):
    return "".join(f'<{tag} rel="alternate" hreflang="{code}" href="{LIVE}{path}"/>' for code, path in paths.items())


@pytest.mark.contract
def test_what_is_said_to_googlebot_counts_in_the_audit_and_the_sitemap(picky, web):
    site = web.site(
        {
            "/": html("/meta", "/header", "/ours", "/a|b", "/100%"),
            "/meta": html(head='<meta name="Googlebot" content="none">'),
            "/header": html(text="b", x_robots_tag="googlebot: noindex"),
            "/ours": html(text="c", x_robots_tag="pickytui: noindex"),
            "/a|b": html(text="d"),
            "/100%": html(text="e"),
        }
    )
    picky.crawl(site.url)
    hidden = {row["url"] for row in pickytui.report(picky.db, "audit", where="check:noindex")}
    listed = [
        line.split(site.url)[1].split("<")[0] for line in picky("export", "--format", "sitemap").out.split()[5:-1]
    ]
    assert (hidden, sorted(listed)) == ({site / "meta", site / "header"}, ["/", "/100%25", "/a%7Cb", "/ours"])


def test_canonicals_in_a_chain_in_a_ring_and_outside_the_head(picky):
    named = {"index": "/", "v1": "/v2", "v2": "/v3", "v3": "/v3", "a": "/b", "b": "/a"}
    build({f"{name}.html": document(name, canonical=LIVE + path) for name, path in named.items()})
    for name, head in {"late": '<img src="v3.png">', "pixel": '<noscript><img src="v3.png"></noscript>'}.items():
        build({f"{name}.html": document(name, head=head, canonical=f"{LIVE}/{name}.html")})
    assert flagged("canonical") == {
        *(("canonical-target", f"/{name}.html") for name in ("v1", "a", "b")),
        ("canonical-outside-head", "/late.html"),
    }


def test_hreflang_from_a_page_and_from_a_sitemap_count_alike(picky):
    good = {"en": "/", "de": "/de.html"}
    entries = {"/de.html": alternates("x:link", **good), "/a.html": alternates("x:link", en="/a.html", de="/b.html")}
    entries["/c.html"] = alternates("x:link", en="/c.html", fr="/lost.html")
    listed = "".join(f"<url><loc>{LIVE}{path}</loc>{links}</url>" for path, links in entries.items())
    heads = {"a": "", "b": "", "c": "", "code": alternates(gsw="/code.html"), "other": alternates(de="/lone.html")}
    heads |= {
        "lone": alternates(de="/lone.html", en="/other.html"),
        "short": '<link rel=alternate hreflang=en href="short.html">',
    }
    build({f"{name}.html": document(name, head=head) for name, head in heads.items()})
    build({"index.html": document("home", head=alternates(**good)), "de.html": document("home")})
    build({"sitemap.xml": f"<urlset>{listed}</urlset>"})
    assert flagged("hreflang", "title-duplicate", "content-duplicate") == {
        ("hreflang-return", "/a.html"),
        *(("hreflang-invalid", f"/{name}.html") for name in ("c", "code", "other", "short")),
    }


def test_near_copies_are_one_fix_and_a_long_template_makes_none(picky):
    build({f"{town}.html": f"<title>{town}</title><p>{words(1, 150)} {town} {words(2, 150)}" for town in "abc"})
    build({f"own{n}.html": f"<title>{n}</title><p>{words(3, 900)} {words(n, 25)}" for n in range(4, 7)})
    build({"index.html": "<p>"})
    (fix,) = (fix for fix in pickytui.check("public", audit=True).fixes if fix.check == "near-duplicate")
    assert (fix.pages, fix.subject) == (3, "/a.html")


def test_near_copies_share_a_band_of_their_sketches():
    for seed in range(200):
        text = words(seed, 300)
        copy = text.replace(text.split()[seed], "harbour").replace(text.split()[-9], "quay")
        assert are_near_copies(text, copy) and set(sketch_of(text)) & set(sketch_of(copy))


def test_length_is_width(picky):
    build({"index.html": document("港" * 22), "long.html": document("港" * 31), "latin.html": document("é" * 31)})
    assert flagged("title-length") == {("title-length", "/long.html")}


def test_shadow_roots_and_srcdoc_are_part_of_the_page(picky, web):
    card = '<x-a><template shadowrootmode="open"><p>High water</p>\n<a href="/shadow">a</a></template></x-a>'
    frame = """<iframe srcdoc="<title>Inner</title><p>Low water <a href='/framed'>b</a>"></iframe>"""
    files = {"index.html": document("home", body=card + frame + '<template><a href="/unused">c</a></template>')}
    site = web.site(pages(files) | {"/shadow": served("<p>", "text/html")})
    picky.crawl(site.url)
    (home,) = pickytui.records(picky.db, where="depth:0", text=True)
    assert site.asked() == ["/", "/shadow", "/framed"] and home["title"] == "home"
    assert "High water" in home["text"] and "Low water" in home["text"]
    build(files)
    assert ("/shadow", 2) in {(one.subject, one.line) for one in pickytui.check("public").findings}


def test_the_report_opens_with_the_verdict_the_first_fixes_and_the_change(picky, web):
    site = web.site({"/": html("/a", "/lost", title="Home"), "/a": html(title="A")})
    picky.run("crawl", site.url, "--db", "earlier.sqlite", "--delay", 0)
    site.pages |= {"/": html("/b", *(f"/gone-{n}" for n in range(15)), title="Home"), "/b": html(text="<b>&lt;i>")}
    picky.crawl(site.url)
    pickytui.html_report(picky.db, "report.html", earlier="earlier.sqlite")
    page = parsel.Selector(Path("report.html").read_text())
    assert page.css("section::attr(id)").getall()[:4] == ["verdict", "first", "since", "unseen"]
    assert page.css("#verdict h2::text").get() == "16 errors to fix"
    titles = [title.strip() for title in page.css("#first h3::text").getall()]
    assert len(titles) == 10 and titles.index("Missing title") == 3
    assert page.css("#since tr")[1].css("td::text").getall() == ["Broken link", "15", "1"]
    assert "HTML report" in picky("report", "broken", "--earlier", "earlier.sqlite", code=2).err


def test_an_empty_or_nested_shadow_root_is_read():
    empty = '<x-a><template shadowrootmode="open"></template>Light</x-a>'
    nested = (
        '<x-b><template shadowrootmode="open"><x-c><template shadowrootmode="closed">Deep</template></x-c></template>'
    )
    assert parse_whole((empty + nested).encode(), None).select_one("body").text == "LightDeep"
