"""Users' patterns mean what they mean to Python's `re`."""

import random
import re
import warnings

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
