"""Leaving while the engine runs."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button, Static

from pickytui.tui.dialogs.dialog import CrawlDialog


class QuitDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s,q", "choose('stop')"),
        Binding("l", "choose('leave')"),
        Binding("left,right", "app.focus_next"),
    ]
    heading = "Quit"
    hint = "esc stay"

    def body(self) -> Iterable[Widget]:
        yield Static("The engine is still running. Either way, nothing is lost.")
        yield Horizontal(
            Button("s  Stop the crawl", id="stop", compact=True),
            Button("l  Leave it running", id="leave", compact=True),
            classes="buttons",
        )

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id)

    def action_choose(self, choice: str) -> None:
        self.dismiss(choice)
