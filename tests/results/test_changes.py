"""The history that recrawls and watches keep."""

import itertools
import json

import pytest
from parsel import Selector

import pickytui
from pickytui.model.changes import Change, Edit, by_cause
from tests.support.web import html, moved, served, status, words


def rows(picky, kind, site, *flags):
    found = picky("report", kind, "--format", "jsonl", *flags).records
    return json.loads(json.dumps(found).replace(site.url, ""))


def test_a_change_names_its_fields_and_a_passing_failure_is_none(picky, web):
    def page(name, *links, title="T", head="", more="", **options):
        return html(*links, title=title, head=head, text=f"{words(name)}{more}", **options)

    after = {
        "title": page("title", title="U"),
        "description": page("description", head='<meta name="description" content="New">'),
        "text": page("text", more=" more"),
        "canonical": page("canonical", head='<link rel="canonical" href="/">'),
        "noindex": page("noindex", x_robots_tag="noindex"),
        "price": page("price", more='<data value="2"></data>'),
        "moved": moved("/"),
        "gone": status(404),
        "down": status(503),
        "links": page("links", "/title"),
    }
    before = {name: page(name) for name in after} | {"links": page("links", "/text")}
    site = web.site({"/": html(*after)} | {f"/{name}": answer for name, answer in before.items()})
    picky.crawl(site.url, "--extract", "price=data::attr(value)", "--retries", 0)
    site.pages |= {f"/{name}": answer for name, answer in after.items()}
    picky("recrawl")
    assert {row["url"][1:]: row["fields"] for row in rows(picky, "changes", site)} == {
        **{name: [name] for name in ("title", "description", "text", "canonical", "noindex", "price", "links")},
        "moved": ["status", "redirect"],
        "gone": ["status"],
    }
    assert set(picky.rows(site, "change:gone")) == {"/gone"}
    assert len(picky("export", "--since", "1h").records) == len(rows(picky, "changes", site, "--since", "1h")) == 9
    assert rows(picky, "changes", site, "--since", "2999-01-01") == []
    assert "since takes" in picky("export", "--since", "soon", code=2).err
    feed = Selector(picky("report", "changes", "--format", "atom").out, type="xml")
    feed.remove_namespaces()
    assert site / "title" in feed.css("entry link::attr(href)").getall()


def test_edits_are_grouped_by_cause_and_shown_word_by_word(picky, web):
    said, paths = {"all": "Shipping costs 4 euros."}, [f"/p{number}" for number in range(8)]

    def answer(visit):
        own = said.get(visit.path, "Open on Mondays.")
        return html(*paths, text=f"{words(visit.path)}</p><p>{own}</p><footer>{said['all']}</footer>")

    site = web.site(dict.fromkeys(["/", *paths], answer))
    picky.crawl(site.url)
    said |= {"all": "Shipping is free.", "/p7": "Open on \x1b[2J Fridays."}
    picky("recrawl")
    assert [(row["pages"], row["removed"]) for row in rows(picky, "edits", site)] == [
        *((9, "Shipping costs 4 euros."), (1, "Open on Mondays."))
    ]
    shown = picky("diff", site / "p7").out
    assert "Open on [-Mondays.-] {+" in shown and "[-costs 4 euros.-] {+is free.+}" in shown and "\x1b" not in shown
    assert "not" in picky("diff", site / "nowhere", code=None).err


def test_noise_is_offered_and_can_be_left_out_and_versions_are_bounded(picky, web):
    count = itertools.count(1000)
    markup = '<p>{}</p><p class="counter">Visitor {}</p><p>Made in {} ms</p>'
    markup += '<div class="breadcrumbs">You came by <a href="//elsewhere.test/{}">here</a></div>'
    site = web.site({"/": lambda _: served(markup.format(words(1), *itertools.islice(count, 3)), "text/html")})
    picky.crawl(site.url, "--versions", 3)
    for _ in range(5):
        picky("recrawl")
    assert picky("diff", site.url, "--all").out.count("changed at") == 3
    offered = {row["flag"]: row["value"] for row in pickytui.report(picky.db, "noise")}
    assert offered == {"--ignore-changes": ".counter", "--ignore-text": r"Made in \d+ ms"}
    picky("recrawl", *itertools.chain(*offered.items()))
    assert rows(picky, "changes", site) == []


def test_edits_of_one_page_at_two_visits_are_two_causes():
    changes = [Change(n, "https://a.test/", n, "changed", ["text"], [Edit("", f"Edit {n}", n)]) for n in (1, 2)]
    assert [cause["added"] for cause in by_cause(changes)] == ["Edit 1", "Edit 2"]


@pytest.mark.one_store
def test_ignoring_an_element_fetches_the_bodies_that_were_not_kept(picky, web):
    def page(visit):
        markup = f'<p>{words(1)}</p><p class="counter">Visitor {visitors}</p>'
        is_same = visit.headers.get("if-none-match") == f'"{visitors}"'
        return status(304) if is_same else served(markup, "text/html", etag=f'"{visitors}"')

    site, visitors = web.site({"/": page}), 1
    picky.crawl(site.url, "--no-keep-bodies")
    picky("recrawl", "--ignore-changes", ".counter")
    visitors = 2
    picky("recrawl")
    assert rows(picky, "changes", site) == []
