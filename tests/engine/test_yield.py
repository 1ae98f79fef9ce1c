"""Spending requests on real pages: order, holding, sampling and release."""

import json
import random

import pytest

import pickytui
from tests.support.web import html, served, status, text, words

NOINDEX = '<meta name="robots" content="noindex">'
NAMES = [f"/wiki/{words(number, 1)}" for number in range(20)]


def wiki(web, views):
    """Each page links to its own address with each of these endings, which `views` answers."""
    pages = {"/": html(*NAMES)}
    for name in NAMES:
        pages[name] = html(*(name + ending for ending in views), text=words(name, 100))
        pages |= {name + ending: answer(name) for ending, answer in views.items()}
    return web.site(pages, default=lambda visit: html(text=words(visit.path)))


def count(site, ending):
    return sum(path.endswith(ending) for path in site.asked())


def test_what_only_shows_a_page_again_is_held_explained_and_released(picky, web):
    views = {
        "?tab=history": lambda name: html(name, text=words(name + "h"), head=NOINDEX),
        "/print": lambda name: html(text=words(name, 100) + " printed"),
        "?sort=size": lambda name: html(text=" ".join(random.Random(1).sample(words(name, 100).split(), 100))),
        ".json": lambda name: served(json.dumps({"text": words(name, 100)}), "application/json"),
    }
    site = wiki(web, views)
    said = picky.crawl(site.url, "--per-host", 4).err
    assert all(4 <= count(site, ending) <= 11 for ending in views), [count(site, ending) for ending in views]
    assert site.asked()[:21].count("/") == 1 and set(NAMES) < set(site.asked())
    assert all(words in said for words in ("held in traps", " wasted), like", "the last new page came"))
    family = next(one for one in picky.status()["families"] if one["pattern"].endswith("/*/print"))
    assert (family["state"], family["yield"], family["count"]) == ("held", 0, 20 - count(site, "/print"))
    held = next(url for url in picky.reasons() if url.endswith("/print"))
    assert f"retry --trap '{family['pattern']}'" in picky("why", held).out
    assert "this page brought nothing new" in picky("why", family["example"]).out
    picky("retry", "--trap", family["pattern"])
    picky("undo")
    assert picky.status()["queued"] == 0
    picky("retry", "--trap", held)
    picky.crawl()
    assert count(site, "/print") == 20 > count(site, ".json")


@pytest.mark.one_store
def test_all_orders_of_a_long_list_are_one_family(picky, web):
    rows = [words(number, 3) for number in range(30)]

    def answer(visit):
        before = visit.path.partition("=")[2]
        orders = (f"/list?sort={','.join([column, *before.split(',')[:2]])}" for column in "abcdef")
        return html(*orders, text=" ".join(random.Random(before).sample(rows, 25)))

    site = web.site(default=answer)
    picky.crawl(site / "list")
    assert len(site.asked()) < 30


def test_translations_second_pages_and_lists_that_lead_on_are_never_held(picky, web):
    views = {
        "?lang=de": lambda name: html(text=words(name + "de")),
        "?page=2": lambda name: html(text=words(name, 100), head=NOINDEX),
        "?show=replies": lambda name: html(f"/reply/{words(name, 1)}", head=NOINDEX),
        "?show=old": lambda name: html(name + "/item", head=NOINDEX),
        "/reviews": lambda name: html(text=words(name + "r")),
    }
    site = wiki(web, views)
    picky.crawl(site.url)
    assert (picky.reasons(site), len(site.asked())) == ({}, 1 + 20 * 8)


@pytest.mark.one_store
def test_a_tab_that_is_empty_at_first_is_released_when_a_sample_pays(picky, web):
    site = wiki(web, {"?tab=reviews": lambda name: html(text=words(name + "r") * (name in NAMES[12:]))})
    assert "no longer held" in picky.crawl(site.url).err
    assert {name + "?tab=reviews" for name in NAMES[12:]} <= set(site.asked())


