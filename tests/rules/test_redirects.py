import pytest

from pickytui.model.values import UrlFlag
from pickytui.rules.redirects import Hop, Redirect, judge_redirect
from tests.support.values import SITE, answer, job


def hop(flags=0, attempts=1):
    return Hop(2, SITE + "/gate", flags, attempts, SITE + "/page")


@pytest.mark.parametrize(
    ("to", "attempts", "set_cookie", "hops", "verdict"),
    [
        ("/page", 0, False, [], Redirect.LOOP),
        ("/page", 0, True, [], Redirect.TO_ITSELF),
        ("/page", 2, True, [], Redirect.LOOP),
        ("/page?PHPSESSID=1", 0, False, [], Redirect.TO_ITSELF),
        ("/gate", 0, False, [hop()], Redirect.LOOP),
        ("/gate", 0, True, [hop()], Redirect.GATE),
        ("/gate", 0, False, [hop(UrlFlag.SETS_COOKIE)], Redirect.GATE),
        ("/gate", 0, True, [hop(attempts=4)], Redirect.LOOP),
    ],
)
def test_a_way_back_is_a_loop_unless_it_brings_something(to, attempts, set_cookie, hops, verdict):
    result = answer(302, job(attempts=attempts), location=SITE + to, set_cookie=set_cookie)
    assert judge_redirect(result, hops, comes_back=True, is_gate_ahead=False) is verdict


@pytest.mark.parametrize(
    ("attempts", "is_gate_ahead", "verdict"),
    [(0, False, Redirect.PLAIN), (0, True, Redirect.MEETS_GATE), (2, True, Redirect.PLAIN)],
)
def test_a_known_gate_is_passed_only_a_few_times(attempts, is_gate_ahead, verdict):
    result = answer(302, job(attempts=attempts), location=SITE + "/gate")
    assert judge_redirect(result, [hop()], comes_back=False, is_gate_ahead=is_gate_ahead) is verdict
