"""The small rules about one page: its directives, its fragments, its tokens, and what a visit does to it."""

import pytest

from pickytui.model.reasons import Cause, Reason
from pickytui.rules.captures import Stored, is_broken, is_only_an_attempt
from pickytui.rules.directives import robots_directives
from pickytui.rules.fragments import spellings_of
from pickytui.rules.parts import is_part
from pickytui.rules.tokens import differ_by_tokens, gist_of
from tests.support.values import SITE, answer


@pytest.mark.parametrize(
    ("tags", "metas", "said"),
    [
        (["NoIndex, nofollow"], [], {"noindex", "nofollow"}),
        (["otherbot: noindex, nofollow", "pickytui: none"], [], {"none"}),
        (["max-image-preview: none"], [], set()),
        ([], [("robots", "nofollow"), ("otherbot", "noindex")], {"nofollow"}),
    ],
)
def test_only_directives_for_all_or_for_us_count(tags, metas, said):
    assert robots_directives(tags, metas, "pickytui") & {"noindex", "nofollow", "none"} == said


def test_a_fragment_needs_an_id_unless_a_browser_or_a_script_reads_it():
    assert {"caf%C3%A9", "café", "user-content-café"} <= set(spellings_of("caf%C3%A9:~:text=a"))
    assert not any(map(spellings_of, ("", "Top", "/route", "!route", "page=2", ":~:text=a")))


@pytest.mark.parametrize(
    ("name", "reads"), [("posts", True), ("pull-requests", True), ("ship", False), ("deprovision", False)]
)
def test_a_noun_names_a_part(name, reads):
    assert is_part(name) == reads


def test_tokens_are_told_from_what_means_something():
    assert gist_of("No /a here. Ray 8f3a9c01", SITE + "/a") == gist_of("No /b  here. Ray 77d0e1ab", SITE + "/b")
    assert differ_by_tokens(SITE + "/a?t=1700000001", SITE + "/a?t=1700000002")
    assert not differ_by_tokens(SITE + "/a?v=1.2", SITE + "/a?v=1.3")


def stored(state, status, reason=None):
    return Stored(**dict.fromkeys(Stored._fields) | {"state": state, "status": status, "reason": reason})


@pytest.mark.parametrize(
    ("old", "result", "in_scope", "keeps"),
    [
        (None, answer(503), True, False),
        (stored("fetched", 200), answer(), True, False),
        (stored("fetched", 200), answer(404), True, False),
        (stored("fetched", 200), answer(503), True, True),
        (stored("failed", 404, Reason.STATUS), answer(503), True, True),
        (stored("skipped", 200, Reason.TESTED), answer(503), True, True),
        (stored("skipped", 200, Reason.TESTED), answer(503), False, False),
    ],
)
def test_a_failure_leaves_what_is_known(old, result, in_scope, keeps):
    assert is_only_an_attempt(result, old, in_scope=in_scope) == keeps


def test_a_page_is_broken_only_if_a_visitor_would_get_none_either():
    results = answer(500), answer(429), answer(403, cause=Cause(Reason.CHALLENGE))
    assert list(map(is_broken, results)) == [True, False, False]
