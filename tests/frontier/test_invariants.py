"""What holds of the frontier whatever the hosts answer, and whenever the store does."""

import random
from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.frontier.conftest import Bench

HOSTS = st.lists(st.integers(1, 8), min_size=1, max_size=4).map(
    lambda sizes: {f"h{number}.test": size for number, size in enumerate(sizes)}
)


@given(HOSTS, st.integers(1, 9), st.integers(0, 2), st.lists(st.sampled_from([200, 200, 404, 500, 501]), min_size=1))
def test_each_host_gets_its_delay_and_no_url_more_than_its_retries(hosts, delay, retries, statuses):
    crawl = Bench(hosts, delay=delay, retries=retries)
    log = crawl.run(lambda url: statuses[sum(url.encode()) % len(statuses)])
    for host in hosts:
        seconds = [second for url, second in log if url.startswith(host)]
        assert all(later - earlier >= delay - 1e-6 for earlier, later in pairwise(seconds))
    assert max(Counter(url for url, _ in log).values()) <= retries + 1
    assert len(crawl.done) + len(crawl.queued) == sum(hosts.values())


@given(HOSTS, st.integers(1, 4), st.integers(1, 6), st.integers(1, 30))
def test_no_limit_is_overrun_and_each_is_used_up(hosts, per_host, concurrency, max_pages):
    crawl = Bench(hosts, delay=0, per_host=per_host, concurrency=concurrency, max_pages=max_pages)
    leases = crawl.due()
    assert len(leases) == min(concurrency, max_pages, sum(min(size, per_host) for size in hosts.values()))
    assert max(Counter(lease.work.host_id for lease in leases).values()) <= per_host
    for lease in leases:
        crawl.finish(lease)
    crawl.run()
    assert len(crawl.done) == min(max_pages, sum(hosts.values()))


@settings(max_examples=20)
@given(st.integers())
def test_whatever_happens_during_a_read_each_url_is_fetched_once(seed):
    """The store answers in a thread, so turns are taken and given back between a query and its answer."""
    chance, crawl, held = random.Random(seed), Bench({"a.test": 250, "b.test": 30}, delay=0, per_host=4), []

    def work():
        for _ in range(chance.randrange(30)):
            held.extend(crawl.due())
            if held and chance.random() < 0.2:
                crawl.frontier.release(held.pop(chance.randrange(len(held))), None)
            elif held:
                crawl.finish(held.pop(chance.randrange(len(held))), chance.choice([200, 200, 200, 501]))

    for _ in range(200):
        work()
        answers = crawl.answers()
        work()
        crawl.frontier.reader.add_urls(answers)
        if chance.random() < 0.5:
            chance.choice([crawl.sync, crawl.command])()
    for lease in held:
        crawl.finish(lease)
    crawl.run()
    assert sorted(job.id for job in crawl.done) == list(range(1, 281))
