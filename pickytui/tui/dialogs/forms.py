"""Fields for settings, and forms made of them."""

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Label, Static

from pickytui.config.settings import SETTINGS, SWITCH, Settings, Spec, ValueType
from pickytui.tui.cells import line

_SELECTORS = ("extract", "ignore_changes")
_EXAMPLES = {
    "include": "all; or such as /docs/",
    "exclude": "none; or such as /tag/",
    "login": "none; or the page with the form",
    "login_as": "USER:PASSWORD",
    "cookies": "none; or a cookies.txt from your browser",
}
#: It is no setting, but forms ask for it like one.
COOKIES = Spec("cookies", None, True, "", ValueType("FILE", str), "start with the cookies of a Netscape cookies.txt")


def _typed(spec: Spec, value: Any) -> str:
    """A secret is never shown, so its field starts empty."""
    if value is None or spec.value_type.secret:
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
        self.choices = ["on", "off"] if spec.value_type is SWITCH else spec.value_type.metavar.split("|")
        placeholder = spec.show(value) if spec.value_type.secret and value else _EXAMPLES.get(spec.name, placeholder)
        super().__init__(self.first, placeholder, password=spec.value_type.secret, compact=True, id=spec.name)

    def take(self, value: Any) -> None:
        """Show a value that was set elsewhere."""
        self.value = self.first = _typed(self.spec, value)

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
    """With `is_grouped` its fields stand under the names of their groups, each with its help beside it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("ctrl+end", "page(1000)"),
        Binding("ctrl+home", "page(-1000)"),
    ]

    def __init__(self, fields: Sequence[Field], help_line: Static, *, is_grouped: bool = False) -> None:
        super().__init__()
        self.fields, self._help, self._is_grouped = fields, help_line, is_grouped
        self._rows: dict[Field, Horizontal] = {}
        self._headings: dict[str, Static] = {}

    def compose(self) -> ComposeResult:
        for field in self.fields:
            spec = field.spec
            if self._is_grouped and spec.group not in self._headings:
                yield self._headings.setdefault(spec.group, Static(spec.group.capitalize(), classes="heading"))
            beside = [Static(line((spec.about, "dim")), classes="beside")] if self._is_grouped else []
            self._rows[field] = Horizontal(Label(spec.name.replace("_", " ")), field, *beside, classes="field")
            yield self._rows[field]

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Field):
            self._help.update(line((event.widget.about, "dim")))

    def shown(self) -> list[Field]:
        return [field for field, row in self._rows.items() if row.display]

    def narrow_to(self, text: str) -> None:
        words = re.split(r"[\s_-]+", text.lower())
        for field, row in self._rows.items():
            row.display = all(
                word in f"{field.spec.name} {field.spec.group} {field.spec.about}".lower() for word in words
            )
        groups = {field.spec.group for field in self.shown()}
        for group, heading in self._headings.items():
            heading.display = group in groups
        self.scroll_home(animate=False)

    def action_page(self, pages: int) -> None:
        shown = self.shown()
        place = next((place for place, field in enumerate(shown) if field.has_focus), 0)
        self.screen.set_focus(shown[max(min(place + pages * (self.size.height - 2), len(shown) - 1), 0)])

    def changes(self) -> dict[str, Any]:
        """What was edited. An emptied field means no limit where that is possible, else the default."""
        changes: dict[str, Any] = {}
        for field in self.fields:
            if (text := field.value.strip()) != field.first:
                spec = field.spec
                changes[spec.name] = (
                    _parts(spec, text) if spec.many else text or (None if spec.optional else spec.default)
                )
        return changes


def fields_for(settings: Settings, names: Iterable[str]) -> list[Field]:
    return [Field(SETTINGS[name], getattr(settings, name)) for name in names]


class AllSettings(Vertical):
    """Every setting but the lists of secrets, by group, under a field that finds them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+f", "find", priority=True),
        Binding("down", "app.focus_next"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        specs = [spec for spec in SETTINGS.values() if not (spec.value_type.secret and spec.many)]
        names = [spec.name for spec in sorted(specs, key=lambda spec: spec.group != "limits")]
        self._about, self._find = Static(classes="about"), Input(placeholder="ctrl+f: find a setting", compact=True)
        self.form = Form(fields_for(settings, names), self._about, is_grouped=True)

    def compose(self) -> ComposeResult:
        yield from (self._find, self.form, self._about)

    def action_find(self) -> None:
        self.screen.set_focus(self._find)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._find:
            self.form.narrow_to(event.value)
            self._about.update("" if self.form.shown() else "No setting matches.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self._find:
            event.stop()
            self.screen.set_focus(next(iter(self.form.shown()), self._find))
