"""Records as JSON Lines, CSV or a table to read."""

import codecs
import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import BinaryIO

from pickytui.results.export.records import Record
from pickytui.util.text import inert_cell, printable
from pickytui.util.units import show_bytes

Fields = Mapping[str, type]

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def json_line(record: object) -> str:
    """JSON escapes only the first 32 controls by itself; a terminal acts on some others too."""
    line = _encode(record)
    return (line if line.isprintable() else json.dumps(record)) + "\n"


def flattened(records: Iterable[Record], fields: Fields) -> Iterator[Record]:
    """For formats with plain cells. In a column of text, any other value is written as JSON."""
    of_text = [name for name, kind in fields.items() if kind in (str, dict)]
    for record in records:
        yield record | {
            name: _encode(value) for name in of_text if not isinstance(value := record.get(name), str | None)
        }


def write_jsonl(records: Iterable[Record], _fields: Fields, out: BinaryIO) -> None:
    for record in records:
        out.write(json_line(record).encode())


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return inert_cell(value) if isinstance(value, str) else value


def write_csv(records: Iterable[Record], fields: Fields, out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out))
    writer.writerow(map(_cell, fields))
    writer.writerows([_cell(record.get(name)) for name in fields] for record in records)


def show_value(name: str, value: object) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    if not isinstance(value, int | float):
        return printable(" ".join(value) if isinstance(value, list) else str(value))
    if name.endswith(("delay", "gap")):
        return f"{value:.3f} s"
    return show_bytes(value) if name == "bytes" else f"{value:.1%}" if name == "share" else f"{value:,}"


def write_table(records: Iterable[Record], fields: Fields, out: BinaryIO) -> None:
    """The first rows set the widths. Nothing is cut, so that a URL can be copied."""
    rows = ([show_value(name, record[name]) for name in fields] for record in records)
    first = [[name.upper().replace("_", " ") for name in fields], *islice(rows, 200)]
    widths = [min(max(map(len, column)), 70) for column in zip(*first, strict=True)]
    aligns = [str.rjust if kind in (int, float) else str.ljust for kind in fields.values()]
    for row in chain(first, rows) if first[1:] else ():
        cells = (align(text, width) for align, text, width in zip(aligns, row, widths, strict=True))
        out.write("  ".join(cells).rstrip().encode() + b"\n")
