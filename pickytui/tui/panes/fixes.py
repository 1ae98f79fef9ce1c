"""The audit: its fixes, and the findings of one."""

from collections.abc import Iterator
from dataclasses import replace

from pickytui.model.filters import OF_FINDINGS
from pickytui.results.audit.stored import Audit, Finding, Fix
from pickytui.tui.cells import Cell, Column, Tone, count
from pickytui.tui.panes.found import FoundPane
from pickytui.tui.panes.pane import Selection
from pickytui.tui.window import ListSource
from pickytui.util.progress import Progress

SEVERITY_TONES: dict[str, Tone] = {"error": "bad", "warning": "warn", "notice": "dim"}


class FixesPane(FoundPane[Fix]):
    most = 20_000
    nothing = "The audit found nothing to fix."
    audit: Audit | None = None

    def show(self) -> None:
        def fixes(progress: Progress) -> Iterator[Fix]:
            old, self.audit = self.audit, Audit(self.open_crawl.crawl, progress)
            if old:
                old.close()
            return self.audit.fixes()

        self.find("What to fix, worst first", fixes)

    def heading(self) -> str:
        return super().heading() if self._title else "What to fix"

    def on_unmount(self) -> None:
        if self.audit:
            self.audit.close()

    def source(self) -> ListSource[Fix]:
        return replace(super().source(), fields=OF_FINDINGS)

    def select(self, row: Fix) -> Selection:
        return replace(Selection.of_url(row.example), text=row.subject)

    def _subject(self, fix: Fix) -> Cell:
        return (
            self.open_crawl.short(fix.subject)
            if fix.subject
            else (fix.detail if fix.pages == 1 else f"such as: {fix.detail}", "dim")
        )

    def columns(self) -> list[Column[Fix]]:
        return [
            Column("SEVERITY", lambda fix: (fix.severity, SEVERITY_TONES[fix.severity]), 8, 0, "order"),
            Column("CHECK", lambda fix: fix.check, 23, 0, "check"),
            Column("PAGES", lambda fix: count(fix.pages), 6, 0, "pages", right=True),
            Column("SUBJECT", self._subject, 12, 3, keep_end=True),
            Column("WHERE", self._where, 12, 2, needs=100, keep_end=True),
        ]

    def _where(self, fix: Fix) -> Cell:
        return ("in the template", "accent") if fix.in_template else (self.open_crawl.short(fix.example), "dim")


class FindingsPane(FoundPane[Finding]):
    def select(self, row: Finding) -> Selection:
        return Selection.of_url(row.url)

    def _about(self, finding: Finding) -> list[Cell]:
        subject = f"  {self.open_crawl.short(finding.subject)}" if finding.subject else ""
        return [finding.detail, (subject, "dim")]

    def columns(self) -> list[Column[Finding]]:
        return [
            Column("PAGE", lambda finding: self.open_crawl.short(finding.url), 12, 2, "url", keep_end=True),
            Column("FINDING", self._about, 12, 3, "detail"),
        ]
