"""Asking a stored crawl from Python."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pickytui.errors import UsageError
from pickytui.model.filters import with_since
from pickytui.results.audit.stored import urls_where
from pickytui.results.export import exporter
from pickytui.results.export import formats as export_formats
from pickytui.results.export.options import Options, read_options
from pickytui.results.export.records import table_of
from pickytui.results.export.selection import Selection
from pickytui.results.status.coverage import unread
from pickytui.results.status.folder import crawls_at
from pickytui.store.crawl import Crawl

if TYPE_CHECKING:
    from pickytui.hooks.page import Page
    from pickytui.hooks.runner import Visit

Stored = Crawl | str | os.PathLike[str]
_log = logging.getLogger("pickytui")


def _opened(db: Stored) -> AbstractContextManager[Crawl]:
    return nullcontext(db) if isinstance(db, Crawl) else Crawl(db)


def _options(given: Mapping[str, Any], visit: "Visit | None") -> Options:
    from pickytui.hooks.runner import Hooks

    return read_options(given, Hooks("a Python program", visit=visit) if visit else None)


def export(
    db: Stored,
    output: str | os.PathLike[str],
    *,
    format: str | None = None,
    where: str = "",
    since: object = None,
    visit: "Visit | None" = None,
    **options: Any,
) -> str:
    """Write a file or a folder as `pickytui export` does, with options named as its flags are."""
    format_, asked = export_formats.format_for(os.fspath(output), format), _options(options, visit)
    with _opened(db) as crawl:
        return str(exporter.export(crawl, Path(output), format_, urls_where(crawl, with_since(where, since)), asked))


def records(
    db: Stored, *, where: str = "", since: object = None, visit: "Visit | None" = None, **options: Any
) -> Iterator[dict[str, Any]]:
    """The rows of a JSONL export, one by one.

    for row in pickytui.records("site.sqlite", where="state:fetched", markdown=True):
        print(row["url"], row["markdown"])
    """
    asked = _options(options, visit)

    def rows() -> Iterator[dict[str, Any]]:
        with _opened(db) as crawl, Selection(crawl, urls_where(crawl, with_since(where, since)), asked) as selection:
            yield from table_of(selection, nested=True).records
            for remark in selection.remarks():
                _log.warning(remark)

    return rows()


def pages(db: Stored, *, where: str = "") -> "Iterator[Page]":
    """The stored pages as a crawl gave them, with no request. Their `follow` does nothing."""
    from pickytui.results.export.stored_pages import stored_pages

    with _opened(db) as crawl, Selection(crawl, urls_where(crawl, where), Options()) as selection:
        yield from (page for _, page in stored_pages(selection))
        for remark in selection.remarks():
            _log.warning(remark)


def search(
    db: Stored, words: str, *, ranked: bool = False, case: bool = False, where: str = "", limit: int | None = 10
) -> list[dict[str, Any]]:
    """The rows of `pickytui search`: the pages with exactly these words, or with `ranked` the best passages."""
    from pickytui.results.passages.search import search_passages
    from pickytui.results.search import search as search_exactly

    if ranked and case:
        raise UsageError("case is for an exact phrase, and cannot go with ranked")
    with _opened(db) as crawl:
        hits: Iterator[Any] = (
            search_passages(crawl, words, where=where)
            if ranked
            else search_exactly(crawl, words, case=case, where=where)
        )
        return [hit.record() for hit in islice(hits, limit or None)]


def report(
    db: Stored, kind: str, *, where: str = "", since: object = None, **settings: Any
) -> Iterator[dict[str, Any]]:
    """The rows of `pickytui report`. The settings are those of the audit: `skip_check`, `audit_limit` and `accept`."""
    from pickytui.results.reports.context import ReportContext
    from pickytui.results.reports.kinds import report_named
    from pickytui.results.reports.writer import records_of

    report_named(kind)

    def rows() -> Iterator[dict[str, Any]]:
        with _opened(db) as crawl, ReportContext(crawl, with_since(where, since), overrides=settings) as asked:
            yield from records_of(asked, kind)
            for gap in unread(crawl, crawl.status()):
                _log.warning("not read: %s", gap)
            for lack in asked.unchecked:
                _log.warning("not checked: %s", lack)

    return rows()


def html_report(
    db: Stored, output: str | os.PathLike[str], *, earlier: str | os.PathLike[str] | None = None, **settings: Any
) -> None:
    """Write the file of `pickytui report html`. With `earlier`, it says what has changed since that crawl."""
    from pickytui.results.reports.context import ReportContext
    from pickytui.results.reports.writer import write_report

    with _opened(db) as crawl, ReportContext(crawl, overrides=settings, earlier=earlier) as asked:
        write_report(asked, "html", Path(output), "html")


def compare(old: Stored, new: Stored) -> Iterator[dict[str, Any]]:
    """The rows of `pickytui compare`: `url`, `change` and `fields`."""
    from pickytui.results.crawl_diff import Comparison

    with _opened(old) as before, _opened(new) as after:
        yield from Comparison(before, after).differences()


def crawls(folder: str | os.PathLike[str] = ".") -> list[dict[str, Any]]:
    """The rows of `pickytui ls --json`."""
    return [one._asdict() for one in crawls_at(folder)]
