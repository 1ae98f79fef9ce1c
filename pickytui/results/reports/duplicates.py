"""Pages with the same bytes, and pages whose texts share most of their runs of words.

MinHash proposes the pairs, at 100 bytes of memory a page, and the texts themselves confirm them.
"""

from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from zlib import crc32

from pickytui.results.export.records import Record
from pickytui.results.reports.context import ReportContext
from pickytui.rules import phrases
from pickytui.store import queries

NEAR = 0.8
_RUN = 3
_FEWEST_WORDS = 20
_BANDS, _ROWS = 16, 4  # A pair that is just NEAR shares a band in all but 2 of 10,000 cases.


def _runs(text: str) -> Any:
    """The distinct hashes of a text's runs of words; none for a text too short to judge."""
    import numpy as np

    words = phrases.words(phrases.tidy(text[:200_000])).encode().split()
    hashes = np.fromiter(map(crc32, words if len(words) >= _FEWEST_WORDS else ()), np.uint64)
    runs = np.zeros(max(len(hashes) - _RUN + 1, 0), np.uint64)
    for place in range(_RUN):
        runs = runs * np.uint64(0x9E3779B97F4A7C15) + hashes[place : place + len(runs)]
    return np.unique(runs)


def duplicates(asked: ReportContext) -> Iterator[Record]:
    import numpy as np

    crawl, where, progress = asked.crawl, asked.where, asked.progress
    randoms = np.random.default_rng(0).integers(0, 1 << 63, (_BANDS * _ROWS, 1), np.uint64)
    multipliers = randoms * np.uint64(2) + np.uint64(1)  # Odd, so that each permutes the hashes.
    ids, bands, pages = array("q"), bytearray(), crawl.urls("state:fetched").filtered(where)
    total = pages.count()
    for done, row in enumerate(pages):
        progress("comparing", done, total)
        if row.duplicate_of:
            yield {
                "url": row.url,
                "kind": "exact",
                "similarity": 1.0,
                "duplicate_of": queries.url(crawl.db, row.duplicate_of).url,
            }
        elif len(runs := _runs(crawl.text(row))):
            smallest = (multipliers * runs).min(axis=1) >> np.uint64(24)
            bands += smallest.reshape(_BANDS, _ROWS).sum(axis=1).astype(np.uint32).tobytes()
            ids.append(row.id)
    earliest = np.frombuffer(bands, np.uint32).reshape(-1, _BANDS)
    for band in earliest.T:  # Each hash gives way to the place of the first page that has it.
        _, first, places = np.unique(band, return_index=True, return_inverse=True)
        band[:] = first[places]

    runs_at = lru_cache(200)(lambda place: _runs(crawl.text(queries.url(crawl.db, ids[place]))))
    for place, others in enumerate(earliest):
        progress("confirming", place, len(ids))
        for other in sorted(set(others.tolist()) - {place}):
            ours, theirs = runs_at(place), runs_at(other)
            shared = len(np.intersect1d(ours, theirs, assume_unique=True))
            if (similarity := shared / max(len(ours) + len(theirs) - shared, 1)) >= NEAR:
                url, original = (queries.url(crawl.db, ids[one]).url for one in (place, other))
                yield {"url": url, "kind": "near", "similarity": round(similarity, 3), "duplicate_of": original}
                break
