"""What every dialog has: a titled box, a line for what went wrong, and Esc to leave."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from pickytui.errors import PickyError
from pickytui.tui.cells import line
from pickytui.tui.session import Session


class Dialog(ModalScreen[str | None]):
    """It is dismissed with what its command said, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]
    heading = ""
    hint = "enter apply · esc cancel"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._problem = Static(classes="problem")
        self._problem.display = False
        self._working = False

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        box = Vertical(*self.body(), self._problem, classes="dialog")
        box.border_title, box.border_subtitle = line(self.heading), line(self.hint)
        yield box

    def on_mount(self) -> None:
        self.set_focus(
            next(iter(self.query("Input, Button")), None)
        )  # At once, for keys that are already on their way.

    def complain(self, words: str | None) -> None:
        self._problem.display = bool(words)
        self._problem.update(line(f"✗ {words}"))

    def apply(self, command: Callable[[], str]) -> None:
        """Run a command. If it is refused, say why and stay, so that nothing typed is lost."""

        async def run() -> None:
            try:
                self.dismiss(await self.session.command(command))
            except PickyError as error:
                self.complain(str(error))
            self._working = False

        if not self._working:
            self._working = True
            self.run_worker(run())

    def action_cancel(self) -> None:
        self.dismiss(None)
