"""Exporting what a list shows."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.errors import PickyError
from pickytui.results import export as exports
from pickytui.store.listing import Listing
from pickytui.store.rows import UrlRow
from pickytui.text import plural
from pickytui.tui.cells import line
from pickytui.tui.dialogs.dialog import Dialog
from pickytui.tui.session import Session
from pickytui.units import progress_bar


class ExportDialog(Dialog):
    heading = "Export"
    hint = "enter export · esc cancel"

    def __init__(self, session: Session, name: str, urls: Listing[UrlRow], where: str) -> None:
        super().__init__(session)
        self._what, self._urls = f"{name}, filtered by {where}" if where else name, urls.filtered(where)
        self._about = Static(line(self._what))
        self._total, self._done = 0, 0
        self._replace: Path | None = None
        self._cancelled = self._writing = False

    def body(self) -> Iterable[Widget]:
        yield self._about
        yield Input(f"{self.session.crawl.path.stem}.csv", compact=True)
        yield Static(line((f"The suffix gives the format: {' '.join(exports.SUFFIXES)}", "dim")))

    def on_mount(self) -> None:
        self.run_worker(self._count())
        self.set_interval(0.2, self._show_progress)

    async def _count(self) -> None:
        try:
            self._total = await self.session.read(self._urls.count)
        except PickyError as error:
            self.complain(str(error))
        self._about.update(line(f"{self._what}: ", (plural(self._total, "row"), "strong")))

    def _show_progress(self) -> None:
        if self._writing:
            self._about.update(line((progress_bar(self._done, self._total), "accent"), f" {self._done:,} written"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        path = Path(event.value.strip())
        if self._writing or not event.value.strip():
            return
        if os.path.exists(os.path.expanduser(path)) and path != self._replace:
            self._replace = path
            self.complain(f"{path} exists; press enter again to replace it")
        else:
            self._writing = True
            self.run_worker(self._write(path))

    async def _write(self, path: Path) -> None:
        def progress(done: int) -> None:
            self._done = done
            if self._cancelled or self.session.closed:
                raise PickyError("cancelled")
            if not done % 100:
                time.sleep(0)  # Let the interface have the interpreter.

        self.complain(None)
        try:
            format_ = exports.format_for(path, None)
            crawl, urls = self.session.crawl, self._urls
            count = await self.session.at_length(lambda: exports.export(crawl, path, format_, urls, progress))
            self.dismiss(f"wrote {plural(count, 'URL')} to {path}")
        except PickyError as error:
            self.complain(str(error))
        self._writing = False

    def on_unmount(self) -> None:
        self._cancelled = True
