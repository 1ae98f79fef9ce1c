"""The panes of the summary: what was seen and what was not, and the charts."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from pickytui.config.presets import job_of
from pickytui.results.export.formats import FORMATS
from pickytui.results.status.coverage import gaps
from pickytui.results.status.summary import last_new_page
from pickytui.store.backends.database import Database
from pickytui.store.queries.charts import Bar
from pickytui.tui.cells import Cell, Column, Tone, count, fit
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource, Loaded
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_seconds

_EIGHTHS = " ▏▎▍▌▋▊▉"


class Fact(NamedTuple):
    mark: str
    words: str
    remedy: str
    where: str


class OutcomePane(Pane[Fact]):
    has_head = False

    def heading(self) -> str:
        status = self.open_crawl.status
        title = "Outcome" if status.state == "finished" else "Outcome so far"
        return f"{title}: {show_bytes(status.bytes)} in {show_seconds(status.elapsed)}"

    def source(self) -> ListSource[Fact]:
        return ListSource(self._facts)

    def _facts(self) -> list[Fact]:
        status = self.open_crawl.crawl.status()
        way = FORMATS[job_of(status.settings.stored()).export].manner
        facts = [Fact("✓", f"{plural(status.fetched, 'URL')} fetched", f"e exports them{way}", "state:fetched")]
        if status.failed:
            facts.append(Fact("✗", f"{plural(status.failed, 'URL')} failed", "", "state:failed"))
        if status.skipped:
            facts.append(Fact("·", f"{plural(status.skipped, 'URL')} skipped", "each with its reason", "state:skipped"))
        if words := last_new_page(status):
            facts.append(Fact("·", words[0].upper() + words[1:], "", "state:fetched"))
        unseen = gaps(self.open_crawl.crawl, status)
        facts += [Fact("!", f"Not read: {gap.what}", gap.remedy.for_dashboard, gap.where) for gap in unseen]
        return facts if unseen else [*facts, Fact("✓", "All that is in scope was read", "", "!state:skipped")]

    def select(self, row: Fact) -> Selection:
        return Selection(text=row.words, urls=self.open_crawl.crawl.urls(row.where))

    def columns(self) -> list[Column[Fact]]:
        tones: dict[str, Tone] = {"✓": "good", "✗": "bad", "!": "warn", "·": "dim"}

        def cells(fact: Fact) -> list[Cell]:
            return [(f"{fact.mark} ", tones[fact.mark]), fact.words, (f"; {fact.remedy}" if fact.remedy else "", "dim")]

        return [Column("", cells, 10, 1)]


class ChartPane(Pane[Bar]):
    has_head = False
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
        return ListSource(cache(lambda: self._bars(self.open_crawl.crawl.db)))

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
