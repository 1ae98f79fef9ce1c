"""The view of changes: when they came, which they were, and one of them word by word."""

from collections.abc import Iterable
from itertools import islice

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget

from pickytui.errors import PickyError
from pickytui.model.changes import Change
from pickytui.results.diff import Piece, diff_lines
from pickytui.store.queries.changes import timeline
from pickytui.tui.bars import StableText
from pickytui.tui.cells import Cell, Tone, line, lines
from pickytui.tui.panes.changes import ChangesPane, FreshnessPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.util.text import plural
from pickytui.util.units import show_seconds, sparkline

_MOST_LINES = 200
_LONGEST_PIECE = 2000
_LABELS = 34
_LOOKS: dict[str, tuple[str, str, Tone]] = {
    "removed": ("[-", "-]", "bad"),
    "added": ("{+", "+}", "good"),
    "note": ("", "", "strong"),
    "same": ("", "", ""),
}


def _cells(pieces: list[Piece]) -> Iterable[Cell]:
    """The marks are there so that colour is not the only sign."""
    for kind, words in pieces:
        before, after, tone = _LOOKS[kind]
        yield before + words[:_LONGEST_PIECE] + after, tone
        yield " "


class ChangesScreen(CrawlScreen):
    _shown: object = None
    _is_loading = False

    def body(self) -> Iterable[Widget]:
        self._changes, self._timeline, self._diff = (
            ChangesPane(self.open_crawl),
            StableText(id="timeline"),
            StableText(),
        )
        box = VerticalScroll(self._diff, id="diff", classes="pane")
        box.border_title = "Word by word"
        return self._timeline, self._changes, box, FreshnessPane(self.open_crawl, id="freshness")

    def hints(self) -> str:
        return "enter open, / filter, e export, tab pane, w why"

    def tick(self) -> None:
        super().tick()
        if self.panes and not self._is_loading:
            change = self._changes.window.row
            wanted = change and change.id, self.size.width, int(self.open_crawl.now) // 5
            if wanted != self._shown:
                self._shown, self._is_loading = wanted, True
                self.run_worker(self._load(change))

    async def _load(self, change: Change | None) -> None:
        crawl, steps = self.open_crawl.crawl, max(self.size.width - _LABELS, 10)
        try:
            first, counts = await self.open_crawl.read(lambda: timeline(crawl.db, steps))
            found = await self.open_crawl.read(
                lambda: list(islice(diff_lines(crawl, change), _MOST_LINES)) if change else []
            )
        except PickyError as error:
            self._diff.show(line((str(error), "bad")))
        else:
            ago = f"{show_seconds(max(self.open_crawl.now - first, 1))} ago "
            drawn = line(
                (f"{plural(sum(counts), 'change')}  ", "strong"),
                (ago, "dim"),
                (sparkline(list(counts)), "accent"),
                (" now", "dim"),
            )
            self._timeline.show(drawn if change else Content())
            words = [line(*_cells(pieces)) for pieces in found]
            self._diff.show(lines(words or [line((f"The page is {change.change}." if change else "", "dim"))]))
        self._is_loading = False
        self.tick()
