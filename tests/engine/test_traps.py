import random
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


def noisy_pager(path):
    chance = random.Random(path)
    tags = " ".join(chance.sample(words("tags", 6).split(), 3))
    noise = f"Request {chance.randbytes(8).hex()} took {chance.random():.4f} s"
    return html(f"/find?page={number_in(path) + 1}", text=f"No results. {tags} {noise}")


@pytest.mark.parametrize("trap", [calendar, filters, noisy_pager])
def test_a_family_that_brings_nothing_new_is_held(picky, web, trap):
    site = dynamic(web, trap)
    assert "trap:" in picky.crawl(site.url, *FAST).err
    held = picky.status()["traps"]
    assert sum(trap["count"] for trap in held) == picky.status()["skipped"] > 0
    assert held[0]["example"].startswith(site.url)
    assert len(site.log) < 300


def test_a_released_family_is_crawled_after_all(picky, web):
    site = dynamic(web, calendar)
    picky.crawl(site.url, *FAST)
    picky("retry", "--trap", picky.status()["traps"][0]["pattern"])
    picky.crawl("--max-pages", 300)
    assert len(site.asked()) == 300


@pytest.mark.one_store  # It makes a commit for each page, one after another.
@pytest.mark.parametrize(
    ("address", "text", "size"), [("/list?page={}", words, 600), ("/rates/day/{}", "1 EUR is 1.{} USD".format, 150)]
)
def test_a_long_real_list_is_crawled_whole(picky, web, address, text, size):
    def listing(path):
        number = number_in(path)
        return html(*([address.format(number + 1)] if number < size - 1 else []), text=text(number))

    site = dynamic(web, listing)
    picky.crawl(site.url, *FAST)
    assert len(site.asked()) == size


@pytest.mark.parametrize(
    ("page", "item"),
    [
        ("/list/{}", "/item/{}"),
        ("/?list={}", "/?item={}"),
        ("/list?by=name&dir=up&page={}", "/item?cat=a&lang=en&id={}"),
    ],
)
def test_a_templated_catalogue_is_crawled_whole(picky, web, page, item):
    def catalogue(path):
        number = number_in(path)
        if "item" in path:
            name = " ".join(random.Random(number).sample(words("names", 40).split(), 3)) * ("cat" in item)
            return html(title=f"Bolt {number} {name}", text=f"In stock: {number}")
        items = [item.format(4 * number + n) for n in range(4)]
        return html(*items, *([page.format(number + 1)] if number < 129 else []), text="Our bolts")

    site = dynamic(web, catalogue)
    picky.crawl(site.url, *FAST)
    assert len(site.asked()) == 130 * 5


def test_a_relative_link_that_leads_ever_deeper_is_stopped(picky, web):
    site = dynamic(web, lambda _path: html("more/"))
    picky.crawl(site.url)
    assert picky.reasons(site) == {"/more/more/more/more/": "repeating"}
