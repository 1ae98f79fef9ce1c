import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickytui.rules.robots import Robots, agent_token, robots_step


def verdict(body, path):
    return Robots(body.encode() if isinstance(body, str) else body, "pickytui").check("http://a.test" + path)


@pytest.mark.parametrize(
    ("rules", "path", "allowed", "line"),
    [
        ("Disallow: /a\nAllow: /a/b", "/a/b/c", True, 3),
        ("Disallow: /a\nAllow: /a", "/a", True, 3),
        ("Allow: /a\nDisallow: /*.pdf$", "/a.pdf", False, 3),
        ("Disallow: /*.pdf$", "/a.pdf?x", True, None),
        ("Disallow: /*?sort=", "/list?sort=up", False, 2),
        ("Disallow: /A", "/a", True, None),
        ("Disallow: /café", "/caf%C3%A9", False, 2),
        ("Disallow: /%7ea", "/~a", False, 2),
        ("Disallow: /a%2Fb", "/a/b", True, None),
        ("Disallow:", "/", True, None),
        ("Disallow: /", "/robots.txt", True, None),
        ("dissallow /a # sloppy", "/a", False, 2),
    ],
)
def test_the_most_specific_rule_decides(rules, path, allowed, line):
    assert verdict("User-agent: *\n" + rules, path)[:2] == (allowed, line)


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("User-agent: picky\nDisallow: /", True),
        ("User-agent: PickyTUI/3\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\nUser-agent: pickytui\nDisallow:", True),
        ("User-agent: pickytui\nAllow: /b\nUser-agent: x\nAllow: /\nUser-agent: pickytui\nDisallow: /a", False),
        ("User-agent: pickytui\nCrawl-delay: 1\nUser-agent: x\nDisallow: /", False),
        ("Disallow: /", True),
    ],
)
def test_groups_are_chosen_by_whole_token_and_merged(body, allowed):
    assert verdict(body, "/a").allowed == allowed


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_any_encoding_and_line_end_is_read(encoding, end):
    assert verdict(end.join(["User-agent: *", "# é\x85", "Disallow: /a"]).encode(encoding), "/a")[:2] == (False, 3)


@pytest.mark.parametrize(("written", "seconds"), [("2", 2), ("0,5", 0.5), ("10s", 10), ("-1", None), ("inf", None)])
def test_crawl_delay(written, seconds):
    assert Robots(f"User-agent: *\nCrawl-delay: {written}".encode(), "pickytui").crawl_delay == seconds


def test_the_token_comes_from_the_user_agent():
    assert agent_token("Mozilla/5.0 (compatible; Owl-Bot/1.0; +https://owl.test)") == "owl-bot"


@pytest.mark.parametrize(
    ("status", "location", "hops", "meaning"),
    [
        (200, None, 0, None),
        (401, None, 0, "absence"),
        (403, None, 0, "absence"),
        (404, None, 0, "absence"),
        (429, None, 0, "failure"),
        (500, None, 0, "failure"),
        (301, "//b.test/rules", 9, "redirect_to"),
        (301, "//b.test/rules", 10, "absence"),
        (301, "ftp://b.test/rules", 0, "absence"),
        (302, None, 0, "absence"),
    ],
)
def test_an_answer_is_the_file_a_way_to_it_its_absence_or_a_failure(status, location, hops, meaning):
    step = robots_step("http://a.test/robots.txt", hops, status, None, location)
    assert next((name for name, value in step._asdict().items() if value), None) == meaning


def test_only_the_first_3_mib_count():
    padding = f"#{'x' * 1023}\n" * 1600
    robots = Robots(f"User-agent: *\n{padding}Disallow: /a\n{padding}Disallow: /b\n".encode(), "pickytui")
    assert [robots.check(f"http://a.test/{name}").allowed for name in "ab"] == [False, True]


PATTERNS = st.tuples(st.text("ab/*", max_size=4), st.sampled_from(["", "$"])).map(lambda parts: "/" + "".join(parts))


@given(st.lists(st.tuples(st.booleans(), PATTERNS), max_size=5), st.text("ab/", max_size=5))
def test_the_longest_match_wins_and_a_tie_allows(rules, name):
    body = "User-agent: *\n" + "".join(f"{'Allow' if allows else 'Disallow'}: {one}\n" for allows, one in rules)
    matches = [(len(one), allows) for allows, one in rules if re.match(one.replace("*", ".*"), "/" + name)]
    assert verdict(body, "/" + name).allowed == max(matches, default=(0, True))[1]
