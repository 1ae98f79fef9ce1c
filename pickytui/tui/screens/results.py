"""The screens that answer questions: search, and the reports."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from pickytui.errors import UsageError
from pickytui.results import search
from pickytui.results.export.formats import RECORD_FORMATS, write_records
from pickytui.results.export.options import Options
from pickytui.results.output import replacing
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.writer import FORMATS, write_report
from pickytui.store.backends.sqlite import crawls_in
from pickytui.store.crawl import Crawl
from pickytui.tui.bars import StableText
from pickytui.tui.cells import Cell, line
from pickytui.tui.dialogs.export import Exported, Rows
from pickytui.tui.panes.found import HitsPane, PassagesPane, ReportPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.util.progress import Progress
from pickytui.util.text import plural

_EARLIER_OFFERED = 3


class SearchScreen(CrawlScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "case", priority=True),
        Binding("ctrl+r", "ranked", priority=True),
    ]

    def body(self) -> Iterable[Widget]:
        self._phrase, self._switch = Input(compact=True, id="phrase"), StableText(id="case")
        self._hits, self._passages = HitsPane(self.open_crawl, "hits"), PassagesPane(self.open_crawl, "passages")
        self._case, self._is_ranked, self._asked = False, False, ""
        return Horizontal(self._phrase, self._switch, id="asking"), self._hits, self._passages

    def on_mount(self) -> None:
        self._show_manner()

    def first_focus(self) -> Widget:
        return self._phrase

    def hints(self) -> str:
        if self._phrase.has_focus:
            return f"enter search, tab {'passages' if self._is_ranked else 'pages'}, esc back"
        return "enter read, ctrl+f another phrase, e export, / filter"

    def _show_manner(self) -> None:
        self._hits.display, self._passages.display = not self._is_ranked, self._is_ranked
        self._phrase.placeholder = "words, in any order and form" if self._is_ranked else "an exact phrase"
        case: list[Cell] = [("  ctrl+t ", "accent"), "case matters" if self._case else "case ignored"]
        self._switch.show(line(("ctrl+r ", "accent"), *(["ranked"] if self._is_ranked else ["exact", *case])))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "ranked" or (
            not self._is_ranked if action == "case" else super().check_action(action, parameters)
        )

    def ask(self) -> None:
        self.set_focus(self._phrase)

    def action_case(self) -> None:
        self._case = not self._case
        self._show_manner()
        self._search()

    def action_ranked(self) -> None:
        self._is_ranked = not self._is_ranked
        self._show_manner()
        self.ask()
        self._search()

    def _finder(self) -> tuple[Callable[[Progress], Iterator[Any]], dict[str, type]]:
        """What finds the latest search's rows, and the fields of their records."""
        crawl, words, case = self.open_crawl.crawl, self._asked, self._case
        if not self._is_ranked:
            return lambda progress: search.search(crawl, words, case=case, progress=progress), search.FIELDS
        from pickytui.results.passages.search import FIELDS, search_passages

        return lambda progress: search_passages(crawl, words, progress=progress), FIELDS

    @on(Input.Submitted, "#phrase")
    def _search(self) -> None:
        if phrase := self._phrase.value.strip():
            self._asked, pane = phrase, self._passages if self._is_ranked else self._hits
            pane.find(f"{'Passages for' if self._is_ranked else 'Pages with'} “{phrase}”", self._finder()[0])
            pane.focus()

    def exported(self) -> Exported:
        if not self._asked:
            return super().exported()
        (find, fields), most = self._finder(), PassagesPane.most if self._is_ranked else None
        what = f"the best passages for “{self._asked}”" if self._is_ranked else f"all pages with “{self._asked}”"

        def write(path: Path, format_: str, _options: Options, progress: Progress) -> str:
            with replacing(path) as out:
                write_records((hit.record() for hit in islice(find(progress), most)), fields, format_, out)
            return "the passages" if most else "the pages"

        return Exported([Rows(what, write)], "hits", RECORD_FORMATS)


class ReportScreen(CrawlScreen):
    def body(self) -> Iterable[Widget]:
        self._report = ReportPane(self.open_crawl, self.screen_name.removeprefix("report "))
        return [self._report]

    def exported(self) -> Exported:
        return exported_report(self.open_crawl.crawl, self._report.kind)


def exported_report(crawl: Crawl, kind: str) -> Exported:
    def write(earlier: Path | None, path: Path, format_: str, _options: Options, progress: Progress) -> str:
        if earlier and format_ != "html":
            raise UsageError("only html has the change since an earlier crawl")
        with ReportContext(crawl, "", progress, earlier=earlier) as asked:
            rows, _ = write_report(asked, "html" if format_ == "html" else kind, path, format_)
        return "all reports" if format_ == "html" else plural(rows, "row")

    formats = {name: one for name, one in FORMATS.items() if name != "atom" or kind == "changes"}
    others = [path for path in crawls_in(Path()) if path.stem != crawl.db.stem] if kind == "fixes" else []
    choices = [Rows(f'the whole report "{kind}"', partial(write, None))]
    for path in sorted(others, key=os.path.getmtime, reverse=True)[:_EARLIER_OFFERED]:
        choices.append(Rows(f"as html, with the change since {path.name}", partial(write, path)))
    return Exported(choices, kind, formats)
