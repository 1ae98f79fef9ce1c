"""With no arguments: a form to start a crawl, and the crawls in this folder."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from pickytui.config.settings import Settings, check_settings
from pickytui.errors import PickyError, UsageError
from pickytui.launch import Plan
from pickytui.model.urls import parse_seed
from pickytui.store.backends.sqlite import crawls_in
from pickytui.store.crawl import Crawl
from pickytui.tui.cells import Cell, fit, line
from pickytui.tui.dialogs.prompt import UrlsInput
from pickytui.tui.dialogs.settings import Form, editable, fields_for
from pickytui.tui.session import Session

_ABOUT_URL = "one or more addresses; https:// may be left out"


def _describe(path: Path) -> list[Cell]:
    try:
        with Crawl(path) as crawl:
            status = crawl.status()
    except PickyError as error:
        return [(str(error), "bad")]
    counts = f"{status.fetched:,} done, {status.queued:,} queued, {status.failed:,} failed"
    return [(f"{status.state:<9}", "good" if status.alive else ""), (counts, "dim")]


class StartScreen(Screen[Session]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "app.quit"),
        Binding("f1,question_mark", "app.help"),
        Binding("down", "app.focus_next"),
    ]

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan, self._paths = plan, crawls_in(Path())
        self._about = Static(classes="about")

    def compose(self) -> ComposeResult:
        settings = Settings().changed(self._plan.changes)
        form = Form(
            fields_for(settings, editable(["scope", "delay", "max_pages", "max_depth", "sitemaps"])), self._about
        )
        url = Horizontal(
            Label("start at"), UrlsInput(placeholder="example.com", compact=True, id="url"), classes="field"
        )
        new = Vertical(url, form, self._about, id="new", classes="pane")
        new.border_title, new.border_subtitle = "Start a crawl", "enter start"
        rows = [Option(line(fit(str(path), 28), " ", *_describe(path))) for path in self._paths]
        none = Option(line(("None yet. To look around without a network: pickytui demo", "dim")), disabled=True)
        old = OptionList(*(rows or [none]), classes="pane", id="old")
        old.border_title, old.border_subtitle = "Crawls in this folder", "enter open" if rows else ""
        old.can_focus = bool(rows)
        yield Static(line(("pickytui ", "accent"), ("a polite crawler that you can watch, steer and question", "dim")))
        yield new
        yield old
        hints = (("↑↓", " move  "), ("tab", " other box  "), ("f1", " help  "), ("esc", " quit"))
        yield Static(line(*(cell for key, words in hints for cell in ((key, "accent"), (words, "dim")))))

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and self._paths:
            event.prevent_default().stop()
            self.query_one("#url" if isinstance(self.focused, OptionList) else "#old").focus()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget.id == "url":
            self._about.update(line((_ABOUT_URL, "dim")))

    def on_input_submitted(self) -> None:
        try:
            seeds = [parse_seed(url) for url in self.query_one("#url", Input).value.split()]
            if not seeds:
                raise UsageError("type an address to start at")
            changes = {**self._plan.changes, **check_settings(self.query_one(Form).changes())}
            plan = replace(self._plan, seeds=seeds, changes=changes)
            self.dismiss(Session.opening(Crawl(plan.default_path(), create=True), plan))
        except PickyError as error:
            self._about.update(line((f"✗ {error}", "bad")))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            self.dismiss(Session.opening(Crawl(self._paths[event.option_index]), self._plan))
        except PickyError as error:
            self._about.update(line((f"✗ {error}", "bad")))
