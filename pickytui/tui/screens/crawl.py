"""What every screen of a crawl has: the bars, its panes, and the keys. Those that change the crawl go to `Controls`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from pickytui.errors import PickyError, UsageError
from pickytui.store import queries
from pickytui.tui import external, keys
from pickytui.tui.bars import KeyBar, TopBar, key_hints
from pickytui.tui.controls import Controls
from pickytui.tui.dialogs.columns import ColumnsDialog
from pickytui.tui.dialogs.export import ExportDialog, Exported, exported_urls
from pickytui.tui.dialogs.menu import MenuDialog
from pickytui.tui.dialogs.why import WhyDialog
from pickytui.tui.filter_input import FilterInput
from pickytui.tui.menu import menu_for, pause_label
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.summary import Summary
from pickytui.tui.strip import Strip
from pickytui.tui.table import Table
from pickytui.tui.views import tabs_of, view_of
from pickytui.util.text import printable

_WIDE = 140
_STAGGER = 0.06


class CrawlScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BINDINGS, Binding("enter", "keep_filter", priority=True)]
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_WIDE, "wide")]  # noqa: RUF012
    AUTO_FOCUS = None
    subject: Selection | None = None  # The host or URL that the screen is about. Keys act on it, unless on a URL's row.
    is_tab = False  # It is one of a view's own tabs, and not reached from one.

    def __init__(self, open_crawl: OpenCrawl, screen_name: str) -> None:
        super().__init__()
        self.open_crawl, self.screen_name = open_crawl, screen_name
        self._steering = Controls(open_crawl, self)
        self.panes: list[Pane[Any]] = []
        self._top, self._strip, self._keys = TopBar(), Strip(), KeyBar()
        self._menu_for: Selection | None = None  # The rows may move on while the menu is open.
        self._filter = FilterInput(open_crawl)

    def body(self) -> Iterable[Widget]:
        """The first pane that this gives starts with the focus, unless `first_pane` says otherwise."""
        raise NotImplementedError

    def first_pane(self) -> Pane[Any]:
        return self.panes[0]

    def first_focus(self) -> Widget:
        return self.pane

    def hints(self) -> str:
        return self.pane.hints

    def exported(self) -> Exported:
        return exported_urls(self.open_crawl.crawl, self.pane.exported())

    @property
    def is_ready(self) -> bool:
        return bool(self.panes) and (self.pane.is_ready or isinstance(self.focused, Input))

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._strip
        self.area = Container(*self.body(), id="panes")
        yield self.area
        yield self._filter
        yield self._keys

    def on_mount(self) -> None:
        self.panes = list(self.query(Pane))
        self.pane = self.first_pane()
        self.pane.add_class("current")
        self.set_focus(self.first_focus())
        self.tick()

    def tick(self) -> None:
        if self.panes:
            self._top.tick(self.open_crawl, self.screen_name, with_tabs=self.is_tab)
            self._strip.tick(self.open_crawl, self.screen_name if self.is_tab else "")
            self._show_hints()
            self.pane.tick()
            # One after another, so that a key never waits for the whole screen to be drawn.
            for place, pane in enumerate((pane for pane in self.panes if pane is not self.pane), 1):
                if pane.window.rows:
                    pane.set_timer(place * _STAGGER, pane.tick)
                else:
                    pane.tick()
            for summary in self.query(Summary) if self.subject else ():
                summary.tick()

    def _show_hints(self) -> None:
        if self._filter.display:
            self._keys.show(self._filter.hints())
        elif isinstance(self.focused, Input):
            self._keys.show(key_hints(self.hints()))
        else:
            self._keys.offer(self.open_crawl, list(self._hints_now()), self.app.size.width - 2)

    def _hints_now(self) -> Iterator[str]:
        if label := pause_label(self.open_crawl):
            yield f"p {label}"
        if self.pane.marked:
            yield from ("esc unmark", "space mark", "e export them")
            return
        if self.pane.filter or self.has_class("zoomed") or not self.is_tab:
            yield "esc " + ("clear" if self.pane.filter else "all panes" if self.has_class("zoomed") else "back")
        first, *others = self.hints().split(", ")
        yield from (first, *["←→ tabs"] * bool(self.is_tab and self._tabs()), *others)

    def _tabs(self) -> list[str]:
        return list(tabs_of(view_of(self.screen_name), has_workers=self.open_crawl.has_workers))

    def reload(self) -> None:
        for pane in self.panes:
            pane.reload()
        self.tick()

    def on_resize(self) -> None:
        self.call_after_refresh(self.tick)

    def on_screen_resume(self) -> None:
        self.tick()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane):
            self.pane = event.widget
            self._filter.display = False
            for pane in self.panes:
                pane.set_class(pane is self.pane, "current").redraw()
        self.tick()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "keep_filter":
            return self.focused is self._filter
        return action == "back" or not isinstance(self.focused, Input)

    def selection(self) -> Selection:
        return self._menu_for or self.under_cursor()

    def under_cursor(self) -> Selection:
        chosen = self.pane.selection()
        if self.subject and not chosen.url:
            return Selection(self.subject.url, self.subject.host, text=chosen.text)
        return chosen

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

    def action_steer(self, command: str, *arguments: object) -> None:
        self.attempt(lambda: getattr(self._steering, command)(*arguments))

    # Inspecting

    async def action_open(self) -> None:
        if (chosen := self.pane.selection()).way and (chosen.urls or chosen.host or chosen.hosts):
            await self.action_menu(only_row=True)
        elif chosen.way:
            await self.run_action(chosen.way.action)
        else:
            await self.action_open_row()

    async def action_open_row(self) -> None:
        if not self.pane.toggle():
            await self.app.run_action("open_selection")

    def to_open(self) -> Selection:
        return self._menu_for if self._menu_for and not self.subject else self.pane.selection()

    async def action_menu(self, *, only_row: bool = False) -> None:
        async def take(action: str | None) -> None:
            self._menu_for = chosen
            try:
                await self.run_action(action) if action else None
            finally:
                self._menu_for = None

        chosen = self.selection()
        try:
            sections = menu_for(self.open_crawl, self.pane, chosen)
        except PickyError as error:
            self.tell(str(error), failed=True)
        else:
            await self.app.push_screen(MenuDialog(self.open_crawl, sections[:1] if only_row else sections), take)

    async def action_why(self) -> None:
        chosen = self.selection()
        await self.app.push_screen(WhyDialog(self.open_crawl, chosen.url, chosen.host))

    async def action_why_any(self) -> None:
        await self.app.push_screen(WhyDialog(self.open_crawl))

    async def action_export(self) -> None:
        crawl, marked = self.open_crawl.crawl, self.pane.marked_urls()
        exported = exported_urls(crawl, [("marked", marked)]) if marked else self.exported()
        await self.app.push_screen(ExportDialog(self.open_crawl, exported))

    def tell_any(self, message: str | None) -> None:
        if message:
            self.tell(message)

    def _chosen_url(self) -> str:
        if url := self.selection().url:
            return url
        raise UsageError("first put the cursor on a URL")

    def action_browse(self) -> None:
        self.attempt(lambda: external.browse(self.app, self._chosen_url()))

    def paged_text(self) -> str:
        return self.open_crawl.crawl.text(queries.known(self.open_crawl.crawl.db, self._chosen_url()))

    def action_pager(self) -> None:
        self.attempt(lambda: external.page(self.app, self.paged_text() or "No text is stored for this URL."))

    # Looking

    async def action_step(self, steps: int) -> None:
        if self.is_tab and self.screen_name in (tabs := self._tabs()):
            await self.run_action(f"app.go_to('{tabs[(tabs.index(self.screen_name) + steps) % len(tabs)]}')")

    def action_hit(self, steps: int) -> None:
        """Only a page has hits."""

    def action_filter(self) -> None:
        self._filter.open(self.pane.filter, self.pane.filter_names(), self.pane.offered_filters())
        self.set_focus(self._filter)
        self._show_hints()

    @on(Input.Changed, "#filter")
    def _filter_as_typed(self, event: Input.Changed) -> None:
        self._show_hints()
        with suppress(PickyError):  # Half a term is no mistake yet.
            self.pane.set_filter(event.value)

    def action_keep_filter(self) -> None:
        def keep() -> None:
            self.pane.set_filter(self._filter.value)
            self.set_focus(self.pane)
            with suppress(PickyError):  # It is not worth a complaint at every filter.
                self.open_crawl.preferences.remember_filter(self.pane.filter)

        self.attempt(keep)

    def action_mark(self) -> None:
        self.pane.mark()
        self._show_hints()

    async def action_choose_columns(self) -> None:
        if self.pane.has_head:
            await self.app.push_screen(ColumnsDialog(self.open_crawl, self.pane), self.tell_any)

    def action_sort(self) -> None:
        self.pane.sort_by_next()

    def action_sort_by(self, place: int | None) -> None:
        column = None if place is None else self.pane.shown_columns[place]
        self.pane.sort_by(column, bool(column and column.right))

    def action_reverse(self) -> None:
        self.pane.reverse()

    def action_zoom(self) -> None:
        zoomed = not self.has_class("zoomed")
        self.set_class(zoomed, "zoomed")
        for widget in self.area.children:
            widget.display = not zoomed or widget in self.pane.ancestors_with_self

    def action_freeze(self) -> None:
        self.open_crawl.frozen = not self.open_crawl.frozen
        self.tick()

    def action_copy(self) -> None:
        selection = self.selection()
        if text := selection.url or selection.text or selection.host:
            self.app.copy_to_clipboard(printable(text))
            self.tell(f"copied {text}")

    def action_back(self) -> None:
        if self.pane.marked and not self._filter.has_focus:
            self.pane.marked.clear()
            self.tick()
        elif self._filter.has_focus or self.pane.filter:
            self.pane.set_filter("")
            self.set_focus(self.pane)
        elif self.has_class("zoomed"):
            self.action_zoom()
        else:
            self.leave()

    def leave(self) -> None:
        """Esc, when there is no filter or zoom to end."""
        self.app.pop_screen()

    @on(Table.Clicked)
    async def _act_by_mouse(self, event: Table.Clicked) -> None:
        await self.run_action(event.action)
