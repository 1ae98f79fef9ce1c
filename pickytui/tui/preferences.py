"""The one file that keeps how the user likes the dashboard. Edits by hand stay as they were written."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import platformdirs
import tomlkit
from tomlkit.exceptions import TOMLKitError

from pickytui.errors import PickyError, os_words
from pickytui.results.output import replacing
from pickytui.tui.keys import ACTIONS, Action
from pickytui.util.text import decode_saved, did_you_mean, printable, read_bytes

_FILTERS_KEPT = 20
_LARGEST = 1 << 20
_NAMED = {action.slug: action for action in ACTIONS}


def _texts(value: object) -> list[str]:
    """A list, or one text with commas."""
    parts = value if isinstance(value, list) else str(value or "").split(",")
    return [text for part in parts if (text := str(part).strip())]


class Preferences:
    """`trouble` says what is wrong with the file. One that cannot be read is never written over."""

    def __init__(self) -> None:
        self.path = Path(platformdirs.user_config_dir("pickytui"), "dashboard.toml")
        self.trouble = ""
        self._values: dict[str, Any] = {}
        self.keys: dict[str, Action] = {}
        try:
            self._values = {name.lower(): value for name, value in self._read().unwrap().items()}
            self._take_keys()
        except PickyError as error:
            self.trouble = str(error)

    def _read(self) -> tomlkit.TOMLDocument:
        text = decode_saved(read_bytes(self.path, _LARGEST)) if self.path.exists() else ""
        try:
            document = tomlkit.parse("\n".join([*text.splitlines(), ""]))
        except TOMLKitError as error:
            raise PickyError(f"{self.path}: {printable(str(error), 200)}") from None
        for name, value in document.items():
            if name.lower() in ("keys", "columns") and not isinstance(value, MutableMapping):
                raise PickyError(f"{self.path}: {name} must be a table, under [{name}]")
        return document

    def _take_keys(self) -> None:
        for written, keys in self._values.get("keys", {}).items():
            name = "-".join(written.lower().replace("_", " ").split())
            if name not in _NAMED:
                self.trouble = f'{self.path}: no action is called "{written}"{did_you_mean(name, list(_NAMED))}'
                continue
            for key in map(str, keys if isinstance(keys, list) else [keys]):
                self.keys[key if len(key) == 1 else key.lower().replace("ctrl-", "ctrl+")] = _NAMED[name]

    @property
    def theme(self) -> str:
        return str(self._values.get("theme", "")).strip().lower()

    @property
    def filters(self) -> list[str]:
        """The latest first."""
        return _texts(self._values.get("filters"))

    def columns(self, list_name: str) -> list[str]:
        return [title.lower() for title in _texts(self._values.get("columns", {}).get(list_name))]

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
