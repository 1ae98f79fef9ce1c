"""Families of URLs, with what each has yielded and what it holds."""

from pickytui.model.urls import host_of, without_scheme
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import TrapRow
from pickytui.tui.cells import Column, count
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.ways import way_by


def selection_of(open_crawl: OpenCrawl, trap: TrapRow) -> Selection:
    urls, way = queries.urls_of_trap(open_crawl.crawl.db, trap.id), way_by("release") if trap.state == "held" else None
    return Selection(trap.example, host_of(trap.example), trap=trap, text=f"Held in {trap.pattern}", urls=urls, way=way)


class TrapsPane(Pane[TrapRow]):
    hints = "enter open, w why, u undo, / filter"
    empty = (
        "No family has been tried yet. Links that share a parameter or a shape, such as ?sort=* or /*/print, appear "
        "here with their yield. One that keeps bringing nothing new is held. You can release it after all."
    )

    def heading(self) -> str:
        return "Families and traps"

    def source(self) -> Listing[TrapRow]:
        return queries.traps(self.open_crawl.crawl.db)

    def select(self, row: TrapRow) -> Selection:
        return selection_of(self.open_crawl, row)

    def columns(self) -> list[Column[TrapRow]]:
        return [
            Column("STATE", lambda trap: (trap.state, "warn" if trap.state == "held" else "dim"), 8),
            Column("FAMILY", lambda trap: trap.pattern, 10, 1, "pattern", keep_end=True),
            Column("TRIES", lambda trap: count(trap.tries), 6, 0, "tries", right=True),
            Column("YIELD", lambda trap: "" if trap.share is None else f"{trap.share:.0%}", 6, 0, "yield", right=True),
            Column("HELD", lambda trap: count(trap.urls), 6, 0, "urls", right=True),
            Column("EXAMPLE", lambda trap: without_scheme(trap.example), 10, 1, keep_end=True),
        ]
