"""Records as JSON Lines or CSV."""

import codecs
import csv
import json
from collections.abc import Iterable, Mapping
from typing import BinaryIO

from pickytui.results.records import Record
from pickytui.text import inert_cell

Fields = Mapping[str, type]

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def json_line(record: object) -> str:
    """JSON escapes only the first 32 controls by itself; a terminal acts on some others too."""
    line = _encode(record)
    return (line if line.isprintable() else json.dumps(record)) + "\n"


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
