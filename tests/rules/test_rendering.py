import json

import pytest

from pickytui.content.document import Source
from pickytui.content.parse import parse
from pickytui.model.reasons import Reason
from pickytui.rules.rendering import Trials, gain_of, only_reads
from tests.support.web import words


def page_of(markup):
    return parse(f"<!doctype html><body>{markup}<script>go()</script>".encode(), Source("http://a.test/", "text/html"))


@pytest.mark.parametrize(
    ("markup", "is_shell"),
    [
        ("<header>Shop</header><div id=app>Loading…</div><footer>Since 1999</footer>", True),
        ("<div id=app><nav><a href=/a>A</a></nav><main></main></div>", True),
        (f"<main><header><h1>Title</h1><p>{words(1)}</p></header></main>", False),
        (f"<div id=app><div class=menu>{words(1)}</div></div>", False),
        ("<main><nav><a href=/a>All posts</a></nav></main>", False),
        ("<main><h2>Thank you!</h2></main>", False),
        ("<div id=content><p>No posts yet.</p></div>", False),
    ],
)
def test_a_page_that_says_little_is_not_a_shell(markup, is_shell):
    cause = page_of(markup).shortfall
    assert bool(cause and cause.reason is Reason.JAVASCRIPT) == is_shell


def test_a_price_is_a_gain_and_a_clock_is_none():
    assert gain_of(page_of("Price:"), page_of("Price: $19.99")) == (set(), {"$19.99"})
    assert gain_of(page_of("Now:"), page_of("Now: 2030-01-02 12:30:45")) == (set(), set())


def test_a_kind_that_was_given_up_is_tried_again_ever_more_rarely():
    trials, tried = Trials(), []
    for number in range(200):
        if (group := trials.group_of(f"http://a.test/blog/{number}", 1, is_shell=False)).trials_left > 0:
            tried.append(number)
            trials.note(group, set(), set())
    assert tried == [0, 1, 26, 101]


@pytest.mark.parametrize(
    ("query", "reads"),
    [
        ("query Plans { plans { subscription { price } } }", True),
        ('# a mutation\n{ find(text: "} mutation {") }', True),
        ("query A { a } mutation B { b }", False),
        ('query A { a(x: "{") } mutation B { b }', False),
        ("shoes", False),
    ],
)
def test_only_a_graphql_query_is_posted(query, reads):
    assert only_reads("POST", json.dumps({"query": query})) == reads
