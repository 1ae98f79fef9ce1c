"""Trying a selector on stored pages, as it is typed."""

from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from pickytui.errors import PickyError
from pickytui.model.media import HTML_TYPES
from pickytui.results.export.columns import Tried, try_selector
from pickytui.results.parser_client import ParserClient
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import Column, count
from pickytui.tui.dialogs.columns import NewColumnDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.screens.crawl import CrawlScreen
from pickytui.tui.window import ListSource
from pickytui.util.text import plural

_PAGES = 40
_BYTES = 3 << 20  # So that the answer keeps up with the typing.
_INVITATION = "Type a selector, such as h1, .price, a::attr(href) or //time/@datetime. What it gives appears here."


class TriedPane(Pane[Tried]):
    empty = _INVITATION
    tried: tuple[Tried, ...] = ()

    def heading(self) -> str:
        matched = sum(bool(one.matches) for one in self.tried)
        return f"It matches on {matched} of {plural(len(self.tried), 'page')} tried" if self.tried else "Stored pages"

    def source(self) -> ListSource[Tried]:
        return ListSource(lambda: self.tried)

    def select(self, row: Tried) -> Selection:
        return Selection.of_url(row.url)

    def columns(self) -> list[Column[Tried]]:
        return [
            Column("URL", lambda one: self.open_crawl.short(one.url), 12, 1, "url", keep_end=True),
            Column("N", lambda one: count(one.matches), 4, 0, "matches", right=True),
            Column("GIVES", lambda one: one.text, 20, 2, "text"),
        ]


class AskScreen(CrawlScreen):
    """A selector is tried on `first`, and then the first pages of `urls`."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+t", "as_content", priority=True)]

    def __init__(self, open_crawl: OpenCrawl, screen_name: str, first: str | None, urls: Listing[UrlRow]) -> None:
        super().__init__(open_crawl, screen_name)
        self._first, self._urls, self._is_trying = first, urls, False
        self._sample: list[UrlRow] | None = None

    def body(self) -> Iterable[Widget]:
        self._selector = Input(placeholder="a CSS or XPath selector", compact=True, id="phrase")
        self._tried = TriedPane(self.open_crawl, id="tried")
        return Horizontal(self._selector, id="asking"), self._tried

    def first_focus(self) -> Widget:
        return self._selector

    def hints(self) -> str:
        if self._selector.has_focus:
            return "enter keep as a column, ctrl+t use as main content, tab pages, esc back"
        return "enter open, ctrl+t use as main content, tab selector"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "as_content" or super().check_action(action, parameters)

    def _pages(self) -> list[UrlRow]:
        if self._sample is None:
            first = self.open_crawl.crawl.find(self._first) if self._first else None
            rows = dict.fromkeys([*filter(None, [first]), *self._urls.filtered("status:200 type:html").first(_PAGES)])
            pages = [row for row in rows if row.content_type in HTML_TYPES and row.size][:_PAGES]
            sizes = accumulate((row.size or 0 for row in pages), initial=0)
            self._sample = [row for row, before in zip(pages, sizes, strict=False) if before < _BYTES]
        return self._sample

    def _try(self, selector: str, parsers: ParserClient) -> tuple[Tried, ...]:
        return tuple(try_selector(self.open_crawl.crawl, parsers, selector, self._pages())) if selector else ()

    @on(Input.Changed, "#phrase")
    def _changed(self) -> None:
        if not self._is_trying:
            self._is_trying = True
            self.run_worker(self._keep_up())

    async def _keep_up(self) -> None:
        """One try at a time; the last one is for what the field holds now."""
        selector, pane = None, self._tried
        while selector != self._selector.value.strip():
            selector = self._selector.value.strip()
            try:
                pane.tried = await self.open_crawl.ask(partial(self._try, selector))
                pane.empty = "No page here has a stored body to try it on." if selector else _INVITATION
            except PickyError as error:
                pane.tried, pane.empty = (), str(error)
            pane.reload()
        self._is_trying = False

    @on(Input.Submitted, "#phrase")
    def _as_column(self) -> None:
        if selector := self._selector.value.strip():
            self.app.push_screen(NewColumnDialog(self.open_crawl, selector), self.tell_any)

    def action_as_content(self) -> None:
        if selector := self._selector.value.strip():
            self.action_steer("set_content_selector", selector)
