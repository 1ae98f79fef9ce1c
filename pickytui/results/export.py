"""Exports: choosing the format, and streaming a crawl's URLs into it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from pickytui.errors import UsageError
from pickytui.results.output import replacing
from pickytui.results.records import FIELDS, Record, records
from pickytui.results.tables import write_csv, write_jsonl
from pickytui.store.crawl import Crawl
from pickytui.store.listing import Listing
from pickytui.store.rows import UrlRow

FORMATS = ("jsonl", "csv")
SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}


def format_for(path: Path | None, chosen: str | None) -> str:
    if chosen:
        if chosen.lower() not in FORMATS:
            raise UsageError(f'unknown format "{chosen}"; use {", ".join(FORMATS)}')
        return chosen.lower()
    if path is None:
        return "jsonl"
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot tell the format of {path}; end the name with {', '.join(SUFFIXES)}")
    return SUFFIXES[path.suffix.lower()]


def export(
    crawl: Crawl,
    target: Path | BinaryIO,
    format_: str,
    urls: Listing[UrlRow],
    progress: Callable[[int], None] = lambda _count: None,
) -> int:
    """Write these URLs, and return how many there were."""
    if isinstance(target, Path):
        with replacing(target) as file:
            return export(crawl, file, format_, urls, progress)
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for count, record in enumerate(records(crawl, urls, links=format_ == "jsonl"), 1):
            progress(count)
            yield record

    (write_jsonl if format_ == "jsonl" else write_csv)(counted(), FIELDS, target)
    return count
