"""What the audit needs to know of a page. These functions run in a parser process, on many pages at a time."""

import json
import pickle
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, NoReturn

import turbohtml
from turbohtml import Element

from pickytui.content.charsets import parse_html
from pickytui.content.derived.blocks import HEADINGS
from pickytui.content.document import Document, Source
from pickytui.content.html import EMBEDDING_LINKS
from pickytui.content.parse import note_link_header
from pickytui.content.trees import base_of, tree_of
from pickytui.model.compression import unpack, unpack_text
from pickytui.model.links import RELATED, LinkKind, Links, label_of, needs_no_page, unpack_links
from pickytui.model.urls import WEB, hash64, normalise, resolve, split, url_key
from pickytui.rules.fragments import spellings_of
from pickytui.rules.near_copies import sketch_of
from pickytui.util.text import one_line, printable

#: What a page shares with others, going by its markup.
_FRAME = "nav, aside, :is(header, footer):not(article *, main *), [role=navigation], [role=banner], [role=contentinfo]"
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # Scripts without spaces.
_LOADING = ("img", "script", "iframe", "frame", "source", "video", "audio", "track", "embed", "object", "form", "style")
_WRAPPING = re.compile(r"^\s*(?://|/\*)?\s*(?:<!\[CDATA\[|<!--)\s*(?:\*/)?|(?://|/\*)?\s*(?:\]\]>|-->)\s*(?:\*/)?\s*$")
_NOT_FROM_HERE = ("/", "../", "#", "http:", "https:")
_AT_ONCE = re.compile(r"\s*[0-5]\s*[;,]\s*\S")
_LATE_CANONICAL = "body link[rel~=canonical i]"
_MOST_OF_A_KIND = 200
_key, _cached_resolve = lru_cache(50_000)(url_key), lru_cache(5000)(resolve)


class Stored(NamedTuple):
    source: Source
    links: bytes | None
    text: bytes | None
    body: bytes | None  # None if it is not stored, or not needed.
    has_markup: bool  # The body is to be read as HTML.


class Place(NamedTuple):
    """An address in a page."""

    url: str
    in_frame: bool


@dataclass(slots=True)
class Markup:
    description: str | None = None
    lang: str | None = None
    is_stub: bool = False  # It redirects at once, or is no markup at all.
    has_viewport: bool = False
    h1_count: int = 0
    skipped_heading: str | None = None
    canonicals: list[str] = field(default_factory=list)
    head_ended_by: str | None = None  # The element before its canonical, if that is not in the head.
    bad_json_ld: str | None = None
    without_alt: list[Place] = field(default_factory=list)
    without_text: list[Place] = field(default_factory=list)
    insecure: list[Place] = field(default_factory=list)
    resources: list[str] = field(default_factory=list)  # Its scripts and styles.


@dataclass(slots=True)
class Facts:
    # These three run in step, an entry for each URL that it links to or loads.
    urls: list[str]
    keys: "array[int]"
    texts: list[str]
    assets: set[int] = field(default_factory=set)  # The places of those whose text only names what loads them.
    files: set[int] = field(default_factory=set)  # The places of those for which a page will not do.
    relative: set[int] = field(default_factory=set)  # The places of those that are written from the page's own folder.
    in_frame: frozenset[int] = frozenset()  # The keys of those that are in its header, footer or menus.
    relations: frozenset[int] = frozenset()  # The keys of those that it names only as its canonical or an alternate.
    fragments: list[tuple[int, str, str]] = field(default_factory=list)  # A place among `urls`, a fragment, a text.
    alternates: list[tuple[str, str]] = field(default_factory=list)  # Each code with its URL.
    partial_alternates: list[str] = field(default_factory=list)  # Those whose href is no full URL, as written.
    words: int = 0
    sketch: tuple[int, ...] = ()  # See `rules.near_copies`.
    text_digest: int | None = None
    markup: Markup | None = None


def facts_of_pages(batch: bytes, _source: Source) -> list[Facts]:
    return [_facts(Stored._make(page)) for page in pickle.loads(batch)]


