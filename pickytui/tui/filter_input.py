"""The field that filters are typed into. It completes names and values, and remembers."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from pickytui.config.selectors import names_in
from pickytui.model.changes import KINDS
from pickytui.model.checks import CHECKS, SEVERITIES
from pickytui.model.filters import FIELDS
from pickytui.model.values import State
from pickytui.results.status.activity import Condition
from pickytui.store import queries
from pickytui.tui.bars import key_hints
from pickytui.tui.cells import line
from pickytui.tui.open_crawl import OpenCrawl

_MOST_HOSTS = 200
_USUAL = {
    "state": list(map(str, State)),
    "check": list(CHECKS),
    "severity": list(SEVERITIES),
    "change": list(KINDS),
    "noindex": ["yes", "no"],
    "type": ["html", "pdf", "image", "json", "xml", "css"],
    "depth": ["0", "1", ">3"],
    "seconds": [">1", ">3"],
    "size": [">100kB", ">1MB"],
    "since": ["1h", "1d", "7d"],
}


def _values_of(open_crawl: OpenCrawl) -> dict[str, list[str]]:
    db, status = open_crawl.crawl.db, open_crawl.status
    outcomes = queries.outcomes(db)
    codes = sorted({str(code) for _, _, code, _ in outcomes if code})
    languages = queries.languages(db, open_crawl.crawl.urls()) if status.fetched < 50_000 else []
    return _USUAL | {
        "host": [host.name for host in queries.hosts(db).first(_MOST_HOSTS)],
        "status": [*codes, *sorted({f"{code[0]}xx" for code in codes})],
        "reason": list(dict.fromkeys(reason for _, reason, _, _ in outcomes if reason)),
        "lang": [language for language, _, _ in languages if language],
    }


def completions(text: str, names: list[str], values: dict[str, list[str]]) -> tuple[str, list[str]]:
    """The end of the text that is being typed, and what it could become."""
    name, colon, value = text.rpartition(" ")[2].removeprefix("!").lower().partition(":")
    begun = value.rpartition(",")[2] if colon else name
    choices = values.get(name, []) if colon else [f"{one}:" for one in names]
    return begun, [choice for choice in choices if choice.lower().startswith(begun) and choice.lower() != begun]


class FilterInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete"),
        Binding("up", "recall(1)"),
        Binding("down", "recall(-1)"),
    ]

    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__(compact=True, id="filter")
        self._open_crawl, self._values, self._recalled = open_crawl, _USUAL, -1
        self._names: list[str] = []
        self._offered: list[str] = []
        self.display = False

    def open(self, text: str, names: list[str], offered: list[str]) -> None:
        """Without `names` it takes plain text. ↓ goes through the filters that are `offered`."""
        self._offered = offered
        own = names_in(self._open_crawl.status.settings.extract) if "title" in names else []
        self._names, self._recalled = [*(name for name in FIELDS if name in names), *own], -1
        self.value, self.display = text, True
        self.placeholder = "text, or a name below; ! before a term negates it" if self._names else "text"
        if self._names:
            self.run_worker(self._read_values(), exit_on_error=False)

    async def _read_values(self) -> None:
        self._values = await self._open_crawl.read(lambda: _values_of(self._open_crawl))
        if "url" not in self._names:  # The list is not of URLs.
            self._values["state"] = [state.split()[0] for state in Condition]

    def _completions(self) -> tuple[str, list[str]]:
        return completions(self.value, self._names, self._values) if self._names else ("", [])

    def hints(self) -> Content:
        offer = "".join(f", ↓ {text}" for text in self._offered[max(-self._recalled - 1, 0) :][:1])
        if not (choices := self._completions()[1]):
            return key_hints(f"enter keep, ↑ earlier{offer}, esc clear")
        return key_hints(f"↑ earlier{offer}, tab ") + line(choices[0], (" " + " ".join(choices[1:40]), "dim"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "complete" or bool(self._completions()[1])

    def action_complete(self) -> None:
        begun, choices = self._completions()
        self._put(self.value[: len(self.value) - len(begun)] + choices[0])

    def action_recall(self, steps: int) -> None:
        earlier = self._open_crawl.preferences.filters
        self._recalled = max(min(self._recalled + steps, len(earlier) - 1), -1 - len(self._offered))
        self._put(earlier[self._recalled] if self._recalled >= 0 else ["", *self._offered][-1 - self._recalled])

    def _put(self, text: str) -> None:
        self.value = text
        self.action_end()
