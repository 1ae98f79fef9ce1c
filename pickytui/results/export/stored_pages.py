"""Stored pages as hooks get them, so that a hook can run again with no request."""

import inspect
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from multidict import CIMultiDict, CIMultiDictProxy

from pickytui.hooks.concurrency import start_on_helper_loop
from pickytui.hooks.items import item_lines
from pickytui.hooks.page import Page
from pickytui.hooks.runner import Hooks, describe
from pickytui.model.compression import pack, unpack
from pickytui.model.urls import without_post_mark
from pickytui.model.values import ParsedPage, UrlFlag
from pickytui.results.export.selection import Selection
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural


def _page_of(selection: Selection, row: UrlRow) -> Page:
    crawl, db, extractor = selection.crawl, selection.crawl.db, selection.extractor
    stored = queries.stored_body(db, row)
    body = unpack(stored.packed) if stored.packed else b"".join(queries.body_in_pieces(db, row) or ())
    extractor.shortfalls.without_body += bool(row.size) and not body
    headers = CIMultiDictProxy(CIMultiDict(line.partition(": ")[::2] for line in stored.headers.split("\n") if line))
    parsed = ParsedPage(
        row.title,
        queries.links_from(db, [row]).get(row.page_id, []),
        language=row.language,
        columns=queries.columns_of(db, [row]).get(row.page_id),
        noindex=bool(row.noindex),
        packed_text=pack(crawl.text(row).encode(errors="replace")),
        shortfall=row.cause,
    )
    errand = queries.errand_of(db, row) if row.flags & UrlFlag.HAS_ERRAND else None
    answer = (without_post_mark(row.url), row.status or 0, row.content_type or "", row.depth, headers, body)
    choices = (extractor.choices[:2], partial(extractor.shared_on, row.host_id or 0))
    return Page(*answer, stored.charset, parsed, *choices, meta=json.loads(errand.meta or "{}") if errand else {})


def stored_pages(selection: Selection) -> Iterator[tuple[UrlRow, Page]]:
    rows = (row for row in selection if row.has_page and not row.flags & UrlFlag.SITEMAP)
    return ((row, _page_of(selection, row)) for row in rows)


async def _finished(given: Any) -> object:
    return [item async for item in given] if inspect.isasyncgen(given) else await given


def items_by_hook(selection: Selection, hooks: Hooks) -> Iterator[dict[str, Any]]:
    """An exception in the hook costs that page's items, as in a crawl."""
    assert hooks.visit is not None
    first_failure = ""
    for row, page in stored_pages(selection):
        try:
            given = hooks.visit(page)
            if inspect.isawaitable(given) or inspect.isasyncgen(given):
                given = start_on_helper_loop(_finished(given)).result()
            lines = item_lines(given) or ""
        except (Exception, SystemExit) as error:
            selection.failures += 1
            first_failure = first_failure or f"{row.url}: {describe(error, hooks.name)}"
        else:
            yield from ({"url": row.url} | json.loads(line) for line in lines.splitlines())
    if first_failure:
        selection.notes.append(f"visit failed on {plural(selection.failures, 'page')}, such as {first_failure}")
