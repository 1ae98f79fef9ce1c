from hypothesis import given
from hypothesis import strategies as st

from pickytui.model.compression import pack_page, unpack, unpack_text

#: Short texts, and ones long enough to share their body's frame.
TEXTS = st.builds(lambda text, times: text * times, st.text(max_size=30), st.sampled_from([1, 200]))


@given(TEXTS, st.sampled_from(["none", "the text", "around the text", "other"]), st.binary())
def test_a_body_and_its_text_come_back_as_they_were(text, relation, noise):
    bodies = {"none": None, "the text": text.encode(), "around the text": noise + text.encode() + b">", "other": noise}
    packed_body, packed_text = pack_page(bodies[relation], text)
    assert (unpack(packed_body), unpack_text(packed_text, packed_body)) == (bodies[relation] or b"", text)
