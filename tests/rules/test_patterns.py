"""Users' patterns mean what they mean to Python's `re`."""

import random
import re
import warnings

import pytest

from pickytui.rules.patterns import UrlPattern

PIECES = ["a", "d", "1", "/", "{id}", "{d}", "{e<=1}", "{2}", "{,1}", "{", "}", "[", "]", "[:digit:]", "^", r"\[", "*"]


def test_braces_and_brackets_mean_the_same_as_in_re():
    chance, compared = random.Random(1), 0
    for _ in range(1500):
        pattern = "".join(chance.choices(PIECES, k=chance.randint(1, 5)))
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = re.compile(pattern)
        except re.error:
            continue
        ours, compared = UrlPattern(pattern), compared + 1
        for text in (pattern, "".join(chance.choices(PIECES, k=6)), "/a1/"):
            assert ours.matches(text) == bool(expected.search(text)), (pattern, text)
    assert compared > 500


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *((one, True) for one in ("/архив/", "/%D0%B0%D1%80", "/%d0%b0%d1%80", "/[а-я]+/", r"/\w{5}/", "a b", "a%20b")),
        *((one, True) for one in ("пример.test", "xn--e1afmkfd")),
        *((one, False) for one in ("/новости/", "^(?!.*архив)", "^(?!.*%D0%B0)", "b/c")),
    ],
)
def test_a_pattern_matches_an_address_as_it_is_shown_and_as_it_is_sent(pattern, matches):
    url = "https://xn--e1afmkfd.test/%D0%B0%D1%80%D1%85%D0%B8%D0%B2/a%20b%2Fc"
    assert UrlPattern(pattern).matches(url) == matches
