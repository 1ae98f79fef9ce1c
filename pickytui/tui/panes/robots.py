"""Each host's robots.txt, and the rules in it that have refused URLs."""

from pickytui.model.urls import port_of, split
from pickytui.store import queries
from pickytui.store.queries.rows import RobotsRow
from pickytui.tui.cells import Cell, Column
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource

_FILES_SHOWN = 300  # A filter looks through all.


class RobotsPane(Pane[RobotsRow]):
    hints = "enter open, w why, / filter, tab pane"
    empty = "Each robots.txt appears here, with what it refuses."

    def heading(self) -> str:
        return "Robots: IGNORED by --ignore-robots" if self.open_crawl.status.settings.ignore_robots else "Robots"

    def source(self) -> ListSource[RobotsRow]:
        limit = None if self.filter else _FILES_SHOWN
        return ListSource(lambda: queries.robots_rows(self.open_crawl.crawl.db, limit), ("host",))

    def footing(self) -> list[str]:
        is_cut = self.open_crawl.status.hosts > _FILES_SHOWN and not self.filter and self.window.rows
        return [f"up to {_FILES_SHOWN} files" if is_cut else "", *super().footing()]

    def select(self, row: RobotsRow) -> Selection:
        if row.example is None:
            return Selection(host=row.host)
        urls = queries.urls_refused_by(self.open_crawl.crawl.db, row)
        return Selection(row.example, row.host, text=f"Refused by {row.words}", urls=urls)

    def words_of(self, row: RobotsRow) -> str:
        return f"{super().words_of(row)} {row.origin}"

    def _what(self, row: RobotsRow) -> list[Cell]:
        if row.example:
            return [(f" ✗ {row.refused:,} ", "bad"), row.words]
        has_siblings = any(one.host == row.host and one.origin != row.origin for _, one in self.window.rows)
        host = "" if self.open_crawl.status.hosts == 1 else row.host
        is_port_shown = port_of(row.origin) and (has_siblings or (host and self.size.width >= 56))
        name = f"{host}:{port_of(row.origin)}" if is_port_shown else host
        return [name and f"{name}  ", (row.words, "dim" if name else "")]

    def columns(self) -> list[Column[RobotsRow]]:
        def example(row: RobotsRow) -> Cell | None:
            return (split(row.example)[1], "dim") if row.example else None

        return [Column("FILE, AND WHAT IT REFUSED", self._what, 20, 2), Column("SUCH AS", example, 10, 1, needs=56)]
