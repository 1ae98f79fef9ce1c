"""The hot path's parser against parsel, on both manuals: their time, and whether the same links and text come out."""

import re
import time

from parsel import Selector

from pickytui.content.document import Source
from pickytui.content.html import read_html
from tests.benchmarks.sites import POSTGRES_MANUAL, PYTHON_MANUAL

_LINKS = "//a/@href | //area/@href | //frame/@src | //iframe/@src | //link[@rel='next' or @rel='prev']/@href"
_VISIBLE = ".//text()[not(ancestor::script | ancestor::style)]"


def by_parsel(body):
    root = Selector(text=body.decode(), type="html").root
    links = root.xpath(_LINKS, smart_strings=False)
    mains = root.xpath("//main | //*[@role='main']")
    for nav in [nav for main in mains for nav in main.xpath(".//nav | .//*[@role='navigation']")]:
        nav.clear(keep_tail=True)
    return links, "".join((mains or [root.find("body")])[0].xpath(_VISIBLE, smart_strings=False))


def ours(body):
    document = read_html(body, Source("http://manual.localhost/", "text/html"))
    return [href for href, *_ in document.links], document.text


def _bare(text):
    """Without spaces, and without the signs that mark raised and lowered text."""
    return re.sub(r"[\s^_()]", "", text)


def main():
    for manual in (PYTHON_MANUAL, POSTGRES_MANUAL):
        bodies, found = [path.read_bytes() for path in manual.rglob("*.html")], {}
        for read in (by_parsel, ours):
            started = time.process_time()
            found[read] = list(map(read, bodies))
            print(f"{read.__name__} {1000 * (time.process_time() - started) / len(bodies):.2f} ms a page", end="; ")
        pairs = list(zip(*found.values(), strict=True))
        links = sum(theirs[0] == mine[0] for theirs, mine in pairs)
        texts = sum(_bare(theirs[1]) == _bare(mine[1]) for theirs, mine in pairs)
        print(f"of {len(bodies):,} pages, {links:,} give the same links and {texts:,} the same text")


if __name__ == "__main__":
    main()
