from dataclasses import replace

import pytest

from pickytui.config.settings import Settings
from pickytui.model.reasons import Cause, Reason
from pickytui.rules.login import LoginScope, Schemes, denial_in, is_downgrade, page_shape
from tests.support.values import SITE, answer, job


@pytest.mark.parametrize(
    ("settings", "is_login"),
    [
        ({}, False),
        ({"header": ["a.test=Accept-Language: de"]}, False),
        ({"header": ["b.test=Cookie: a=1"]}, False),
        ({"header": ["a.test=X-Key: 1"]}, True),
        ({"header": ["*=Authorization: Bearer k"]}, True),
        ({"auth": ["a.test=reader:pw"]}, True),
        ({"cookie_sites": ["a.test"]}, True),
        ({"cookie_sites": ["b.test"]}, False),
    ],
)
def test_a_login_is_what_tells_this_site_who_asks(settings, is_login):
    assert LoginScope(replace(Settings(), **settings)).carries_login(SITE) == is_login


@pytest.mark.parametrize(
    ("is_seed", "has_https", "login_page", "has_answered", "withheld"),
    [
        (False, False, None, False, False),
        (False, True, None, False, True),
        (False, False, None, True, True),
        (True, True, None, True, False),
        (False, True, SITE + "/login", False, False),
        (False, True, SITE + "/login", True, True),
        (False, True, "https://a.test/login", False, True),
    ],
)
def test_a_login_stays_off_http_unless_the_user_chose_it(is_seed, has_https, login_page, has_answered, withheld):
    assert is_downgrade(SITE, Schemes(is_seed, has_https), login_page, has_answered=has_answered) == withheld


@pytest.mark.parametrize(
    ("result", "is_clear"),
    [
        (answer(401), True),
        (answer(cause=Cause(Reason.LOGIN, "it shows a login form")), True),
        (answer(302, location=SITE + "/login?next=x"), True),
        (answer(403), False),
        (answer(302, location=SITE + "/"), False),
        (answer(302, location=SITE + "/gate?state=2"), False),
        (answer(page={"offers_login": True}), False),
        (answer(), None),
        (answer(404), None),
        (answer(302, location=SITE + "/gate?other=1"), None),
        (answer(302, location="mailto:login@a.test"), None),
        (answer(302, job("/login"), location=SITE + "/"), None),
    ],
)
def test_an_answer_is_a_clear_denial_a_possible_one_or_none(result, is_clear):
    denial = denial_in(result, {page_shape(SITE + "/gate?state=1")}, expects_logout=True)
    assert (denial and denial.is_clear) == is_clear


def test_an_offer_to_log_in_says_nothing_where_no_page_offers_to_log_out():
    assert denial_in(answer(page={"offers_login": True}), (), expects_logout=False) is None
