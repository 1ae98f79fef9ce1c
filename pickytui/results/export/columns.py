"""Trying a selector on stored pages, and keeping it as a column."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pickytui.config.selectors import as_text, names_in
from pickytui.config.settings import SETTINGS
from pickytui.content.derived.page import Wanted
from pickytui.errors import UsageError
from pickytui.model.filters import FIELDS
from pickytui.results.export.extractor import Extractor
from pickytui.results.export.options import Options
from pickytui.results.parser_client import ParserClient
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress
from pickytui.util.text import plural, printable


class Tried(NamedTuple):
    url: str
    matches: int
    text: str


def try_selector(crawl: Crawl, parsers: ParserClient, selector: str, rows: Iterable[UrlRow]) -> Iterator[Tried]:
    try:
        (entry,) = SETTINGS["extract"].parse(f"tried={selector}")
    except UsageError:
        raise UsageError("That is not a whole CSS or XPath selector yet.") from None
    extractor = Extractor(crawl, Options(), parsers)
    for row, derived in extractor.derive(rows, Wanted(extract=(entry,))):
        if "tried" in derived.columns:
            matches = as_text(derived.columns["tried"]).splitlines()
            yield Tried(row.url, len(matches), " · ".join(matches)[:500])
    if extractor.shortfalls.too_hard:
        raise UsageError(f"It fails on {printable(extractor.shortfalls.first_too_hard, 300)}")


def add_column(crawl: Crawl, name: str, selector: str, progress: Progress) -> str:
    """The pages that are stored get it too, so that lists can be sorted and filtered by it."""
    if name in (*FIELDS, "links", "text"):
        raise UsageError(f'there is a column "{name}" already; try "my_{name}"')
    (entry,) = SETTINGS["extract"].parse(f"{name}={selector}", "the column")
    crawl.set(extract=[*(one for one in crawl.settings().extract if names_in([one]) != names_in([entry])), entry])
    done, filled, total = 0, 0, crawl.status().fetched
    with ParserClient() as parsers:
        extractor = Extractor(crawl, Options(), parsers)
        for rows in crawl.urls("state:fetched").batches(200):
            progress("reading pages", done, total)
            found = {
                row.page_id: one.columns for row, one in extractor.derive(rows, Wanted(extract=(entry,))) if one.columns
            }
            commands.store_columns(crawl.db, found)
            done, filled = done + len(rows), filled + sum(any(columns.values()) for columns in found.values())
    return f"{name} is a column of view 2 and of exports; {plural(filled, 'page')} gave it a value"
