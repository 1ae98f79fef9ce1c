"""Exporting, in two steps: what, and where."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from pickytui.config.presets import job_of
from pickytui.config.settings import Spec, ValueType
from pickytui.errors import PickyError
from pickytui.hooks.file import load_hooks
from pickytui.results.export import exporter
from pickytui.results.export.formats import FORMATS, Formats, format_for, in_the_way
from pickytui.results.export.options import OPTIONS, Options, read_options
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import Cell, fit, line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.dialogs.forms import Field, Form
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.progress import Progress
from pickytui.util.text import plural
from pickytui.util.units import progress_bar

_Step = Literal["what", "where", "replace", "writing", "done"]
_HOOKS = Spec("hooks", None, True, "export", ValueType("FILE.py", str), "give the items of this file's visit hook")
_HINTS: dict[_Step, str] = {
    "what": "↑↓ format · enter next · esc cancel",
    "where": "enter export · esc back",
    "replace": "y replace · n keep it",
    "writing": "esc cancel",
    "done": "enter close",
}


class Rows(NamedTuple):
    """One choice of what to export."""

    about: str
    write: Callable[[Path, str, Options, Progress], str]  # Given the format; says what it wrote.
    size: Callable[[], int] | None = None


class Exported(NamedTuple):
    choices: Sequence[Rows]
    stem: str
    formats: Formats
    first_format: str = "csv"
    takes_options: bool = False


def exported_urls(crawl: Crawl, lists: Sequence[tuple[str, Listing[UrlRow]]]) -> Exported:
    """These lists are offered first, and then what was fetched, and all."""

    def write(urls: Listing[UrlRow], path: Path, format_: str, options: Options, progress: Progress) -> str:
        return str(exporter.export(crawl, path, format_, urls, options, progress=progress))

    usual = [("fetched", crawl.urls("state:fetched")), ("all, also the queued, skipped and failed", crawl.urls())]
    every = [*lists, *(reversed(usual) if crawl.settings().archive else usual)]  # An archive holds errors too.
    choices = [Rows(about, partial(write, urls), urls.count) for about, urls in every]
    return Exported(choices, crawl.db.stem, FORMATS, job_of(crawl.settings().stored()).export, takes_options=True)


def _options_of(given: Mapping[str, Any]) -> Options:
    file = _HOOKS.parse(given.get("hooks", ""))
    hooks = load_hooks(Path(file).expanduser().absolute()) if file else None
    return read_options({name: value for name, value in given.items() if name in OPTIONS}, hooks)


def _with_ending(stem: str, ending: str) -> str:
    if ending == "/":
        return f"{stem}/"
    return stem + ending if ending[0] == "." else f"{stem}-{ending}"


class ExportDialog(CrawlDialog):
    """Typing a name goes on to the second step, too."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,right", "choose_rows(1)", priority=True),
        Binding("shift+tab,left", "choose_rows(-1)", priority=True),
        Binding("down", "app.focus_next"),
    ]

    def __init__(self, open_crawl: OpenCrawl, what: Exported) -> None:
        super().__init__(open_crawl)
        self._what, self._chosen, self._counts = what, 0, dict[int, int]()
        self._step: _Step = "what"
        self._rows, self._recap, self._message = Static(), Static(), Static(id="message")
        formats = (line((f"{name:<9}", "strong"), (one.about, "dim")) for name, one in what.formats.items())
        self._formats, self._file = OptionList(*formats, compact=True), Input(compact=True)
        about = Static(classes="about")
        self._options = Form(
            [Field(spec, spec.default) for spec in (*OPTIONS.values(), _HOOKS) if what.takes_options], about
        )
        self._first, self._second = Vertical(self._rows, self._formats), Vertical(self._recap, self._file)
        self._extras = Vertical(self._options, about)
        self._doing, self._cancelled = ("writing", 0, 0), False

    def body(self) -> Iterable[Widget]:
        return self._first, self._second, self._message, self._extras

    def first_focus(self) -> Widget:
        return self._formats

    def on_mount(self) -> None:
        self._formats.highlighted = list(self._what.formats).index(self._what.first_format)
        self._go_to("what")
        self.run_worker(self._count())
        self.set_interval(0.2, self._show_progress)

    def _go_to(self, step: _Step, *message: Cell) -> None:
        self._step, box = step, self.query_one(".dialog")
        self._first.display, self._second.display = step == "what", step not in ("what", "done")
        self._extras.display = step == "where" and self._has_options
        self._message.display, self._file.disabled = step != "what" or bool(message), step != "where"
        self._message.update(line(*message))
        more = {"what": "tab rows · " * (len(self._what.choices) > 1), "where": "↓ options · " * self._extras.display}
        box.border_title = {"what": "Export, 1 of 2: what", "done": "Exported"}.get(step, "Export, 2 of 2: where")
        box.border_subtitle = line(more.get(step, "") + _HINTS[step])
        self.set_focus({"what": self._formats, "where": self._file}.get(step), scroll_visible=False)
        self._describe()

    # What

    def _rows_words(self, number: int) -> list[Cell]:
        about = self._what.choices[number].about
        counted = f": {plural(self._counts[number], 'URL')}" if number in self._counts else ""
        return [fit(about, min(len(about), 48), keep_end=True), (counted, "strong")]

    def _describe(self) -> None:
        marks = ["◉ " if number == self._chosen else "○ " for number in range(len(self._what.choices))]
        self._rows.update(lines(line((mark, "accent"), *self._rows_words(n)) for n, mark in enumerate(marks)))
        self._recap.update(line(*self._rows_words(self._chosen), f", as {self._target()[1]}, to:"))

    async def _count(self) -> None:
        try:
            for number, choice in enumerate(self._what.choices):
                if choice.size:
                    self._counts[number] = await self.open_crawl.read(choice.size)
                    self._describe()
        except PickyError as error:
            self._go_to(self._step, (f"✗ {error}", "bad"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "choose_rows" or self._step == "what"

    def action_choose_rows(self, steps: int) -> None:
        self._chosen = (self._chosen + steps) % len(self._what.choices)
        self._describe()

    @property
    def _format(self) -> str:
        return list(self._what.formats)[self._formats.highlighted or 0]

    def on_option_list_option_selected(self) -> None:
        ending = self._what.formats[self._format].endings[0]
        stem = self._what.stem + "-pages" * (ending == "/")
        self._file.value, self._file.select_on_focus = (
            ending if ending[0].isalpha() else _with_ending(stem, ending),
            True,
        )
        self._go_to("where")

    def _start_name(self, text: str) -> None:
        self._file.value, self._file.select_on_focus = text, False
        self._go_to("where")
        self._file.action_end()

    def on_paste(self, event: events.Paste) -> None:
        if self._step == "what":
            self._start_name(" ".join(event.text.split()))

    def on_key(self, event: events.Key) -> None:
        if self._step == "what" and event.is_printable and event.character:
            self._start_name(event.character.strip())
        elif self._step == "replace" and event.key in ("y", "Y"):
            self._start_writing()
        elif self._step == "replace" and event.key in ("n", "N"):
            self._go_to("where")
        elif self._step == "done" and event.key != "escape":
            self.dismiss(None)

    def action_cancel(self) -> None:
        if self._step in ("where", "replace"):
            self._go_to("what" if self._step == "where" else "where")
        else:
            self.dismiss(None)

    # Where

    def _target(self) -> tuple[str, str]:
        """The name, and the format. A name's own ending decides; one without gets that of the chosen format."""
        name = self._file.value.strip()
        try:
            by_name = format_for(name, None, self._what.formats) if name else self._format
        except PickyError:
            return _with_ending(name, self._what.formats[self._format].endings[0]), self._format
        is_any_folder = self._what.formats[by_name].is_folder and self._what.formats[self._format].is_folder
        return name, self._format if is_any_folder else by_name

    @property
    def _has_options(self) -> bool:
        return self._what.takes_options and not self._what.formats[self._target()[1]].needs_assets

    def on_input_changed(self) -> None:
        self._extras.display = self._step == "where" and self._has_options
        self._describe()

    def on_input_submitted(self) -> None:
        name, format_ = self._target()
        if not name:
            self._go_to("where", ("✗ type a name for the file", "bad"))
        elif taken := in_the_way(Path(name), format_):
            harm = (
                "holds files, and an earlier export's are replaced. Go on?" if taken.is_dir() else "exists. Replace it?"
            )
            self._go_to("replace", (f"{taken} {harm} ", "warn"), ("y or n", "strong"))
        else:
            self._start_writing()

    def _start_writing(self) -> None:
        self._go_to("writing")
        self.run_worker(self._write(*self._target()))

    def _show_progress(self) -> None:
        if self._step == "writing":
            label, done, total = self._doing
            self._message.update(line((progress_bar(done, total), "accent"), f" {label}"))

    async def _write(self, name: str, format_: str) -> None:
        def progress(label: str, done: int, total: int) -> None:
            self._doing = label, done, total
            if self._cancelled or self.open_crawl.closed:
                raise PickyError("cancelled")
            time.sleep(0)  # Let the interface have the interpreter.

        try:
            write, given = self._what.choices[self._chosen].write, self._options.changes()
            what = await self.open_crawl.run_long(lambda: write(Path(name), format_, _options_of(given), progress))
        except PickyError as error:
            self._go_to("where", (f"✗ {error}", "bad"))
        else:
            folder = "" if Path(name).expanduser().is_absolute() else f", in {Path.cwd()}"
            self._go_to("done", ("✓ ", "good"), f"Wrote {what} to ", (name, "strong"), (folder, "dim"))

    def on_unmount(self) -> None:
        self._cancelled = True
