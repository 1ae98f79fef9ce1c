from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickytui.errors import UsageError
from pickytui.model.filters import FIELDS, Term, number_range, parse_filter

PIECES = [*(f"{name}:" for name in FIELDS), "url~", *'!", <>=-([*\\', "4xx", "2", "1mb", "7d", "2026-", "9" * 400, "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_any_text_is_read_or_refused_in_words(text):
    with suppress(UsageError):
        assert all(term.values and all(term.values) for term in parse_filter(text))


WHOLE_VALUES = st.text("aZ1 ,:!/é", min_size=1).filter(lambda value: value == " ".join(value.split()))


@given(st.lists(st.builds(Term, st.sampled_from(["url", "title", "text"]), st.tuples(WHOLE_VALUES), st.booleans())))
def test_what_stands_in_quotes_is_taken_as_it_is(terms):
    text = " ".join(f'{"!" * term.negated}{term.field}:"{term.values[0]}"' for term in terms[:8])
    assert list(parse_filter(text)) == terms[:8]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [("404", (404, 404)), ("4xx", (400, 499)), ("30x", (300, 309)), ("400-403", (400, 403)), ("<300", (0, 299))],
)
def test_a_status_stands_for_a_range(written, numbers):
    assert number_range("status", written) == numbers
