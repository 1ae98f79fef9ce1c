"""Kinds of URL that only show other pages again."""

import json
import random

import pytest

import pickytui
from tests.support.web import html, served, words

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


def test_views_are_held_after_a_few_samples_and_released_like_a_trap(picky, web):
    views = {
        "?tab=history": lambda name: html(name, name + "?tab=history&all=1", text=words(name + "h"), head=NOINDEX),
        "/print": lambda name: html(text=words(name, 100) + " printed"),
        "?sort=size": lambda name: html(text=" ".join(random.Random(1).sample(words(name, 100).split(), 100))),
    }
    site = wiki(web, views)
    said = picky.crawl(site.url, "--per-host", 4).err
    assert [count(site, ending) for ending in views] == [4, 4, 4]
    assert set(NAMES) < set(site.asked()) and "held in traps" in said
    assert "only shows other pages again" in picky("why", site.url + NAMES[-1] + "/print").out
    picky("retry", "--trap", f"{site.host}/*/print")
    picky.crawl()
    assert [count(site, ending) for ending in views] == [4, 20, 4]


@pytest.mark.one_store
def test_all_orders_of_a_long_list_are_one_kind(picky, web):
    rows = [words(number, 3) for number in range(30)]

    def answer(visit):
        before = visit.path.partition("=")[2]
        orders = (f"/list?sort={','.join([column, *before.split(',')[:2]])}" for column in "abcdef")
        return html(*orders, text=" ".join(random.Random(before).sample(rows, 25)))

    site = web.site(default=answer)
    picky.crawl(site / "list")
    assert len(site.asked()) == 8


def test_translations_second_pages_and_lists_that_lead_on_are_never_held(picky, web):
    views = {
        "?lang=de": lambda name: html(text=words(name, 100), head=NOINDEX),
        "?page=2": lambda name: html(text=words(name + "2"), head=NOINDEX),
        "?show=replies": lambda name: html(f"/reply/{words(name, 1)}", head=NOINDEX),
        "?pagina=2": lambda name: html(text=words(name + "p"), head=NOINDEX),
        "?show=old": lambda name: html(name + "/item", head=NOINDEX),
        "/reviews": lambda name: html(text=words(name + "r")),
    }
    site = wiki(web, views)
    picky.crawl(site.url)
    assert (picky.reasons(site), len(site.asked())) == ({}, 1 + 20 * 9)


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
