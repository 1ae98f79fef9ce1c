"""A page's links, each with its kind, and how they are stored."""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from pickytui.model.compression import pack, unpack

_FRAGMENT = re.compile("#[^\0]*")
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LinkKind(StrEnum):
    """What a link is, and so what its text holds. The letters are stored."""

    ANCHOR = "a"  # Also a frame, a refresh or a redirect. Its text is what it says.
    CANONICAL = "c"
    ALTERNATE = "h"  # A translation. Its text is the hreflang.
    NEXT = "n"
    PREVIOUS = "p"
    FEED = "f"
    ENTRY = "e"  # Of a sitemap or a feed. Its text is the date, as written.
    IMAGE = "i"  # Its text is the alt.
    ASSET = "s"  # Any other file that the page loads. Its text names what loads it: "<script>", "CSS".


#: The page loads these, and does not lead to them.
LOADED = (LinkKind.IMAGE, LinkKind.ASSET)
#: These name another version of the page.
RELATED = (LinkKind.CANONICAL, LinkKind.ALTERNATE)
_LABELS: dict[str, str] = {
    LinkKind.CANONICAL: "rel=canonical",
    LinkKind.ALTERNATE: "hreflang={}",
    LinkKind.NEXT: "rel=next",
    LinkKind.PREVIOUS: "rel=prev",
    LinkKind.FEED: "rel=alternate",
}

#: A link as a parser finds it: its href as written, its text and its kind. A plain tuple, since there are so many.
Written = tuple[str, str, LinkKind]


def label_of(text: str, kind: str) -> str:
    """What to show as a link's text."""
    if kind == LinkKind.ENTRY:
        return text and f"date={text}"
    return _LABELS[kind].format(text) if kind in _LABELS else text


def needs_no_page(url: str, href: str, text: str, kind: str) -> bool:
    """Whether a link loads an image, a script, a style or the like, for which a page will not do."""
    may_be_page = text in ("<object>", "<embed>") or (text == "<link>" and url.endswith(("/", ".html")))
    return kind in LOADED and not may_be_page and not href.startswith("#")


class Links(NamedTuple):
    """A page's links. `hrefs`, `texts` and `kinds` run in step, an entry for each anchor as it was written."""

    urls: list[str]
    hrefs: list[str]
    texts: list[str]
    kinds: str  # The letters of `LinkKind`.
    numbers: list[int | None]  # For each of `distinct(hrefs)`, its place among the `urls`.
    ids: list[str] | None

    def anchors(self) -> Iterator[tuple[str, str, str, str]]:
        """Each anchor that leads somewhere: its URL, its href, its text and its kind."""
        numbers = dict(zip(distinct(self.hrefs), self.numbers, strict=False))
        for href, text, kind in zip(self.hrefs, self.texts, self.kinds, strict=True):
            if (number := numbers.get(href.partition("#")[0])) is not None:
                yield self.urls[number], href, text, kind


def _joined(texts: list[str]) -> str:
    joined = "\0".join(texts)
    return joined if joined.count("\0") < len(texts) else "\0".join(text.replace("\0", "") for text in texts)


def distinct(hrefs: list[str]) -> list[str]:
    """Each href once, without its fragment."""
    return list(dict.fromkeys(_FRAGMENT.sub("", _joined(hrefs)).split("\0"))) if hrefs else []


def pack_links(links: Links) -> bytes:
    """A line of JSON with the lengths, then all the strings with NULs between: several times faster than all JSON."""
    head = _encode([len(links.urls), len(links.hrefs), links.kinds, links.numbers, links.ids is not None])
    strings = _joined([*links.urls, *links.hrefs, *links.texts, *(links.ids or ())])
    return pack(f"{head}\n{strings}".encode(errors="replace"))


def unpack_ids(packed: bytes | None) -> list[str] | None:
    """The `ids` of `unpack_links`, without the cost of the rest."""
    head, _, rest = unpack(packed).partition(b"\n")
    if not head.endswith(b"true]"):
        return None
    urls, anchors = map(int, head[1:].split(b",", 2)[:2])
    return [one.decode() for one in rest.split(b"\0")[urls + 2 * anchors :]]


def unpack_links(packed: bytes | None) -> Links:
    if not packed:
        return Links([], [], [], "", [], None)
    head, _, rest = unpack(packed).decode().partition("\n")
    urls, anchors, kinds, numbers, has_ids = json.loads(head)
    strings, texts = rest.split("\0"), urls + anchors
    ids = strings[texts + anchors :] if has_ids else None
    return Links(strings[:urls], strings[urls:texts], strings[texts : texts + anchors], kinds, numbers, ids)