def _facts(page: Stored) -> Facts:
    links = unpack_links(page.links)
    anchors = list(links.anchors())
    facts = _of_links(links, anchors, page.source.url)
    if text := unpack_text(page.text, page.body):
        words = text.split()
        unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
        facts.words, facts.text_digest = len(words) + unspaced // 2, hash64(" ".join(words).encode())
        facts.sketch = sketch_of(text)
    if page.body and page.has_markup:
        body = unpack(page.body)
        tree = tree_of(body, page.source)
        if b"<template" in body:
            tree.remove("template")
        facts.markup = _markup(tree, body, page.source)
        framed = {
            link.attr("href") or link.attr("src")
            for part in tree.select(_FRAME)
            for link in part.iter_elements(("a", "img"))
        }
        facts.in_frame = frozenset(_key(url) for url, href, *_ in anchors if href in framed) if framed else frozenset()
    return facts


def _of_links(links: Links, anchors: list[tuple[str, str, str, str]], own_url: str) -> Facts:
    facts = Facts(links.urls, array("q", map(_key, links.urls)), [""] * len(links.urls))
    places, ids = {url: place for place, url in enumerate(links.urls)}, frozenset(links.ids or ())
    texts, related, linked, fragments = facts.texts, set(), set(), dict[tuple[int, str], str]()
    for url, href, text, kind in anchors:
        if kind in RELATED:
            related.add(url)
            if kind == LinkKind.ALTERNATE:
                facts.alternates.append((text, url))
                facts.partial_alternates += [] if href.strip().lower().startswith(WEB) else [printable(href, 300)]
            continue
        linked.add(url)
        place, words = places[url], label_of(text, kind).strip()[:200]
        if not texts[place]:
            texts[place] = words
            if kind == LinkKind.ASSET:
                facts.assets.add(place)
        if needs_no_page(url, href, text, kind):
            facts.files.add(place)
        if not href.startswith(_NOT_FROM_HERE):
            facts.relative.add(place)
        if "#" in href and (fragment := href.partition("#")[2].strip()):
            is_known_here = url == own_url and not ids.isdisjoint(spellings_of(fragment))
            if not is_known_here:
                fragments.setdefault((place, fragment), words)
    facts.relations = frozenset(map(_key, related - linked))
    facts.fragments = [(place, fragment, text) for (place, fragment), text in fragments.items()]
    return facts


def _markup(tree: turbohtml.Document, body: bytes, source: Source) -> Markup:
    markup, base = Markup(), base_of(tree, source.url)

    def places(found: Iterator[tuple[Element, str]]) -> list[Place]:
        urls: dict[str, Place] = {}
        for element, href in found:
            url = printable(_resolved(href, base) or href, 2000 if not href.startswith("data:") else 60)
            urls.setdefault(url, Place(url, element.closest(_FRAME) is not None))
            if len(urls) == _MOST_OF_A_KIND:
                break
        return list(urls.values())

    root = tree.select_one("html")
    markup.lang = printable((root.attr("lang") or root.attr("xml:lang") or "").strip(), 40) if root else None
    _read_head(tree, markup, base, source)
    _read_headings(tree, markup)
    if tree.select_one(_LATE_CANONICAL) and not tree.select_one("head link[rel~=canonical i]"):
        markup.head_ended_by = _end_of_head(body, source)
    refresh = tree.select_one("meta[http-equiv=refresh i]:not(noscript *)")
    markup.is_stub = b"<" not in body or bool(refresh and _AT_ONCE.match(refresh.attr("content") or ""))
    images = tree.select(
        "img:not([alt], [aria-label], [aria-labelledby], [aria-hidden=true], [role=presentation], [role=none])"
    )
    markup.without_alt = places(
        (one, one.attr("data-src") or one.attr("src") or "") for one in images if not is_pixel(one)
    )
    markup.without_text = places((link, link.attr("href") or "") for link in tree.iter_elements("a") if is_mute(link))
    if source.url.startswith("https:") and (base.startswith("http:") or b"http:" in body):
        loaded = ((link.element, link.url) for link in tree.links() if _loads(link.element, link.attribute))
        markup.insecure = places(
            (one, href) for one, href in loaded if (_resolved(href, base) or "").startswith("http:")
        )
    return markup


