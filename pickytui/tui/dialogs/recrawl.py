"""Asking for pages again: once, or for good."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.config.settings import SETTINGS
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.util.units import show_seconds


class RecrawlDialog(CrawlDialog):
    heading = "Recrawl"
    hint = "enter recrawl · esc cancel"

    def body(self) -> Iterable[Widget]:
        yield Static(
            "Ask again for every page, or only for those older than this. The view Changes then shows what differs."
        )
        yield Input(placeholder="any age; or such as 12h or 7d", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.apply(lambda: self.open_crawl.crawl.recrawl(SETTINGS["max_time"].parse(event.value, "the age") or 0))


class WatchDialog(CrawlDialog):
    heading = "Watch"
    hint = "enter apply · esc cancel"

    def body(self) -> Iterable[Widget]:
        yield Static("Stay, and ask for each page at least once in this time. The view Changes shows what differs.")
        every = show_seconds(self.open_crawl.status.settings.every)
        yield Input(every, placeholder="empty: do not watch", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        changes = {"every": event.value, "watch": True} if event.value.strip() else {"watch": False}
        self.apply(lambda: self.open_crawl.crawl.set(**changes))
