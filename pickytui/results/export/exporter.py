"""Streaming a crawl's URLs into a format."""

from typing import NamedTuple

from pickytui.errors import UsageError
from pickytui.results.export.formats import FORMATS, WRITERS, Target, write_table_of
from pickytui.results.export.left_out import remark_on_left_out
from pickytui.results.export.options import Options
from pickytui.results.export.selection import Selection
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress, no_progress


class Written(NamedTuple):
    what: str  # Such as "12 pages".
    remarks: list[str]  # On what the format could not hold.
    failures: int = 0  # Pages on which the user's hook failed.

    def __str__(self) -> str:
        return self.what + "".join(f" ({remark})" for remark in self.remarks)


def export(
    crawl: Crawl,
    target: Target,
    format_: str,
    urls: Listing[UrlRow],
    options: Options | None = None,
    *,
    progress: Progress = no_progress,
) -> Written:
    options, write = options or Options(), FORMATS[format_].write
    for name in ("extract", "each", "items") if write else ():
        if getattr(options, name):
            raise UsageError(f"--{name} needs a format with rows: {', '.join(WRITERS)}")
    with Selection(crawl, urls, options, progress) as selection:
        what = write(selection, target) if write else write_table_of(selection, target, WRITERS[format_])
        if FORMATS[format_].needs_assets and not crawl.settings().archive:
            selection.notes.append("for the pages' styles, scripts and images, run: pickytui recrawl --archive")
        elif FORMATS[format_].needs_assets:
            selection.notes += remark_on_left_out(crawl)
        return Written(what, selection.remarks(), selection.failures)
