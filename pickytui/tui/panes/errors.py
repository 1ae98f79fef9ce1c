"""Errors, grouped by their cause."""

import re
from collections.abc import Sequence

from pickytui.model.filters import Term
from pickytui.model.urls import split
from pickytui.results.status.activity import outcome_words
from pickytui.store import queries
from pickytui.store.queries.rows import ErrorCause
from pickytui.tui.cells import Cell, Column, count
from pickytui.tui.panes.pane import Pane, Selection, UrlLists
from pickytui.tui.window import ListSource, Source
from pickytui.util.units import show_countdown

_ROOMY = 56


def _words(cause: ErrorCause) -> str:
    return (cause.example if cause.kind == "held" else outcome_words(cause.reason, cause.status)).removeprefix("HTTP ")


class ErrorsPane(Pane[ErrorCause]):
    hints = "enter URLs, w why, / filter, tab pane, e export"
    empty = "No errors."
    _terms: Sequence[Term] = ()  # Of the filter, about hosts.

    def heading(self) -> str:
        failed = self.open_crawl.status.failed
        return f"Errors ({failed:,} failed)" if failed else "Errors"

    def source(self) -> ListSource[ErrorCause]:
        return ListSource(lambda: queries.by_cause(queries.errors(self.open_crawl.crawl.db)))

    def matching(self, terms: Sequence[Term]) -> ListSource[ErrorCause]:
        groups = queries.errors(self.open_crawl.crawl.db).matching(terms)
        self._terms = [term for term in terms if term.field == "host"]
        return ListSource(lambda: queries.by_cause(groups))

    def filtered(self, text: str) -> Source[ErrorCause]:
        """A word with a dot names a host, also one of those that a row takes together."""
        return super().filtered(re.sub(r"(?<!\S)(?=[\w-]+\.[\w.-]+(?!\S))", "host:", text))

    def filter_names(self) -> list[str]:
        return list(queries.errors(self.open_crawl.crawl.db).tests)

    def exported(self) -> UrlLists:
        chosen = self.selection()
        of_row = [(chosen.text or "", chosen.urls)] if chosen.urls else []
        return [("failed", self.open_crawl.crawl.urls("state:failed")), *of_row]

    def select(self, row: ErrorCause) -> Selection:
        urls = queries.urls_of_error(self.open_crawl.crawl.db, row).matching(self._terms)
        host, url = row.host if row.hosts == 1 else None, None if row.kind == "held" else row.example
        return Selection(url, host, cause=row, text=f"{_words(row)} on {self._where(row)}", urls=urls)

    def columns(self) -> list[Column[ErrorCause]]:
        return [
            Column("N", lambda cause: count(cause.urls), 4, 0, "urls", right=True),
            Column("CAUSE", self._cause, 16, 5, "reason"),
            Column("HOST", self._where, 10, 2, "hosts", needs=_ROOMY),
            Column("NOW", self._now, 14, 1, needs=_ROOMY, keep_end=True),
        ]

    def _where(self, cause: ErrorCause) -> str:
        return cause.host if cause.hosts == 1 else f"{cause.hosts:,} hosts"

    def words_of(self, row: ErrorCause) -> str:
        return f"{super().words_of(row)} {row.host}"

    def _cause(self, cause: ErrorCause) -> list[Cell]:
        sign = {"failed": "✗", "stale": "!"}.get(cause.kind, "↻")
        hosts = f" on {self._where(cause)}" if cause.hosts > 1 and len(self.shown_columns) < 3 else ""
        return [(f"{sign} {_words(cause)}", "bad" if cause.kind == "failed" else "warn"), (hosts, "dim")]

    def _now(self, cause: ErrorCause) -> Cell:
        if cause.kind == "stale":
            return "the page is kept" if cause.urls == 1 else "pages are kept"
        if cause.kind == "failed":
            return split(cause.example)[1], "dim"
        left = cause.until - self.open_crawl.now
        return f"retry in {show_countdown(left)}" if left > 0 and self.open_crawl.status.alive else "to be retried"
