import re

import pytest

from pickytui.rules.unfinished import APOLOGY, PLACEHOLDER, Signs, may_bring_content, what_is_lacking


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        *(
            (text, PLACEHOLDER)
            for text in ("Loading…", "Loading results...", "Please wait", "Wird geladen …", "加载中")
        ),
        *((text, APOLOGY) for text in ("Oops! Something went wrong.", "Failed to load products", "An error occurred")),
        *((text, None) for text in ("Loading data from a file", "Loading dock 4", "Errors", "No results")),
    ],
)
def test_what_a_page_says_while_it_waits_or_after_it_fails(text, pattern):
    assert [one for one in (PLACEHOLDER, APOLOGY) if re.match(one, text, re.I)] == ([pattern] if pattern else [])


@pytest.mark.parametrize(
    ("url", "is_post", "counts"),
    [
        ("https://api.shop.example/search", False, True),
        ("https://finder.example/1/indexes/query", True, True),
        ("https://ads.example/banner", False, False),
        ("https://shop.example/api/event", True, False),
        ("https://stats.example/g/collect?v=2", True, False),
    ],
)
def test_which_requests_may_bring_content(url, is_post, counts):
    url, page = (one.replace(".example", ".com") for one in (url, "https://shop.example/"))
    assert may_bring_content(url, page, is_post=is_post) == counts


def test_an_apology_counts_only_with_another_sign():
    said = Signs(apology="Network error")
    assert what_is_lacking(said) is None
    assert what_is_lacking(said._replace(had_trouble=True)) == 'it says "Network error"'
