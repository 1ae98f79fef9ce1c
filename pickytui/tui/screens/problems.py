"""The view Problems, and the pages of one fix."""

from collections.abc import Iterable
from pathlib import Path

from textual.content import Content
from textual.widget import Widget

from pickytui.results.audit.stored import FINDING_FIELDS, Audit, Finding, Fix
from pickytui.results.export.formats import RECORD_FORMATS, write_records
from pickytui.results.export.options import Options
from pickytui.results.output import replacing
from pickytui.tui.bars import StableText
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.export import Exported, Rows
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.findings import FindingsPane
from pickytui.tui.panes.problems import SEVERITY_TONES, ProblemsPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.results import exported_report
from pickytui.util.progress import Progress
from pickytui.util.text import plural

_LONGEST = 230  # So that the advice stays in sight below it.


def _explained(kind: str, severity: str, what: str, advice: str) -> Content:
    return lines([line((f"{kind} ", SEVERITY_TONES[severity]), (what[:_LONGEST], "strong")), line(advice)])


class ProblemsScreen(CrawlScreen):
    def body(self) -> Iterable[Widget]:
        self.problems, self._advice = ProblemsPane(self.open_crawl, "problems"), StableText(id="advice")
        return self.problems, self._advice

    def tick(self) -> None:
        super().tick()
        if self.panes:
            row = self.problems.window.row
            self._advice.show(_explained(row.kind, row.severity, row.what, row.advice) if row else Content())

    def exported(self) -> Exported:
        return exported_report(self.open_crawl.crawl, "fixes")


class FindingsScreen(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str, audit: Audit, fix: Fix) -> None:
        super().__init__(open_crawl, screen_name)
        self._audit, self._fix = audit, fix

    def body(self) -> Iterable[Widget]:
        self._findings = FindingsPane(self.open_crawl, "findings")
        fix = self._fix
        about = _explained(fix.check, fix.severity, fix.subject or fix.detail, f"{fix.why} {fix.advice}")
        return self._findings, StableText(about, id="advice")

    def on_mount(self) -> None:
        self._findings.find(f"Findings of {self._fix.check}", lambda _progress: self._audit.findings_of(self._fix))

    def hints(self) -> str:
        return "enter open page, e export, / filter, w why"

    def exported(self) -> Exported:
        def write(path: Path, format_: str, _options: Options, _progress: Progress) -> str:
            with replacing(path) as out:
                write_records(map(Finding.record, self._audit.findings_of(self._fix)), FINDING_FIELDS, format_, out)
            return plural(self._fix.pages, "page")

        return Exported([Rows(f"all findings of this {self._fix.check}", write)], self._fix.check, RECORD_FORMATS)
