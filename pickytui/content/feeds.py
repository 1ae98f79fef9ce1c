"""The entries of RSS, Atom and JSON feeds. Like sitemaps they are often not well-formed, so no XML parser is used."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import reduce

from pickytui.content.sitemap import unescape
from pickytui.model.links import LinkKind, Written
from pickytui.model.urls import resolve
from pickytui.util.text import well_formed
from pickytui.util.units import parse_date

_ROOT = re.compile(rb"<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]|\"version\"\s*:\s*\"https?:[\\/]+jsonfeed\.org")
_HTML = re.compile(rb"<(?:!doctype\s+html|html)\b", re.I)
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)(?=[\s>])")
_LINK = re.compile(r"<(?:\w+:)?(link|guid)\b([^<>]{0,4000})>\s*(?:<!\[CDATA\[([^\]]{0,4000})|([^<]{0,4000}))")
_DATE = re.compile(r"<(?:\w+:)?(?:updated|published|pubDate|date)>([^<]{4,60})")
_BASE = re.compile(r"""\sxml:base\s*=\s*(?:"([^"]{0,4000})"|'([^']{0,4000})')""")
_FEED_TAG = re.compile(r"<(?:\w+:)?(?:feed|rss|channel|RDF)\b[^<>]*>")
_ATTRIBUTE = re.compile(r"""(?<![\w:])(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


def is_feed(head: bytes) -> bool:
    root = _ROOT.search(head, 0, 4096)
    return bool(root and not _HTML.search(head, 0, root.start()))


def _based(base: str, tag: str) -> str:
    """The base for what lies within a tag, given that of what lies around it."""
    found = _BASE.search(tag)
    return (resolve(unescape(found[1] or found[2] or ""), base) or base) if found else base


def _link_of(entry: str, feed_base: str, url: str) -> str | None:
    permalink, base = None, _based(feed_base, entry.partition(">")[0])
    for tag, written, literal, text in _LINK.findall(entry):
        attributes = {name: double or single for name, double, single in _ATTRIBUTE.findall(written)}
        address = unescape(attributes["href"]) if "href" in attributes else literal or unescape(text)
        if tag == "link" and attributes.get("rel", "alternate") == "alternate" and address.strip():
            own_base = _based(base, written)
            return address.strip() if own_base == url else resolve(well_formed(address), own_base)
        if tag == "guid" and attributes.get("isPermaLink") != "false" and address.startswith("http"):
            permalink = address.strip()
    return permalink


def _dated(dates: Iterable[object]) -> str:
    """The newest, as it is written."""
    known = [(moment, date) for date in dates if isinstance(date, str) and (moment := parse_date(date[:60]))]
    return max(known)[1].strip() if known else ""


def _json_links(text: str) -> Iterator[tuple[object, str]]:
    try:
        feed = json.loads(text)
        for item in feed["items"]:
            dates = map(item.get, ("date_modified", "date_published"))
            yield item.get("url") or item.get("external_url"), _dated(dates)
        yield feed.get("next_url"), ""
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return


def links_in_feed(text: str, url: str) -> list[Written]:
    head, *parts = _ENTRY.split(text)
    base = reduce(_based, _FEED_TAG.findall(head), url)
    entries = ((_link_of(entry, base, url), _dated(_DATE.findall(entry))) for entry in parts)
    found = _json_links(text) if text.lstrip().startswith("{") else entries
    return [(well_formed(link), well_formed(date), LinkKind.ENTRY) for link, date in found if isinstance(link, str)]
