"""Exporting what a list shows."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.errors import PickyError
from pickytui.results import export as exports
from pickytui.results.options import OPTIONS, Options, read_options
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import line
from pickytui.tui.dialogs.dialog import Dialog
from pickytui.tui.dialogs.settings import Field, Form
from pickytui.tui.session import Session
from pickytui.util.progress import Progress
from pickytui.util.text import plural
from pickytui.util.units import progress_bar


class Exported(NamedTuple):
    about: str
    file_name: str
    formats: exports.Formats
    write: Callable[[Path, str, Options, Progress], str]  # Given the format; says what it wrote.
    rows: Callable[[], int] | None = None
    takes_options: bool = False


def exported_urls(crawl: Crawl, name: str, urls: Listing[UrlRow], where: str) -> Exported:
    urls = urls.filtered(where)
    return Exported(
        f"{name}, filtered by {where}" if where else name,
        f"{crawl.db.stem}.csv",
        exports.FORMATS,
        lambda path, format_, options, progress: str(
            exports.export(crawl, path, format_, urls, options, progress=progress)
        ),
        urls.count,
        takes_options=True,
    )


class ExportDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "app.focus_next")]
    heading = "Export"
    hint = "↓ options · enter export · esc cancel"

    def __init__(self, session: Session, what: Exported) -> None:
        super().__init__(session)
        self._what, self._about = what, Static(line(what.about))
        self._doing = ("writing", 0, 0)
        self._replace: Path | None = None
        self._cancelled = self._writing = False

    def body(self) -> Iterable[Widget]:
        endings = ("pages/" if ends[0] == "/" else ends[0] for name, ends in self._what.formats.items())
        yield self._about
        yield Input(self._what.file_name, compact=True)
        yield Static(line((f"The ending gives the format: {' '.join(endings)}", "dim")))
        if self._what.takes_options:
            about = Static(classes="about")
            yield Form([Field(spec, spec.default) for spec in OPTIONS.values()], about)
            yield about

    def on_mount(self) -> None:
        if self._what.rows:
            self.run_worker(self._count(self._what.rows))
        self.set_interval(0.2, self._show_progress)

    async def _count(self, rows: Callable[[], int]) -> None:
        try:
            self._about.update(line(f"{self._what.about}: ", (plural(await self.session.read(rows), "row"), "strong")))
        except PickyError as error:
            self.complain(str(error))

    def _show_progress(self) -> None:
        if self._writing:
            label, done, total = self._doing
            self._about.update(line((progress_bar(done, total), "accent"), f" {label}"))

    def on_input_submitted(self) -> None:
        name = self.query(Input).first().value.strip()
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
            if self._cancelled or self.session.closed:
                raise PickyError("cancelled")
            time.sleep(0)  # Let the interface have the interpreter.

        self.complain(None)
        try:
            format_ = exports.format_for(name, None, self._what.formats)
            options = read_options(self.query_one(Form).changes() if self._what.takes_options else {})
            what = await self.session.run_long(lambda: self._what.write(Path(name), format_, options, progress))
            self.dismiss(f"wrote {what} to {name}")
        except PickyError as error:
            self.complain(str(error))
        self._writing = False

    def on_unmount(self) -> None:
        self._cancelled = True
