"""The menu of actions. Typing narrows it."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from pickytui.tui.cells import fit, line
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.menu import Section, key_of, words_for
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.ways import Way

_LABEL = 47
_FRAME = 3  # The borders, and the field.


class MenuDialog(CrawlDialog):
    """It is dismissed with the action that was chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move('cursor_down')"),
        Binding("up", "move('cursor_up')"),
        Binding("pagedown", "move('page_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("ctrl+f", "dismiss('app.search')", priority=True),
    ]
    heading = "Actions"
    hint = "↑↓ move · enter do it · esc close"

    def __init__(self, open_crawl: OpenCrawl, sections: list[Section]) -> None:
        super().__init__(open_crawl)
        self._sections, self._list = sections, OptionList(compact=True)
        self._list.can_focus = False

    def body(self) -> Iterable[Widget]:
        return Input(placeholder="type to find an action", compact=True), self._list

    def on_mount(self) -> None:
        self.query_one(".dialog").styles.height = _FRAME + sum(len(ways) + 1 for _, ways in self._sections)
        self._offer("")

    def _option(self, way: Way) -> Option:
        return Option(line(" ", fit(way.label, _LABEL), (f"{key_of(self.open_crawl, way):>7}", "accent")), way.action)

    def _offer(self, typed: str) -> None:
        options = []
        if words := typed.lower().split():
            ways = [way for _, ways in self._sections for way in ways if all(word in words_for(way) for word in words)]
            options = list(map(self._option, sorted(ways, key=lambda way: not way.label.lower().startswith(words[0]))))
        for title, ways in () if words else self._sections:
            options.append(Option(line((fit(title, _LABEL + 8, keep_end=True), "heading")), disabled=True))
            options += map(self._option, ways)
        self._list.set_options(options or [Option(line(("No action matches.", "dim")), disabled=True)])
        self._list.action_first()
        self._list.scroll_home(animate=False)

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._offer(event.value)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)
