"""Writing a report, in any of its formats."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from pickytui.results.export import RECORD_FORMATS, WRITERS, Formats
from pickytui.results.formats.tables import write_table
from pickytui.results.output import replacing
from pickytui.results.records import Record
from pickytui.results.reports.kinds import REPORTS, report_named
from pickytui.results.reports.page import write_page
from pickytui.store.crawl import Crawl
from pickytui.util.progress import Progress, no_progress

FORMATS: Formats = {"table": (".txt",), **RECORD_FORMATS, "html": (".html", ".htm")}


def write_report(
    crawl: Crawl, kind: str, target: Path | BinaryIO, format_: str, where: str = "", progress: Progress = no_progress
) -> tuple[int, int]:
    """The kind "html" is all of them on one page. Returns the number of rows, and of those that are problems."""
    count = problems = 0

    def rows(name: str) -> Iterator[Record]:
        nonlocal count, problems
        for record in REPORTS[name].rows(crawl, where, progress):
            count += 1
            if (kind != "html" or name == "broken") and REPORTS[name].is_problem(record):
                problems += 1
            yield {field: record[field] for field in REPORTS[name].fields}

    report = None if kind == "html" else report_named(kind)
    with replacing(target) if isinstance(target, Path) else nullcontext(target) as out:
        if report is None or format_ == "html":
            write_page(crawl, {name: rows(name) for name in ([kind] if report else REPORTS)}, out)
        elif format_ == "table":
            write_table(rows(kind), {name: report.fields[name] for name in report.shown.split()}, out)
        else:
            WRITERS[format_](rows(kind), report.fields, out)
    return count, problems
