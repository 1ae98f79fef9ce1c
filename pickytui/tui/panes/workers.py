"""The workers of a crawl in PostgreSQL."""

from pickytui.store import queries
from pickytui.store.queries.rows import WorkerRow
from pickytui.tui.cells import Cell, Column, count
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource
from pickytui.util.units import show_seconds


class WorkersPane(Pane[WorkerRow]):
    hints = "/ filter"
    empty = "Each worker of a crawl in PostgreSQL appears here. To add one, run the same crawl on any machine."

    def heading(self) -> str:
        return "Workers"

    def source(self) -> ListSource[WorkerRow]:
        return ListSource(lambda: queries.workers(self.open_crawl.crawl.db))

    def select(self, row: WorkerRow) -> Selection:
        return Selection(text=row.name)

    def _state(self, worker: WorkerRow) -> Cell:
        return worker.state, "good" if worker.state == "working" else "dim" if worker.state == "idle" else "bad"

    def columns(self) -> list[Column[WorkerRow]]:
        def ago(moment: float) -> str:
            return show_seconds(max(round(self.open_crawl.now - moment), 0))

        return [
            Column("WORKER", lambda worker: worker.name, 12, 1, "name"),
            Column("STATE", self._state, 8, 0, "state"),
            Column("HOSTS", lambda worker: count(worker.hosts), 6, 0, "hosts", right=True),
            Column("PAGES", lambda worker: count(worker.pages), 7, 0, "pages", right=True),
            Column("PAGES/S", lambda w: f"{w.pages / max(w.seen_at - w.started_at, 1):.1f}", 8, right=True),
            Column("UP", lambda worker: ago(worker.started_at), 5, 0, "started_at", right=True),
            Column("LAST HEARD", lambda worker: f"{ago(worker.seen_at)} ago", 11, 0, "seen_at", right=True),
        ]
