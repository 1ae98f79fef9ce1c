"""The form for a new crawl: the few fields that its job needs, and the command that would do the same."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Label, Static

from pickytui.config.credentials import read_cookie_file
from pickytui.config.presets import JOBS
from pickytui.config.settings import BODIES, SETTINGS, SWITCH, Settings, check_settings
from pickytui.errors import PickyError, UsageError
from pickytui.launch import Plan
from pickytui.model.urls import addresses_in, hide_login, parse_seed
from pickytui.store.crawl import Crawl
from pickytui.tui.bars import key_hints
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.forms import COOKIES, Field, Form, fields_for
from pickytui.tui.dialogs.prompt import UrlsInput
from pickytui.tui.dialogs.settings import AllSettingsDialog
from pickytui.tui.open_crawl import OpenCrawl

_ABOUT_URL = "one or more addresses; https:// may be left out"
_ALWAYS_ASKED = ("max_pages", "delay", "include", "exclude", "login", "login_as")


def flags_for(changes: Mapping[str, Any], base: Settings) -> Iterator[str]:
    """For what differs from the base. Secrets are left out."""
    for name, value in changes.items():
        spec = SETTINGS[name]
        if value == getattr(base, name) or (name == "watch" and value and "every" in changes):
            continue
        if spec.value_type in (SWITCH, BODIES):
            yield spec.flag if value else "--no" + spec.flag[1:]
        elif name == "login_as" and value:
            yield from (spec.flag, value.partition(":")[0])  # The password is then asked for.
        else:
            for one in (value or [None]) if spec.many else [value]:
                yield from (spec.flag, ("" if spec.many else "none") if one is None else spec.value_type.show(one))


def _unused(path: Path) -> Path:
    """An old crawl of the same site has settings of its own, so a new job gets a new file."""
    names = chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2)))
    return next(name for name in names if not name.exists())


class NewCrawlScreen(Screen[OpenCrawl | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("f1", "app.help"),
        Binding("ctrl+o", "all_settings"),
        Binding("down", "app.focus_next"),
    ]
    AUTO_FOCUS = "#url"

    def __init__(self, plan: Plan, job: str, typed: str) -> None:
        super().__init__()
        self._plan, self._job = plan, job
        self._preset = check_settings({"preset": job})
        self._more = dict(plan.changes)  # What is set outside this form.
        self._url = UrlsInput(typed, "example.com", select_on_focus=False, compact=True, id="url")
        self._about, self._command = Static(classes="about"), Static(id="command", classes="pane")
        fields = fields_for(Settings().changed(self._preset | self._more), (*JOBS[job].asked, *_ALWAYS_ASKED))
        self._cookies = Field(COOKIES, None)
        self._form = Form([*fields, self._cookies], self._about)

    @property
    def is_ready(self) -> bool:
        return self.focused is not None

    def compose(self) -> ComposeResult:
        job = JOBS[self._job]
        box = Vertical(
            Horizontal(Label("start at"), self._url, classes="field"), self._form, self._about, id="new", classes="pane"
        )
        box.border_title, self._command.border_title = f"{job.title}: {job.about}", "The same on the command line"
        yield box
        yield self._command
        yield Static(key_hints("enter start, ↑↓ move, ctrl+o all settings, f1 help, esc back"), classes="bar")

    def on_mount(self) -> None:
        self._url.action_end()
        self.on_input_changed()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self._url:
            self._about.update(line((_ABOUT_URL, "dim")))

    def _changes(self) -> dict[str, Any]:
        edited = {name: value for name, value in self._form.changes().items() if name in SETTINGS}
        return self._more | check_settings(edited)

    def on_input_changed(self) -> None:
        with suppress(PickyError):  # Half a value is no mistake yet.
            words = [
                "pickytui",
                *(map(hide_login, addresses_in(self._url.value)) if self._url.value.strip() else ["example.com"]),
            ]
            words += ["--preset", self._job] if self._preset else []
            words += flags_for(self._changes(), Settings().changed(self._preset))
            words += ["--cookies", self._cookies.value.strip()] if self._cookies.value.strip() else []
            if self._url.value.strip():
                usual = replace(self._plan, seeds=[parse_seed(addresses_in(self._url.value)[0])]).default_path()
                words += ["--db", str(_unused(usual))] if usual.exists() else []
            self._command.update(lines([line(shlex.join(words))]))

    def action_all_settings(self) -> None:
        async def take(changes: dict[str, Any]) -> str:
            checked = check_settings(changes)
            self._more |= checked
            for field in self._form.fields:
                if field.spec.name in checked:
                    field.take(checked[field.spec.name])
            self.on_input_changed()
            return ""

        try:
            settings = Settings().changed(self._preset | self._changes())
        except PickyError as error:
            self._about.update(line((f"✗ {error}", "bad")))
        else:
            self.app.push_screen(AllSettingsDialog(settings, take, "All settings"))

    def on_input_submitted(self) -> None:
        try:
            if not (seeds := [parse_seed(url) for url in addresses_in(self._url.value)]):
                raise UsageError("type an address to start at")
            changes = self._preset | self._changes()
            if bool(changes.get("login")) != bool(changes.get("login_as")):
                raise UsageError("a login needs both the page with its form, and USER:PASSWORD")
            cookies = read_cookie_file(name) if (name := self._cookies.value.strip()) else self._plan.cookies
            plan = replace(self._plan, seeds=seeds, changes=changes, cookies=cookies)
            self.dismiss(OpenCrawl.opening(Crawl(_unused(plan.default_path()), create=True), plan))
        except PickyError as error:
            self._about.update(line((f"✗ {error}", "bad")))
