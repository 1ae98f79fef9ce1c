"""The application: it owns the session, refreshes it on a timer, and moves between screens."""

import os
import sys
import time
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import Input

from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.store import queries
from pickytui.tui.dialogs.quit import QuitDialog
from pickytui.tui.keys import ACTIONS, NAMED, Action
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.urls import UrlsPane
from pickytui.tui.preferences import Preferences
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.screens.live import LiveScreen
from pickytui.tui.screens.navigation import ListScreen, screen_about, screen_of_tab
from pickytui.tui.screens.page import PageScreen
from pickytui.tui.typeahead import Typeahead
from pickytui.util.text import printable

TICK = 0.25
_LEFT_ALONE = 5  # Seconds since the last key.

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


def _theme_named(wanted: str) -> str:
    is_light = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
    wanted = os.environ.get("PICKYTUI_THEME", "").lower() or wanted or ("light" if is_light else "dark")
    return f"picky-{wanted}" if wanted in ("light", "dark") else wanted


class PickyApp(App[None]):
    TITLE = "pickytui"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]
    ALLOW_SELECT = False
    opens_summary = True  # When a crawl has ended.

    def __init__(self, open_crawl: OpenCrawl | None, plan: Plan | None = None) -> None:
        super().__init__()
        self.opened, self._plan = open_crawl, plan or Plan()
        self.crash: BaseException | None = None
        self._ticking = False
        self._trouble = ""
        self._left_summary_at: float | None = None  # The time of the key that made the crawl go on from there.
        self.animation_level = "none"
        for theme in (_DARK, _LIGHT):
            self.register_theme(theme)
        self.typeahead, self._key_at, self._had_ended = Typeahead(self), 0.0, False
        self._preferences = open_crawl.preferences if open_crawl else Preferences()
        wanted = _theme_named(self._preferences.theme)
        self.theme = wanted if wanted in self.available_themes else _DARK.name
        if self.theme != wanted:
            self._preferences.trouble = f'there is no theme "{wanted}"; use light, dark, or one of Textual\'s'

    async def on_event(self, event: events.Event) -> None:
        is_typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if is_typed and getattr(event, "key", "") != "ctrl+c" and not self.typeahead.lets_pass(event):
            return
        self._key_at = time.monotonic() if is_typed else self._key_at
        if is_typed and isinstance(event, events.Key) and (own := self._own_action(event)):
            await self.screen.run_action(own.action)
        else:
            await super().on_event(event)

    def _own_action(self, event: events.Key) -> Action | None:
        if not isinstance(self.screen, CrawlScreen) or isinstance(self.focused, Input):
            return None
        return self._preferences.keys.get(event.key) or self._preferences.keys.get(event.character or "")

    def on_unmount(self) -> None:
        self.typeahead.close()

    def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # A key must not wait on the threads that read lists.
        if self._preferences.trouble:
            self.notify(printable(self._preferences.trouble), severity="error", timeout=15, markup=False)
        if self.opened:
            self._show(self.opened)
        else:
            from pickytui.tui.screens.start import StartScreen

            self.push_screen(StartScreen(self._plan), self._show)

    def _show(self, open_crawl: OpenCrawl | None) -> None:
        assert open_crawl is not None
        self.opened, open_crawl.preferences = open_crawl, self._preferences
        self.push_screen(LiveScreen(open_crawl, "live"))
        if self.opens_summary and open_crawl.has_ended:
            self.push_screen(screen_of_tab(open_crawl, "summary"))
        self._key_at, self._had_ended = 0.0, open_crawl.has_ended
        self.set_interval(TICK, self._start_tick)

    def _start_tick(self) -> None:
        if self.opened and not (self._ticking or self.opened.frozen):
            self._ticking = True
            self.run_worker(self._tick(self.opened))

    async def _tick(self, open_crawl: OpenCrawl) -> None:
        try:
            await open_crawl.refresh()
        except PickyError as error:
            if self._trouble != str(error):
                self._trouble = str(error)
                self.notify(printable(str(error)), severity="error", timeout=30, markup=False)
        self._ticking = False
        if not self.screen_stack:  # It is closing.
            return
        await self._follow_engine(open_crawl)
        for screen in reversed(self.screen_stack):  # It may show through a dialog.
            if isinstance(screen, CrawlScreen):
                screen.tick()
                break

    async def _follow_engine(self, open_crawl: OpenCrawl) -> None:
        """A crawl that ends goes to its summary, unless the user is doing something. One that goes on leaves it."""
        had_ended, self._had_ended = self._had_ended, open_crawl.has_ended
        if had_ended == open_crawl.has_ended or not isinstance(screen := self.screen, CrawlScreen):
            return
        is_left_alone = isinstance(screen, LiveScreen) and time.monotonic() > self._key_at + _LEFT_ALONE
        if open_crawl.has_ended and self.opens_summary and (is_left_alone or self._left_summary_at == self._key_at):
            await self.action_go_to("summary")
        elif had_ended and screen.is_tab and screen.screen_name == "summary":
            self._left_summary_at = self._key_at
            await self.action_go_to("live")

    def action_try_selector(self) -> None:
        from pickytui.tui.screens.ask import AskScreen

        if isinstance(above := self.screen, CrawlScreen) and not isinstance(above, AskScreen):
            pane, urls = above.pane, above.open_crawl.crawl.urls()
            if isinstance(pane, UrlsPane) and not isinstance(above, PageScreen):
                urls = pane.source().filtered(pane.filter)
            self.push_screen(AskScreen(above.open_crawl, above.screen_name, above.selection().url, urls))

    async def action_go_to(self, tab_name: str) -> None:
        while isinstance(self.screen, CrawlScreen) and not isinstance(self.screen, LiveScreen):
            await self.pop_screen()
        if self.opened and tab_name != "live":
            await self.push_screen(screen_of_tab(self.opened, tab_name))

    async def action_search(self) -> None:
        from pickytui.tui.screens.results import SearchScreen

        if self.opened and self.screen.is_modal:
            await self.pop_screen()
        if isinstance(above := self.screen, SearchScreen):
            above.ask()
        elif isinstance(above, CrawlScreen):
            await self.push_screen(SearchScreen(above.open_crawl, above.screen_name))

    async def action_audit(self) -> None:
        from pickytui.tui.screens.problems import ProblemsScreen

        await self.action_go_to("problems")
        if isinstance(self.screen, ProblemsScreen):
            self.screen.problems.audit_now()

    def action_list_queue(self) -> None:
        if isinstance(above := self.screen, CrawlScreen):
            pane = UrlsPane(above.open_crawl, "Queued URLs", queries.queue(above.open_crawl.crawl.db))
            self.push_screen(ListScreen(above.open_crawl, above.screen_name, pane))

    def action_open_selection(self) -> None:
        if isinstance(above := self.screen, CrawlScreen):
            try:
                if below := screen_about(above.open_crawl, above.screen_name, above.to_open()):
                    self.push_screen(below)
            except PickyError as error:
                above.tell(str(error), failed=True)

    def action_help(self) -> None:
        from pickytui.tui.screens.help import HelpScreen

        self.push_screen(HelpScreen())

    def action_flip_theme(self) -> None:
        self.theme = (_LIGHT if self.current_theme.dark else _DARK).name
        try:
            self._preferences.keep("theme", self.theme.removeprefix("picky-"))
        except PickyError as error:
            self.notify(printable(str(error)), severity="error", markup=False)

    async def action_quit(self) -> None:
        open_crawl = self.opened
        if isinstance(self.screen, QuitDialog):
            self.screen.dismiss("stop")
        elif open_crawl and not open_crawl.temporary and (open_crawl.crawl.is_running() or open_crawl.starting):
            self.push_screen(QuitDialog(open_crawl), partial(self._leave, open_crawl))
        else:
            self.exit()

    async def _leave(self, open_crawl: OpenCrawl, choice: str | None) -> None:
        try:
            if choice == "stop":
                open_crawl.stopping = True
                await open_crawl.command(open_crawl.stop_engine)
        except PickyError as error:
            self.exit(message=printable(f"could not stop the engine: {error}"))
        if choice:
            self.exit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, CrawlScreen):
            yield SystemCommand("Quit", "", self.action_quit)
            return
        hidden = [NAMED["command-palette"], *[NAMED["workers"]] * (not screen.open_crawl.has_workers)]
        for action in (one for one in ACTIONS if one not in hidden):
            key = self._preferences.key_for(action)
            about = ": ".join(filter(None, [key and f"key {key}", action.about]))
            yield SystemCommand(action.name, about, partial(screen.run_action, action.action))

    def _handle_exception(self, error: Exception) -> None:
        """Textual has no public way to learn of a crash, or to keep its traceback off the terminal."""
        self.crash = getattr(error, "error", error)  # A worker's failure wraps the real one.
        super()._handle_exception(error)
        if not os.environ.get("PICKYTUI_DEBUG"):
            self._exit_renderables.clear()  # The command line prints one line instead of a traceback.
