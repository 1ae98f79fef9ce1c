"""Finding the links that a browser finds, and no broken ones that it does not."""

import json
from pathlib import Path

import pytest

from tests.support.web import html, moved, served, text

pytestmark = pytest.mark.one_store

PNG = served(b"\x89PNG\r\n\x1a\n", "image/png")


def broken(picky, site):
    return {row["url"].removeprefix(site.url) for row in picky("report", "broken", "--format", "jsonl").records}


def test_neighbours_translations_and_canonicals_are_followed(picky, web):
    head = '<link rel="next" href="/2"><link rel="alternate" hreflang="de" href="/de"><link rel="author" href="/no">'
    header = '</0>; rel="prev", </fr>; title="a, b"; rel=alternate; hreflang=fr, </no.css>; rel=preload'
    pages = {"/": html(head=head, link=header), "/2": text("", link="</true>; rel=canonical")}
    site = web.site(pages, default=html())
    picky.crawl(site.url)
    assert set(site.asked()) == {"/", "/2", "/de", "/0", "/fr", "/true"}


FEEDS = {
    "application/rss+xml": "<rss><channel><link>/no</link><item><link>/one?a=1&amp;b=2</link></item></channel></rss>",
    "application/atom+xml": '<feed><entry><link rel="edit" href="/no"/><link href="/one?a=1&amp;b=2"/></entry></feed>',
    "application/feed+json": json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": "/one?a=1&b=2"}]}
    ),
}


@pytest.mark.parametrize("media_type", FEEDS)
@pytest.mark.parametrize("is_seed", [True, False])
def test_a_feed_serves_as_a_seed_or_a_sitemap(picky, web, media_type, is_seed):
    site = web.site({"/feed": served(FEEDS[media_type], media_type)}, default=html())
    site.pages["/robots.txt"] = text(f"Sitemap: {site / 'feed'}")
    picky.crawl(*([site / "feed"] if is_seed else [site.url, "--sitemaps"]))
    assert set(site.asked()) - {"/"} == {"/feed", "/one?a=1&b=2"}


def test_a_feeds_links_are_relative_to_its_xml_base(picky, web):
    entries = '<entry><link href="a"/></entry><entry xml:base="old/"><link href="b"/></entry>'
    entries += "<entry><link xml:base='/else/' href='c'/></entry>"
    site = web.site(
        {"/feed": served(f'<feed xml:base="/log/">{entries}</feed>', "application/atom+xml")}, default=html()
    )
    picky.crawl(site / "feed")
    assert site.asked()[1:] == ["/log/a", "/log/old/b", "/else/c"]


def test_a_page_about_a_file_is_read_and_the_file_is_not(picky, web):
    site = web.site({"/": html("/wiki/File:Map.png", "/Map.png"), "/wiki/File:Map.png": html("/next"), "/next": html()})
    picky.crawl(site.url)
    assert site.asked() == ["/", "/wiki/File:Map.png", "/next"]


def test_assets_are_found_in_css_previews_and_lazy_images(picky, web):
    head = '<link rel="stylesheet" href="/css/a.css"><meta property="og:image" content="/og.png">'
    body = '<img src="/ok.png" data-src="/lazy.png"><i style="background: url(/inline.png)"></i>'
    pages = {
        "/": html(head=head + "<style>/* url(/comment.png) */ a { fill: url(#shade) }</style>", text=body),
        "/css/a.css": served('@import "b.css"; a { background: url("../ok.png") }', "text/css"),
        "/css/b.css": served("@font-face { src: url(font.woff2) }", "text/css"),
        "/ok.png": PNG,
    }
    site = web.site(pages)
    picky.crawl(site.url, "--check-assets")
    assert broken(picky, site) == {"/og.png", "/lazy.png", "/inline.png", "/css/font.woff2"}


def test_only_links_that_fail_in_a_browser_are_broken(picky, web):
    working = ["/cdn-cgi/l/email-protection#1a7b", "/repo#setup", "/merged#intro", "ssh://host.test/", "tftp://a.test/"]
    failing = ["/repo#absent", "/old#lost", "htp://a.test/", "hhttps://a.test/"]
    pages = {"/repo": html(text='<b id="user-content-setup"></b>'), "/merged": moved("/repo#x"), "/old": moved("/repo")}
    site = web.site(pages | {"/": html(*working, *failing)})
    picky.crawl(site.url)
    assert broken(picky, site) == set(failing)


def test_named_parameters_are_stripped_from_links_but_not_from_a_seed(picky, web):
    seed = "/?utm_source=mail&ref=me"
    site = web.site({seed: html("/a?ref=top&amp;id=1", "/a?id=1&amp;REF=foot", "/b?pk_a=1&amp;pk_b=2")}, default=html())
    picky.crawl(site.url + seed, "--strip-param", "ref,pk_*")
    assert site.asked() == [seed, "/b", "/a?id=1"]


def test_a_web_page_is_no_list_of_seeds(picky):
    Path("index.html").write_text("<!doctype html>\n<html>\nhello\n</html>")
    assert "is a web page" in picky.crawl("index.html", code=2).err