def _end_of_head(body: bytes, source: Source) -> str | None:
    """Search engines run scripts, and then an image in `<noscript>` does not end the head."""
    tree = parse_html(body, source.charset, scripting=True)
    if source.media_type != "text/html" or not tree.select_one(_LATE_CANONICAL):
        return None
    first = tree.select_one("body > *")
    return f"<{first.tag[:30]}>" if first and first.tag not in ("link", "meta", "script", "style") else "text"


def _resolved(href: str, base: str) -> str | None:
    """Pages repeat the addresses of their scripts and images, and most of those start from the root."""
    if href.startswith("/") and len(href) < 300:
        return _cached_resolve(href, split(base)[0] + "/")
    return resolve(href, base)


def _read_head(tree: turbohtml.Document, markup: Markup, base: str, source: Source) -> None:
    canonicals, resources = [], []
    for element in tree.iter_elements(("meta", "link", "script")):
        if element.tag == "meta":
            name = (element.attr("name") or "").strip().lower()
            markup.has_viewport |= name == "viewport"
            if name == "description" and not markup.description:
                markup.description = one_line((element.attr("content") or "")[:2000])
        elif element.tag == "link" and (href := element.attr("href")):
            relations = (element.attr("rel") or "").lower().split()
            canonicals += [href] * ("canonical" in relations)
            resources += [href] * ("stylesheet" in relations)
        elif address := element.attr("src"):
            resources.append(address)
        elif "ld+json" in (element.attr("type") or "").lower():
            markup.bad_json_ld = markup.bad_json_ld or json_trouble(element.text)
    if source.link_header:
        note_link_header(of_header := Document(), source)
        canonicals += filter(None, [of_header.canonical])
    markup.canonicals = [normalise(url) for href in canonicals[:10] if (url := resolve(href, base))]
    markup.resources = [url for href in resources[:_MOST_OF_A_KIND] if (url := _resolved(href, base))]


def json_trouble(text: str) -> str | None:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is no JSON")

    try:
        json.loads(
            text if text.lstrip().startswith(("{", "[")) else _WRAPPING.sub("", text.strip()) or "{}",
            parse_constant=refuse,
        )
    except (ValueError, RecursionError) as error:
        return printable(str(error).partition(" (char")[0], 200)
    return None


def _is_hidden(element: Element) -> bool:
    return (
        element.closest('[hidden], [aria-hidden=true], [style*="display:none"], [style*="display: none"]') is not None
    )


def _read_headings(tree: turbohtml.Document, markup: Markup) -> None:
    shown = (one for one in tree.iter_elements(("h1",)) if not _is_hidden(one))
    markup.h1_count = sum(bool(one.text.strip() or one.select_one("img, svg")) for one in shown)
    if skip := skipped_heading(tree):
        markup.skipped_heading = f'h{skip[0]} is followed by {skip[1].tag}, "{one_line(skip[1].text[:80])}"'


def skipped_heading(tree: turbohtml.Document) -> tuple[int, Element] | None:
    """The first heading that skips a level, with the level before it."""
    before = None
    for heading in tree.iter_elements(HEADINGS):
        level = int(heading.tag[1])
        if level > 1 and heading.closest(_FRAME):
            continue
        if before and level > before + 1 and not _is_hidden(heading):
            return before, heading
        before = level
    return None


def is_pixel(image: Element) -> bool:
    return image.attr("width") in ("0", "1") or _is_hidden(image)


def is_mute(link: Element) -> bool:
    if link.text.strip() or link.attr("href") is None:
        return False
    labelled = '[aria-label]:not([aria-label=""]), [aria-labelledby], [title]:not([title=""]), img[alt]:not([alt=""])'
    return not (link.matches(labelled) or link.select_one(labelled) or _is_hidden(link))


def _loads(element: Element, attribute: str | None) -> bool:
    if element.tag == "link":
        return bool(EMBEDDING_LINKS.intersection((element.attr("rel") or "").lower().split()))
    return attribute in ("style", "formaction", "background") or (element.tag in _LOADING and attribute != "longdesc")
