"""From hrefs as written to the distinct URLs that they mean."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from urllib.parse import quote, unquote

from pickytui.content.document import Document
from pickytui.content.query_strings import encode_query
from pickytui.model.links import LinkKind, Links, distinct, pack_links, unpack_links
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import (
    INVALID,
    PLAIN_SEGMENT,
    WEB,
    normalise,
    resolve,
    route_of,
    split,
    url_key,
    with_post_mark,
    without_parameters,
)
from pickytui.model.values import Errand, ParsedPage, UrlFlag
from pickytui.rules.actions import leads_elsewhere, text_acts
from pickytui.rules.link_structure import judged_anchors, structure_flags
from pickytui.util.text import printable

_NOT_ADDRESSES = ("javascript:", "data:", "about:", "blob:")
#: A CDN puts this for each mailto: link, and its script turns it back.
MASKED_EMAIL = "/cdn-cgi/l/email-protection"
_ROUTE = "\x01"  # Stands for the # of a hash route, which would otherwise be cut off with the fragments.
_KEPT_IN_ROUTE = "".join(set(map(chr, range(33, 127))) - set('"<>`'))
_SPACE = "".join(map(chr, range(33)))
_LONGEST = 32_769  # One more than --max-url-length may be, so a cut URL is always refused.
_ANCHORS_A_LINK = 4
_LONGEST_CACHED = 300
_BASES_CACHED, _HREFS_A_BASE = 16, 12_000
#: Most links are such a path, which a browser only appends to its base: no dot segment, escape or parameter.
_PLAIN_PATH = re.compile(rf"(?!.*cdn-cgi)/?(?:{PLAIN_SEGMENT})++", re.ASCII)
_FROM_ROOT = ("/", *WEB)
_REFRESH = re.compile(r"\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.+))", re.I | re.S)

_Target = tuple[str, int]  # A URL and its key.


def refresh_target(content: str | None) -> str | None:
    match = _REFRESH.match(content or "")
    return match[1] or match[2] or match[3] if match else None


def mark_routes(document: Document, base: str) -> None:
    """Have each link to a hash route count as a page of its own. With ?id=, one may only point into its page."""
    ids = set(document.ids or ())

    def marked(href: str) -> str:
        address, _, fragment = href.strip().partition("#")
        if not (route_of(fragment) and (url := resolve(address, base)) and url.startswith(WEB)):
            return href
        route, _, anchor = fragment.partition("#")[0].partition("?id=")
        return url + _ROUTE + (route if unquote(anchor) in ids else fragment.partition("#")[0])

    renamed = {link: (marked(link[0]), link[1], link[2]) for link in document.links if "#" in link[0]}
    document.links = [renamed.get(link, link) for link in document.links]


def _target(href: str, base: str) -> _Target | None:
    href, is_route, route = href.partition(_ROUTE) if href.startswith(WEB) else (href, "", "")
    url = resolve(href, base)
    if url is None:
        url = INVALID + printable(href, 200)
    elif url.startswith(_NOT_ADDRESSES) or url.endswith(MASKED_EMAIL):
        return None
    else:
        url = normalise(url) if url.startswith(WEB) else printable(url, 200)
        url += route_of(quote(route, _KEPT_IN_ROUTE, errors="replace")) if is_route else ""
    return url[:_LONGEST], url_key(url)


class _Resolved(dict[str, _Target | None]):
    """The hrefs that have been resolved against one base. A site repeats its links from page to page."""

    def __init__(self, base: str) -> None:
        self._base, self._is_plain = base, normalise(base) == base and "cdn-cgi" not in base and len(base) < 2048

    def __missing__(self, href: str) -> _Target | None:
        if len(href) > _LONGEST_CACHED:
            return _target(href, self._base)
        if self._is_plain and _PLAIN_PATH.fullmatch(href):
            url = self._base + href.removeprefix("/")  # A path from the root has the root as its base.
            target = self[href] = url, url_key(url)
            return target
        self[href] = _target(href, self._base)
        return self[href]


@lru_cache(_BASES_CACHED)
def _against(base: str) -> _Resolved:
    return _Resolved(base)


def _targets(hrefs: list[str], base: str, encoding: str) -> Iterator[_Target | None]:
    """Each is resolved against as little of the base as it depends on, so that other pages find it in the cache."""
    origin, path = split(base.partition("#")[0])
    root, folder = _against(origin + "/"), _against(origin + path.partition("?")[0].rpartition("/")[0] + "/")
    for cached in (root, folder):
        if len(cached) > _HREFS_A_BASE:
            cached.clear()
    hrefs = list(map(str.strip, hrefs, repeat(_SPACE)))
    if not all(map(str.isascii, hrefs)):
        hrefs = [href if href.isascii() else encode_query(href, encoding) for href in hrefs]
    for href in hrefs:
        if href.startswith(_FROM_ROOT):
            yield root[href]
        else:
            yield _target(href, base) if href[:1] in "?" or ":" in href else folder[href]


def keys_of(hrefs: list[str], base: str, encoding: str) -> list[int]:
    """The key of the URL that each href means. For one that is no address, it is that of the href itself."""
    targets = _targets(hrefs, base, encoding)
    return [
        target[1] if target and not target[0].startswith(INVALID) else url_key(normalise(href.strip()))
        for href, target in zip(hrefs, targets, strict=True)
    ]


def _acting(page_url: str, links: Links, document: Document) -> dict[int, int]:
    """A REST application deletes a page by sending DELETE to its own address, so such a link does not condemn it."""
    plain = [anchor for anchor in links.anchors() if anchor[1:3] not in document.scripted]
    scripted = {url for url, href, text, _ in links.anchors() if (href, text) in document.scripted}
    flags = dict.fromkeys(scripted, UrlFlag.SCRIPTED)
    for url, href, text, _ in plain:
        found = UrlFlag.LINKED if url in scripted else 0
        if leads_elsewhere(url, href) and text_acts(text, url):
            found |= UrlFlag.ACTS_BY_TEXT
        elif leads_elsewhere(url, href) and (href, text) in document.acting:
            found |= UrlFlag.ACTS_BY_MARKUP
        if found:
            flags[url] = flags.get(url, 0) | found
    for url, found in structure_flags(page_url, judged_anchors(plain)).items() if not document.lists else ():
        flags[url] = flags.get(url, 0) | found
    return {url_key(url): found for url, found in flags.items()}


def add_followed(
    page: ParsedPage, followed: Iterable[tuple[str, Errand]], base: str, strip_params: tuple[str, ...]
) -> None:
    """Add the URLs that a hook asked for. They count as plain links, also if the page only embeds them."""
    stored, known, keys = unpack_links(page.packed_links), set(page.keys), set[int]()
    for href, errand in followed:
        add_links(found := ParsedPage(), Document(links=[(href, "", LinkKind.ANCHOR)]), base, 1, strip_params)
        for url in found.links:
            url = with_post_mark(url, f"{errand.body_type} {errand.body}") if errand.body_type else url
            keys.add(key := url_key(url))
            if key not in known:
                known.add(key)
                page.links.append(url)
                page.keys.append(key)
            if any(errand):
                page.errands.setdefault(key, errand)
    page.followed, page.embedded, page.vetoed = keys, page.embedded - keys, page.vetoed - keys
    page.packed_links = pack_links(stored._replace(urls=page.links))


def add_links(
    page: ParsedPage,
    document: Document,
    base: str,
    most: int,
    strip_params: tuple[str, ...] = (),
    *,
    logged_in_at: str | None = None,
) -> None:
    """Fill in the page's links, and pack them with each anchor's text and fragment, and the page's ids.

    Given the URL at which it was read under a login, those that may act are flagged.
    """
    anchors = document.links + document.assets
    hrefs, texts, each_kind = map(list, zip(*anchors, strict=True)) if anchors else ([], [], [])
    kinds = "".join(each_kind)
    numbers: dict[int, int] = {}  # Each URL's place among the links, by its key.
    places: list[int | None] = []  # The same for each distinct href.
    links = page.links
    for target in _targets(distinct(hrefs), base, document.encoding or "utf-8"):
        if target is None:
            places.append(None)
            continue
        url, key = target
        if strip_params and "?" in url:
            key = url_key(url := without_parameters(url, strip_params))
        if (number := numbers.get(key)) is None:
            if (number := len(links)) == most:
                page.shortfall = Cause(Reason.TOO_MANY_LINKS, f"--max-links {most}")
                break
            numbers[key] = number
            links.append(url)
        places.append(number)
    page.keys = list(numbers)
    if document.assets:  # They come after the links, so only the URLs that they brought first are just embedded.
        linked = set(places[: len(distinct(hrefs[: len(document.links)]))]) - {None}
        page.embedded = frozenset(page.keys[len(linked) :])
    if document.referring:
        found = Links(links, hrefs, texts, kinds, places, None).anchors()
        page.referring_links = {
            url_key(url): document.referring[href] for url, href, *_ in found if href in document.referring
        }
    if logged_in_at:
        page.is_judged = True
        page.acting = _acting(logged_in_at, Links(links, hrefs, texts, kinds, places, None), document)
    if links or document.ids is not None:
        kept = _ANCHORS_A_LINK * most
        page.packed_links = pack_links(Links(links, hrefs[:kept], texts[:kept], kinds[:kept], places, document.ids))
