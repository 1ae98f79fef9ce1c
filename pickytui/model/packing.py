"""How text and links are compressed for the crawl file: Zstandard over UTF-8."""

import json
import re
import sys
import threading
from collections.abc import Iterator
from typing import NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Links", "distinct", "pack", "pack_links", "unpack", "unpack_ids", "unpack_links", "zstd"]

_local = threading.local()
_FRAGMENT = re.compile("#[^\0]*")
_FAST: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.min_match: 7}
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(data: bytes) -> bytes:
    if not hasattr(_local, "compressor"):  # Making one costs as much as using it.
        _local.compressor = zstd.ZstdCompressor(options=_FAST)
    packed: bytes = _local.compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
    return packed


def unpack(packed: bytes | None) -> bytes:
    return zstd.decompress(packed) if packed else b""


class Links(NamedTuple):
    """A page's links. `hrefs` and `texts` run in step, an entry for each anchor as it was written."""

    urls: list[str]
    hrefs: list[str]
    texts: list[str]
    numbers: list[int | None]  # For each of `distinct(hrefs)`, its place among the `urls`.
    ids: list[str] | None

    def anchors(self) -> Iterator[tuple[str, str, str]]:
        """Each anchor that leads somewhere: its URL, its href and its text."""
        numbers = dict(zip(distinct(self.hrefs), self.numbers, strict=False))
        for href, text in zip(self.hrefs, self.texts, strict=True):
            if (number := numbers.get(href.partition("#")[0])) is not None:
                yield self.urls[number], href, text


def _joined(texts: list[str]) -> str:
    joined = "\0".join(texts)
    return joined if joined.count("\0") < len(texts) else "\0".join(text.replace("\0", "") for text in texts)


def distinct(hrefs: list[str]) -> list[str]:
    """Each href once, without its fragment."""
    return list(dict.fromkeys(_FRAGMENT.sub("", _joined(hrefs)).split("\0"))) if hrefs else []


def pack_links(links: Links) -> bytes:
    """A line of JSON with the lengths, then all the strings with NULs between: several times faster than all JSON."""
    head = _encode([len(links.urls), len(links.hrefs), links.numbers, links.ids is not None])
    strings = _joined([*links.urls, *links.hrefs, *links.texts, *(links.ids or ())])
    return pack(f"{head}\n{strings}".encode(errors="replace"))


def unpack_ids(packed: bytes | None) -> list[str] | None:
    """Only the `ids` of `unpack_links`."""
    head, _, rest = unpack(packed).partition(b"\n")
    if not head.endswith(b"true]"):
        return None
    urls, anchors = map(int, head[1:].split(b",", 2)[:2])
    return [one.decode() for one in rest.split(b"\0")[urls + 2 * anchors :]]


def unpack_links(packed: bytes | None) -> Links:
    if not packed:
        return Links([], [], [], [], None)
    head, _, rest = unpack(packed).decode().partition("\n")
    urls, anchors, numbers, has_ids = json.loads(head)
    strings, texts = rest.split("\0"), urls + anchors
    ids = strings[texts + anchors :] if has_ids else None
    return Links(strings[:urls], strings[urls:texts], strings[texts : texts + anchors], numbers, ids)
