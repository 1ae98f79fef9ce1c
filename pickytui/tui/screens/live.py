"""The view Live: hosts, what was just fetched, the queue, robots and errors."""

from collections import deque
from collections.abc import Iterable

from textual.widget import Widget

from pickytui.tui.cells import shares
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.errors import ErrorsPane
from pickytui.tui.panes.feed import FeedPane
from pickytui.tui.panes.hosts import HostsPane
from pickytui.tui.panes.queue import QueuePane
from pickytui.tui.panes.robots import RobotsPane
from pickytui.tui.screens.crawl import CrawlScreen

_FRAME = 3  # A pane's borders, and the titles of its columns.
_TICKS_TO_SHRINK = 12


class LiveScreen(CrawlScreen):
    is_tab = True

    def __init__(self, open_crawl: OpenCrawl, screen_name: str) -> None:
        super().__init__(open_crawl, screen_name)
        self._wanted = deque[list[int]](maxlen=_TICKS_TO_SHRINK)
        self._heights: list[int] = []

    def body(self) -> Iterable[Widget]:
        open_crawl = self.open_crawl
        return (
            HostsPane(open_crawl),
            FeedPane(open_crawl, id="feed"),
            QueuePane(open_crawl),
            RobotsPane(open_crawl, id="robots"),
            ErrorsPane(open_crawl, id="errors"),
        )

    def tick(self) -> None:
        super().tick()
        if self.panes:
            self._fit_panes()

    def _fit_panes(self) -> None:
        """Each row of panes gets the height that it needs. It shrinks only after a while, so that nothing jumps."""
        hosts, feed, queue, robots, errors = (_FRAME + max(len(pane.window.rows), 1) for pane in self.panes)
        self._wanted.append([hosts, max(feed, queue), max(robots, errors)])
        grid = self.area
        heights = shares([max(column) for column in zip(*self._wanted, strict=True)], grid.size.height, 1)
        if heights != self._heights and grid.size.height:
            self._heights = heights
            grid.styles.grid_rows = list(map(str, heights))

    def leave(self) -> None:
        """There is no screen to go back to."""
