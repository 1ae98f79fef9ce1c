import pytest

from pickytui.rules.families import lead_of
from pickytui.rules.novelty import Gain, Sample, SiteWords, read, words_in
from tests.support.values import SITE
from tests.support.web import words

ONE, TWO, LIST = words(1), words(2), words("list")


def gains(page, *answers, known=(), linking=LIST, link_texts=""):
    """Each answer is a link on `page`, with the title and the text that it leads to."""
    site = SiteWords()
    for text in (linking, *known):
        site.add(read("Site", text))
    return [
        site.judge(
            Sample(
                SITE + link,
                lead_of(SITE + link, SITE + page),
                read(title, text),
                read("Site", linking),
                lambda: link_texts,
            )
        ).name
        for link, title, text in answers
    ]


def mixed(*texts):
    return " ".join(sorted(" ".join(texts).split()))


def test_a_filter_must_bring_what_the_whole_site_has_not():
    answers = ("/shop?wood=oak", "Site", f"{ONE}\n{TWO}"), ("/shop?wood=ash", "Site", words(3))
    assert gains("/shop", *answers, known=[ONE, TWO]) == ["NOTHING", "NEW"]


def test_known_words_in_a_new_passage_are_new_unless_they_are_links():
    answer = ("/chair?tab=reviews", "Site", mixed(ONE, TWO))
    assert gains("/chair", answer, known=[ONE, TWO]) == ["NEW"]
    assert gains("/chair", answer, known=[ONE, TWO], link_texts=f"{ONE} {TWO}") == ["NOTHING"]


def test_a_page_without_new_words_is_kept_while_it_differs_from_its_family():
    files = [(f"/tree/{n}f2e3d4c/{name}", name, text) for n in (1, 2) for name, text in (("a", ONE), ("b", TWO))]
    assert gains("/", *files, known=[ONE, TWO]) == ["DISTINCT", "DISTINCT", "NOTHING", "NOTHING"]


def test_posts_that_a_list_has_shown_whole_are_told_by_their_titles():
    posts = [(f"/?p={n}", f"{text.split()[0]} - Site", text) for n, text in ((7, ONE), (8, TWO))]
    assert gains("/", *posts, linking=f"{ONE}\n{TWO}") == ["DISTINCT", "DISTINCT"]


def test_folders_may_hold_the_same_files_but_a_page_has_one_print_version():
    assert gains("/a/", ("/a/LICENSE", "", ONE), known=[ONE]) == [Gain.DISTINCT.name]
    assert gains("/a", ("/a/print", "Site", LIST + " Printed")) == [Gain.NOTHING.name]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("17 2026-05-01 12:30 1f2e3d4 550e8400-abcd-41d4", 0),
        ("€12.50 XR-200", 2),
        ('[1,"oak",2]', 1),
        ("東京2026大阪", 2),
    ],
)
def test_prices_and_part_numbers_are_words_and_counts_and_hashes_are_not(text, count):
    assert len(words_in(text)) == count
