"""The summary: what came of the crawl and what to do next, the first problems, and charts."""

from collections.abc import Iterable

from textual.containers import HorizontalScroll
from textual.widget import Widget

from pickytui.store.queries import charts
from pickytui.tui.cells import shares
from pickytui.tui.dialogs.export import Exported
from pickytui.tui.panes.charts import ChartPane
from pickytui.tui.panes.problems import OutcomePane, ProblemsPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.results import exported_report

_CHARTS = {
    "Status": charts.by_status,
    "Depth": charts.by_depth,
    "Type": charts.by_type,
    "Response time": charts.by_response_time,
    "Pages over time": charts.over_time,
}
_FIRST_PROBLEMS = 16


class SummaryScreen(CrawlScreen):
    _heights: object = None

    def body(self) -> Iterable[Widget]:
        open_crawl = self.open_crawl
        self._outcome, self._problems = OutcomePane(open_crawl, id="outcome"), ProblemsPane(open_crawl, "problems")
        self._charts = [ChartPane(open_crawl, title, bars) for title, bars in _CHARTS.items()]
        self._chart_row = HorizontalScroll(*self._charts, id="charts", can_focus=False)
        return self._outcome, self._problems, self._chart_row

    def tick(self) -> None:
        super().tick()
        if self.panes:
            self._fit_panes()

    def _fit_panes(self) -> None:
        """The outcome gets all the rows that it needs. Without a page there is nothing to chart."""
        is_zoomed, has_charts = self.has_class("zoomed"), bool(self.open_crawl.status.fetched)
        bars = max(len(chart.window.rows) for chart in self._charts)
        outcome = max(len(self._outcome.window.rows), 1) + 2
        wanted = [min(max(len(self._problems.window.rows), 1), _FIRST_PROBLEMS) + 3, (max(bars, 1) + 2) * has_charts]
        heights = [outcome, *shares(wanted, max(self.area.size.height - outcome, 0), 0)]
        if (heights, is_zoomed) != self._heights:
            self._heights = heights, is_zoomed
            rows: list[Widget] = [self._outcome, self._problems, self._chart_row]
            for widget, height in zip(rows, heights, strict=True):
                widget.styles.height = "1fr" if is_zoomed else height
            if not is_zoomed:
                self._chart_row.display = has_charts

    def exported(self) -> Exported:
        return exported_report(self.open_crawl.crawl, "fixes") if self.pane is self._problems else super().exported()
