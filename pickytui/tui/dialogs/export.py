"""Exporting what a list shows."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.config.presets import job_of
from pickytui.errors import PickyError
from pickytui.results.export import exporter
from pickytui.results.export import formats as export_formats
from pickytui.results.export.options import OPTIONS, Options, read_options
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.dialogs.forms import Field, Form
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.progress import Progress
from pickytui.util.text import plural
from pickytui.util.units import progress_bar


class Exported(NamedTuple):
    about: str
    file_name: str
    formats: export_formats.Formats
    write: Callable[[Path, str, Options, Progress], str]  # Given the format; says what it wrote.
    rows: Callable[[], int] | None = None
    takes_options: bool = False


def _file_name(stem: str, ending: str) -> str:
    return f"{stem}-pages/" if ending == "/" else stem + ending if ending[0] == "." else ending


def exported_urls(crawl: Crawl, name: str, urls: Listing[UrlRow], where: str) -> Exported:
    urls = urls.filtered(where)
    return Exported(
        f"{name}, filtered by {where}" if where else name,
        _file_name(crawl.db.stem, export_formats.FORMATS[job_of(crawl.settings().stored()).export].endings[0]),
        export_formats.FORMATS,
        lambda path, format_, options, progress: str(
            exporter.export(crawl, path, format_, urls, options, progress=progress)
        ),
        urls.count,
        takes_options=True,
    )


class ExportDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "format(1)"),
        Binding("shift+up", "format(-1)"),
    ]
    heading = "Export"
    hint = "↑ next format, shift+↑ back · ↓ options · enter export"

    def __init__(self, open_crawl: OpenCrawl, what: Exported) -> None:
        super().__init__(open_crawl)
        self._what, self._about = what, Static(line(what.about))
        self._file, self._format = Input(what.file_name, compact=True), Static()
        self._doing = ("writing", 0, 0)
        self._replace: Path | None = None
        self._cancelled = self._writing = False

    def body(self) -> Iterable[Widget]:
        yield from (self._about, self._file, self._format)
        if self._what.takes_options:
            about = Static(classes="about")
            yield Form([Field(spec, spec.default) for spec in OPTIONS.values()], about)
            yield about

    def _chosen_format(self) -> str | None:
        try:
            return export_formats.format_for(self._file.value.strip(), None, self._what.formats)
        except PickyError:
            return None

    def on_input_changed(self) -> None:
        chosen = self._chosen_format()
        names = [(f"{name} ", "match" if name == chosen else "dim") for name in self._what.formats]
        about = self._what.formats[chosen].about if chosen else "The name's ending gives the format."
        self._format.update(lines([line(*names), line(about)]))  # type: ignore[arg-type]

    def action_format(self, steps: int) -> None:
        names, chosen = list(self._what.formats), self._chosen_format()
        ending = self._what.formats[names[(names.index(chosen) + steps) % len(names) if chosen else 0]].endings[0]
        stem = self.open_crawl.crawl.db.stem if self._what.takes_options else Path(self._what.file_name).stem
        self._file.value = _file_name(stem, ending)
        self._file.action_end()

    def on_mount(self) -> None:
        if self._what.rows:
            self.run_worker(self._count(self._what.rows))
        self.set_interval(0.2, self._show_progress)

    async def _count(self, rows: Callable[[], int]) -> None:
        try:
            self._about.update(
                line(f"{self._what.about}: ", (plural(await self.open_crawl.read(rows), "row"), "strong"))
            )
        except PickyError as error:
            self.complain(str(error))

    def _show_progress(self) -> None:
        if self._writing:
            label, done, total = self._doing
            self._about.update(line((progress_bar(done, total), "accent"), f" {label}"))

    def on_input_submitted(self) -> None:
        name = self._file.value.strip()
        if self._writing or not name:
            return
        if os.path.isfile(os.path.expanduser(name)) and Path(name) != self._replace:
            self._replace = Path(name)
            self.complain(f"{name} exists; press enter again to replace it")
        else:
            self._writing = True
            self.run_worker(self._write(name))

    async def _write(self, name: str) -> None:
        def progress(label: str, done: int, total: int) -> None:
            self._doing = label, done, total
            if self._cancelled or self.open_crawl.closed:
                raise PickyError("cancelled")
            time.sleep(0)  # Let the interface have the interpreter.

        self.complain(None)
        try:
            format_ = export_formats.format_for(name, None, self._what.formats)
            options = read_options(self.query_one(Form).changes() if self._what.takes_options else {})
            what = await self.open_crawl.run_long(lambda: self._what.write(Path(name), format_, options, progress))
            self.dismiss(f"wrote {what} to {name}")
        except PickyError as error:
            self.complain(str(error))
        self._writing = False

    def on_unmount(self) -> None:
        self._cancelled = True
