import pytest

from pickytui.model.values import UrlFlag
from pickytui.rules.referrers import policy_flag, referer

PAGE, ORIGIN = "https://a.test/page?q=1", "https://a.test/"
INSIDE, OUTSIDE, PLAIN = "https://a.test/b", "https://b.test/", "http://a.test/b"


@pytest.mark.parametrize(
    ("policy", "inside", "outside", "outside_with_full_referer"),
    [
        ("", PAGE, ORIGIN, PAGE),
        ("strict-origin-when-cross-origin", PAGE, ORIGIN, ORIGIN),
        ("no-referrer", None, None, None),
        ("origin", ORIGIN, ORIGIN, ORIGIN),
        ("same-origin", PAGE, None, None),
        ("unsafe-url", PAGE, PAGE, PAGE),
        ("unsafe-url, No-Referrer , unknown", None, None, None),
    ],
)
def test_a_policy_decides_what_each_site_is_told(policy, inside, outside, outside_with_full_referer):
    flags = policy_flag(policy) or 0
    assert referer(PAGE, INSIDE, flags, whole_if_public=False) == inside
    assert referer(PAGE, OUTSIDE, flags, whole_if_public=False) == outside
    assert referer(PAGE, OUTSIDE, flags, whole_if_public=True) == outside_with_full_referer
    assert referer(PAGE, PLAIN, flags, whole_if_public=True) is None


def test_a_private_page_is_not_named_to_the_public_web():
    assert referer(PAGE, OUTSIDE, UrlFlag.TRUSTED, whole_if_public=True) == ORIGIN
    assert referer(PAGE, "https://10.0.0.2/", UrlFlag.TRUSTED, whole_if_public=True) == PAGE
