"""What a page says of itself: its description, author and date, and its structured data."""

import html
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

import turbohtml

from pickytui.util.text import one_line, well_formed

_LONGEST = 2000
_DATE_METAS = (
    "article:published_time",
    "date",
    "dc.date",
    "dc.date.issued",
    "dcterms.issued",
    "citation_date",
    "pubdate",
)
_AUTHOR_METAS = ("author", "article:author", "dc.creator", "citation_author")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_json(value: Any) -> Any:
    """Microdata and RDFa in the shape of JSON-LD. A number that JSON lacks becomes null."""
    if isinstance(value, turbohtml.MicrodataItem | turbohtml.RdfaItem):
        properties = {name: found[0] if len(found) == 1 else found for name, found in value.properties.items()}
        value = ({"@type": value.type} if value.type else {}) | properties
    if isinstance(value, dict):
        return {well_formed(name): _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, str):
        return well_formed(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _things(values: Any) -> Iterator[dict[str, Any]]:
    """The things that the page is about, and not those that they mention, such as comments."""
    for value in _as_list(values):
        if isinstance(value, list):
            yield from _things(value)
        elif isinstance(value, dict):
            yield value
            yield from _things([value.get("@graph"), value.get("mainEntity")])


def _authors(thing: dict[str, Any], things: list[dict[str, Any]]) -> str:
    names = []
    for author in _as_list(thing.get("author"))[:100]:
        if isinstance(author, dict) and "name" not in author and "@id" in author:
            author = next((other for other in things if other.get("@id") == author["@id"] and "name" in other), author)
        names.append(author.get("name") if isinstance(author, dict) else author)
    return ", ".join(
        html.unescape(name.strip()) for name in names if isinstance(name, str) and not name.startswith("http")
    )


def _first(candidates: Iterable[object]) -> str | None:
    return next(filter(None, (one_line(one[:_LONGEST]) for one in candidates if isinstance(one, str))), None)


def _iso_date(text: object) -> str | None:
    if not isinstance(text, str):
        return None
    text = re.sub(r"^(\d{4})/(\d\d)/(\d\d)", r"\1-\2-\3", text.strip())
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(text).isoformat()[: 10 if len(text) <= 10 else None]
    for form in ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()
    return text if re.fullmatch(r"\d{4}(-\d\d)?", text) else None


def _json_ld(tree: turbohtml.Document) -> Iterator[Any]:
    """As search engines read it: also with a raw line break in a string, or wrapped as a comment."""
    for script in tree.select('script[type*="ld+json" i]'):
        if (start := re.search(r"\{|(?<!<!)(?<!CDATA)\[", script.text)) is not None:
            with suppress(ValueError, RecursionError):
                yield json.JSONDecoder(strict=False).raw_decode(script.text, start.start())[0]


def metadata_of(tree: turbohtml.Document) -> dict[str, Any]:
    metas: dict[str, str] = {}
    for meta in tree.select("meta[content]"):
        metas.setdefault((meta.attr("name") or meta.attr("property") or "").strip().lower(), meta.attr("content") or "")
    found = tree.structured_data()
    kinds = {
        "json_ld": list(_json_ld(tree)),
        "microdata": found.microdata,
        "rdfa": found.rdfa,
        "opengraph": dict(found.opengraph),
    }
    data = {name: _as_json(value) for name, value in kinds.items() if value}
    things = list(_things([data.get("json_ld"), data.get("microdata")]))
    things.sort(key=lambda thing: not re.search("Article|Posting", str(thing.get("@type"))))
    things = [thing for thing in things if not re.search("Comment|Review$", str(thing.get("@type")))]
    bylines = [one.text for one in tree.select("a[rel~=author], .byline .author, .p-author")[:1]]
    times = [
        one.attr("datetime")
        for one in tree.select("time[pubdate], time.published, time.dt-published, article time")[:1]
    ]
    named = [name for name in map(metas.get, _AUTHOR_METAS) if name and not name.startswith("http")]
    dates = [*(thing.get("datePublished") for thing in things), *map(metas.get, _DATE_METAS), *times]
    descriptions = [metas.get("description"), metas.get("og:description"), *(one.get("description") for one in things)]
    return {
        "description": _first(descriptions),
        "author": _first([*(_authors(thing, things) for thing in things), *named, *bylines]),
        "published": _first(map(_iso_date, dates)),
        "structured_data": data or None,
    }
