"""The one file that keeps how the user likes the dashboard. Edits by hand stay as they were written."""

import re
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

import platformdirs
import tomlkit
from textual.keys import Keys
from tomlkit.exceptions import TOMLKitError

from pickytui.errors import PickyError, os_words
from pickytui.results.output import replacing
from pickytui.tui.keys import NAMED, Action
from pickytui.util.text import decode_saved, did_you_mean, printable, read_bytes

_FILTERS_KEPT = 20
_LARGEST = 1 << 20
_NAMES = ["theme", "filters", "columns", "keys"]


def _texts(value: object) -> list[str]:
    """A list, or one text with commas."""
    parts = value if isinstance(value, list) else str(value or "").split(",")
    return [text for part in parts if (text := str(part).strip())]


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): _lowered(value) if isinstance(value, dict) else value for name, value in table.items()}


def _key_named(written: str) -> str:
    if len(written) == 1:
        return written
    key = re.sub(r"^(?:ctrl|control)[-+]|^\^", "ctrl+", written.lower().replace(" ", ""))
    return key[-1].upper() if re.fullmatch(r"shift[-+][a-z]", key) else key


class Preferences:
    """`trouble` says what is wrong with the file. One that cannot be read is never written over."""

    def __init__(self) -> None:
        self.path = Path(platformdirs.user_config_dir("pickytui"), "dashboard.toml")
        self.trouble = ""
        self._values: dict[str, Any] = {}
        self.keys: dict[str, Action] = {}
        try:
            self._values = _lowered(self._read().unwrap())
            self.trouble = "; ".join(
                f"{self.path.name}: {problem}" for problem in [*self._unknown(), *self._take_keys()]
            )
        except PickyError as error:
            self.trouble = str(error)

    def _read(self) -> tomlkit.TOMLDocument:
        text = decode_saved(read_bytes(self.path, _LARGEST)) if self.path.exists() else ""
        try:
            document = tomlkit.parse("\n".join([*text.splitlines(), ""]))
        except TOMLKitError as error:
            raise PickyError(f"{self.path}: {printable(str(error), 200)}; text goes in quotes") from None
        for name, value in document.items():
            if name.lower() in ("keys", "columns") and not isinstance(value, MutableMapping):
                raise PickyError(f"{self.path}: {name} must be a table, under [{name}]")
        return document

    def _unknown(self) -> Iterator[str]:
        yield from (f'unknown name "{name}"{did_you_mean(name, _NAMES)}' for name in self._values if name not in _NAMES)

    def _take_keys(self) -> Iterator[str]:
        for written, keys in self._values.get("keys", {}).items():
            name = "-".join(written.replace("_", " ").split())
            action = NAMED.get(name) or next((one for slug, one in NAMED.items() if slug.startswith(f"{name}-")), None)
            if action is None:
                yield f'no action is called "{written}"{did_you_mean(name, list(NAMED))}'
                continue
            for key in map(_key_named, map(str, keys if isinstance(keys, list) else [keys])):
                if len(key) == 1 or re.fullmatch(r"alt\+.+", key) or key in list(Keys):
                    self.keys[key] = action
                else:
                    yield f'there is no key "{key}"; write one like "g", "ctrl+g" or "f5"'

    def key_for(self, action: Action) -> str:
        """The usual key, unless the user has given that to another action; else one of the user's. It may be empty."""
        if action.key and self.keys.get(action.shown, self.keys.get(action.key, action)) is action:
            return action.shown
        return next((key for key, its_action in self.keys.items() if its_action is action), "")

    @property
    def theme(self) -> str:
        return str(self._values.get("theme", "")).strip().lower()

    @property
    def filters(self) -> list[str]:
        """The latest first."""
        return _texts(self._values.get("filters"))

    def columns(self, list_name: str) -> list[str]:
        lists = self._values.get("columns", {})
        chosen = lists.get(list_name, lists.get("pages") if list_name == "urls" else None)
        return [title.lower() for title in _texts(chosen)]

    def remember_filter(self, text: str) -> None:
        if text and [text] != self.filters[:1]:
            self.keep("filters", list(dict.fromkeys([text, *self.filters]))[:_FILTERS_KEPT])

    def keep(self, name: str, value: object, table: str | None = None) -> None:
        """The file is read afresh, since another dashboard may have written it."""
        (self._values.setdefault(table, {}) if table else self._values)[name] = value
        document = self._read()
        (document.setdefault(table, {}) if table else document)[name] = value
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path.resolve()) as out:
                out.write(tomlkit.dumps(document).encode())
        except OSError as error:
            raise PickyError(f"cannot write {self.path}: {os_words(error)}") from None
