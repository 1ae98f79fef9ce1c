"""Findings as a person reads them in a terminal: under the fix that mends them."""

from collections.abc import Iterable
from itertools import islice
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
    named = set()
    for finding in islice(findings, most):
        named.add(finding.url)
        subject = f"{finding.subject}: " if finding.subject not in (None, fix.subject, finding.url) else ""
        yield f"    {place_of(finding)}  {subject}{finding.detail}"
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
