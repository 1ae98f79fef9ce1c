"""The commands of the guides, run on a small site. Each line of output that a guide shows must really come."""

import re
import shlex

import pytest

from tests.manual import DOCS
from tests.support.web import served, text

_SECTIONS = re.split("^## ", (DOCS / "guides.md").read_text(), flags=re.M)[1:]
_SESSIONS = {part.partition("\n")[0]: "".join(re.findall(r"```console\n(.*?)```", part, re.S)) for part in _SECTIONS}


def _page(title, body, *links):
    head = '<meta name="viewport" content="width=device-width">'
    menu = "".join(f'<a href="{href}">{words}</a> ' for href, words in links)
    page = f'<!doctype html><html lang="en"><title>{title}</title>{head}<nav>{menu}</nav><main><h1>{title}</h1>{body}'
    return served(page, "text/html; charset=utf-8")


def _shop(web):
    def hours(_visit):
        is_later = site.counts()["/hours"] > 1
        return _page("Visit us", f"<p>Our opening hours are nine to {'six' if is_later else 'five'}.</p>")

    links = [("/hours", "Hours"), ("/ropes", "Ropes"), ("/prices", "Prices"), ("/staff", "Staff")]
    site = web.site(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /staff"),
            "/": _page("The chandlery", "<p>Everything for small boats.</p>", *links),
            "/hours": hours,
            "/ropes": _page(
                "Ropes", '<h2 id="care">Care</h2><p>Replace a frayed rope at once.</p><img src="/coil.png">'
            ),
        }
    )
    return site


def _loosely(output):
    """Columns are as wide as the site's address makes them, and times and sizes vary."""
    return re.sub(r"\s+", " ", re.sub(r"[\d.]+ ?(?:s|ms|[KM]?i?B)\b|[-─]{3,}", "", output))


@pytest.mark.one_store
@pytest.mark.parametrize("job", [job for job, session in _SESSIONS.items() if session])
def test_a_guide_gives_the_output_that_it_shows(picky, web, job):
    site = _shop(web)
    for step in re.split(r"^\$ pickytui ", _SESSIONS[job], flags=re.M)[1:]:
        command, *shown = re.sub(r"(?:https://)?example\.com(?!\.sqlite)", site.url, step).splitlines()
        hurry = ["--delay", 0] * command.startswith(("crawl", "recrawl"))
        outcome = picky.run(*shlex.split(command), *hurry)
        printed = _loosely(outcome.out + outcome.err)
        assert [line for line in shown if line != "…" and _loosely(line).strip() not in printed] == [], printed
