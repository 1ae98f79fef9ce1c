"""What the commands print, and what they say to mistakes."""

import os
from pathlib import Path

import pytest

from tests.support.web import branching, html, one_by_one, status, text


def test_pages_and_links_go_to_stdout_and_the_summary_to_stderr(picky, web):
    site = web.site({"/": html("/a", "mailto:x@y.test"), "/a": html("/")})
    _, out, err = picky.run("crawl", site.url.removeprefix("http://"), "--delay", 0)
    assert out.replace(site.url, "") == "/\n  /a\n/a\n  /\n"
    assert err.startswith("finished: 2 fetched, 0 failed, 1 skipped")
    assert os.listdir() == [f"{site.host}.sqlite"]
    assert picky.run("status").out.startswith(f"{site.host}: finished")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["crawl", "ftp://a.localhost"], 2, "must be http or https"),
        (["crawl", "http://"], 2, "not a valid URL"),
        (["crawl", "a.localhost", "--dleay", "1"], 2, 'did you mean "--delay"'),
        (["crawl", "a.localhost", "--delay", "soon"], 2, "--delay must be a time"),
        (["crawl", "a.localhost", "--db", "no/such/a.db"], 1, "cannot create no/such/a.db"),
        (["crawl", "a.localhost", "--db", "."], 1, "is a folder"),
        (["crawl", "a.localhost", "--cookies", "none.txt"], 2, "cannot read none.txt"),
        (["crawl", "a.localhost", "--ca-file", "none.pem"], 2, "--ca-file"),
        (["stauts"], 2, 'did you mean "status"'),
        (["status"], 2, "no crawl in this folder"),
        (["export", "--db", "none.db"], 1, "there is no crawl at none.db"),
        ([], 2, "needs a terminal"),
        (["robots", "none.txt", "/"], 2, "cannot read none.txt"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(picky, arguments, code, words):
    (line,) = picky.run(*arguments, code=code).err.splitlines()
    assert words in line
    assert os.listdir() == []


def test_several_crawls_in_a_folder_are_listed(picky, web):
    for name in ("a.db", "b.db"):
        picky.run("crawl", web.site().url, "--db", name, "--max-pages", 0)
    assert "a.db, b.db" in picky.run("status", code=2).err


@pytest.mark.contract
def test_why_gives_the_rule_the_attempts_and_the_path(picky, web):
    rules = text("# hello\nUser-agent: *\nAllow: /page\nDisallow: /sec*t\n")
    site = web.site(branching(5) | {"/robots.txt": rules, "/page-4": one_by_one(status(500), html("/secret"))})
    picky.crawl(site.url, "--exclude", "print")
    refused = picky("why", site / "secret#part").out
    assert "line 4 Disallow: /sec*t" in refused
    assert [line.split()[1] for line in refused.splitlines()[-4:]] == [
        site / p for p in ("", "page-1", "page-4", "secret")
    ]
    attempts = picky("why", site / "page-4", "--json").records[0]["attempts"]
    assert [attempt.split()[2] for attempt in attempts] == ["500", "200"]

    unmet = {site / "new": "would be queued", site / "sect": "line 4", site / "print": "excluded", "b.test": "scope"}
    for url, words in unmet.items():
        assert words in picky("why", url).out


def test_robots_names_the_deciding_line_of_a_file_or_a_site(picky, web):
    rules = "User-agent: owl\nDisallow: /\n\nUser-agent: *\nDisallow: /a\n"
    Path("rules.txt").write_text(rules)
    site = web.site({"/robots.txt": text(rules)})
    for source in ("rules.txt", site.url):
        assert picky.run("robots", source, "/a", site / "b").records == [
            {"url": "/a", "allowed": False, "line": 5, "rule": "Disallow: /a"},
            {"url": site / "b", "allowed": True, "line": None, "rule": None},
        ]
    assert picky.run("robots", "rules.txt", "/b", "--agent", "Owl").records[0]["line"] == 2
