"""Adding seeds."""

from collections.abc import Iterable

from textual import events
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.model.urls import addresses_in, hide_login
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.util.text import plural

_SHOWN = 5


def on_one_line(text: str) -> str:
    """Two spaces part addresses, where one may be inside an address."""
    return "  ".join(addresses_in(text))


class UrlsInput(Input):
    """Takes all the lines of a paste, where a plain Input keeps the first."""

    def on_paste(self, event: events.Paste) -> None:
        event.text = on_one_line(event.text)


class AddDialog(CrawlDialog):
    heading = "Add seeds"
    hint = "enter add · esc cancel"

    def body(self) -> Iterable[Widget]:
        yield Static("One or more URLs, with spaces between. Each widens the scope to its site.")
        yield UrlsInput(placeholder="example.com/docs/", compact=True)
        yield Static(id="understood")

    def on_input_changed(self, event: Input.Changed) -> None:
        found = addresses_in(event.value) if " " in event.value.strip() else []
        shown = [line((hide_login(address), "dim")) for address in found[:_SHOWN]]
        self.query_one("#understood", Static).update(
            lines([line(plural(len(found), "seed") + ":"), *shown]) if found else ""
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if urls := addresses_in(event.value):
            self.apply(lambda: self.open_crawl.crawl.add(*urls))
