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


def test_a_recrawl_a_diff_and_compare_give_one_answer(picky, web):
    def page(middle="", footer="Open daily"):
        return served(f"<main><p>{words(1)}</p>{middle}</main><footer>{footer}</footer>", "text/html")

    versions = {
        "/footer": (page(), page(footer="Closed")),
        "/picture": (page('<img src="/week-1.png">'), page('<img src="/week-2.png">')),
        "/cache": (page('<img src="/a.png?v=1700000001">'), page('<img src="/a.png?v=1700000002">')),
        "/markup": (page("<p>a</p>"), page('<div class="new">a</div>')),
        "/order.json": [served(body, "application/json") for body in ('{"a": 1, "b": 2.0}', '{ "b":2, "a":1 }')],
        "/value.json": [served(body, "application/json") for body in ('{"a": [1, 2]}', '{"a": [1, 3]}')],
        "/gone": (page("gone"), status(404)),
    }
    site = web.site({"/": html(*versions)} | {path: old for path, (old, _) in versions.items()})
    picky.crawl(site.url)
    picky.run("copy", picky.db, "before.sqlite")
    site.pages |= {path: new for path, (_, new) in versions.items()}
    picky("recrawl")
    answers = (
        picky("report", "changes", "--format", "jsonl"),
        picky.run("compare", "before.sqlite", picky.db, "--format", "jsonl"),
    )
    for answer in answers:
        assert {row["url"].removeprefix(site.url): (row["change"], *row["fields"]) for row in answer.records} == {
            "/footer": ("changed", "text"),
            "/picture": ("changed", "pictures"),
            "/value.json": ("changed", "text"),
            "/gone": ("gone", "status"),
        }
    assert "week-2.png" in picky("diff", site / "picture").out and "{+3+}" in picky("diff", site / "value.json").out


def test_a_notice_goes_through_apprise_and_keeps_a_logins_text_out(picky, web):
    site, service = web.site({"/": html(text=words(1))}), web.site({"/in": status(200)}, host="127.0.0.1")
    address = f"json://127.0.0.1:{web.port}/in"
    picky.crawl(site.url, "--header", "X-Key: hush", "--notify", address)
    for said, flags in (("salaries", ()), ("bonuses", ["--notify-private"])):
        site.pages["/"] = html(text=f"{words(1)}</p><p>{said}")
        picky("recrawl", *flags)
    first, second = (json.loads(visit.body)["message"] for visit in service.log)
    assert site.url in first and "salaries" not in first and "bonuses" in second
    assert "Apprise" in picky("set", "--notify", "nonesuch://secret", code=2).err
