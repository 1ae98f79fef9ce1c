"""Every kind of report. The command line, the dashboard and the HTML report all follow from this."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pickytui.errors import UsageError
from pickytui.results.audit.stored import FINDING_FIELDS, FIX_FIELDS
from pickytui.results.export import left_out
from pickytui.results.export.records import Record
from pickytui.results.reports import changes, duplicates, links, tallies
from pickytui.results.reports.context import ReportContext
from pickytui.results.status.activity import HELD
from pickytui.util.text import did_you_mean, printable


class Report(NamedTuple):
    about: str
    rows: Callable[[ReportContext], Iterator[Record]]
    fields: dict[str, type]
    shown: str  # The fields that a person is shown.
    is_problem: Callable[[Record], bool] = lambda _record: True


def _is_error(record: Record) -> bool:
    return bool(record["severity"] == "error")


#: These come from the audit. The dashboard and the HTML report show them in a way of their own.
OF_AUDIT = ("audit", "fixes")
OF_CHANGES = ("changes", "edits", "noise")
REPORTS = {
    "broken": Report(
        "Links that lead nowhere, with the pages that hold them",
        links.broken,
        {"source": str, "url": str, "text": str, "status": int, "reason": str, "final_url": str},
        "url reason source text",
    ),
    "redirects": Report(
        "Redirects, with their chains and loops",
        links.redirects,
        {"url": str, "status": int, "hops": int, "final_url": str, "final_status": int, "loop": bool, "chain": str},
        "url hops loop final_status final_url",
        lambda record: bool(record["hops"] > 1 or record["loop"]),
    ),
    "duplicates": Report(
        "Pages that are the same as an earlier one, or nearly",
        duplicates.duplicates,
        {"url": str, "kind": str, "similarity": float, "duplicate_of": str},
        "url kind similarity duplicate_of",
    ),
    "hosts": Report(
        "Each host with its counts and its delay",
        tallies.hosts,
        {
            "host": str,
            "state": str,
            **dict.fromkeys(tallies.COUNTS, int),
            "delay": float,
            "delay_source": str,
            "why": str,
        },
        "host state fetched failed skipped queued bytes delay",
        lambda record: bool(record["failed"] or record["state"] in HELD),
    ),
    "languages": Report(
        "Pages by the language of their text",
        tallies.languages,
        {"language": str, "pages": int, "share": float, "hosts": int},
        "language pages share hosts",
        lambda _record: False,
    ),
    "skipped": Report(
        "What was not crawled, and why",
        tallies.skipped,
        {"url": str, "reason": str, "reason_code": str, "parent": str},
        "url reason parent",
    ),
    "left-out": Report(
        "What an archive lacks: the site's own or embedded URLs that are not stored whole",
        lambda asked: left_out.left_out(asked.crawl, asked.where),
        left_out.FIELDS,
        "url reason parent",
    ),
    "politeness": Report(
        "The delay that each host was owed, beside the smallest gap that it got",
        tallies.politeness,
        {"host": str, "requests": int, "required_delay": float, "smallest_gap": float, "violations": int},
        "host requests required_delay smallest_gap violations",
        lambda record: bool(record["violations"]),
    ),
    "changes": Report(
        "What a recrawl or a watch found new, changed or gone",
        changes.changes,
        {"url": str, "change": str, "status": int, "title": str, "fields": list, "at": str},
        "change url status fields title",
    ),
    "edits": Report(
        "The changes by their cause, the widest first",
        changes.edits,
        {"pages": int, "added": str, "removed": str, "example": str},
        "pages added removed example",
    ),
    "noise": Report(
        "What differs at every visit, with the flag that leaves it out",
        changes.noise,
        {"flag": str, "value": str, "pages": int, "text": str, "example": str},
        "flag value pages text",
    ),
    "audit": Report(
        "Every finding of the audit",
        lambda asked: (finding.record() for finding in asked.audit.findings(asked.where)),
        FINDING_FIELDS,
        "severity check url subject detail",
        _is_error,
    ),
    "fixes": Report(
        "The audit's findings by the one edit that mends them, worst first",
        lambda asked: (fix.record() for fix in asked.audit.fixes(asked.where)),
        FIX_FIELDS,
        "severity check subject pages example",
        _is_error,
    ),
}


def report_named(kind: str) -> Report:
    if kind not in REPORTS:
        hint = did_you_mean(kind, list(REPORTS)) or f"; use {', '.join(REPORTS)} or html"
        raise UsageError(f'there is no report "{printable(kind, 80)}"{hint}')
    return REPORTS[kind]
