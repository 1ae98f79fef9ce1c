"""Reports on what has changed: by page, by cause, and what only seems to."""

import re
from collections.abc import Iterator
from itertools import groupby

from pickytui.model.changes import Change, by_cause
from pickytui.model.filters import moment_of
from pickytui.results.export.records import Record
from pickytui.results.reports.context import ReportContext
from pickytui.store import queries
from pickytui.store.queries.changes import history_of, recrawl_began
from pickytui.store.queries.rows import UrlRow
from pickytui.util.units import iso_time

_FEWEST_VISITS = 2


def _changed_pages(asked: ReportContext, *, of_all_time: bool = False) -> Iterator[tuple[UrlRow, list[Change]]]:
    """The changes of the filter's `since:`, or else of the latest recrawl or the whole watch."""
    db, urls = asked.crawl.db, asked.crawl.urls(asked.where)
    moments = [
        moment_of(term.values[0], db.now())
        for term in urls.terms(asked.where)
        if term.field == "since" and not term.negated
    ]
    since = max(moments, default=0 if of_all_time else recrawl_began(db))
    for batch in (urls if moments else queries.changed(db).filtered(asked.where)).batches(200):
        found = sorted(history_of(db, [row.id for row in batch], since), key=lambda change: change.url_id)
        by_id = {id_: list(changes) for id_, changes in groupby(found, lambda change: change.url_id)}
        yield from ((row, by_id.get(row.id, [])) for row in batch)


def changes(asked: ReportContext) -> Iterator[Record]:
    """A page that was new in that time is new, whatever followed, unless it is gone again."""
    for row, its_changes in _changed_pages(asked):
        kinds = [change.change for change in its_changes] or [row.change or ""]
        yield {
            "url": row.url,
            "change": "new" if kinds[0] == "new" and kinds[-1] != "gone" else kinds[-1],
            "status": row.status,
            "title": row.title,
            "fields": list(dict.fromkeys(name for change in its_changes for name in change.fields)),
            "at": iso_time(its_changes[-1].at if its_changes else row.fetched_at),
        }


def edits(asked: ReportContext) -> Iterator[Record]:
    found = (change for _, its_changes in _changed_pages(asked) for change in its_changes)
    return iter(by_cause(change for change in found if change.change == "changed" and not change.is_minor))


def _flags_for(change: Change) -> dict[tuple[str, str], str]:
    """For each edit of the text, the flag and the value that would leave it out, with the edit as an example."""
    flags = {}
    for edit in change.edits:
        parts = re.split(r"\d+", edit.added)
        if edit.selector:
            flags["--ignore-changes", edit.selector] = edit.added
        elif parts[1:] and parts == re.split(r"\d+", edit.removed) and len(edit.added) < 200:
            flags["--ignore-text", r"\d+".join(map(re.escape, parts)).replace("\\ ", " ")] = edit.added
    return flags


def noise(asked: ReportContext) -> Iterator[Record]:
    """Blocks that differed at each of a page's latest visits."""
    found: dict[tuple[str, str], Record] = {}
    for row, its_changes in _changed_pages(asked, of_all_time=True):
        latest = its_changes[-_FEWEST_VISITS - 1 :]
        visits = [change.before_at for change in latest[1:]] + [row.fetched_at]
        if len(latest) >= _FEWEST_VISITS and visits == [change.at for change in latest]:
            last, *earlier = map(_flags_for, reversed(latest))
            for key in (key for key in last if all(key in flags for flags in earlier)):
                record = {"flag": key[0], "value": key[1], "pages": 0, "text": last[key], "example": row.url}
                found.setdefault(key, record)["pages"] += 1
    return iter(sorted(found.values(), key=lambda record: -record["pages"]))
