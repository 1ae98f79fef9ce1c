"""Families of URLs that are held as traps."""

from pickytui.model.urls import host_of, without_scheme
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import TrapRow
from pickytui.tui.cells import Column, count
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_clock


class TrapsPane(Pane[TrapRow]):
    hints = "r release, enter open, x exclude, w why, u undo, / filter"
    empty = (
        "Nothing is held. A family of URLs that keeps producing itself while its pages bring no new words, "
        "such as an endless calendar, appears here, and so does a kind of view such as 'print'. "
        "Press r on one to crawl it after all."
    )

    def heading(self) -> str:
        return "Held traps"

    def source(self) -> Listing[TrapRow]:
        return queries.traps(self.open_crawl.crawl.db)

    def select(self, row: TrapRow) -> Selection:
        return Selection(row.example, host_of(row.example), trap=row)

    def columns(self) -> list[Column[TrapRow]]:
        return [
            Column("STATE", lambda trap: ("released", "dim") if trap.released else ("held", "warn"), 8),
            Column("FAMILY", lambda trap: trap.pattern, 10, 1, "pattern", keep_end=True),
            Column("URLS", lambda trap: count(trap.urls), 6, 0, "urls", right=True),
            Column("EXAMPLE", lambda trap: without_scheme(trap.example), 10, 1, keep_end=True),
            Column("SINCE", lambda trap: (show_clock(trap.held_at), "dim"), 8, 0, "time", needs=90),
        ]
