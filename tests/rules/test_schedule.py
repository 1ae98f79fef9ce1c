import random
from collections import Counter
from itertools import pairwise

from pickytui.rules.schedule import MOST_BOOST, Plan, Seen, allowance, are_hints, hinted, next_visit

DAY = 86_400


def visits(page_id, seen_at, days):
    """The times of a page's visits, each made when it is due."""
    plan, now, times = None, 1000.0, []
    while now < days * DAY:
        times.append(now)
        plan = next_visit(page_id, plan, seen_at(now), DAY, now)
        now = plan.due + 0.01
    return times


def test_whatever_a_page_shows_it_is_asked_once_to_24_times_a_round():
    chance = random.Random(1)
    for page_id in range(50):
        times = visits(page_id, lambda _: Seen(*(chance.random() < 0.3 for _ in Seen._fields)), 20)
        assert max(later - earlier for earlier, later in pairwise(times)) <= DAY
        assert len(times) <= 20 * MOST_BOOST * 1.1


def test_pages_that_were_fetched_together_are_revisited_spread_out():
    hours = Counter(int(next_visit(page_id, None, Seen(), DAY, 0).due // 3600) for page_id in range(2280))
    assert all(95 <= hours[hour] <= 105 for hour in range(22))


def test_only_a_page_that_keeps_telling_of_others_is_asked_more_often():
    assert len(visits(1, lambda _: Seen(has_changed=True), 10)) <= 12
    assert len(visits(1, lambda _: Seen(has_news=True), 10)) > 180
    assert len(visits(1, lambda _: Seen(is_list=True), 5)) > 120
    fading = visits(1, lambda now: Seen(has_news=now < 3 * DAY), 30)
    assert sum(time > 20 * DAY for time in fading) <= 11


def test_dates_that_keep_proving_false_are_no_longer_heeded():
    plan = Plan(DAY)
    for now in (10, 20):
        plan = hinted(plan, now)
        assert plan.due == now
        plan = next_visit(1, plan, Seen(), DAY, now)
    assert hinted(plan, 30) == plan
    assert hinted(next_visit(1, plan, Seen(has_changed=True), DAY, 40), 50).due == 50


def test_a_sitemap_that_is_stamped_with_its_build_gives_no_hints():
    assert are_hints(3, 3) and are_hints(40, 1000) and not are_hints(990, 1000)


def test_after_a_long_stop_a_site_is_asked_at_twice_its_usual_rate():
    paced_to, started = 0.0, []
    for now in range(30 * DAY, 30 * DAY + 3600):
        count, gap, start = allowance(paced_to, 2400, DAY, now, 32)
        paced_to = start + count * gap
        started.append(count)
    assert max(started) <= 3 and 200 <= sum(started) <= 203
