"""The URLs that one export goes through, and what it has to say of them afterwards."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from pickytui.results.export.options import Options
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress, no_progress

if TYPE_CHECKING:
    from pickytui.results.export.extractor import Extractor
    from pickytui.results.parser_client import ParserClient
    from pickytui.results.reservations import Reservations

_BATCH = 200


class Selection(ExitStack):
    """What reads bodies is loaded only for an export that needs it."""

    def __init__(self, crawl: Crawl, urls: Listing[UrlRow], options: Options, progress: Progress = no_progress) -> None:
        super().__init__()
        self.crawl, self.urls, self.options, self.progress = crawl, urls, options, progress
        self.notes: list[str] = []  # On what the format could not hold.
        self.failures = 0  # Pages on which the user's hook failed.

    @cached_property
    def parsers(self) -> "ParserClient":
        from pickytui.results.parser_client import ParserClient

        return self.enter_context(ParserClient())

    @cached_property
    def extractor(self) -> "Extractor":
        from pickytui.results.export.extractor import Extractor

        return Extractor(self.crawl, self.options, self.parsers)

    @cached_property
    def reservations(self) -> "Reservations":
        from pickytui.results.reservations import Reservations

        return Reservations(self.crawl, self.parsers)

    def __iter__(self) -> Iterator[UrlRow]:
        return self.rows_of(self.urls)

    def rows_of(self, urls: Listing[UrlRow], expand: Callable[[list[UrlRow]], list[UrlRow]] = list) -> Iterator[UrlRow]:
        """The rows that the purpose allows. `expand` may add to each batch."""
        done, total, purpose = 0, urls.count(), self.options.purpose
        for batch in urls.batches(_BATCH):
            rows = self.reservations.allowing(expand(batch), purpose) if purpose else expand(batch)
            reserved = self.reservations.left_out if purpose else ()  # That binds a page's other captures too.
            for number, row in enumerate(row for row in rows if row.id not in reserved):
                if not number % 10:
                    self.progress("exporting", min(done + number, total), total)
                yield row
            done += len(batch)

    def remarks(self) -> list[str]:
        purpose = self.options.purpose
        of_bodies = self.extractor.shortfalls.remarks() if "extractor" in vars(self) else ()
        return [*self.notes, *of_bodies, *(self.reservations.remarks(purpose) if purpose else ())]
