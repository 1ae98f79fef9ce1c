"""The links between pages, without what sitemaps mention. They wait in a file; memory holds a few numbers a page."""

import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_LINKS_AT_ONCE = 1 << 19
_MOST_REDIRECTS = 20
UNREACHED = 1 << 30


class LinkGraph:
    def __init__(self) -> None:
        self._keys = array("q")  # Of the pages, in the order added.
        self._counts = array("q")  # Of each one's links.
        self._spill = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._spill.close()

    def add(self, key: int, links: "array[int]") -> None:
        self._keys.append(key)
        self._counts.append(len(links))
        links.tofile(self._spill)

    def measure(self, seeds: Iterable[int], redirects: Mapping[int, int]) -> tuple[Any, Any]:
        """For each page in the order added: its distance from a seed, and whether another page links to it."""
        import numpy as np

        places = {key: place for place, key in enumerate(self._keys)}
        for start in redirects:
            key = start
            for _ in range(_MOST_REDIRECTS):
                key = redirects.get(key, key)
            if key in places:
                places[start] = places[key]
        depths, is_linked = np.full(len(self._keys), UNREACHED, np.int32), np.zeros(len(self._keys), bool)
        depths[[places[key] for key in seeds if key in places]] = 0
        with tempfile.TemporaryFile() as edges:
            for sources, targets in self._edges(places):
                is_linked[targets] = True
                edges.write(np.column_stack([sources, targets]).astype(np.uint32).tobytes())
            before = None
            while before != (before := int(depths.sum(dtype=np.int64))):
                edges.seek(0)
                while data := edges.read(8 * _LINKS_AT_ONCE // 64):  # Small parts, so that a round gets far.
                    sources, targets = np.frombuffer(data, np.uint32).reshape(-1, 2).T
                    np.minimum.at(depths, targets, depths[sources] + 1)
        return depths, is_linked

    def _edges(self, places: Mapping[int, int]) -> Iterator[tuple[Any, Any]]:
        import numpy as np

        keys, values = np.fromiter(places, np.int64), np.fromiter(places.values(), np.int64)
        order, ends = keys.argsort(), np.cumsum(self._counts)
        keys, values, start = keys[order], values[order], 0
        self._spill.seek(0)
        while data := self._spill.read(8 * _LINKS_AT_ONCE):
            linked = np.frombuffer(data, np.int64)
            sources = np.searchsorted(ends, np.arange(start, start := start + len(linked)), side="right")
            found = np.minimum(np.searchsorted(keys, linked), len(keys) - 1)
            is_edge = (keys[found] == linked) & (values[found] != sources)
            yield sources[is_edge], values[found][is_edge]
