"""A crawl's URLs as plain records. These fields are what every export holds."""

from collections.abc import Iterator
from typing import Any

from pickytui.store.crawl import Crawl
from pickytui.store.listing import Listing
from pickytui.store.rows import UrlRow
from pickytui.units import iso_time
from pickytui.urls import WEB

Record = dict[str, Any]

#: Each field with its type. Any may be None.
FIELDS: dict[str, type] = {
    "url": str,
    "state": str,
    "status": int,
    "reason": str,
    "depth": int,
    "parent": str,
    "content_type": str,
    "size": int,
    "title": str,
    "language": str,
    "redirect_to": str,
    "fetched_at": str,
    "reason_code": str,
    "robots_rule": str,
    "canonical": str,
    "duplicate_of": str,
    "noindex": bool,
    "inlinks": int,
    "rank": float,
    "attempts": int,
    "seconds": float,
    "found_at": str,
}


def records(crawl: Crawl, urls: Listing[UrlRow], *, links: bool) -> Iterator[Record]:
    for batch in urls.batches(200 if links else 1000):
        named = crawl.addresses(id_ for row in batch for id_ in (row.parent_id, row.duplicate_of))
        found = crawl.links_from(batch) if links else {}
        for row in batch:
            record = {name: getattr(row, name, None) for name in FIELDS}
            record |= {
                "reason": str(row.cause) if row.reason else None,
                "reason_code": row.reason,
                "robots_rule": row.detail if row.reason == "robots" else row.rule,
                "parent": named.get(row.parent_id),
                "duplicate_of": named.get(row.duplicate_of),
                "noindex": bool(row.noindex),
                "seconds": row.seconds and round(row.seconds, 4),
                "fetched_at": iso_time(row.fetched_at),
                "found_at": iso_time(row.found_at),
            }
            if links:
                record["links"] = [url for url in found.get(row.page_id, ()) if url.startswith(WEB)]
            yield record
