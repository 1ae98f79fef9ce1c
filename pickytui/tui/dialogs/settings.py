"""Forms for settings: of the whole crawl, and of one host."""

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from pickytui.config.settings import SETTINGS, SWITCH, Settings, Spec
from pickytui.store.queries.rows import HostRow
from pickytui.tui.cells import line
from pickytui.tui.dialogs.dialog import Dialog
from pickytui.tui.session import Session

_SELECTORS = ("extract", "ignore_changes")


def _typed(spec: Spec, value: Any) -> str:
    """A secret is never shown, so its field starts empty."""
    if value is None or spec.kind.secret:
        return ""
    if spec.many:
        if spec.name == "ignore_changes":
            return (
                ", ".join(value)
                if len(value) < 2
                else " ".join(f"'{one}'" if "'" not in one else f'"{one}"' for one in value)
            )
        return shlex.join(value) if spec.name in _SELECTORS else " ".join(value)
    return spec.show(value)


def _parts(spec: Spec, text: str) -> list[str]:
    """A selector may hold spaces, so several go in quotes. In a pattern, quotes and backslashes are themselves."""
    if spec.name not in _SELECTORS:
        return text.split()
    with suppress(ValueError):
        is_quoted = spec.name != "extract" and text.startswith(("'", '"'))
        if is_quoted or all(re.match(r"[\w-]+=", part) for part in shlex.split(text)):
            return shlex.split(text)
    return [text]


class Field(Input):
    """One setting. Where it has a few choices, space goes through them."""

    def __init__(self, spec: Spec, value: Any, placeholder: str = "none") -> None:
        self.spec, self.first = spec, _typed(spec, value)
        self.choices = ["on", "off"] if spec.kind is SWITCH else spec.kind.metavar.split("|")
        placeholder = spec.show(value) if spec.kind.secret else placeholder
        super().__init__(self.first, placeholder, password=spec.kind.secret, compact=True, id=spec.name)

    async def on_key(self, event: events.Key) -> None:
        if event.key == "space" and len(self.choices) > 1:
            event.prevent_default().stop()
            place = self.choices.index(self.value) if self.value in self.choices else -1
            self.value = self.choices[(place + 1) % len(self.choices)]
            self.select_all()

    @property
    def about(self) -> str:
        how = f" (space: {', '.join(self.choices)})" if len(self.choices) > 1 else ""
        return self.spec.about + (" (spaces between)" if self.spec.many else how)


class Form(VerticalScroll, can_focus=False, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "app.focus_next"), Binding("up", "app.focus_previous")]

    def __init__(self, fields: Sequence[Field], help_line: Static) -> None:
        super().__init__()
        self._fields, self._help = fields, help_line

    def compose(self) -> ComposeResult:
        for field in self._fields:
            yield Horizontal(Label(field.spec.name.replace("_", " ")), field, classes="field")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Field):
            self._help.update(line((event.widget.about, "dim")))

    def changes(self) -> dict[str, Any]:
        """What was edited. An emptied field means no limit where that is possible, else the default."""
        changes: dict[str, Any] = {}
        for field in self._fields:
            if (text := field.value.strip()) != field.first:
                spec = field.spec
                changes[spec.name] = (
                    _parts(spec, text) if spec.many else text or (None if spec.optional else spec.default)
                )
        return changes


def fields_for(settings: Settings, names: Iterable[str]) -> list[Field]:
    return [Field(SETTINGS[name], getattr(settings, name)) for name in names]


def editable(first: Sequence[str]) -> list[str]:
    """Every setting but the lists of secrets, starting with these."""
    return [
        *first,
        *(name for name, spec in SETTINGS.items() if name not in first and not (spec.kind.secret and spec.many)),
    ]


class SettingsDialog(Dialog):
    heading = "Settings of this crawl"
    hint = "↑↓ move · enter apply · esc cancel"

    def body(self) -> Iterable[Widget]:
        names = editable(
            [
                "max_pages",
                "max_pages_per_host",
                "max_depth",
                "max_bytes",
                "max_time",
                "concurrency",
                "render",
                "watch",
                "every",
            ]
        )
        about = Static(classes="about")
        return Form(fields_for(self.session.crawl.settings(), names), about), about

    def on_input_submitted(self) -> None:
        changes = self.query_one(Form).changes()
        self.apply(lambda: self.session.crawl.set(**changes))


class HostDialog(Dialog):
    hint = "↑↓ move · enter apply · esc cancel"

    def __init__(self, session: Session, host: HostRow) -> None:
        super().__init__(session)
        self._host, self.heading = host, f"Settings of {host.name}"

    def body(self) -> Iterable[Widget]:
        render = self.session.status.settings.own_render(self._host.name)
        own = (("delay", self._host.own_delay), ("max_pages", self._host.own_limit), ("render", render))
        yield Form([Field(SETTINGS[name], value, "as for the whole crawl") for name, value in own], Static())

    def on_input_submitted(self) -> None:
        changes = {field.spec.name: field.value for field in self.query(Field) if field.value != field.first}
        self.apply(lambda: self.session.crawl.set_host(self._host.name, **changes) if changes else "nothing changed")
