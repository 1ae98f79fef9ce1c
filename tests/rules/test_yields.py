import pytest

from pickytui.rules.families import lead_of
from pickytui.rules.novelty import Gain
from pickytui.rules.yields import MOST_FAMILIES, Ledger, Yield, first_priority, promise_in
from tests.support.values import SITE


def lead(link, page=None):
    return lead_of(SITE + link, SITE + (page or link.partition("?")[0]))


def tried(ledger, gain, links, page=None):
    for link in links:
        ledger.add(lead(link, page), SITE + link, gain)
    return ledger


def is_held(ledger, link, page=None):
    return bool(ledger.holders(lead(link, page)))


def test_four_wasted_tries_hold_a_parameter_in_every_combination():
    ledger = tried(Ledger(), Gain.NOTHING, [f"/{name}?sort=age" for name in "abc"])
    assert not is_held(ledger, "/e?sort=age")
    tried(ledger, Gain.NOTHING, ["/d?sort=age"])
    assert is_held(ledger, "/e?sort=age") and is_held(ledger, "/e?sort=age&id=7")
    assert not is_held(ledger, "/e?id=7")


def test_the_blame_goes_to_the_part_that_has_never_paid():
    ledger = tried(Ledger(), Gain.NEW, [f"/view?id={n}" for n in range(3)])
    tried(ledger, Gain.NOTHING, [f"/view?id={n}&print=yes" for n in range(20)])
    assert is_held(ledger, "/view?id=99&print=yes") and not is_held(ledger, "/view?id=99")


def test_each_of_a_few_values_gets_its_own_try_and_keeps_what_it_earns():
    ledger = tried(Ledger(), Gain.NOTHING, [f"/{name}?tab=print" for name in "abcd"])
    assert not is_held(ledger, "/a?tab=reviews")
    tried(ledger, Gain.NEW, ["/a?tab=reviews", "/b?tab=reviews"])
    tried(ledger, Gain.NOTHING, [f"/a?tab=other{name}" for name in "abcdefghijkl"])
    assert [is_held(ledger, f"/z?tab={tab}") for tab in ("print", "reviews", "unknown")] == [True, False, True]


def test_the_next_page_is_held_only_with_its_list():
    ledger = tried(Ledger(), Gain.NOTHING, [f"/{name}?state=open" for name in "abcd"])
    tried(ledger, Gain.NOTHING, [f"/a?page={n}" for n in range(2, 9)])
    assert not is_held(ledger, "/e?state=open&page=2", "/e")
    assert is_held(ledger, "/e?state=open&page=2", "/e?state=open")


def test_plain_addresses_go_first_and_then_what_has_wasted_least():
    ledger = tried(Ledger(), Gain.NOTHING, ["/a?x=one", "/a?y=one", "/b?y=one"])
    links = ["/deep", "/c?z=one", "/c?z=one&w=two", "/c?x=one", "/c?y=one"]
    places = [ledger.priority(lead(link), SITE + link, 9 - depth) for depth, link in enumerate(links)]
    assert places == sorted(places) and first_priority(SITE + "/?seed=1", 0) == 0


@pytest.mark.parametrize(("is_junk", "samples"), [(False, [2, 4, 6, 9, 14, 21, 34, 54, 86]), (True, [2, 8, 32])])
def test_samples_come_at_widening_intervals(is_junk, samples):
    record = Yield(1, "", is_held=True, is_junk=is_junk)
    assert [member for member in range(1, 101) if record.is_due_a_sample()] == samples


@pytest.mark.parametrize(
    ("text", "promise"), [("9 reviews", 9), ("Comments (12)", 12), ("Reviews", 0), ("Item 17", 0), ("2026-05-01", 0)]
)
def test_a_count_in_a_links_text_is_a_promise(text, promise):
    assert promise_in(text, SITE + "/item/17/reviews") == promise


def test_a_ledger_is_bounded_and_keeps_what_is_held():
    ledger = tried(Ledger(), Gain.NOTHING, [f"/{name}?sort=age" for name in "abcd"])
    tried(ledger, Gain.NEW, [f"/a?id=page{n}x" for n in range(3 * MOST_FAMILIES)])
    assert len(ledger.records) <= MOST_FAMILIES and is_held(ledger, "/e?sort=age")
