"""The findings of one fix of the audit."""

from pickytui.results.audit.stored import Finding
from pickytui.tui.cells import Cell, Column
from pickytui.tui.panes.found import FoundPane
from pickytui.tui.panes.pane import Selection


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
