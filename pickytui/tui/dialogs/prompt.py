"""Adding seeds."""

from collections.abc import Iterable

from textual import events
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.tui.dialogs.dialog import CrawlDialog


class UrlsInput(Input):
    """Takes all the lines of a paste, where a plain Input keeps the first."""

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.split())


class AddDialog(CrawlDialog):
    heading = "Add seeds"
    hint = "enter add · esc cancel"

    def body(self) -> Iterable[Widget]:
        yield Static("One or more URLs, with spaces between. Each widens the scope to its site.")
        yield UrlsInput(placeholder="example.com/docs/", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if urls := event.value.split():
            self.apply(lambda: self.open_crawl.crawl.add(*urls))
