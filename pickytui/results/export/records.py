"""A crawl as plain records: one for each URL, for each match of --each, or for each item."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pickytui.config.selectors import Columns, is_typed, names_in
from pickytui.model.filters import moment_of
from pickytui.model.urls import WEB
from pickytui.model.values import FIELDS, METADATA_FIELDS
from pickytui.results.export.field_types import with_types
from pickytui.results.export.selection import Selection
from pickytui.results.export.updates import Keys, Ledger, updates
from pickytui.store import queries
from pickytui.store.queries.changes import copies_of_changed, history, history_of
from pickytui.store.queries.rows import UrlRow
from pickytui.store.search.ranks import update_ranks
from pickytui.util.text import printable_lines
from pickytui.util.units import iso_time

if TYPE_CHECKING:
    from pickytui.content.derived.page import Derived

Record = dict[str, Any]
_BATCH, _BATCH_WITH_CONTENT = 200, 20


class Table(NamedTuple):
    fields: dict[str, type]
    records: Iterator[Record]
    noun: str  # What a record stands for.


def table_of(selection: Selection, *, nested: bool) -> Table:
    """With `nested`, the format takes any JSON, so it gets the links and needs no fields beforehand."""
    options = selection.options
    if options.items:
        return _items(selection, nested=nested)
    if options.each:
        table, entries = _matches(selection, options.each), options.extract or selection.crawl.settings().extract
        return table if nested else _typed(table, entries or [f"text={options.each}"], selection)
    fields = dict(FIELDS)
    own = dict.fromkeys(names_in((*selection.crawl.settings().extract, *options.extract)), str)
    fields |= own | {name: str for name in ("text", "content", "markdown") if getattr(options, name)}
    fields |= (METADATA_FIELDS if options.metadata else {}) | ({"links": list} if nested else {})
    db = selection.crawl.db
    fields |= {"change": str} if nested or history(db).first(1) or queries.changed(db).first(1) else {}
    fields |= ({"rendered": bool} if nested or selection.crawl.settings().may_render else {}) | own
    fields |= {"deleted": bool} if selection.urls.since else {}
    table = Table(fields, _urls(selection, fields), "URL")
    return table if nested else _typed(table, (*selection.crawl.settings().extract, *options.extract), selection)


def _plain_record(row: UrlRow, addresses: dict[int | None, str]) -> Record:
    return {name: getattr(row, name, None) for name in FIELDS} | {
        "reason": str(row.cause) if row.reason else None,
        "reason_code": row.reason,
        "robots_rule": row.detail if row.reason == "robots" else row.rule,
        "parent": addresses.get(row.parent_id),
        "duplicate_of": addresses.get(row.duplicate_of),
        "noindex": bool(row.noindex),
        "seconds": row.seconds and round(row.seconds, 4),
        "fetched_at": iso_time(row.fetched_at),
        "tried_at": iso_time(row.tried_at),
        "last_error": str(row.last_error) if row.error else None,
        "found_at": iso_time(row.found_at),
    }


def _is_given(row: UrlRow) -> bool:
    """Whether an index would hold it."""
    return row.has_page and not (row.noindex or row.duplicate_of)


def _keys_of(by_bytes: bool, rows: Iterable[UrlRow], _ledger: Ledger | None = None) -> Iterator[tuple[UrlRow, Keys]]:
    """The history tells of a page's text. Its main content and its Markdown also depend on its markup."""
    return ((row, Keys(0, row.id if _is_given(row) else None, (row.digest or 0) * by_bytes)) for row in rows)


def _rows(selection: Selection, deleted: set[int]) -> Iterator[UrlRow]:
    """With --since, `deleted` gets the ids of those that have left, and nothing of their pages is given."""
    db, options = selection.crawl.db, selection.options
    reads_markup = options.content or options.markdown or options.metadata
    kind, keys_of = ("rows", reads_markup), partial(_keys_of, reads_markup)
    keeps_ledger = options.text or reads_markup or options.purpose
    if not selection.urls.since:
        ledger = Ledger(selection, kind) if keeps_ledger else None
        for row, keys in keys_of(selection):
            if ledger and keys.twin_key:
                ledger.note(row.id, keys)
            yield row
        if ledger:
            ledger.close()
        return
    if keeps_ledger:
        rows = updates(selection, kind, keys_of)
    else:
        ids = copies_of_changed(db, min(moment_of(value, db.now()) for value in selection.urls.since))
        copies = [
            row for row in queries.with_ids(db, selection.urls.of_all_time(), ids) if not selection.urls.find(row.id)
        ]
        rows = ((row, _is_given(row)) for row in chain(selection, copies))
    for row, is_given in rows:
        if not is_given:
            deleted.add(row.id)
        is_reserved = options.purpose and row.id in selection.reservations.left_out
        bare = row._replace(page_id=None, title=None if is_reserved else row.title)
        yield row if is_given or not keeps_ledger else bare


