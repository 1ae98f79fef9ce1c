import pytest

from pickytui.engine.frontier.origin_health import OriginHealth
from tests.support.values import SITE, answer, job

HOME, A, B = SITE + "/", SITE + "/a", SITE + "/b"


def test_the_home_page_is_the_first_witness_to_be_replaced():
    health = OriginHealth()
    assert [health.add_witness(url) for url in (HOME, A, B, A)] == [True, True, True, False]
    assert health.good_urls == (B, A)


@pytest.mark.parametrize(
    ("health", "result", "probes"),
    [
        (OriginHealth((A, B)), answer(503), []),
        (OriginHealth((A, B)), answer(503, job(attempts=2)), [A, B]),
        (OriginHealth((A, B), unprobed=2), answer(503), [A, B]),
        (OriginHealth((A, B), unprobed=2, good_probes=1), answer(503), []),
        (OriginHealth((A, B), unprobed=2), answer(503, job(A)), [B]),
        (OriginHealth((A, B), unprobed=2), answer(429), []),
        (OriginHealth((A, B), unprobed=2), answer(501), []),
        (OriginHealth((A, HOME), unprobed=2), answer(503), [A]),
        (OriginHealth((A, HOME), holds=1), answer(503), [A, HOME]),
    ],
)
def test_a_good_page_is_asked_for_when_failures_mount_or_one_would_be_final(health, result, probes):
    assert health.probes_for(result, retries=2, queued=100) == probes


def test_after_three_failures_urls_come_from_all_over_the_queue():
    assert [OriginHealth(failing=count).sample_position for count in range(2, 6)] == [None, 1.0, 0.5, 0.25]
    assert [OriginHealth(failing=count).has_failed_everywhere for count in (5, 6)] == [False, True]
