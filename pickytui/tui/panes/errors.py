"""Errors, grouped by cause and host."""

from pickytui.model.urls import split
from pickytui.results.status.summary import outcome_words
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import ErrorGroup, UrlRow
from pickytui.tui.cells import Cell, Column, count
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_countdown


def cause_words(group: ErrorGroup) -> str:
    if group.kind == "held":
        return group.example.replace("HTTP ", "")
    return outcome_words(group.reason, group.status).removeprefix("HTTP ")


class ErrorsPane(Pane[ErrorGroup]):
    hints = "p pause, enter open, r retry, R retry all, w why, / filter, e export, z zoom"
    empty = "No errors. Broken links and hosts in trouble appear here."

    def heading(self) -> str:
        return f"Errors ({self.open_crawl.status.failed:,} failed)"

    def source(self) -> Listing[ErrorGroup]:
        return queries.errors(self.open_crawl.crawl.db)

    def exported(self) -> tuple[str, Listing[UrlRow]]:
        return ("failed URLs", self.open_crawl.crawl.urls("state:failed")) if self.filter else super().exported()

    def select(self, row: ErrorGroup) -> Selection:
        return Selection(None if row.kind == "held" else row.example, row.host, group=row)

    def columns(self) -> list[Column[ErrorGroup]]:
        return [
            Column("N", lambda group: count(group.urls), 4, 0, "urls", right=True),
            Column("CAUSE", self._cause, 16, 5, "cause"),
            Column("HOST", lambda group: group.host, 10, 3, "host"),
            Column("NOW", self._now, 14, 1, needs=56, keep_end=True),
        ]

    def _cause(self, group: ErrorGroup) -> Cell:
        sign = {"failed": "✗", "stale": "!"}.get(group.kind, "↻")
        return f"{sign} {cause_words(group)}", "bad" if group.kind == "failed" else "warn"

    def _now(self, group: ErrorGroup) -> Cell:
        if group.kind == "stale":
            return "the stored page is kept" if group.urls == 1 else "the stored pages are kept"
        if group.kind == "failed":
            return split(group.example)[1], "dim"
        left = group.until - self.open_crawl.now
        return f"retry in {show_countdown(left)}" if left > 0 and self.open_crawl.status.alive else "to be retried"
