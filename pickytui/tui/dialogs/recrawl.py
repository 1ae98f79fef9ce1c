"""Starting a recrawl."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.config.settings import SETTINGS
from pickytui.tui.dialogs.dialog import Dialog


class RecrawlDialog(Dialog):
    heading = "Recrawl"
    hint = "enter recrawl · esc cancel"

    def body(self) -> Iterable[Widget]:
        yield Static("Ask again for every page, or only for those older than this. View 7 then lists the changes.")
        yield Input(placeholder="any age; or such as 12h or 7d", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.apply(lambda: self.session.crawl.recrawl(SETTINGS["max_time"].parse(event.value, "the age") or 0))
