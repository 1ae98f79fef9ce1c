"""Exports: choosing the format, and streaming a crawl's URLs into it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pickytui.errors import UsageError
from pickytui.results.formats import graph, markdown, sheets, sitemap, tables, warc
from pickytui.results.output import replacing
from pickytui.results.records import Record, fields_of, records
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.store.search.ranks import update_ranks
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import did_you_mean, plural

Formats = Mapping[str, tuple[str, ...]]

#: The writers that take any records.
WRITERS: dict[str, Callable[[Iterable[Record], tables.Fields, BinaryIO], str | None]] = {
    "jsonl": tables.write_jsonl,
    "csv": tables.write_csv,
    "xlsx": sheets.write_xlsx,
    "parquet": sheets.write_parquet,
}
#: Formats with the endings that stand for them. The first is the default.
RECORD_FORMATS: Formats = {
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv",),
    "xlsx": (".xlsx",),
    "parquet": (".parquet",),
}
FORMATS: Formats = {
    **RECORD_FORMATS,
    "links": (".links.csv",),
    "graphml": (".graphml",),
    "sitemap": (".xml",),
    "markdown": ("/", ".md"),
    "warc": (".warc", ".warc.gz"),
}
BINARY = ("xlsx", "parquet", "warc")
_ALIASES = {"md": "markdown", "edges": "links", "graph": "links", "xml": "sitemap", "ndjson": "jsonl", "text": "table"}


class Written(NamedTuple):
    what: str  # Such as "12 pages".
    remarks: list[str]  # On what the format could not hold.

    def __str__(self) -> str:
        return self.what + "".join(f" ({remark})" for remark in self.remarks)


def format_for(name: str | None, chosen: str | None, formats: Formats = FORMATS) -> str:
    """The format that was chosen, or else the one that the file's name calls for."""
    if chosen:
        format_ = _ALIASES.get(chosen.lower(), chosen.lower())
        if format_ not in formats:
            raise UsageError(
                f'unknown format "{chosen}"{did_you_mean(format_, list(formats)) or "; use " + ", ".join(formats)}'
            )
        return format_
    if name is None:
        return next(iter(formats))
    name += "/" if Path(name).is_dir() else ""
    endings = {ending: format_ for format_, endings in formats.items() for ending in endings}
    for ending in sorted(endings, key=len, reverse=True):
        if name.lower().endswith(ending):
            return endings[ending]
    raise UsageError(f"cannot tell the format of {name}; end the name with {' '.join(endings)}")


def export(
    crawl: Crawl,
    target: Path | BinaryIO,
    format_: str,
    urls: Listing[UrlRow],
    *,
    text: bool = False,
    progress: Progress = no_progress,
) -> Written:
    count, remarks = 0, list[str]()

    def batches() -> Iterator[list[UrlRow]]:
        nonlocal count
        if format_ in (*WRITERS, "graphml"):
            update_ranks(crawl.db, progress)
        total = urls.count()
        for batch in urls.batches(200):
            progress("exporting", count, total)
            count += len(batch)
            yield batch

    rows, path = (row for batch in batches() for row in batch), target if isinstance(target, Path) else None

    def write(out: BinaryIO) -> str:
        if format_ == "links":
            return plural(graph.write_links(crawl, rows, out), "link")
        if format_ == "graphml":
            return plural(graph.write_graphml(crawl, rows, out), "URL")
        if format_ == "sitemap":
            return plural(sitemap.write_sitemap(rows, out, path, remarks.append), "page")
        if format_ == "warc":
            return plural(
                warc.write_warc(crawl, rows, out, gzip=path is not None and path.suffix.lower() == ".gz"), "page"
            )
        fields = fields_of(crawl, links=format_ == "jsonl", text=text)
        if remark := WRITERS[format_](records(crawl, batches(), fields), fields, out):
            remarks.append(remark)
        return plural(count, "URL")

    if format_ == "markdown":
        if path is None:
            raise UsageError("Markdown goes into a folder; name one, as in -o pages/")
        return Written(plural(markdown.write_markdown(crawl, rows, path), "page"), remarks)
    if not isinstance(target, Path):
        return Written(write(target), remarks)
    with replacing(target) as file:
        return Written(write(file), remarks)
