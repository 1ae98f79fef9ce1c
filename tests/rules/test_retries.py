import pytest

from pickytui.model.reasons import Cause, Reason
from pickytui.rules.retries import has_retry_left, is_server_trouble, looks_down, turns_robots_away
from tests.support.values import answer, job


@pytest.mark.parametrize(
    ("status", "is_trouble"),
    [(200, False), (403, False), (404, False), (408, True), (425, True), (429, True), (500, True), (503, True)],
)
def test_a_status_is_the_servers_trouble_or_its_answer(status, is_trouble):
    assert is_server_trouble(answer(status)) == is_trouble


@pytest.mark.parametrize(
    ("reason", "is_trouble"),
    [(Reason.TIMEOUT, True), (Reason.CUT, True), (Reason.DNS, False), (Reason.CHALLENGE, False)],
)
def test_only_a_server_that_was_reached_and_broke_off_is_in_trouble(reason, is_trouble):
    assert is_server_trouble(answer(503, cause=Cause(reason))) == is_trouble


@pytest.mark.parametrize(
    ("status", "retries", "queued", "is_down"),
    [
        (None, 0, 0, True),
        (429, 0, 0, True),
        (502, 0, 0, True),
        (522, 0, 0, True),
        (501, 2, 99, False),
        (500, 2, 99, True),
        (500, 2, 3, False),
        (500, 0, 99, False),
    ],
)
def test_a_500_tells_against_the_host_only_while_much_is_at_stake(status, retries, queued, is_down):
    assert looks_down(answer(status, cause=Cause(Reason.STATUS)), retries, queued) == is_down


@pytest.mark.parametrize(
    ("status", "attempts", "is_left"), [(503, 0, True), (503, 1, True), (503, 2, False), (501, 0, False)]
)
def test_two_retries_are_two_more_tries_of_what_may_come_to_work(status, attempts, is_left):
    assert has_retry_left(answer(status, job(attempts=attempts)), 2) == is_left


def test_a_refusal_of_robots_says_nothing_of_the_page():
    statuses = (401, 403, 404, 410, 429, 500, 999)
    assert [one for one in statuses if turns_robots_away(one, Cause(Reason.STATUS))] == [401, 403, 429, 999]
    assert turns_robots_away(200, Cause(Reason.CHALLENGE))
