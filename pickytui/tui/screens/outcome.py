"""The summary: what was seen and what was not, the first fixes, and charts. Each line opens its URLs."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import HorizontalScroll
from textual.widget import Widget

from pickytui.store.queries import charts
from pickytui.tui.cells import shares
from pickytui.tui.dialogs.export import Exported, exported_urls
from pickytui.tui.panes.fixes import FixesPane
from pickytui.tui.panes.outcome import ChartPane, OutcomePane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.fixes import FindingsScreen
from pickytui.tui.screens.results import exported_report

_CHARTS = {
    "Status": charts.by_status,
    "Depth": charts.by_depth,
    "Type": charts.by_type,
    "Response time": charts.by_response_time,
    "Pages over time": charts.over_time,
}
_AUDITED_UNASKED = 10_000  # Pages. More would keep all cores busy for a while.
_FIRST_FIXES = 16


class SummaryScreen(CrawlScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("right", "app.focus_next"), Binding("left", "app.focus_previous")]
    _heights: object = None
    _audited: object = None

    def body(self) -> Iterable[Widget]:
        open_crawl = self.open_crawl
        self._outcome, self._fixes = OutcomePane(open_crawl, id="outcome"), FixesPane(open_crawl, "first-fixes")
        self._charts = [ChartPane(open_crawl, title, bars) for title, bars in _CHARTS.items()]
        self._strip = HorizontalScroll(*self._charts, id="charts", can_focus=False)
        return self._outcome, self._fixes, self._strip

    def hints(self) -> str:
        return "enter open, tab pane or chart, e export, 6 search, 9 all fixes, 1 live, C recrawl, v watch, A selector"

    def tick(self) -> None:
        super().tick()
        if not self.panes:
            return
        status = self.open_crawl.status
        if status.fetched > _AUDITED_UNASKED:
            self._fixes.empty = "Press 9 to audit the site; at this size that takes a while."
        elif self._audited != (wanted := status.alive or (status.done, status.settings)):
            self._audited = wanted
            self._fixes.show()
        self._fit_panes()

    def _fit_panes(self) -> None:
        bars = max(len(chart.window.rows) for chart in self._charts)
        fixes = min(max(len(self._fixes.window.rows), 1), _FIRST_FIXES)
        wanted = [max(len(self._outcome.window.rows), 1) + 2, fixes + 3, max(bars, 1) + 2]
        heights = shares(wanted, self.area.size.height, 1), self.has_class("zoomed")
        if heights != self._heights:
            self._heights = heights
            rows: list[Widget] = [self._outcome, self._fixes, self._strip]
            for widget, height in zip(rows, heights[0], strict=True):
                widget.styles.height = "1fr" if heights[1] else height

    async def action_open(self) -> None:
        if self.pane is not self._fixes:
            await super().action_open()
        elif (fix := self._fixes.window.row) and self._fixes.audit:
            await self.app.push_screen(FindingsScreen(self.open_crawl, self.screen_name, self._fixes.audit, fix))

    def exported(self) -> Exported:
        crawl = self.open_crawl.crawl
        return (
            exported_report(crawl, "fixes")
            if self.pane is self._fixes
            else exported_urls(crawl, "all URLs", crawl.urls(), "")
        )
