"""`pickytui search`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from pickytui.cli.crawl_lookup import open_crawl
from pickytui.cli.results import output_of, say_gaps, say_written
from pickytui.cli.terminal import progress_line, say
from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError
from pickytui.results import search as exact
from pickytui.results.export.formats import TABLE_FORMATS, write_records
from pickytui.results.output import writing_to
from pickytui.results.status.coverage import unread
from pickytui.store import queries
from pickytui.util.text import plural, printable

if TYPE_CHECKING:
    from pickytui.results.passages.search import Passage

_HITS_SHOWN, _PASSAGES_GIVEN = 20, 10
_EXCERPT = 300  # Characters.


def _write_listing(hits: "Iterable[exact.Hit | Passage]", out: BinaryIO) -> None:
    styled = out.isatty() and os.environ.get("TERM") != "dumb"
    on, off = ("\x1b[1;7m" if os.environ.get("NO_COLOR") else "\x1b[1;33m", "\x1b[0m") if styled else ("**", "**")
    for hit in hits:
        if isinstance(hit, exact.Hit):
            title, pieces = hit.title, [(hit.before, False), (hit.match, True), (hit.after, False)]
        else:
            title, pieces = hit.place, hit.excerpt(_EXCERPT)
        text = "".join(f"{on}{printable(piece)}{off}" if is_match else printable(piece) for piece, is_match in pieces)
        lines = [printable(hit.url), *filter(None, [printable(title or ""), text])]
        out.write(("\n  ".join(lines) + "\n\n").encode())
        out.flush()


def search(options: Namespace) -> None:
    target, format_ = output_of(options, TABLE_FORMATS)
    is_listing, words = format_ == "table" and not isinstance(target, Path), " ".join(options.phrase)
    if options.ranked and options.case:
        raise UsageError("--case is for an exact phrase, and cannot go with --ranked")
    limit = _PASSAGES_GIVEN if options.ranked else _HITS_SHOWN if is_listing and sys.stdout.isatty() else None
    if options.limit is not None:
        limit = SETTINGS["max_pages"].parse(options.limit, "--limit") or None
    noun, count = "passage" if options.ranked else "page", 0

    def counted(hits: Iterator[Any]) -> Iterator[Any]:
        nonlocal count
        for hit in islice(hits, limit):
            count += 1
            yield hit

    with open_crawl(options) as crawl, progress_line(isinstance(target, Path)) as progress:
        hits: Iterator[exact.Hit | Passage]
        if options.ranked:
            from pickytui.results.passages.search import FIELDS, search_passages

            hits, fields = search_passages(crawl, words, where=options.where, progress=progress), FIELDS
        else:
            hits = exact.search(crawl, words, case=options.case, where=options.where, progress=progress)
            fields = exact.FIELDS
        with writing_to(target) as out:
            if format_ == "table":
                _write_listing(counted(hits), out)
            else:
                write_records((hit.record() for hit in counted(hits)), fields, format_, out)
        more = count == limit and next(hits, None)
        gaps, is_some_hidden = unread(crawl, crawl.status()), not count and queries.has_noindex_pages(crawl.db)
    say_written(plural(count, noun), target)
    if is_listing:
        found = f"found {plural(count, noun)}" if options.ranked else f"found on {plural(count, noun)}"
        say(f"the best {plural(count, noun)}; --limit 0 gives all" if more else found)
    if is_some_hidden:
        say("pages marked noindex are not searched, and this crawl has some")
    say_gaps(gaps)
