import random
import re
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.support.web import html, moved, served, status, words

pytestmark = pytest.mark.one_store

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


@pytest.mark.contract
def test_a_released_family_is_crawled_after_all(picky, web):
    site = dynamic(web, calendar)
    picky.crawl(site.url, *FAST)
    picky("retry", "--trap", picky.status()["traps"][0]["pattern"])
    picky.crawl("--max-pages", 300)
    assert len(site.asked()) == 300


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


def dated_calendar(path):
    year, month, *day = map(int, re.findall(r"\d+", path) or (2020, 1))
    following = f"/cal/{year + month // 12}/{month % 12 + 1}"
    return html(
        *([] if day else [following, f"{path.rstrip('/')}/1"] if path != "/" else [following]), text="No events"
    )


def pager_past_its_end(path):
    return html(f"/?page={max(number_in(path), 1) + 1}", title=f"Page {number_in(path)}", text="Nothing found")


@pytest.mark.parametrize("trap", [dated_calendar, pager_past_its_end])
def test_a_series_ends_although_each_page_has_a_link_or_a_title_of_its_own(picky, web, trap):
    site = dynamic(web, trap)
    picky.crawl(site.url, *FAST)
    assert len(site.log) < 300


RECORDS = {
    "/staff?id={}": lambda n: html(text=f"Room {100 + n}, phone {7 * n + 4000}"),
    "/staff?photo={}": lambda n: html(text=f'<img src="/pictures/{words(n, 1)}.jpg">'),
    "/api?id={}": lambda n: served(f'{{"name": "{words(n, 1)}"}}', "application/json"),
    "/season/{}/table": lambda n: html(text=f"United {3 * n + 100} points"),
    "/go?id={}": lambda n: moved(f"/view?doc={n}"),
    "/long?id={}": lambda n: html(text=f"{words(0, 4000)} {words(n, 1)} {words(0, 4000)}"),
}


@pytest.mark.parametrize("address", RECORDS)
def test_records_that_differ_in_little_are_all_read(picky, web, address):
    pages = {address.format(n): RECORDS[address](n) for n in range(1, 31)}
    site = web.site(pages | {"/staff": html(*pages)}, default=lambda visit: html(text=words(visit.path)))
    picky.crawl(site / "staff")
    assert picky.reasons(site) == {}


def test_every_version_of_a_manual_is_read_but_not_every_revision_of_a_file(picky, web):
    names, hashes = [words(n, 1) for n in range(10)], [f"{n}f2e3d4c5b" for n in range(12)]
    manual = [f"/docs/{version}/{name}" for version in range(13, 17) for name in names]
    files = [f"/tree/{one}/{name}" for one in hashes for name in names] + [f"/tree/{hashes[-1]}/latest"]
    site = web.site({"/": html(*manual, *files)}, default=lambda visit: html(text=words(visit.path.split("/")[-1])))
    picky.crawl(site.url)
    assert {*manual, files[-1]} < set(site.asked()) and len(set(files) & set(site.asked())) < 45
