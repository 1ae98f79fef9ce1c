"""The list of problems, and the outcome above it in the summary."""

from collections.abc import Iterator

from pickytui.model.filters import OF_FINDINGS
from pickytui.results.audit.stored import Audit
from pickytui.tui.cells import Cell, Column, Tone
from pickytui.tui.panes.found import FoundPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.problem_rows import Problem, fix_problems, outcome_rows, unread_problems
from pickytui.tui.ways import Way
from pickytui.tui.window import ListSource
from pickytui.util.progress import Progress
from pickytui.util.units import show_bytes, show_seconds

SEVERITY_TONES: dict[str, Tone] = {"error": "bad", "warning": "warn", "notice": "dim", "done": "good"}
_MARKS = {"error": "✗", "warning": "!", "notice": "·", "done": "✓"}
_AUDITED_UNASKED = 10_000  # Pages. More would keep all cores busy for a while.
_URLS_READ_UNASKED = 200_000
_UNAUDITED = Problem(
    *("audit", "notice", "not checked", "what there is to fix; at this size the audit takes a while"),
    Selection(way=Way("Audit the site", "app.audit")),
)


def _mark(row: Problem) -> Cell:
    return _MARKS[row.severity], SEVERITY_TONES[row.severity]


def _way_on(row: Problem) -> Cell:
    return row.selection.way.label if row.selection.way else row.opens, "accent"


class ProblemsPane(FoundPane[Problem]):
    """The fixes come last, since they take a while to work out."""

    most = 20_000
    empty = nothing = "No problem was found."
    hints = "enter way on, / filter, e export, w why, u undo"
    audit: Audit | None = None
    _audited: object = None

    def audit_now(self) -> None:
        def fixes(progress: Progress) -> Iterator[Problem]:
            old, self.audit = self.audit, Audit(self.open_crawl.crawl, progress)
            if old:
                old.close()
            return fix_problems(self.open_crawl, self.audit)

        self._audited = self._version_of_crawl()
        self.find("Problems", fixes)

    def _version_of_crawl(self) -> object:
        """While an engine runs, one audit has to do."""
        status = self.open_crawl.status
        return status.alive or (status.done, status.settings)

    def tick(self) -> None:
        status = self.open_crawl.status
        is_small = status.fetched <= _AUDITED_UNASKED and status.queued + status.skipped <= _URLS_READ_UNASKED
        if status.fetched and is_small and self._audited != self._version_of_crawl():
            self.audit_now()
        super().tick()

    def stamp(self) -> object:
        return self.open_crawl.standing_stamp

    def on_unmount(self) -> None:
        if self.audit:
            self.audit.close()

    def heading(self) -> str:
        if self._work.doing or self._work.trouble:
            return f"Problems (audit: {self._work.doing or self._work.trouble})"
        is_cut = len(self._work.rows) == self.most
        return "Problems" + (f" ({'the first ' * is_cut}{self.total:,})" if self.total is not None else "")

    def source(self) -> ListSource[Problem]:
        fixes = self._work.rows if self._audited or not self.open_crawl.status.fetched else [_UNAUDITED]
        return ListSource(lambda: [*unread_problems(self.open_crawl), *fixes], OF_FINDINGS)

    def select(self, row: Problem) -> Selection:
        return row.selection

    def words_of(self, row: Problem) -> str:
        return f"{super().words_of(row)} {row.severity}"

    def columns(self) -> list[Column[Problem]]:
        return [
            Column("", _mark, 1),
            Column("KIND", lambda row: (row.kind, SEVERITY_TONES[row.severity]), 13, 1, "kind"),
            Column("WHAT", lambda row: row.what, 20, 8, "what"),
            Column("WAY ON", _way_on, 19),
        ]


class OutcomePane(Pane[Problem]):
    has_head = False
    hints = "enter way on, e export, ctrl+f search, tab pane"

    def heading(self) -> str:
        status = self.open_crawl.status
        title = "Outcome so far" if status.alive else "Outcome"
        return f"{title}: {show_bytes(status.bytes)} in {show_seconds(status.elapsed)}"

    def stamp(self) -> object:
        return self.open_crawl.standing_stamp

    def source(self) -> ListSource[Problem]:
        return ListSource(lambda: list(outcome_rows(self.open_crawl)))

    def select(self, row: Problem) -> Selection:
        return row.selection

    def columns(self) -> list[Column[Problem]]:
        return [Column("", _mark, 1), Column("", lambda row: row.what, 20, 6), Column("", _way_on, 25)]
