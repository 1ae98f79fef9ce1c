"""The screens that answer questions: search, and the reports."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from pickytui.errors import UsageError
from pickytui.results import search
from pickytui.results.export.formats import RECORD_FORMATS, WRITERS
from pickytui.results.export.options import Options
from pickytui.results.output import replacing
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.writer import FORMATS, write_report
from pickytui.store.backends.sqlite import crawls_in
from pickytui.store.crawl import Crawl
from pickytui.tui.bars import StableText
from pickytui.tui.cells import line
from pickytui.tui.dialogs.export import Exported, Rows
from pickytui.tui.panes.found import HitsPane, ReportPane
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.util.progress import Progress
from pickytui.util.text import plural

_EARLIER_OFFERED = 3


class SearchScreen(CrawlScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "case", priority=True),
    ]

    def body(self) -> Iterable[Widget]:
        self._phrase = Input(placeholder="an exact phrase", compact=True, id="phrase")
        self._switch, self._hits, self._case, self._asked = (
            StableText(id="case"),
            HitsPane(self.open_crawl, "hits"),
            False,
            "",
        )
        return Horizontal(self._phrase, self._switch, id="asking"), self._hits

    def on_mount(self) -> None:
        self._show_case()

    def first_focus(self) -> Widget:
        return self._phrase

    def hints(self) -> str:
        if self._phrase.has_focus:
            return "enter search, tab pages, esc back"
        return "enter read, ctrl+f another phrase, e export, / filter"

    def _show_case(self) -> None:
        self._switch.show(line(("ctrl+t ", "accent"), "case matters" if self._case else "case ignored"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "case" or super().check_action(action, parameters)

    def ask(self) -> None:
        self.set_focus(self._phrase)

    def action_case(self) -> None:
        self._case = not self._case
        self._show_case()
        self._search()

    @on(Input.Submitted, "#phrase")
    def _search(self) -> None:
        if phrase := self._phrase.value.strip():
            self._asked, crawl, case = phrase, self.open_crawl.crawl, self._case
            self._hits.find(
                f"Pages with “{phrase}”", lambda progress: search.search(crawl, phrase, case=case, progress=progress)
            )
            self._hits.focus()

    def exported(self) -> Exported:
        crawl, phrase, case = self.open_crawl.crawl, self._asked, self._case
        if not phrase:
            return super().exported()

        def write(path: Path, format_: str, _options: Options, progress: Progress) -> str:
            hits = search.search(crawl, phrase, case=case, progress=progress)
            with replacing(path) as out:
                WRITERS[format_]((hit.record() for hit in hits), search.FIELDS, out)
            return "the pages"

        return Exported([Rows(f"all pages with “{phrase}”", write)], "hits", RECORD_FORMATS)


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
