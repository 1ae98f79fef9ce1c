"""Lists that take a while to work out: the hits of a search, and the rows of a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Generic, NamedTuple

from pickytui.errors import PickyError
from pickytui.model.urls import WEB, route_of
from pickytui.results.export.records import Record
from pickytui.results.export.tables import show_value
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.search import Hit
from pickytui.tui.cells import Cell, Column, Row
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource
from pickytui.util.progress import Progress
from pickytui.util.units import progress_bar

if TYPE_CHECKING:
    from pickytui.results.passages.search import Passage

_EXCERPT = 200


@dataclass
class _Work(Generic[Row]):
    rows: list[Row] = field(default_factory=list)
    doing: str = "working…"
    trouble: str = ""


class FoundPane(Pane[Row]):
    """A pane with the first `most` rows. An export works all of them out again."""

    most = 5000
    nothing = "None."

    def __init__(self, open_crawl: OpenCrawl, id: str) -> None:
        super().__init__(open_crawl, id=id)
        self._work: _Work[Row] = _Work(doing="")
        self._title, self._drawn = "", 0

    def find(self, title: str, rows: Callable[[Progress], Iterable[Row]]) -> None:
        work = self._work = _Work[Row]()
        self._title, self.empty = title, "Working…"

        def progress(label: str, done: int, total: int) -> None:
            if work is not self._work or self.open_crawl.closed or not self.is_attached:
                raise PickyError("cancelled")
            work.doing = f"{label} {progress_bar(done, total, 10)}" if total else f"{label}…"

        def fill() -> None:
            try:
                for row in islice(rows(progress), self.most):
                    work.rows.append(row)
            except PickyError as error:
                work.trouble = str(error)
            work.doing = ""

        async def run() -> None:
            await self.open_crawl.run_long(fill)
            if work is self._work:
                self.empty = work.trouble or self.nothing
                self.reload()

        self.run_worker(run())
        self.reload(afresh=True)

    @property
    def is_ready(self) -> bool:
        are_rows_coming = self._work.doing or (self._work.rows and not self.filter)
        return super().is_ready and bool(self.window.rows or not are_rows_coming)

    def tick(self) -> None:
        self._urgent |= len(self._work.rows) != self._drawn
        self._drawn = len(self._work.rows)
        super().tick()

    def heading(self) -> str:
        count = len(self._work.rows)
        return f"{self._title} ({self._work.doing or ('the first ' if count == self.most else '') + f'{count:,}'})"

    def source(self) -> ListSource[Row]:
        return ListSource(self._work.rows.copy)


class HitsPane(FoundPane[Hit]):
    most = 500
    nothing = "No page holds exactly that phrase."
    empty = "Type a phrase above and press enter. The pages that hold exactly that phrase appear here, the best first."

    def heading(self) -> str:
        return super().heading() if self._title else "Pages"

    def select(self, row: Hit) -> Selection:
        return replace(Selection.of_url(row.url), phrase=row.match)

    def columns(self) -> list[Column[Hit]]:
        return [
            Column("URL", lambda hit: self.open_crawl.short(hit.url), 12, 2, "url", keep_end=True),
            Column("TITLE", lambda hit: hit.title or "", 12, 1, needs=120),
            Column("N", lambda hit: str(hit.matches), 3, 0, "matches", right=True),
            Column("PHRASE", self._phrase, 20, 3),
        ]

    def _phrase(self, hit: Hit) -> list[Cell]:
        room = self.size.width // 9
        before = hit.before if len(hit.before) <= room else "…" + hit.before[1 - room :]
        return [(before.rjust(room), "dim"), (hit.match, "match"), (hit.after, "dim")]


class PassagesPane(FoundPane["Passage"]):
    most = 100
    nothing = "No passage has any of those words."
    empty = "Type some words above and press enter. The passages that answer them best appear here."

    def heading(self) -> str:
        return super().heading() if self._title else "Passages"

    def select(self, row: "Passage") -> Selection:
        matches = [piece for piece, is_match in row.excerpt(_EXCERPT) if is_match]
        return replace(Selection.of_url(row.row.url), phrase=max(matches, key=len, default=""))

    def columns(self) -> list[Column["Passage"]]:
        return [
            Column("URL", lambda one: self.open_crawl.short(one.url), 12, 2, "url", keep_end=True),
            Column("UNDER", lambda one: one.place, 12, 2, needs=100, keep_end=True),
            Column("SCORE", lambda one: f"{one.score:.1f}", 6, 0, "score", right=True),
            Column("PASSAGE", self._passage, 20, 4),
        ]

    def _passage(self, one: "Passage") -> list[Cell]:
        return [(piece, "match" if is_match else "dim") for piece, is_match in one.excerpt(self.size.width // 2)]


class ReportRow(NamedTuple):
    words: str  # For the filter.
    record: Record

    def __getattr__(self, name: str) -> object:
        """For sorting by a field."""
        if name not in self.record:
            raise AttributeError(name)
        return self.record[name] is not None, self.record[name]


class ReportPane(FoundPane[ReportRow]):
    def __init__(self, open_crawl: OpenCrawl, kind: str) -> None:
        self.kind = kind
        super().__init__(open_crawl, "report")

    def on_mount(self) -> None:
        report, crawl = REPORTS[self.kind], self.open_crawl.crawl

        def rows(progress: Progress) -> Iterable[ReportRow]:
            records = report.rows(ReportContext(crawl, "", progress))
            return (ReportRow(" ".join(map(str, record.values())), record) for record in records)

        self.find(report.about, rows)

    @property
    def list_name(self) -> str:
        return self.kind

    def select(self, row: ReportRow) -> Selection:
        url = row.record.get("url") or row.record.get("example") or ""
        address, _, fragment = url.partition("#")
        return (
            Selection.of_url(address + route_of(fragment))
            if url
            else Selection(host=row.record.get("host"), text=row.words)
        )

    def words_of(self, row: ReportRow) -> str:
        return f"{super().words_of(row)} {row.words}"

    def columns(self) -> list[Column[ReportRow]]:
        return [self._column(name, REPORTS[self.kind].fields[name]) for name in REPORTS[self.kind].shown.split()]

    def _column(self, name: str, kind: type) -> Column[ReportRow]:
        def cell(row: ReportRow) -> str:
            text = show_value(name, row.record[name])
            return self.open_crawl.short(text) if text.startswith(WEB) else text

        title = name.upper().replace("_", " ")
        if kind is not str or name in ("kind", "change", "state"):
            return Column(
                title,
                cell,
                max(len(title) + 1, 9 if name in ("bytes", "delay") else 7),
                0,
                name,
                right=kind in (int, float),
            )
        is_url = name not in ("reason", "text", "title", "added", "removed", "fields", "flag", "value")
        return Column(
            title, cell, 10, 3 if is_url else 2, name, needs=100 if name in ("text", "parent") else 0, keep_end=is_url
        )
