"""From hrefs as written to the distinct URLs that they mean."""

import re
from functools import lru_cache

from pickytui.content.charsets import encode_query
from pickytui.content.document import Document
from pickytui.model.packing import Links, distinct, pack_links
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import INVALID, WEB, normalise, resolve, split, url_key
from pickytui.model.values import ParsedPage
from pickytui.util.text import printable

_NOT_ADDRESSES = ("javascript:", "data:", "about:", "blob:")
_SPACE = "".join(map(chr, range(33)))
_LONGEST = 32_769  # One more than --max-url-length may be, so a cut URL is always refused.
_ANCHORS_A_LINK = 4
_REFRESH = re.compile(r"\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.+))", re.I | re.S)


def refresh_target(content: str | None) -> str | None:
    match = _REFRESH.match(content or "")
    return match[1] or match[2] or match[3] if match else None


def _target(href: str, base: str) -> tuple[str, int] | None:
    url = resolve(href, base)
    if url is None:
        url = INVALID + printable(href, 200)
    elif url.startswith(_NOT_ADDRESSES):
        return None
    else:
        url = normalise(url) if url.startswith(WEB) else printable(url, 200)
    return url[:_LONGEST], url_key(url)


@lru_cache(30_000)
def _remembered_target(href: str, base: str) -> tuple[str, int] | None:
    """A site repeats its links from page to page, and most of them resolve alike across a whole folder."""
    return _target(href, base)


def add_links(page: ParsedPage, document: Document, base: str, most: int) -> None:
    """Fill in the page's links, and pack them with each anchor's text and fragment, and the page's ids."""
    origin, path = split(base)
    root, folder = origin + "/", origin + path.partition("?")[0].rpartition("/")[0] + "/"
    anchors = document.links + document.assets
    hrefs, texts = map(list, zip(*anchors, strict=True)) if anchors else ([], [])
    last_linked = len(distinct(hrefs[: len(document.links)])) if document.assets else -1
    numbers: dict[int, int] = {}
    places: list[int | None] = []
    links, linked = page.links, most
    for place, written in enumerate(distinct(hrefs)):
        if place == last_linked:
            linked = len(numbers)
        href = written.strip(_SPACE)
        if not href.isascii():
            href = encode_query(href, document.encoding or "utf-8")
        if len(href) > 300:
            target = _target(href, base)
        elif href[:1] == "/" or href.startswith(WEB):
            target = _remembered_target(href, root)
        else:
            target = _remembered_target(href, base if href[:1] in "?" or ":" in href else folder)
        if target is None:
            places.append(None)
            continue
        number = numbers.get(target[1])
        if number is None:
            if len(links) == most:
                page.shortfall = Cause(Reason.TOO_MANY_LINKS, f"--max-links {most}")
                break
            number = numbers[target[1]] = len(links)
            links.append(target[0])
        places.append(number)
    page.keys = list(numbers)
    page.embedded = frozenset(page.keys[linked:])
    if links or document.ids is not None:
        kept = _ANCHORS_A_LINK * most
        page.packed_links = pack_links(Links(links, hrefs[:kept], texts[:kept], places, document.ids))
