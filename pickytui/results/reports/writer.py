"""Writing a report, in any of its formats."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pickytui.errors import UsageError
from pickytui.results.audit.stored import Group
from pickytui.results.audit.text import EXAMPLES, write_groups
from pickytui.results.export.atom import write_atom
from pickytui.results.export.formats import TABLE_FORMATS, Format, Formats, write_records
from pickytui.results.export.records import Record
from pickytui.results.export.tables import write_table
from pickytui.results.output import writing_to
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.kinds import OF_AUDIT, REPORTS, report_named
from pickytui.results.reports.page import write_page

FORMATS: Formats = {
    **TABLE_FORMATS,
    "html": Format((".html", ".htm"), "One page with every report, and charts."),
    "atom": Format((".atom",), "A feed of changes."),
}


class Reported(NamedTuple):
    rows: int
    problems: int


def records_of(asked: ReportContext, kind: str) -> Iterator[Record]:
    report = report_named(kind)
    if kind not in OF_AUDIT:
        asked.prepare_filter()
    return ({field: record[field] for field in report.fields} for record in report.rows(asked))


def write_report(asked: ReportContext, kind: str, target: Path | BinaryIO, format_: str) -> Reported:
    """The kind "html" is all of them on one page."""
    count = problems = 0

    def rows(name: str) -> Iterator[Record]:
        nonlocal count, problems
        for record in records_of(asked, name):
            count += 1
            if (kind != "html" or name == "broken") and REPORTS[name].is_problem(record):
                problems += 1
            yield record

    def groups() -> Iterator[Group]:
        nonlocal count, problems
        for fix, findings in asked.audit.groups(asked.where):
            count, problems = count + 1, problems + (fix.severity == "error")
            yield fix, findings

    report = None if kind == "html" else report_named(kind)
    if format_ == "atom" and kind != "changes":
        raise UsageError("only the report of changes comes as a feed")
    if asked.earlier and not (kind == "html" or format_ == "html"):
        raise UsageError("--earlier is for the HTML report; pickytui compare gives the rows")
    with writing_to(target) as out:
        if report is None:
            plain = {name: rows(name) for name in REPORTS if name not in (*OF_AUDIT, "noise")}
            write_page(asked, asked.audit.groups(asked.where), plain, out)
        elif format_ == "atom":
            count = problems = write_atom(asked.crawl, asked.where, out)
        elif format_ == "html" and kind in OF_AUDIT:
            write_page(asked, groups(), {}, out)
        elif format_ == "html":
            write_page(asked, None, {kind: rows(kind)}, out)
        elif format_ == "table" and kind in OF_AUDIT:
            write_groups(groups(), out, None if kind == "audit" else EXAMPLES)
        elif format_ == "table":
            write_table(rows(kind), {name: report.fields[name] for name in report.shown.split()}, out)
        else:
            write_records(rows(kind), report.fields, format_, out)
    return Reported(count, problems)
