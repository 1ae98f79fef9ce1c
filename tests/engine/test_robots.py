import time

import pytest

from tests.support.web import HANG_UP, branching, html, moved, one_by_one, status, text

RULES = text("User-agent: *\nAllow: /secret/open\n\nDisallow: /sec*t\n")
PAGES = {"/": html("/secret", "/secret/open"), "/secret": html(), "/secret/open": html()}


def test_each_decision_keeps_its_line(picky, web):
    site = web.site({"/robots.txt": RULES, **PAGES})
    picky.crawl(site.url)
    rows = picky.rows(site)
    assert site.asked() == ["/", "/secret/open"]
    assert rows["/secret"]["reason"] == "disallowed by robots.txt: line 4 Disallow: /sec*t"
    assert rows["/secret/open"]["robots_rule"] == "line 2 Allow: /secret/open"


def test_ignoring_robots_is_said_aloud(picky, web):
    site = web.site({"/robots.txt": RULES, **PAGES})
    assert "robots.txt is ignored" in picky.crawl(site.url, "--ignore-robots").err
    assert "/secret" in site.asked()


def test_the_group_follows_the_user_agent(picky, web):
    site = web.site({"/robots.txt": text("User-agent: owlbot\nDisallow: /secret$"), **PAGES})
    picky.crawl(site.url, "--user-agent", "OwlBot/2", "--contact", "https://owl.test/about")
    assert picky.reasons(site) == {"/secret": "robots"}
    assert site.visit("/").headers["user-agent"] == "OwlBot/2 (+https://owl.test/about)"


def test_the_file_is_kept_for_a_day_across_restarts(picky, web):
    site = web.site({"/robots.txt": text("User-agent: *\nDisallow: /page-1"), **branching(4)})
    for pages in (1, 2):
        picky.crawl(site.url, "--max-pages", pages)
    assert site.counts()["/robots.txt"] == 1
    picky.sql(f"UPDATE origin SET robots_at = {time.time() - 86_401}")
    site.pages["/robots.txt"] = text("")
    picky.crawl(site.url, "--max-pages", "none")
    assert site.counts()["/robots.txt"] == 2
    assert sorted(site.asked()) == list(branching(4))


@pytest.mark.parametrize("answer", [status(403), moved("/robots.txt")])
def test_a_missing_file_allows_all(picky, web, answer):
    site = web.site({"/robots.txt": answer, **PAGES})
    picky.crawl(site.url)
    assert site.asked() == list(PAGES)


@pytest.mark.parametrize("answer", [status(500), HANG_UP, text("x", content_encoding="gzip")])
def test_an_unreachable_file_holds_the_host(picky, web, answer):
    site = web.site({"/robots.txt": answer, **PAGES})
    said = picky.crawl(site.url, "--retries", 0, code=3).err
    assert "held" in said and "robots.txt" in said
    assert (site.asked(), picky.rows(site)["/"]["state"]) == ([], "queued")


def test_an_unreachable_file_is_tried_again(picky, web):
    site = web.site({"/robots.txt": one_by_one(status(500), RULES), **PAGES})
    picky.crawl(site.url)
    assert site.asked() == ["/", "/secret/open"]


def test_an_unreachable_file_can_count_as_absent(picky, web):
    site = web.site({"/robots.txt": status(500), **PAGES})
    picky.crawl(site.url, "--retries", 0, "--robots-unreachable", "allow")
    assert site.asked() == list(PAGES)


def test_the_file_may_live_on_another_host(picky, web):
    other = web.site({"/shared.txt": RULES})
    site = web.site({"/robots.txt": moved(other / "shared.txt"), **PAGES})
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/secret": "robots"}


def test_a_rule_far_into_a_large_file_is_obeyed(picky, web):
    site = web.site({"/robots.txt": text(f"User-agent: *\n{'#' * 3_000_000}\nDisallow: /secret$"), **PAGES})
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/secret": "robots"}


def test_the_command_names_the_address_that_failed(picky, web):
    site = web.site({"/robots.txt": moved("/rules"), "/rules": status(503)})
    assert f"{site / 'rules'}: HTTP 503" in picky.run("robots", site / "robots.txt", "/", code=None).err


def test_changing_another_rule_leaves_what_robots_txt_refused(picky, web):
    site = web.site({"/robots.txt": RULES, **PAGES})
    picky.crawl(site.url)
    picky("set", "--exclude", "other")
    assert picky.status()["state"] == "finished"
    picky.crawl("--ignore-robots")
    assert site.asked()[-1] == "/secret"
