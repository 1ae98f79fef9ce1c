"""Exports: choosing the format, and streaming a crawl's URLs into it."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pickytui.errors import UsageError
from pickytui.results.export import graph, sheets, sitemap, tables, warc
from pickytui.results.export.options import Options
from pickytui.results.export.records import Record, table_of
from pickytui.results.export.selection import Selection
from pickytui.results.output import filling, replacing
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
TABLE_FORMATS: Formats = {"table": (".txt",), **RECORD_FORMATS}
FORMATS: Formats = {
    **RECORD_FORMATS,
    "links": (".links.csv",),
    "graphml": (".graphml",),
    "sitemap": (".xml",),
    "markdown": ("/", ".md"),
    "chunks": (".chunks.jsonl",),
    "llms": ("llms.txt",),
    "mirror": (".mirror/", ".mirror"),
    "warc": (".warc.gz", ".warc"),
}
FOLDERS = ("markdown", "mirror")
BINARY = ("xlsx", "parquet", "warc")
_ALIASES = {
    "md": "markdown",
    "edges": "links",
    "graph": "links",
    "xml": "sitemap",
    "ndjson": "jsonl",
    "text": "table",
    "llms.txt": "llms",
}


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
    name += "/" if Path(name).is_dir() and not name.endswith("/") else ""
    endings = {ending: format_ for format_, endings in formats.items() for ending in endings}
    for ending in sorted(endings, key=len, reverse=True):
        if name.lower().endswith(ending):
            return endings[ending]
    raise UsageError(f"cannot tell the format of {name}; end the name with {' '.join(endings)}")


def write_records(records: Iterable[Record], fields: tables.Fields, format_: str, out: BinaryIO) -> None:
    """In one of the `TABLE_FORMATS`. Only JSONL has lists; elsewhere they become words."""
    if format_ != "jsonl":
        lists = [name for name, kind in fields.items() if kind is list]
        records = (record | {name: " ".join(record[name]) for name in lists} for record in records)
        fields = {**fields, **dict.fromkeys(lists, str)}
    (tables.write_table if format_ == "table" else WRITERS[format_])(records, fields, out)


def export(
    crawl: Crawl,
    target: Path | BinaryIO,
    format_: str,
    urls: Listing[UrlRow],
    options: Options | None = None,
    *,
    progress: Progress = no_progress,
) -> Written:
    options = options or Options()
    _check(options, format_)
    with Selection(crawl, urls, options, progress) as selection:
        if format_ in FOLDERS:
            what = _write_folder(selection, format_, target)
        elif format_ == "llms":
            what = _write_llms(selection, target)
        elif isinstance(target, Path):
            with replacing(target) as file:
                what = _write_file(selection, format_, file, target)
        else:
            what = _write_file(selection, format_, target, None)
        if format_ in ("mirror", "warc") and not crawl.settings().archive:
            selection.notes.append("for the pages' styles, scripts and images, run: pickytui recrawl --archive")
        return Written(what, selection.remarks())


def _check(options: Options, format_: str) -> None:
    for name in ("extract", "each", "items") if format_ not in WRITERS else ():
        if getattr(options, name):
            raise UsageError(f"--{name} needs a format with rows: {', '.join(WRITERS)}")


def _write_folder(selection: Selection, format_: str, target: Path | BinaryIO) -> str:
    from pickytui.results.export import markdown, mirror

    if not isinstance(target, Path):
        raise UsageError(
            f"{'a mirror' if format_ == 'mirror' else 'Markdown'} goes into a folder; name one, as in -o pages/"
        )
    if format_ == "mirror":
        return plural(mirror.write_mirror(selection, target), "file")
    return plural(markdown.write_folder(selection, target), "page")


def _write_llms(selection: Selection, target: Path | BinaryIO) -> str:
    from pickytui.results.export.markdown import write_llms

    if not isinstance(target, Path):
        selection.notes.append("this is only the index; with -o llms.txt, the full text goes beside it")
        return plural(write_llms(selection, target, None), "page")
    if target.expanduser().is_dir() or not target.suffix:
        with filling(target) as staging:
            return _write_llms(selection, staging / "llms.txt")
    twin = target.with_stem(f"{target.stem}-full")
    with replacing(target) as index, replacing(twin) as full:
        selection.notes.append(f"their text is in {twin.name}")
        return plural(write_llms(selection, index, full), "page")


def _write_file(selection: Selection, format_: str, out: BinaryIO, path: Path | None) -> str:
    crawl = selection.crawl
    if format_ == "links":
        return plural(graph.write_links(crawl, selection, out), "link")
    if format_ == "graphml":
        update_ranks(crawl.db, selection.progress)
        return plural(graph.write_graphml(crawl, selection, out), "URL")
    if format_ == "sitemap":
        return plural(sitemap.write_sitemap(selection, out, path, selection.notes.append), "page")
    if format_ == "warc":
        return plural(warc.write_warc(selection, out, gzip=path is not None and path.suffix.lower() == ".gz"), "page")
    if format_ == "chunks":
        from pickytui.results.export.markdown import write_chunks

        return plural(write_chunks(selection, out), "chunk")
    fields, records, noun = table_of(selection, nested=format_ == "jsonl")
    counter = itertools.count()
    counted = (record for record, _ in zip(records, counter, strict=False))
    if remark := WRITERS[format_](counted if format_ == "jsonl" else tables.flattened(counted, fields), fields, out):
        selection.notes.append(remark)
    return plural(next(counter), noun)
