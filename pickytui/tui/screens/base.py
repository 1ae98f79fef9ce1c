"""What every screen of a crawl has: the bars, its panes, and the keys for looking at them."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from pickytui.errors import PickyError
from pickytui.tui import keys
from pickytui.tui.bars import Banner, KeyBar, TopBar
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.session import Session
from pickytui.tui.table import Table
from pickytui.util.text import printable

_WIDE = 140
_STAGGER = 0.06


class PanedScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BINDINGS, Binding("enter", "keep_filter", priority=True)]
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_WIDE, "wide")]  # noqa: RUF012
    AUTO_FOCUS = None

    def __init__(self, session: Session, view: str) -> None:
        super().__init__()
        self.session, self.view = session, view
        self.panes: list[Pane[Any]] = []
        self._top, self._banner, self._keys = TopBar(), Banner(), KeyBar()
        self._filter = Input(
            placeholder="filter: text  host:name  status:4xx  reason:robots  !not", compact=True, id="filter"
        )
        self._filter.display = False

    def body(self) -> Iterable[Widget]:
        """The first pane that this gives starts with the focus, unless `first_pane` says otherwise."""
        raise NotImplementedError

    def first_pane(self) -> Pane[Any]:
        return self.panes[0]

    def first_focus(self) -> Widget:
        return self.pane

    def hints(self) -> str:
        """For the key bar, the most useful first."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._banner
        yield Container(*self.body(), id="panes")
        yield self._filter
        yield self._keys

    def on_mount(self) -> None:
        self.panes = list(self.query(Pane))
        self.pane = self.first_pane()
        self.pane.add_class("current")
        self.set_focus(self.first_focus())
        self.pulse()

    def pulse(self) -> None:
        if self.panes:
            self._top.pulse(self.session, self.view)
            self._banner.pulse(self.session)
            self._keys.offer(self.hints(), self.app.size.width - 2)
            self.pane.pulse()
            # One after another, so that a key never waits for the whole screen to be drawn.
            for place, pane in enumerate((pane for pane in self.panes if pane is not self.pane), 1):
                pane.set_timer(place * _STAGGER, pane.pulse) if pane.window.rows else pane.pulse()

    def on_resize(self) -> None:
        self.call_after_refresh(self.pulse)

    def on_screen_resume(self) -> None:
        self.pulse()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane):
            self.pane = event.widget
            self._filter.display, self._keys.display = False, True
            for pane in self.panes:
                pane.set_class(pane is self.pane, "current").redraw()
            self.pulse()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "keep_filter":
            return self.focused is self._filter
        return action == "back" or not isinstance(self.focused, Input)

    def selection(self) -> Selection:
        return self.pane.selection()

    def tell(self, words: str, *, failed: bool = False) -> None:
        self.app.clear_notifications()
        words = printable(words, 400)
        severity = "error" if failed else "information"
        self.notify(words, severity=severity, timeout=8 if failed else 4, markup=False)  # type: ignore[arg-type]

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except PickyError as error:
            self.tell(str(error), failed=True)

    # Looking

    def action_filter(self) -> None:
        self._filter.value = self.pane.filter
        self._filter.display, self._keys.display = True, False
        self.set_focus(self._filter)

    @on(Input.Changed, "#filter")
    def _filter_as_typed(self, event: Input.Changed) -> None:
        try:
            self.pane.set_filter(event.value)
        except PickyError:  # Half a term is no mistake yet.
            return

    async def action_keep_filter(self) -> None:
        def keep() -> None:
            self.pane.set_filter(self._filter.value)
            self.set_focus(self.pane)

        typed = asyncio.Event()
        self._filter.call_later(typed.set)  # After the keys that it has yet to take.
        await typed.wait()
        self.attempt(keep)

    def action_sort(self) -> None:
        self.pane.sort_by_next()

    def action_reverse(self) -> None:
        self.pane.reverse()

    def action_zoom(self) -> None:
        zoomed = not self.has_class("zoomed")
        self.set_class(zoomed, "zoomed")
        for widget in self.query_one("#panes").children:
            widget.display = not zoomed or widget is self.pane

    def action_freeze(self) -> None:
        self.session.frozen = not self.session.frozen
        self.pulse()

    def action_copy(self) -> None:
        selection = self.selection()
        if text := selection.url or selection.text or selection.host:
            self.app.copy_to_clipboard(printable(text))
            self.tell(f"copied {text}")

    def action_back(self) -> None:
        if self._filter.has_focus or self.pane.filter:
            self.pane.set_filter("")
            self.set_focus(self.pane)
        elif self.has_class("zoomed"):
            self.action_zoom()
        else:
            self.leave()

    def leave(self) -> None:
        """Esc, when there is no filter or zoom to end."""
        self.app.pop_screen()

    @on(Table.Opened)
    async def _open_by_mouse(self) -> None:
        await self.run_action("open")
