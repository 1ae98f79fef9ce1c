import pytest

from pickytui.rules.relevance import Terms, closeness, impacts
from pickytui.rules.terms import terms_of


@pytest.mark.parametrize(
    ("text", "query", "language"),
    [
        ("replaced the Ropes", "rope replacing", "en"),
        ("un café fermé", "cafes", "fr"),
        ("call getElementById", "element", "en"),
        ("max_wal_size", "WAL size", "en"),
        ("東京の列車", "列車", "ja"),
    ],
)
def test_a_word_matches_in_another_form(text, query, language):
    assert set(terms_of(query, language)) <= set(terms_of(text, language))


def test_a_heading_counts_for_more_than_the_text_and_a_list_of_links_for_less():
    terms = Terms([], [["rope"]], ["chain", "tide"])
    assert impacts(terms, 0)["rope"] > impacts(terms, 0)["chain"] > impacts(terms, 1)["chain"]


def test_words_that_stand_together_count_for_more():
    query = [("frayed", 2.0), ("rope", 1.0)]
    beside, near, far = (closeness(query, Terms([], [], ["frayed", *["x"] * gap, "rope"])) for gap in (0, 3, 30))
    assert beside > near > far == 0
