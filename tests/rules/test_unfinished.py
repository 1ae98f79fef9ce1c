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
    ("url", "posted", "counts"),
    [
        ("https://api.example.com/items", None, True),
        ("https://example.com/items", "", True),
        ("https://example.net/1/indexes/query", "{}", True),
        ("https://example.net/banner", None, False),
        ("https://example.net/choices", "{}", False),
        ("https://example.com/api/event", "{}", False),
        ("https://example.com/wp-admin/admin-ajax.php", "action=postviews&id=3", False),
    ],
)
def test_which_requests_may_bring_content(url, posted, counts):
    assert may_bring_content(url, "https://example.com/", posted) == counts


def test_an_apology_counts_only_with_another_sign():
    said = Signs(apology="Network error")
    assert what_is_lacking(said) is None
    assert what_is_lacking(said._replace(had_trouble=True)) == 'it says "Network error"'
