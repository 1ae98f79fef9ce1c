import re
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.support.web import html, status, words

FAST = ("--per-host", 8, "--max-pages", 1500)


def dynamic(web, answer):
    return web.site({"/robots.txt": status(404)}, default=lambda visit: answer(visit.path))


def number_in(path):
    return int((re.findall(r"-?\d+", path) or [0])[-1])


def calendar(path):
    day = number_in(path)
    return html(f"/agenda?day={day + 1}", f"/agenda?day={day - 1}", title=f"Day {day}", text="Nothing is planned.")


def filters(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    choices = [(name, value) for name in "abcdefgh" if name not in chosen for value in ("red", "blue", "green")]
    links = [f"/shop?{urlencode(chosen | {name: value})}" for name, value in choices[:6]]
    return html(*links, text=f"Shirts in {' and '.join(chosen.values())}")


@pytest.mark.parametrize("trap", [calendar, filters])
def test_a_family_that_brings_nothing_new_is_held(picky, web, trap):
    site = dynamic(web, trap)
    assert "trap:" in picky.crawl(site.url, *FAST).err
    (held,) = picky.status()["traps"]
    assert held["count"] == picky.status()["skipped"] > 0
    assert held["example"].startswith(site.url)
    assert len(site.log) < 300


def test_a_released_family_is_crawled_after_all(picky, web):
    site = dynamic(web, calendar)
    picky.crawl(site.url, *FAST)
    picky("retry", "--trap", picky.status()["traps"][0]["pattern"])
    picky.crawl("--max-pages", 300)
    assert len(site.asked()) == 300


def test_a_long_real_list_is_crawled_whole(picky, web):
    def listing(path):
        number = number_in(path)
        return html(*([f"/list?page={number + 1}"] if number < 599 else []), text=words(number, 10))

    site = dynamic(web, listing)
    picky.crawl(site.url, *FAST)
    assert len(site.asked()) == 600


def test_a_templated_catalogue_is_crawled_whole(picky, web):
    def catalogue(path):
        number = number_in(path)
        if path.startswith("/item"):
            return html(title=f"Bolt {number}", text=f"In stock: {number}")
        items = [f"/item/{4 * number + n}" for n in range(4)]
        return html(*items, *([f"/list/{number + 1}"] if number < 129 else []), text="Our bolts")

    site = dynamic(web, catalogue)
    picky.crawl(site.url, *FAST)
    assert len(site.asked()) == 130 * 5


def test_a_relative_link_that_leads_ever_deeper_is_stopped(picky, web):
    site = dynamic(web, lambda _path: html("more/"))
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/more/more/more/more/": "repeating"}
