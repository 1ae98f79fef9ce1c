"""The audit's screens: from a cause to its pages, and from there to one page."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from pickytui.results.audit.stored import FINDING_FIELDS, Audit, Finding, Fix
from pickytui.results.export.formats import RECORD_FORMATS, write_records
from pickytui.results.export.options import Options
from pickytui.results.output import replacing
from pickytui.tui.bars import StableText
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.export import Exported
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.fixes import SEVERITY_TONES, FindingsPane, FixesPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.results import exported_report
from pickytui.util.progress import Progress
from pickytui.util.text import plural


def _advice(fix: Fix) -> Content:
    title = line((fix.check, SEVERITY_TONES[fix.severity]), " ", (fix.subject or "", "strong"))
    return lines([title, line((fix.detail, "dim")), line(f"{fix.why} {fix.advice}")])


class FixesScreen(CrawlScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("9", "audit", priority=True)]

    def body(self) -> Iterable[Widget]:
        self._fixes, self._advice = FixesPane(self.open_crawl, "fixes"), StableText(id="advice")
        self._unchecked = StableText(id="unchecked")
        return self._fixes, self._advice, self._unchecked

    def on_mount(self) -> None:
        self.action_audit()

    def action_audit(self) -> None:
        self._fixes.show()

    def hints(self) -> str:
        return "esc back, enter pages, e export, / filter, 9 audit again, c settings, s sort, w why"

    def tick(self) -> None:
        super().tick()
        if self.panes:
            fix, audit = self._fixes.window.row, self._fixes.audit
            self._advice.show(_advice(fix) if fix else Content())
            gaps = [line(("Not checked: ", "warn"), (str(gap), "dim")) for gap in (audit.gaps if audit else ())]
            self._unchecked.show(lines(gaps))

    async def action_open(self) -> None:
        if (fix := self._fixes.window.row) and self._fixes.audit:
            await self.app.push_screen(FindingsScreen(self.open_crawl, self.screen_name, self._fixes.audit, fix))

    def exported(self) -> Exported:
        return exported_report(self.open_crawl.crawl, "fixes")


class FindingsScreen(CrawlScreen):
    def __init__(self, open_crawl: OpenCrawl, screen_name: str, audit: Audit, fix: Fix) -> None:
        super().__init__(open_crawl, screen_name)
        self._audit, self._fix = audit, fix

    def body(self) -> Iterable[Widget]:
        self._findings = FindingsPane(self.open_crawl, "findings")
        return self._findings, StableText(_advice(self._fix), id="advice")

    def on_mount(self) -> None:
        self._findings.find(f"Findings of {self._fix.check}", lambda _progress: self._audit.findings_of(self._fix))

    def hints(self) -> str:
        return "esc back, enter open page, e export, / filter, w why, y copy, s sort"

    def exported(self) -> Exported:
        def write(path: Path, format_: str, _options: Options, _progress: Progress) -> str:
            with replacing(path) as out:
                write_records(map(Finding.record, self._audit.findings_of(self._fix)), FINDING_FIELDS, format_, out)
            return plural(self._fix.pages, "page")

        return Exported(f"all findings of this {self._fix.check}", f"{self._fix.check}.csv", RECORD_FORMATS, write)
