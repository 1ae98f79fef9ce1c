import random

import pytest

from pickytui.config.settings import Settings
from pickytui.rules.politeness import Pace, Signal, after_request, next_turn, parse_retry_after


def test_no_mix_of_outcomes_shortens_a_wait():
    chance = random.Random(2)
    for _ in range(300):
        settings = Settings(delay=chance.choice([0, 0.5, 3]), jitter=chance.random() < 0.5)
        pace, now, promised = Pace(chance.choice([None, 0, 2, 999])), 1000.0, 0
        owed = max(settings.delay, min(pace.crawl_delay or 0, 60))
        for _ in range(40):
            retry_after = chance.choice([None, None, 0.1, 90])
            pace = after_request(pace, chance.choice(list(Signal)), now, retry_after, chance.random())
            promised = max(promised, now + (retry_after or 0))
            assert next_turn(settings, pace) >= max(now + owed, promised)
            now += chance.random()


def test_jitter_spreads_waits_from_the_delay_to_twice_that():
    waits = [next_turn(Settings(jitter=True), after_request(Pace(), Signal.FINE, 10, None, c)) for c in (0, 0.5, 1)]
    assert waits == [11, 11.5, 12]


@pytest.mark.parametrize(
    ("value", "seconds"), [("120", 120), ("soon", None), ("-5", None), ("nan", None), ("1e99", 86_400)]
)
def test_retry_after_is_bounded(value, seconds):
    assert parse_retry_after(value, "", 0) == seconds