@pytest.mark.one_store
def test_a_link_that_promises_more_than_the_others_is_tried(picky, web):
    site = wiki(web, {"?tab=reviews": lambda name: html(text=words(name + "r") * (name == NAMES[-1]))})
    for name in NAMES:
        link = f'<a href="?tab=reviews">{9 if name == NAMES[-1] else 1} reviews</a>'
        site.pages[name] = html(text=words(name) + link)
    picky.crawl(site.url)
    assert NAMES[-1] + "?tab=reviews" in site.asked()


@pytest.mark.one_store
def test_every_broken_link_of_a_family_is_reported(picky, web):
    picky.crawl(wiki(web, {"?print=yes": lambda _name: status(404)}).url)
    assert len(picky("report", "broken", "--format", "jsonl").records) == 20


@pytest.mark.one_store
def test_without_traps_no_family_is_called_held(picky, web):
    site = wiki(web, {"?print=yes": lambda name: html(text=words(name, 100))})
    picky.crawl(site.url, "--no-traps")
    assert count(site, "?print=yes") == 20 and {one["state"] for one in picky.status()["families"]} == {"open"}


def test_a_parameter_is_released_with_all_its_values(picky, web):
    site = wiki(web, dict.fromkeys(("?skin=red", "?skin=blue"), lambda name: html(text=words(name, 100))))
    picky.crawl(site.url)
    assert picky.status()["held_urls"]
    picky("retry", "--trap", f"{site.host}/**?skin=*")
    picky.crawl()
    assert (len(site.asked()), picky.status()["held_urls"]) == (61, 0)


def test_what_was_learnt_outlives_the_engine(picky, web):
    site = wiki(web, {"?print=yes": lambda name: html(text=words(name, 100))})
    for pages in range(22, 34):
        picky.crawl(site.url, "--max-pages", pages)
    assert count(site, "?print=yes") <= 10 and picky.status()["state"] == "finished"


@pytest.mark.parametrize(("order", "second"), [("yield", "/b"), ("breadth", "/a?x=1")])
def test_a_query_waits_for_plain_pages_and_its_links_get_their_true_depth(picky, web, order, second):
    pages = {
        "/": html("/a?x=1", "/b"),
        "/a?x=1": html("/far"),
        "/b": html("/c"),
        "/c": html("/far"),
        "/far": html("/end"),
    }
    site = web.site(pages | {"/end": html()})
    picky.crawl(site.url, "--order", order)
    assert site.asked()[1] == second and picky.rows(site)["/end"]["depth"] == 3


@pytest.mark.one_store
def test_a_check_of_links_asks_for_every_link_of_a_real_page(picky, web):
    site = wiki(web, {"?print=yes": lambda name: status(404) if name == NAMES[-1] else html(text=words(name, 100))})
    assert NAMES[-1] + "?print=yes" in picky.run("check", site.url, "--delay", 0, code=1).out


@pytest.mark.one_store
def test_what_a_sitemap_lists_is_never_held(picky, web):
    listed = [f"/view?copy={number}" for number in range(30)]
    site = web.site({"/": html(*listed)}, default=html(text="The same"))
    site.pages["/sitemap.xml"] = text("\n".join(site.url + path for path in listed))
    picky.crawl(site.url, "--sitemaps")
    assert set(listed) < set(site.asked())


@pytest.mark.one_store
def test_noindex_tells_nothing_on_a_site_where_every_page_says_it(picky, web):
    def answer(visit):
        links = NAMES if visit.path == "/" else [visit.path + "/notes"] if visit.path in NAMES else []
        return html(*links, text=words(visit.path), head=NOINDEX)

    site = web.site(default=answer)
    picky.crawl(site.url)
    assert count(site, "/notes") == 20


@pytest.mark.one_store
def test_what_a_users_parser_returns_is_never_held(picky, web):
    pages = {f"/api?n={n}": served(json.dumps({"next": n + 1}), "application/json") for n in range(150)}

    def parse(page):
        return pickytui.Parsed(links=[f"/api?n={json.loads(page.body)['next']}"])

    assert pickytui.crawl(web.site(pages) / "api?n=0", delay=0, parsers={"application/json": parse}).run() == 150
