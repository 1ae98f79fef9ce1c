"""With no arguments: what a new crawl is for, and the crawls in this folder."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from pickytui.config.presets import JOBS
from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.results.status.folder import Glance, crawls_at
from pickytui.store.crawl import Crawl
from pickytui.tui.bars import key_hints
from pickytui.tui.cells import STATE_TONES, fit, line
from pickytui.tui.dialogs.prompt import on_one_line
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.screens.new_crawl import NewCrawlScreen
from pickytui.util.text import printable


def _describe(one: Glance) -> Content:
    counts = f"{one.fetched:,} done, {one.queued:,} queued, {one.failed:,} failed" if one.seed else one.cause
    return line(fit(one.crawl, 28), (f" {one.condition:<12} ", STATE_TONES.get(one.condition, "")), (counts, "dim"))


class StartScreen(Screen[OpenCrawl]):
    """Typing an address goes on to the form, too."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.quit"), Binding("f1,question_mark", "app.help")]
    AUTO_FOCUS = "#jobs"

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan, self._crawls = plan, crawls_at(".")
        rows = (line((f"{job.title:<22}", "strong"), (job.about, "dim")) for job in JOBS.values())
        self._jobs = OptionList(*rows, classes="pane", id="jobs")

    @property
    def is_ready(self) -> bool:
        return self.focused is not None

    def compose(self) -> ComposeResult:
        self._jobs.border_title = "Start a crawl: what is it for?"
        rows = [Option(_describe(one)) for one in self._crawls]
        none = Option(line(("None yet. To look around without a network: pickytui demo", "dim")), disabled=True)
        old = OptionList(*(rows or [none]), classes="pane", id="old")
        old.border_title, old.can_focus = "Or open a crawl in this folder", bool(rows)
        title = line(("pickytui ", "accent"), ("a polite crawler that you can watch, steer and question", "dim"))
        yield Static(title, classes="bar")
        yield self._jobs
        yield old
        yield Static(key_hints("↑↓ move, enter choose, tab other box, f1 help, esc quit"), classes="bar")

    def on_key(self, event: events.Key) -> None:
        if self._jobs.has_focus and event.character and (event.character.isalnum() or event.character == "["):
            event.stop()
            self._ask(event.character)
        elif event.key == "q":
            self.app.exit()

    def on_paste(self, event: events.Paste) -> None:
        self._ask(on_one_line(event.text))

    def _ask(self, typed: str) -> None:
        def started(open_crawl: OpenCrawl | None) -> None:
            if open_crawl:
                self.dismiss(open_crawl)

        self.app.push_screen(NewCrawlScreen(self._plan, list(JOBS)[self._jobs.highlighted or 0], typed), started)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self._jobs:
            self._ask("")
            return
        try:
            self.dismiss(OpenCrawl.opening(Crawl(self._crawls[event.option_index].crawl), self._plan))
        except PickyError as error:
            self.notify(printable(str(error)), severity="error", markup=False)
