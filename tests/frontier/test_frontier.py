from itertools import pairwise

import pytest

from pickytui.engine.frontier import loader
from pickytui.engine.frontier.queues import RobotsRequest
from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import Ending, Result, State, Wanted


def urls(leases):
    return [lease.url.removeprefix("http://") for lease in leases]


def test_each_host_waits_its_delay_and_no_host_waits_for_another(bench):
    crawl = bench({"a.test": 3, "b.test": 2}, delay=60)
    assert crawl.run() == [("a.test/0", 0), ("b.test/0", 0), ("a.test/1", 60), ("b.test/1", 60), ("a.test/2", 120)]
    assert crawl.ending() == (Ending.FINISHED, "finished")


def test_the_delay_counts_from_the_end_of_a_request(bench):
    crawl = bench({"a.test": 2}, delay=5)
    (lease,) = crawl.due()
    crawl.clock.time += 100
    assert crawl.due() == []
    crawl.finish(lease)
    assert crawl.frontier.next_due() == crawl.clock.time + 5


def test_a_request_that_is_cut_off_still_starts_the_delay(bench):
    crawl = bench({"a.test": 1}, delay=5)
    (lease,) = crawl.due()
    crawl.frontier.pacer.begin_request(lease)
    crawl.frontier.release(lease, None)
    assert crawl.run() == [("a.test/0", 5)]


def test_a_lease_that_sent_nothing_costs_no_delay(bench):
    crawl = bench({"a.test": 2}, delay=5)
    (lease,) = crawl.due()
    crawl.frontier.release(lease, Result(lease.work, State.SKIPPED, Cause(Reason.ROBOTS), requested=False))
    assert crawl.run() == [("a.test/1", 0)]


def test_hosts_of_one_domain_can_share_a_delay(bench):
    log = bench({"a.site.test": 2, "b.site.test": 2}, delay=10, share_delay="domain").run()
    assert [second for _, second in log] == [0, 10, 20, 30]


def test_retry_after_outlasts_the_delay(bench):
    crawl = bench({"a.test": 2}, delay=1)
    crawl.finish(crawl.due()[0], retry_after=200)
    assert crawl.run() == [("a.test/1", 200)]


def test_robots_txt_comes_first_and_is_committed_before_any_page(bench):
    crawl = bench({"a.test": 1}, {"robots_at": 0}, delay=0)
    (lease,) = crawl.due()
    assert isinstance(lease.work, RobotsRequest) and urls([lease]) == ["a.test/robots.txt"]
    lease.queue.robots.fetched_at = crawl.clock.time
    crawl.frontier.release(lease, None)
    assert (crawl.due(), crawl.frontier.is_starved) == ([], True)
    crawl.sync()
    assert urls(crawl.due()) == ["a.test/0"]


def test_a_further_turn_waits_the_delay_goes_first_and_takes_no_slot(bench):
    crawl = bench({"a.test": 2, "b.test": 1}, delay=5, concurrency=1)
    (lease,) = crawl.due()
    crawl.request(lease)
    crawl.frontier.turns.request(lease, lease.url)
    (other,) = crawl.due()
    crawl.finish(other)
    assert (urls([other]), crawl.due()) == (["b.test/0"], [])
    crawl.clock.time += 5
    assert crawl.due() == [lease]


def test_a_further_turn_can_be_at_a_host_that_is_not_in_memory(bench):
    crawl = bench({"a.test": 1, "cdn.test": 0}, delay=5)
    (lease,) = crawl.due()
    crawl.frontier.turns.request(lease, "http://cdn.test/robots.txt")
    assert crawl.due() == [] and not crawl.frontier.is_drained()
    crawl.sync()
    assert crawl.due() == [lease] and lease.target.host.name == "cdn.test"


def test_a_command_takes_back_a_lease_that_is_waiting(bench):
    crawl = bench({"a.test": 1}, delay=5)
    (lease,) = crawl.due()
    crawl.request(lease)
    crawl.frontier.turns.request(lease, lease.url)
    crawl.command(exclude="x")
    assert crawl.frontier.turns.take_revoked() == [lease]
    crawl.frontier.release(lease, None)
    assert crawl.run() == [("a.test/0", 5)]


def test_work_in_flight_counts_against_the_page_limit_until_it_is_put_back(bench):
    crawl = bench({"a.test": 9, "b.test": 9}, delay=0, per_host=9, max_pages=3)
    first, *others = crawl.due()
    assert len(others) == 2
    crawl.frontier.release(first, None)
    for lease in (*others, *crawl.due()):
        crawl.finish(lease)
    assert crawl.run() == [] and len(crawl.done) == 3
    assert crawl.ending() == (Ending.LIMIT, "stopped at --max-pages 3")


