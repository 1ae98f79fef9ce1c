"""What the cursor of any pane points at, in terms that the steering keys share."""

from dataclasses import dataclass

from pickytui.model.urls import WEB, host_of
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import Branch, ErrorGroup, TrapRow, UrlRow
from pickytui.tui.cells import Row
from pickytui.tui.table import Table


@dataclass(frozen=True)
class Selection:
    url: str | None = None
    host: str | None = None
    group: ErrorGroup | None = None
    trap: TrapRow | None = None
    folder: Branch | None = None
    text: str | None = None  # What to copy when it is no URL.
    phrase: str = ""  # What to look for in the page.
    is_link: bool = False  # It is followed from a page's text.
    is_change: bool = False
    fragment: str = ""  # Where in the page to go.
    urls: Listing[UrlRow] | None = None  # What a bar of a chart stands for; `text` names it.

    @classmethod
    def of_url(cls, url: str) -> "Selection":
        return cls(url, host_of(url) if url.startswith(WEB) and url.count("/") > 2 else None)


class Pane(Table[Row]):
    #: For the key bar, the most useful first.
    hints = (
        "enter open, / filter, e export, m mark, L columns, w why, x exclude, s sort, A selector, "
        "b browser, r retry, n next, y copy, u undo"
    )

    def select(self, row: Row) -> Selection:
        raise NotImplementedError

    def toggle(self) -> bool:
        """Act on Enter within the pane. False leaves it to open what is selected."""
        return False

    def selection(self) -> Selection:
        """Acting on a row also pins the cursor to it."""
        row = self.window.row
        self.window.following = self.window.following and row is None
        return Selection() if row is None else self.select(row)

    def filter_names(self) -> list[str]:
        source = self.source()
        return list(source.tests if isinstance(source, Listing) else getattr(source, "fields", ()))

    def marked_urls(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.select(row).url for row in self.marked.values()))))

    def listed_urls(self) -> list[str]:
        """The URLs of all rows. Empty if the list is too long to be at hand."""
        rows = [] if self.window.more_before or self.window.more_after else self.window.rows
        return list(dict.fromkeys(filter(None, (self.select(row).url for _, row in rows))))

    def exported(self) -> tuple[str, Listing[UrlRow]]:
        """What `e` exports from here, and its name. The pane's filter is applied by the dialog."""
        return "URLs", self.open_crawl.crawl.urls()
