"""Families of URLs, with what each has yielded and what it holds."""

from pickytui.model.urls import host_of, without_scheme
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import TrapRow
from pickytui.tui.cells import Column, count
from pickytui.tui.panes.pane import Pane, Selection


class TrapsPane(Pane[TrapRow]):
    hints = "r release, enter open, x exclude, w why, u undo, / filter"
    empty = (
        "No family has been tried yet. Links that share a parameter or a shape, such as ?sort=* or /*/print, appear "
        "here with their yield. One that keeps bringing nothing new is held. Press r on it to crawl it after all."
    )

    def heading(self) -> str:
        return "Families and traps"

    def source(self) -> Listing[TrapRow]:
        return queries.traps(self.open_crawl.crawl.db)

    def select(self, row: TrapRow) -> Selection:
        return Selection(row.example, host_of(row.example), trap=row)

    def columns(self) -> list[Column[TrapRow]]:
        return [
            Column("STATE", lambda trap: (trap.state, "warn" if trap.state == "held" else "dim"), 8),
            Column("FAMILY", lambda trap: trap.pattern, 10, 1, "pattern", keep_end=True),
            Column("TRIES", lambda trap: count(trap.tries), 6, 0, "tries", right=True),
            Column("YIELD", lambda trap: "" if trap.share is None else f"{trap.share:.0%}", 6, 0, "yield", right=True),
            Column("HELD", lambda trap: count(trap.urls), 6, 0, "urls", right=True),
            Column("EXAMPLE", lambda trap: without_scheme(trap.example), 10, 1, keep_end=True),
        ]