def test_a_host_at_its_limit_does_not_keep_the_crawl_going(bench):
    crawl = bench({"a.test": 5}, delay=0, per_host=9, max_pages_per_host=2)
    assert len(crawl.run()) == 2
    assert crawl.ending(full=1) == (Ending.LIMIT, "stopped at --max-pages-per-host on 1 host")


def test_a_pause_hands_out_nothing_and_stops_the_time_limit(bench):
    crawl = bench({"a.test": 9}, delay=10, max_time=25)
    crawl.wanted = Wanted.PAUSE
    crawl.command()
    crawl.clock.time += 1000
    assert crawl.due() == [] and not crawl.frontier.is_drained()
    crawl.wanted = Wanted.RUN
    crawl.command()
    assert [second for _, second in crawl.run()] == [1000, 1010, 1020]


def test_a_failing_url_is_retried_after_longer_and_longer_waits(bench):
    seconds = [second for _, second in bench({"a.test": 1}, delay=0, retries=3).run(lambda url: 500)]
    waits = [later - earlier for earlier, later in pairwise(seconds)]
    assert all(least <= wait <= least * 1.25 for least, wait in zip((1, 2, 4), waits, strict=True))


def test_a_host_is_held_only_after_urls_from_all_over_its_queue_have_failed(bench):
    crawl = bench({"a.test": 43}, delay=0.01)
    assert [url for url, _ in crawl.run(lambda url: 503)] == [f"a.test/{n}" for n in (0, 1, 2, 42, 22, 12)]
    assert crawl.ending() == (Ending.HELD, "ended with 1 host held")
    assert (len(crawl.queued), crawl.rows[1].holds) == (43, 1)


def test_a_run_of_broken_urls_does_not_hold_a_host(bench):
    crawl = bench({"a.test": 40}, delay=0.01, retries=0)
    crawl.run(lambda url: 503 if int(url.rpartition("/")[2]) < 10 else 200)
    assert (len(crawl.done), crawl.rows[1].holds) == (40, 0)


def test_a_host_that_cannot_be_reached_costs_its_urls_nothing(bench):
    crawl = bench({"a.test": 2}, delay=0)
    (lease,) = crawl.due()
    crawl.frontier.release(lease, Result(lease.work, State.FAILED, Cause(Reason.TLS), permanent=True))
    assert crawl.run() == []
    assert ([job.attempts for job in crawl.queued.values()], crawl.rows[1].holds) == ([0, 0], 1)


def test_more_hosts_than_fit_in_memory_take_turns(bench, monkeypatch):
    for name, value in {"FEWEST_HOSTS": 2, "MOST_HOSTS": 3, "TURNS_BEFORE_LEAVING": 2}.items():
        monkeypatch.setattr(loader, name, value)
    log = bench({f"h{n}.test": 5 for n in range(8)}, delay=2).run()
    assert len(log) == len({url for url, _ in log}) == 40
    for n in range(8):
        seconds = [second for url, second in log if url.startswith(f"h{n}.")]
        assert min(later - earlier for earlier, later in pairwise(seconds)) >= 2


@pytest.mark.parametrize("is_waiting", [True, False])
def test_after_a_command_a_url_gets_no_further_turn_until_it_is_read_again(bench, is_waiting):
    crawl = bench({"a.test": 2}, delay=1)
    (lease,) = crawl.due()
    crawl.request(lease)
    if is_waiting:
        crawl.frontier.turns.request(lease, lease.url)
    del crawl.queued[lease.work.id]
    crawl.command()
    if not is_waiting:
        crawl.frontier.turns.request(lease, lease.url)
    assert crawl.frontier.turns.take_revoked() == [lease]
    crawl.frontier.release(lease, None)
    assert [url for url, _ in crawl.run()] == ["a.test/1"]


def test_a_url_that_is_told_to_wait_gives_up_its_place_under_the_page_limit(bench):
    crawl = bench({"a.test": 1, "b.test": 5}, delay=1, max_pages=3)
    first, second = crawl.due()
    crawl.finish(second)
    crawl.request(first, 429, retry_after=3600)
    crawl.frontier.turns.request(first, first.url)
    assert crawl.frontier.turns.take_revoked() == [first]
    crawl.frontier.release(first, None)
    assert [url for url, _ in crawl.run()] == ["b.test/1", "b.test/2"]


def test_time_spent_suspended_does_not_count_against_the_limit(bench):
    crawl = bench({"a.test": 3}, delay=1, max_time=60)
    crawl.clock.time += 3600
    assert len(crawl.run()) == 3
