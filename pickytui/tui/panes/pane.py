"""What the cursor of any pane points at, in terms that the steering keys share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pickytui.model.urls import WEB, host_of
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import Branch, ErrorCause, TrapRow, UrlRow
from pickytui.tui.cells import Row
from pickytui.tui.table import Table
from pickytui.tui.ways import Way

if TYPE_CHECKING:
    from pickytui.results.audit.stored import Audit, Fix

#: Lists of URLs that an export may take, each with its name.
UrlLists = list[tuple[str, Listing[UrlRow]]]


@dataclass(frozen=True)
class Selection:
    url: str | None = None
    host: str | None = None
    cause: ErrorCause | None = None
    trap: TrapRow | None = None
    folder: Branch | None = None
    text: str | None = None  # What to copy when it is no URL.
    phrase: str = ""  # What to look for in the page.
    is_link: bool = False  # It is followed from a page's text.
    is_change: bool = False
    fragment: str = ""  # Where in the page to go.
    urls: Listing[UrlRow] | None = None  # What the row stands for; `text` names it.
    hosts: str | None = None  # The state of the hosts that it stands for.
    fix: tuple["Audit", "Fix"] | None = None
    way: Way | None = None

    @classmethod
    def of_url(cls, url: str) -> "Selection":
        return cls(url, host_of(url) if url.startswith(WEB) and url.count("/") > 2 else None)


class Pane(Table[Row]):
    #: For the key bar, the most useful first.
    hints = "enter open, / filter, e export, w why, space mark"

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

    def offered_filters(self) -> list[str]:
        return []

    def marked_selections(self) -> list[Selection]:
        return list(map(self.select, self.marked.values()))

    def marked_urls(self) -> Listing[UrlRow] | None:
        """All that the marked rows stand for: a group's URLs, a host's, or a row's own."""
        db, marked = self.open_crawl.crawl.db, self.marked_selections()
        lists = [one.urls for one in marked if one.urls]
        lists += [queries.urls(db, f"host:{one.host}") for one in marked if one.host and not (one.urls or one.url)]
        if single := [one.url for one in marked if one.url and not one.urls]:
            lists.append(queries.urls_at(db, single))
        return queries.urls_in_any(db, lists) if lists[1:] else next(iter(lists), None)

    def listed_urls(self) -> list[str]:
        """The URLs of all rows. Empty if the list is too long to be at hand."""
        rows = [] if self.window.more_before or self.window.more_after else self.window.rows
        return list(dict.fromkeys(filter(None, (self.select(row).url for _, row in rows))))

    def exported(self) -> UrlLists:
        """What `e` offers from here, before all that was fetched."""
        return []

    def filtered_urls(self, name: str, urls: Listing[UrlRow]) -> UrlLists:
        """For a pane whose filter applies to these URLs. Nothing without a filter."""
        return [(f"{name} with {self.filter}", urls.filtered(self.filter))] if self.filter else []
