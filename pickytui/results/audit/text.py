"""Findings as a person reads them in a terminal: under the fix that mends them."""

from collections.abc import Iterable
from typing import BinaryIO

from pickytui.results.audit.stored import Finding, Fix, Group
from pickytui.util.text import plural, printable

#: How many of a fix's pages are named where not all are.
EXAMPLES = 3


def place_of(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.file else finding.url


def _lines(fix: Fix, findings: Iterable[Finding], most: int | None, *, explained: bool) -> Iterable[str]:
    yield "  ".join(filter(None, (fix.severity.upper(), fix.check, fix.subject, f"({plural(fix.pages, 'page')})")))
    if not explained:
        yield f"  {fix.why}"
    if not explained or fix.suggestion or fix.in_template:
        yield f"  {fix.advice}"
    named, lines = set(), set[str]()  # One line of a template may stand for many pages.
    for finding in findings:
        subject = f"{finding.subject}: " if finding.subject not in (None, fix.subject, finding.url) else ""
        if (line := f"    {place_of(finding)}  {subject}{finding.detail}") not in lines:
            if len(lines) == most:
                break
            lines.add(line)
            yield line
        named.add(finding.url)
    if fix.pages > len(named):
        yield f"    and {plural(fix.pages - len(named), 'more page')}"


def write_groups(groups: Iterable[Group], out: BinaryIO, most: int | None = EXAMPLES) -> None:
    """A run of fixes of one check says only once why that matters."""
    before = None
    for fix, findings in groups:
        for line in _lines(fix, findings, most, explained=fix.check == before):
            out.write(printable(line).encode() + b"\n")
        out.write(b"\n")
        before = fix.check