def _with_derived(selection: Selection, rows: Iterable[UrlRow]) -> "Iterator[tuple[UrlRow, Derived | None]]":
    options, crawl = selection.options, selection.crawl
    # A column that was added to the crawl later is taken from the bodies, like one that is given now.
    later = [entry for entry in crawl.settings().extract if queries.lacks_column(crawl.db, names_in([entry])[0])]
    if not (options.content or options.markdown or options.metadata or options.extract or later):
        return ((row, None) for row in rows)
    from pickytui.content.derived.page import Wanted

    wanted = Wanted(
        options.content or options.markdown, options.markdown, None, options.metadata, (*later, *options.extract)
    )._replace(link_targets=options.link_targets)
    return selection.extractor.derive(rows, wanted)


def _urls(selection: Selection, fields: dict[str, type]) -> Iterator[Record]:
    crawl, options = selection.crawl, selection.options
    update_ranks(crawl.db, selection.progress)
    deleted: set[int] = set()
    stored_names, pairs = names_in(crawl.settings().extract), _with_derived(selection, _rows(selection, deleted))
    has_history = bool(history(crawl.db).first(1))
    bodies_given: set[int | None] = set()
    while batch := list(islice(pairs, _BATCH_WITH_CONTENT if options.content or options.markdown else _BATCH)):
        rows = [row for row, _ in batch]
        addresses = queries.addresses(crawl.db, [id_ for row in rows for id_ in (row.parent_id, row.duplicate_of)])
        links = queries.links_from(crawl.db, rows) if fields.get("links") is list else None
        stored = queries.columns_of(crawl.db, rows) if stored_names else {}
        renderings = queries.renderings_of(crawl.db, rows)
        kinds = (
            {one.url_id: one.change for one in history_of(crawl.db, [row.id for row in rows])} if has_history else {}
        )
        for row, derived in batch:
            record = _plain_record(row, addresses)
            record["change"] = kinds.get(row.id, row.change)
            record["rendered"] = row.page_id in renderings and renderings[row.page_id].rendered
            if options.text:
                record["text"] = (row.page_id and printable_lines(crawl.text(row))) or None
            if links is not None:
                record["links"] = [url for url in links.get(row.page_id, ()) if url.startswith(WEB)]
            columns: Columns = {name: stored.get(row.page_id, {}).get(name) for name in stored_names}
            if derived:
                is_copy = row.duplicate_of is not None and row.digest in bodies_given
                if options.markdown:
                    bodies_given.add(row.digest)
                record |= {
                    "content": derived.content or None,
                    "markdown": None if is_copy else derived.markdown or None,
                }
                record |= derived.metadata
                columns |= dict.fromkeys(names_in(options.extract)) | derived.columns
            if row.id in deleted:
                record |= dict.fromkeys(("text", "content", "markdown"), "")
            record |= {"deleted": row.id in deleted} | columns
            yield {name: record.get(name) for name in fields}


def _matches(selection: Selection, each: str) -> Table:
    from pickytui.content.derived.page import Wanted

    entries = selection.options.extract or selection.crawl.settings().extract
    pairs = selection.extractor.derive(selection, Wanted(extract=entries, each=each))
    records = ({"url": row.url} | match for row, derived in pairs for match in derived.matches)
    return Table(dict.fromkeys(["url", *(names_in(entries) or ["text"])], str), records, "row")


def _typed(table: Table, entries: Iterable[str], selection: Selection) -> Table:
    if not (names := names_in(filter(is_typed, entries))):
        return table
    types, records = with_types(table.records, names, selection.notes)
    return Table(table.fields | types, records, table.noun)


def _stored_items(selection: Selection) -> Iterator[Record]:
    db = selection.crawl.db
    selection.urls = queries.with_items(db, selection.urls)
    if not selection.urls.first(1):
        selection.notes.append("there are no items; they are what a visit hook returns or yields")
    return ({"url": row.url} | item for row in selection for item in queries.items_of(db, row))


def _items(selection: Selection, *, nested: bool) -> Table:
    if selection.options.hooks:
        from pickytui.results.export.stored_pages import items_by_hook

        items = items_by_hook(selection, selection.options.hooks)
    else:
        items = _stored_items(selection)
    if nested:
        return Table({}, items, "item")
    types, items = with_types(items, None, selection.notes)
    return Table({"url": str} | types, items, "item")
