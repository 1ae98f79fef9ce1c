"""Every format of an export. The command line, the dashboard and the HTTP API all follow from these records."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pickytui.errors import UsageError
from pickytui.results.export import graph, sheets, sitemap, tables, wacz, warc
from pickytui.results.export.records import Record, table_of
from pickytui.results.export.selection import Selection
from pickytui.results.output import filling, replacing, writing_to
from pickytui.store.search.ranks import update_ranks
from pickytui.util.text import did_you_mean, plural

Target = Path | BinaryIO
Write = Callable[[Selection, Target], str]  # Says what it wrote, such as "12 pages".
WriteRows = Callable[[Iterable[Record], tables.Fields, BinaryIO], str | None]  # May have a remark.


class Format(NamedTuple):
    endings: tuple[str, ...]  # Of the names that stand for it. The first is the usual one.
    about: str = "A table."
    write: Write | None = None
    write_rows: WriteRows | None = None  # For one that takes any records.
    media_type: str = "application/octet-stream"
    aliases: tuple[str, ...] = ()
    is_binary: bool = False
    is_folder: bool = False
    needs_assets: bool = False
    manner: str = ""  # As in "export them in chunks".


Formats = Mapping[str, Format]


def _into_file(noun: str, write: Callable[[Selection, BinaryIO, Path | None], int]) -> Write:
    def write_file(selection: Selection, target: Target) -> str:
        with writing_to(target) as out:
            return plural(write(selection, out, target if isinstance(target, Path) else None), noun)

    return write_file


def write_table_of(selection: Selection, target: Target, write_rows: WriteRows) -> str:
    is_nested, counter = write_rows is tables.write_jsonl, itertools.count()
    with writing_to(target) as out:
        fields, records, noun = table_of(selection, nested=is_nested)
        counted = (record for record, _ in zip(records, counter, strict=False))
        if remark := write_rows(counted if is_nested else tables.flattened(counted, fields), fields, out):
            selection.notes.append(remark)
    return plural(next(counter), noun)


def _graphml(selection: Selection, out: BinaryIO, _path: Path | None) -> int:
    update_ranks(selection.crawl.db, selection.progress)
    return graph.write_graphml(selection.crawl, selection, out)


def _warc(selection: Selection, out: BinaryIO, path: Path | None) -> int:
    return warc.write_warc(selection, out, gzip=path is not None and path.suffix.lower() == ".gz")


# The modules of these four take long to load.
def _markdown(selection: Selection, target: Target) -> str:
    from pickytui.results.export.markdown import write_folder

    return plural(write_folder(selection, _folder(target, "Markdown")), "page")


def _mirror(selection: Selection, target: Target) -> str:
    from pickytui.results.export.mirror import write_mirror

    return plural(write_mirror(selection, _folder(target, "a mirror")), "file")


def _chunks(selection: Selection, out: BinaryIO, _path: Path | None) -> int:
    from pickytui.results.export.markdown import write_chunks

    return write_chunks(selection, out)


def _llms(selection: Selection, target: Target) -> str:
    from pickytui.results.export.markdown import write_llms

    if not isinstance(target, Path):
        selection.notes.append("this is only the index; with -o llms.txt, the full text goes beside it")
        return plural(write_llms(selection, target, None), "page")
    if target.expanduser().is_dir() or not target.suffix:
        with filling(target) as staging:
            return _llms(selection, staging / "llms.txt")
    twin = _full_text_of(target)
    with replacing(target) as index, replacing(twin) as full:
        selection.notes.append(f"their text is in {twin.name}")
        return plural(write_llms(selection, index, full), "page")


def _full_text_of(index: Path) -> Path:
    return index.with_stem(f"{index.stem}-full")


def in_the_way(target: Path, format_: str) -> Path | None:
    """A file that an export would replace, or a folder with files that it would write into."""
    target = target.expanduser()
    paths = [target, _full_text_of(target)] if format_ == "llms" and target.name else [target]
    return next((path for path in paths if os.path.isfile(path) or (os.path.isdir(path) and any(path.glob("*")))), None)


def _folder(target: Target, what: str) -> Path:
    if not isinstance(target, Path):
        raise UsageError(f"{what} goes into a folder; name one, as in -o pages/")
    return target


_LINES = "application/x-ndjson"
# fmt: off
FORMATS: Formats = {
    "jsonl": Format((".jsonl", ".ndjson"), "A line of JSON for each row, for programs.",
        write_rows=tables.write_jsonl, media_type=_LINES, aliases=("ndjson",)),
    "csv": Format((".csv",), "A table, for a spreadsheet.", write_rows=tables.write_csv, media_type="text/csv"),
    "xlsx": Format((".xlsx",), "A workbook, for Excel.", write_rows=sheets.write_xlsx, is_binary=True),
    "parquet": Format((".parquet",), "A table, for data frames.", write_rows=sheets.write_parquet, is_binary=True),
    "links": Format((".links.csv",), "A table with a row for each link.",
        _into_file("link", lambda selection, out, _: graph.write_links(selection.crawl, selection, out)),
        media_type="text/csv", aliases=("edges", "graph")),
    "graphml": Format((".graphml",), "The links as a graph, for Gephi and the like.", _into_file("URL", _graphml)),
    "sitemap": Format((".xml",), "A sitemap of the pages that may be indexed.",
        _into_file("page", lambda rows, out, to: sitemap.write_sitemap(rows.crawl, rows, out, to, rows.notes.append)),
        media_type="application/xml", aliases=("xml",)),
    "markdown": Format(("/", ".md"), "A folder with each page's main content, as Markdown.", _markdown,
        aliases=("md",), is_folder=True, manner=" as Markdown"),
    "chunks": Format((".chunks.jsonl",), "The main content in pieces, for a search index or a language model.",
        _into_file("chunk", _chunks), media_type=_LINES, manner=" in chunks"),
    "llms": Format(("llms.txt",), "An llms.txt, and its twin with the full text.", _llms,
        media_type="text/plain", aliases=("llms.txt",)),
    "mirror": Format((".mirror/", ".mirror"), "A folder to read offline in a browser.", _mirror,
        is_folder=True, needs_assets=True),
    "warc": Format((".warc.gz", ".warc"), "A web archive, as the servers sent it.", _into_file("response", _warc),
        is_binary=True, needs_assets=True, manner=" as an archive"),
    "wacz": Format((".wacz",), "A web archive with its index, for ReplayWeb.page.",
        _into_file("response", lambda selection, out, _: wacz.write_wacz(selection, out)),
        is_binary=True, needs_assets=True, manner=" as an archive"),
}
# fmt: on
WRITERS = {name: one.write_rows for name, one in FORMATS.items() if one.write_rows}
RECORD_FORMATS: Formats = {name: FORMATS[name] for name in WRITERS}
TABLE_FORMATS: Formats = {"table": Format((".txt",), "Columns of plain text.", aliases=("text",)), **RECORD_FORMATS}


def format_for(name: str | None, chosen: str | None, formats: Formats = FORMATS) -> str:
    """The format that was chosen, or else the one that the file's name calls for."""
    if chosen:
        format_ = next((name for name, one in formats.items() if chosen.lower() in one.aliases), chosen.lower())
        if format_ not in formats:
            raise UsageError(
                f'unknown format "{chosen}"{did_you_mean(format_, list(formats)) or "; use " + ", ".join(formats)}'
            )
        return format_
    if name is None:
        return next(iter(formats))
    name += "/" if Path(name).is_dir() and not name.endswith("/") else ""
    endings = {ending: format_ for format_, one in formats.items() for ending in one.endings}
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
