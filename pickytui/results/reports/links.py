"""Reports that follow links: what is broken, and what redirects."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from cachetools import LRUCache

from pickytui.content.links import MASKED_EMAIL
from pickytui.model.reasons import UNREACHED, Reason
from pickytui.model.urls import WEB, split
from pickytui.results.records import Record
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress
from pickytui.util.text import one_line, printable

_REMEMBERED = 50_000
_NAMES_REMEMBERED = 8_000_000
_MOST_NAMES = 1_000_000  # Of one page.
#: The link may well work for a person, whatever the crawler got.
_NOT_BROKEN = (Reason.UNREADABLE, Reason.HOOK, Reason.INTERNAL, Reason.CHALLENGE, Reason.PAYMENT, Reason.LOGIN)
_LOCATION_WITH_FRAGMENT = re.compile(r"^location:.*#", re.I | re.M)
_FORGE_PREFIX = "user-content-"  # A code forge puts this before the ids in a README, and its script makes up for it.


class _Target(NamedTuple):
    """Where a link ends, after any redirects."""

    row: UrlRow
    trouble: str | None
    shown: bool  # Whether the filter lets it through.
    keeps_fragment: bool  # No redirect on the way brings a fragment of its own.


def _holds(ordered: Sequence[int], value: int) -> bool:
    place = bisect_left(ordered, value)
    return place < len(ordered) and ordered[place] == value


class _Targets:
    def __init__(self, crawl: Crawl, where: str) -> None:
        self._crawl, self._filtered = crawl, crawl.urls(where) if where else None
        self._known = LRUCache[str, _Target](_REMEMBERED)
        self._down = queries.held_origins(crawl.db, UNREACHED)
        self._names = LRUCache[int, Sequence[int] | None](_NAMES_REMEMBERED, lambda names: len(names or ()) + 20)

    def of(self, urls: set[str]) -> dict[str, _Target]:
        targets = {url: target for url in urls if (target := self._known.get(url))}
        for url, row in queries.rows_at(self._crawl.db, urls - targets.keys()).items():
            *redirects, end = queries.redirects_from(self._crawl.db, row)
            keeps = not any(_LOCATION_WITH_FRAGMENT.search(queries.headers(self._crawl.db, hop)) for hop in redirects)
            shown = self._filtered is None or any(self._filtered.find(one.id) for one in (row, end))
            targets[url] = self._known[url] = _Target(end, self._trouble(end), shown, keeps)
        return targets

    def _fragment_names(self, row: UrlRow) -> Sequence[int] | None:
        """Their hashes, in order. So those of very many pages fit in memory, and a page is unpacked only once."""
        if row.id not in self._names:
            names = queries.fragment_names(self._crawl.db, row)
            self._names[row.id] = None if names is None else array("q", sorted(map(hash, names[:_MOST_NAMES])))
        return self._names[row.id]

    def _trouble(self, row: UrlRow) -> str | None:
        if row.reason in _NOT_BROKEN or row.url.endswith(MASKED_EMAIL):
            return None
        if row.state == "failed" or row.reason in (Reason.INVALID, Reason.REDIRECTS):
            return str(row.cause)
        return self._down.get(split(row.url)[0]) if row.state == "queued" and row.url.startswith(WEB) else None

    def lacks(self, row: UrlRow, fragment: str) -> bool:
        """By the HTML standard's rules. Routes and text directives, which no element answers to, pass."""
        fragment = fragment.partition(":~:")[0]
        if not fragment or fragment.lower() == "top" or fragment[0] in "!/" or len(fragment) >= 200:
            return False
        names = self._fragment_names(row) if row.page_id else None
        decoded = unquote(fragment)
        spellings = (fragment, decoded, _FORGE_PREFIX + decoded, _FORGE_PREFIX + decoded.lower())
        return names is not None and not any(_holds(names, hash(spelling)) for spelling in spellings)


def broken(crawl: Crawl, where: str, progress: Progress) -> Iterator[Record]:
    targets = _Targets(crawl, where)

    def record(source: str | None, url: str, text: str, target: _Target, reason: str) -> Record:
        final = target.row.url if target.row.url != url.partition("#")[0] else None
        values = (source, printable(url), one_line(text), target.row.status, reason, final)
        return dict(zip(("source", "url", "text", "status", "reason", "final_url"), values, strict=True))

    for seeds in queries.all_seeds(crawl.db).batches():
        known = targets.of(set(seeds))
        for url in seeds:
            if (seed := known.get(url)) and seed.trouble and seed.shown:
                yield record(None, url, "", seed, seed.trouble)
    sources = [crawl.urls("state:fetched,failed"), crawl.urls("reason:tested type:text/css")]
    total = sum(listing.count() for listing in sources)
    for done, page in enumerate(chain.from_iterable(sources)):
        progress("reading links", done, total)
        anchors = [] if page.redirect_to else queries.anchors(crawl.db, page)
        known, reported = targets.of({anchor.url for anchor in anchors}), set()
        for url, fragment, text in anchors:
            if (target := known.get(url)) is None:
                continue
            if target.trouble:
                if target.shown and url not in reported:
                    reported.add(url)
                    yield record(page.url, url, text, target, target.trouble)
            elif fragment and target.shown and target.keeps_fragment and targets.lacks(target.row, fragment):
                yield record(page.url, f"{url}#{fragment}", text, target, "no such #fragment in the page")


def redirects(crawl: Crawl, where: str, _progress: Progress) -> Iterator[Record]:
    for row in crawl.urls("status:3xx").filtered(where):
        if row.redirect_to:
            hops = queries.redirects_from(crawl.db, row)
            end = hops[-1]
            urls = [hop.url for hop in hops] + ([end.redirect_to] if end.redirect_to else [])
            yield {
                "url": row.url,
                "status": row.status,
                "hops": len(urls) - 1,
                "final_url": urls[-1],
                "final_status": end.status,
                "loop": end.reason == Reason.LOOP,
                "chain": " → ".join(urls),
            }
