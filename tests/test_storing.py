"""Packing pages, and aligning two versions of one."""

import random

import pytest

from pickytui.model.compression import pack_page, unpack, unpack_text
from pickytui.util.alignment import gaps
from tests.support.web import words


@pytest.mark.parametrize(
    "body", [None, b"", words(1, 500).encode(), f"<p>{words(1, 500)}</p>".encode(), b"<p>x" * 200_000], ids=range(5)
)
@pytest.mark.parametrize("text", ["", "Über", words(1, 500)], ids=["none", "short", "long"])
def test_a_body_and_its_text_come_back_as_they_were(body, text):
    packed_body, packed_text = pack_page(body, text)
    assert (unpack(packed_body), unpack_text(packed_text, packed_body)) == (body or b"", text)


def test_a_text_that_its_body_holds_takes_next_to_no_room():
    text = words(1, 2000)
    packed_body, packed_text = pack_page(f"<p>{text}</p>".encode(), text)
    assert len(packed_text) < len(packed_body) / 50


@pytest.mark.parametrize("seed", range(20))
def test_the_gaps_between_two_sequences_lead_from_one_to_the_other(seed):
    chance = random.Random(seed)
    old = [str(chance.randrange(chance.choice([3, 50, 5000]))) for _ in range(chance.choice([0, 5, 400]))]
    new = [item for one in old for item in chance.choices([[one], [], [one, "more"]], [20, 1, 1])[0]]
    made = list(old)
    for went, came in reversed(list(gaps(old, new))):
        made[went.start : went.stop] = new[came.start : came.stop]
    assert made == new
