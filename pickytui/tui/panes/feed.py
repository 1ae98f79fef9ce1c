"""What was just fetched."""

from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import RequestRow
from pickytui.tui.cells import Cell, Column, status_tone
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_seconds


def _status(row: RequestRow) -> Cell:
    return (str(row.status), "bad" if row.trouble else status_tone(row.status)) if row.status else ("✗", "bad")


class FeedPane(Pane[RequestRow]):
    hints = "enter read, w why, / filter, tab pane, e export, ctrl+f search"
    empty = "Each page appears here as it is fetched."
    is_long = True

    def heading(self) -> str:
        return "Just fetched" if self.open_crawl.status.alive else "Last fetched"

    def source(self) -> Listing[RequestRow]:
        return queries.answers(self.open_crawl.crawl.db)

    def select(self, row: RequestRow) -> Selection:
        return Selection.of_url(row.url)

    def columns(self) -> list[Column[RequestRow]]:
        return [
            Column("", _status, 3),
            Column("URL", lambda row: self.open_crawl.short(row.url), 12, 1, keep_end=True),
            Column("TITLE", lambda row: (row.trouble, "bad") if row.trouble else row.title or "", 12, 1, needs=56),
            Column("TOOK", lambda row: (show_seconds(row.seconds), "dim"), 5, right=True, needs=44),
        ]
