"""A crawl's URLs as plain records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pickytui.config.selectors import names_in
from pickytui.model.urls import WEB
from pickytui.model.values import FIELDS
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable_lines
from pickytui.util.units import iso_time

Record = dict[str, Any]


def fields_of(crawl: Crawl, *, links: bool, text: bool) -> dict[str, type]:
    fields = FIELDS | dict.fromkeys(names_in(crawl.settings().extract), str)
    return fields | ({"text": str} if text else {}) | ({"links": list} if links else {})


def records(crawl: Crawl, batches: Iterable[list[UrlRow]], fields: Mapping[str, type]) -> Iterator[Record]:
    extracted = [name for name in fields if name not in (*FIELDS, "text", "links")]
    for batch in batches:
        named = queries.addresses(crawl.db, [id_ for row in batch for id_ in (row.parent_id, row.duplicate_of)])
        found = queries.links_from(crawl.db, batch) if "links" in fields else {}
        columns = queries.columns_of(crawl.db, batch) if extracted else {}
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
            record |= {name: columns.get(row.page_id, {}).get(name) for name in extracted}
            if "text" in fields:
                record["text"] = (row.page_id and printable_lines(crawl.text(row))) or None
            if "links" in fields:
                record["links"] = [url for url in found.get(row.page_id, ()) if url.startswith(WEB)]
            yield record
