"""Stop conditions are exact, and raising one carries on from there."""

from pickytui.engine.frontier import loader
from tests.support.web import branching, html, one_by_one, smallest_gap, status


def test_the_page_limit_is_exact_under_concurrency(picky, web):
    sites = [web.site(branching(30, after=0.01)) for _ in range(3)]
    for limit in (17, 40):
        said = picky.crawl(*(site.url for site in sites), "--per-host", 8, "--max-pages", limit).err
        assert sum(len(site.asked()) for site in sites) == limit
        assert f"stopped at --max-pages {limit}" in said
    assert picky.status()["state"] == "stopped"
    picky.crawl("--max-pages", "none")
    assert all(sorted(site.asked()) == sorted(site.pages) for site in sites)
    assert picky.status()["state"] == "finished"


def test_failures_count_as_pages_and_retries_do_not(picky, web):
    site = web.site({"/": html("/gone", "/flaky", "/a", "/b"), "/flaky": one_by_one(status(500), html()), "/a": html()})
    picky.crawl(site.url, "--max-pages", 4)
    assert sorted(site.asked()) == ["/", "/a", "/flaky", "/flaky", "/gone"]


def test_the_limit_for_each_host_can_be_raised_for_one(picky, web):
    one, two = web.site(branching(9)), web.site(branching(9))
    assert "it may have 3 pages" in picky.crawl(one.url, two.url, "--max-pages-per-host", 3, "--per-host", 4).err
    picky("set", "--host", one.host, "--max-pages", 5)
    picky.crawl()
    assert (len(one.asked()), len(two.asked())) == (5, 3)


def test_a_raised_depth_limit_brings_back_what_it_refused(picky, web):
    site = web.site(branching(20))
    picky.crawl(site.url, "--max-depth", 1)
    assert (len(site.asked()), set(picky.reasons().values())) == (4, {"depth"})
    picky.crawl("--max-depth", 2)
    assert site.asked() == list(site.pages)[:13]


def test_only_the_page_that_reaches_the_byte_limit_passes_it(picky, web):
    site = web.site(branching(30))
    picky.crawl(site.url, "--max-bytes", "3kB", "--per-host", 8)
    sizes = [len(site.pages[path].body) for path in site.asked()]
    assert sum(sizes[:-1]) < 3000 <= sum(sizes) == picky.status()["bytes"]


def test_the_time_limit_counts_over_all_runs(picky, web):
    site = web.site(branching(100))
    assert "--max-time" in picky.crawl(site.url, "--max-time", 0.6, delay=0.1).err
    asked = len(site.log)
    picky.crawl(delay=0.1)
    assert len(site.log) == asked <= 7
    picky.crawl("--max-time", "1h")
    assert len(site.asked()) == 100


def test_more_hosts_than_fit_in_memory_take_turns_and_keep_their_delays(picky, web, monkeypatch):
    monkeypatch.setattr(loader, "MOST_HOSTS", 4)
    monkeypatch.setattr(loader, "FEWEST_HOSTS", 2)
    monkeypatch.setattr(loader, "TURNS_BEFORE_LEAVING", 2)
    sites = [web.site(branching(5)) for _ in range(6)]
    held = [web.site(default=status(503)) for _ in range(4)]
    said = picky.crawl(*(site.url for site in held + sites), "--retries", 0, delay=0.15, code=3).err
    assert "4 hosts held" in said
    assert all(site.asked() == list(site.pages) and smallest_gap(site) >= 0.15 for site in sites)


def test_a_head_that_is_told_to_wait_is_not_sent_again(web, picky):
    site = web.site({"/": lambda visit: status(429, retry_after=1) if visit.method == "HEAD" else html()})
    picky.crawl(site.url, "--head")
    assert (site.asked("HEAD"), site.asked()) == (["/"], ["/"])
    assert site.log[-1].started - site.log[-2].ended >= 1
