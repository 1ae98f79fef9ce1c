from collections import Counter

import pytest

from tests.support.languages import SENTENCES, mixed_web
from tests.support.web import html, served


def test_the_language_comes_from_the_text(picky, web):
    pages = {f"/{code}": served(f"<html lang=es><p>{text}\x01" * 2, "text/html") for code, text in SENTENCES.items()}
    site = web.site({"/": served("".join(f"<a href={path}></a>" for path in pages), "text/html"), **pages})
    picky.crawl(site.url)
    assert [row["language"] for row in picky.rows().values()] == [None, *SENTENCES]


def test_the_most_linked_url_goes_first_on_any_host(picky, web):
    other = web.site(default=html())
    pages = {"/": html("/a", "/b", "/c", "/d", other / "x"), "/a": html("/d", other / "x"), "/d": html(other / "x")}
    site = web.site(pages, default=html())
    picky.crawl(site.url, "--order", "most-linked", "--scope", "all", "--max-pages", 4)
    assert set(picky.rows(site, "state:fetched")) == {"/", "/a", "/d", other / "x"}


def test_ordering_by_language_favours_rare_ones_and_starves_none(picky, web):
    seed = mixed_web(web, 60, 60)
    picky.crawl(seed.url, "--preset", "pickybot", "--fallback-delay", 0, "--max-pages", 300)
    pages = Counter(row["language"] for row in picky.rows(where="state:fetched").values())
    assert all(15 < pages[language] < 200 for language in SENTENCES), pages


def test_the_preset_is_a_search_engines_crawl(picky):
    picky.crawl("a.localhost", "--preset", "PickyBot", "--max-pages", 0)
    with picky.open() as crawl:
        settings = crawl.settings()
    chosen = (settings.scope, settings.fallback_delay, settings.binary, settings.order, settings.robots_unreachable)
    assert chosen == ("all", 10, True, "language", "allow")


def test_ranks_are_pagerank(picky, web):
    site = web.site({"/": html("/a", "/b"), "/a": html("/b"), "/b": html("/")})
    picky.crawl(site.url)
    # The solution of r = 0.05 + 0.85 (what links in), for this graph.
    assert [row["rank"] for row in picky.rows().values()] == pytest.approx([0.3878, 0.2148, 0.3974], abs=1e-3)
