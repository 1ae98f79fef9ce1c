"""One URL, in tabs: the page to read, and all that is known of it."""

import asyncio
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from textual.content import Content
from textual.widget import Widget

from pickytui.model.readable import Paragraph
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.bars import StableText, tab
from pickytui.tui.dialogs.export import Exported, exported_urls
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.details import HeadersPane, LinksOutPane
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.panes.summary import UrlSummary
from pickytui.tui.panes.text import Place, TextPane
from pickytui.tui.panes.urls import UrlsPane
from pickytui.tui.screens.crawl import CrawlScreen

_TABS = ("text", "facts", "headers", "links", "source", "findings", "history")
#: The tabs that are text, each with what it says when it is empty.
_NOTHING = {
    "text": "No text is stored for this URL. Press → for what is known of it.",
    "source": "No source is stored for this URL.",
    "findings": "The audit finds nothing to fix on this page.",
    "history": "This URL has not been asked for.",
}


class PageScreen(CrawlScreen):
    """Each tab is a screen of its own, which takes the place of the one before."""

    def __init__(
        self, open_crawl: OpenCrawl, screen_name: str, row: UrlRow, place: Place, name: str | None = None
    ) -> None:
        super().__init__(open_crawl, screen_name)
        self._row, self._place, self.subject = row, place, Selection.of_url(row.url)
        self._tab = name or ("text" if row.size and not row.redirect_to and row.state != "failed" else "facts")

    def body(self) -> Iterable[Widget]:
        open_crawl, id_, name = self.open_crawl, self._row.id, self._tab
        tabs = Content("  ").join(tab("", one.capitalize(), f"tab('{one}')", one == name) for one in _TABS)
        yield StableText(tabs, id="kinds")
        if name in _NOTHING:
            title = " · ".join(filter(None, (open_crawl.short(self._row.url), self._row.title)))[:300]
            place = self._place if name == "text" else Place()
            yield TextPane(open_crawl, title, self._read, _NOTHING[name], place)
        elif name == "headers":
            yield HeadersPane(open_crawl, id_)
        else:
            yield UrlSummary(open_crawl, id_) if name == "facts" else LinksOutPane(open_crawl, id_)
            links_in = UrlsPane(open_crawl, "Links in", queries.links_to(open_crawl.crawl.db, id_), id="links-in")
            links_in.empty = "No crawled page links here."
            yield links_in

    async def _read(self) -> list[Paragraph]:
        crawl, row, name = self.open_crawl.crawl, self._row, self._tab

        reading = await asyncio.to_thread(import_module, "pickytui.results.page_details")
        read: Callable[..., list[Paragraph]] = getattr(reading, f"page_{name}")
        if name in ("text", "source"):
            return await self.open_crawl.ask(lambda parsers: read(crawl, parsers, queries.url(crawl.db, row.id)))
        return await self.open_crawl.run_long(lambda: read(crawl, row))

    def hints(self) -> str:
        pane: Pane[Any] = self.pane
        if not isinstance(pane, TextPane):
            return "←→ tabs, enter open, w why, / filter"
        hits = "n next hit, " if pane.has_hits else ""
        links = "tab link, enter follow, " if self._tab == "text" else ""
        return f"←→ tabs, {hits}/ find, {links}w why"

    def under_cursor(self) -> Selection:
        """Beside the facts, keys are about this URL, and not about those that link to it."""
        return Selection.of_url(self._row.url) if self._tab == "facts" else super().under_cursor()

    def paged_text(self) -> str:
        return self.pane.as_text() if isinstance(self.pane, TextPane) else super().paged_text()

    def exported(self) -> Exported:
        if isinstance(self.pane, UrlsPane):
            return super().exported()
        crawl = self.open_crawl.crawl
        return exported_urls(crawl, [("this URL", queries.urls_at(crawl.db, [self._row.url]))])

    def action_hit(self, steps: int) -> None:
        if isinstance(self.pane, TextPane):
            self.pane.go_to_hit(steps)

    async def action_step(self, steps: int) -> None:
        self.action_tab(_TABS[(_TABS.index(self._tab) + steps) % len(_TABS)])

    def action_tab(self, name: str) -> None:
        self.app.switch_screen(PageScreen(self.open_crawl, self.screen_name, self._row, self._place, name))
