import re

from hypothesis import given
from hypothesis import strategies as st

from pickytui.content.derived.chunks import chunks_of
from pickytui.content.derived.markdown import Rendered

BLOCKS = ["# {}", "### {}", "{}. {}", "- {}\n- {}", "```\n{}\n\n{}\n```", "| h |\n|---|\n| {} |\n| {} |", "```\n{}"]


@given(st.lists(st.tuples(st.sampled_from(BLOCKS), st.integers(1, 60)), max_size=8), st.integers(40, 400))
def test_chunks_fit_their_size_and_hold_every_word_once_and_in_order(blocks, size):
    numbers = iter(range(10_000))
    markdown = "\n\n".join(
        re.sub("{}", lambda _, count=count: " ".join(f"w{next(numbers)}" for _ in range(count)), block)
        for block, count in blocks
    )
    texts = [chunk.text for chunk in chunks_of(Rendered(markdown, {}), size)]
    assert all(0 < len(text) <= size for text in texts)
    assert re.findall(r"w\d+", " ".join(texts)) == re.findall(r"w\d+", markdown)
