"""The application: it owns the session, refreshes it on a timer, and moves between screens."""

import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme

from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.tui.dialogs.quit import QuitDialog
from pickytui.tui.keys import ACTIONS
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.views import Overview, screen_about, view_screen
from pickytui.tui.session import Session
from pickytui.util.text import printable

TICK = 0.25

_DARK = Theme(
    "picky-dark",
    primary="#5b8def",
    warning="#e5b454",
    error="#f2707a",
    success="#6cc788",
    accent="#56c2d6",
    foreground="#d7dce5",
    background="#14171f",
    surface="#1b2029",
    panel="#2b3240",
)
_LIGHT = Theme(
    "picky-light",
    primary="#2f5fd0",
    warning="#c27c00",
    error="#d9303f",
    success="#1f9449",
    accent="#0086a6",
    foreground="#20242c",
    background="#fbfaf7",
    surface="#efede6",
    panel="#c9c5b8",
    dark=False,
)


def _terminal_is_light() -> bool:
    wanted = os.environ.get("PICKYTUI_THEME", "").lower()
    return wanted == "light" if wanted else os.environ.get("COLORFGBG", "").endswith((";7", ";15"))


class PickyApp(App[None]):
    TITLE = "pickytui"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]
    ALLOW_SELECT = False

    def __init__(self, session: Session | None, plan: Plan | None = None) -> None:
        super().__init__()
        self.opened, self._plan = session, plan or Plan()
        self.crash: BaseException | None = None
        self._ticking = False
        self._trouble = ""
        self.animation_level = "none"
        for theme in (_DARK, _LIGHT):
            self.register_theme(theme)
        self.theme = (_LIGHT if _terminal_is_light() else _DARK).name

    def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # A key must not wait on the threads that read lists.
        if self.opened:
            self._show(self.opened)
        else:
            from pickytui.tui.screens.start import StartScreen

            self.push_screen(StartScreen(self._plan), self._show)

    def _show(self, session: Session | None) -> None:
        assert session is not None
        self.opened = session
        self.push_screen(Overview(session, "overview"))
        self.set_interval(TICK, self._start_tick)

    def _start_tick(self) -> None:
        if self.opened and not (self._ticking or self.opened.frozen):
            self._ticking = True
            self.run_worker(self._tick(self.opened))

    async def _tick(self, session: Session) -> None:
        try:
            await session.refresh()
        except PickyError as error:
            if self._trouble != str(error):
                self._trouble = str(error)
                self.notify(printable(str(error)), severity="error", timeout=30, markup=False)
        self._ticking = False
        for screen in reversed(self.screen_stack):  # It may show through a dialog.
            if isinstance(screen, CrawlScreen):
                screen.tick()
                break

    async def action_view(self, view: str) -> None:
        while isinstance(self.screen, CrawlScreen) and not isinstance(self.screen, Overview):
            await self.pop_screen()
        if self.opened and view in ("search", "reports"):
            from pickytui.tui.screens.results import ReportsScreen, SearchScreen

            await self.push_screen((SearchScreen if view == "search" else ReportsScreen)(self.opened, view))
        elif self.opened and view == "fixes":
            from pickytui.tui.screens.fixes import FixesScreen

            await self.push_screen(FixesScreen(self.opened, view))
        elif self.opened and view == "changes":
            from pickytui.tui.screens.changes import ChangesScreen

            await self.push_screen(ChangesScreen(self.opened, view))
        elif self.opened and view != "overview":
            await self.push_screen(view_screen(self.opened, view))

    def action_open_selection(self) -> None:
        if isinstance(above := self.screen, CrawlScreen):
            try:
                if below := screen_about(above.session, above.view, above.pane.selection()):
                    self.push_screen(below)
            except PickyError as error:
                above.tell(str(error), failed=True)

    def action_help(self) -> None:
        from pickytui.tui.screens.help import HelpScreen

        self.push_screen(HelpScreen())

    def action_flip_theme(self) -> None:
        self.theme = (_LIGHT if self.current_theme.dark else _DARK).name

    async def action_quit(self) -> None:
        session = self.opened
        if isinstance(self.screen, QuitDialog):
            self.screen.dismiss("stop")
        elif session and not session.temporary and (session.crawl.is_running() or session.starting):
            self.push_screen(QuitDialog(session), partial(self._leave, session))
        else:
            self.exit()

    async def _leave(self, session: Session, choice: str | None) -> None:
        try:
            if choice == "stop":
                session.stopping = True
                await session.command(session.stop_engine)
        except PickyError as error:
            self.exit(message=printable(f"could not stop the engine: {error}"))
        if choice:
            self.exit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, CrawlScreen):
            yield SystemCommand("Quit", "", self.action_quit)
            return
        for action in ACTIONS:
            if action.action != "app.command_palette":
                about = f"key {action.shown}" + (f": {action.about}" if action.about else "")
                yield SystemCommand(action.name, about, partial(screen.run_action, action.action))

    def _handle_exception(self, error: Exception) -> None:
        """Textual has no public way to learn of a crash, or to keep its traceback off the terminal."""
        self.crash = getattr(error, "error", error)  # A worker's failure wraps the real one.
        super()._handle_exception(error)
        if not os.environ.get("PICKYTUI_DEBUG"):
            self._exit_renderables.clear()  # The command line prints one line instead of a traceback.
