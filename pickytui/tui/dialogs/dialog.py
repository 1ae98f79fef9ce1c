"""What every dialog has: a titled box, a line for what went wrong, and Esc to leave."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from pickytui.errors import PickyError
from pickytui.tui.cells import line
from pickytui.tui.open_crawl import OpenCrawl


class Dialog(ModalScreen[str | None]):
    """A dialog is dismissed with what its command said, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]
    heading = ""
    hint = "enter apply · esc cancel"

    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "wide")]  # noqa: RUF012
    AUTO_FOCUS = None

    def __init__(self) -> None:
        super().__init__()
        self._problem = Static(classes="problem")
        self._problem.display = False
        self._working = False

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        box = Vertical(*self.body(), self._problem, classes="dialog")
        box.border_title, box.border_subtitle = line(self.heading), line(self.hint)
        yield box

    @property
    def is_ready(self) -> bool:
        return self.is_mounted and not self._working

    def first_focus(self) -> Widget | None:
        return next(iter(self.query("Input, Button, OptionList")), None)

    def on_mount(self) -> None:
        self.set_focus(self.first_focus(), scroll_visible=False)

    def complain(self, words: str | None) -> None:
        self._problem.display = bool(words)
        self._problem.update(line(f"✗ {words}"))

    def finish_with(self, work: Callable[[], Awaitable[str]]) -> None:
        """If the work is refused, say why and stay, so that nothing typed is lost."""

        async def run() -> None:
            try:
                self.dismiss(await work())
            except PickyError as error:
                self.complain(str(error))
            self._working = False

        if not self._working:
            self._working = True
            self.run_worker(run())

    def action_cancel(self) -> None:
        self.dismiss(None)


class CrawlDialog(Dialog):
    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__()
        self.open_crawl = open_crawl

    def apply(self, command: Callable[[], str]) -> None:
        self.finish_with(partial(self.open_crawl.command, command))
