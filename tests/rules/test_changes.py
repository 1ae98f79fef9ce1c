import pytest

from pickytui.model.reasons import Reason
from pickytui.rules.changes import Answer, judge, moved, of_values

PAGE = Answer(True, 200, content_type="text/html")
MOVED = Answer(True, 301, redirect_to="http://a.test/new")


def failed(status, reason=Reason.STATUS):
    return Answer(False, status, reason)


@pytest.mark.parametrize(
    ("old", "new", "kind", "fields"),
    [
        (None, PAGE, "new", []),
        (failed(404), PAGE, "new", []),
        (None, failed(404), None, []),
        (PAGE, PAGE, None, []),
        (PAGE, failed(410), "gone", ["status"]),
        (PAGE, failed(200, Reason.SOFT_404), "gone", ["status"]),
        (PAGE, failed(429), "changed", ["status"]),
        (PAGE, Answer(False, 200, Reason.TYPE, content_type="image/png"), "changed", ["type"]),
        (PAGE, MOVED, "changed", ["status", "redirect"]),
        (MOVED, MOVED, None, []),
        (MOVED, PAGE._replace(noindex=True), "changed", ["status", "redirect", "noindex"]),
    ],
)
def test_an_answer_is_new_gone_changed_or_the_same(old, new, kind, fields):
    found, difference = judge(old, new, None)
    assert (found, difference.fields) == (kind, fields)


def test_the_status_is_named_before_what_differs_in_the_content():
    kind, difference = judge(PAGE, PAGE._replace(status=203), of_values(title=("A", "B"), language=("en", "en")))
    assert (kind, difference.values) == ("changed", {"status": (200, 203), "title": ("A", "B")})


def test_only_a_whole_origin_is_moved():
    sites = {"http://a.test": "http://b.test"}
    assert moved("http://a.test/x", sites) == "http://b.test/x"
    assert moved("http://a.test.example/x", sites) == "http://a.test.example/x"
