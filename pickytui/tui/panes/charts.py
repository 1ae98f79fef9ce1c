"""A chart of the summary. Each bar opens its URLs."""

from collections.abc import Callable

from pickytui.store.backends.database import Database
from pickytui.store.queries.charts import Bar
from pickytui.tui.cells import Cell, Column, count, fit
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource, Loaded

_EIGHTHS = " ▏▎▍▌▋▊▉"


class ChartPane(Pane[Bar]):
    has_head = False
    hints = "enter URLs, tab next chart, e export"
    empty = "Nothing yet."

    def __init__(self, open_crawl: OpenCrawl, title: str, bars: Callable[[Database], list[Bar]]) -> None:
        super().__init__(open_crawl)
        self._title, self._bars, self._largest, self._label_width = title, bars, 1, 1

    def heading(self) -> str:
        return self._title

    def footing(self) -> list[str]:
        """A narrow screen has room for only some of the charts."""
        charts = self.parent.children if self.parent and self.screen.has_class("narrow") else ()
        return [f"{charts.index(self) + 1} of {len(charts)}"] if charts else []

    def source(self) -> ListSource[Bar]:
        return ListSource(lambda: self._bars(self.open_crawl.crawl.db))

    def complete(self, loaded: Loaded[Bar]) -> Loaded[Bar]:
        self._largest = max((bar.size for _, bar in loaded.rows), default=0) or 1
        self._label_width = min(max((len(bar.label) for _, bar in loaded.rows), default=1), 10)
        return loaded

    def select(self, row: Bar) -> Selection:
        return Selection(text=f"{self._title}: {row.label}", urls=row.urls)

    def _bar(self, bar: Bar) -> list[Cell]:
        room = max(self.size.width - self._label_width - 12, 1)
        whole, part = divmod(max(round(8 * room * bar.size / self._largest), bool(bar.size)), 8)
        is_bad = self._title == "Status" and bar.label[0] not in "23"
        label = fit(bar.label, self._label_width)
        return [f"{label} ", ("█" * whole + _EIGHTHS[part], "bad" if is_bad else "accent")]

    def columns(self) -> list[Column[Bar]]:
        return [Column("", self._bar, 4, 1), Column("", lambda bar: count(bar.size), 6, right=True)]
