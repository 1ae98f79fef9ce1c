"""Lists of moved URLs, as spreadsheets save them: an old address to a row, with or without its new one."""

import re
from itertools import islice
from typing import NamedTuple

from pickytui.config.seeds import LOOKS_LIKE_URL, SavedLines, cells_of
from pickytui.errors import UsageError
from pickytui.model.urls import SeedUrl, normalise, parse_seed, resolve
from pickytui.util.text import printable

_MOST = 1_000_000
_OLD = re.compile(r"\b(?:old|from|source|src|origin(?:al)?|legacy|before|previous|alt|alte)\b")
_NEW = re.compile(r"\b(?:new|target|dest(?:ination)?|expected|final|after|neu|neue)\b|\bto(?: url)?$")
_HEADING = re.compile(rf"{_OLD.pattern}|{_NEW.pattern}|\b(?:url|address|path|page|total)s?\b")
_FILE_NAME = re.compile(r"[^/]*\.(?:x?html?|php|aspx?|jsp|pdf)(?:\?|$)", re.I)


class Move(NamedTuple):
    old: SeedUrl
    expected: str | None
    any_scheme: bool  # The new address was written without one.
    line: int


def _is_address(cell: str) -> bool:
    return cell.startswith("/") or bool(LOOKS_LIKE_URL.match(cell) and not _FILE_NAME.match(cell))


def _rows(lines: list[str]) -> list[list[str]]:
    """The delimiter is the one that parts the most addresses from their neighbours. A URL may hold a comma itself."""

    def split(delimiter: str, some: list[str]) -> list[list[str]]:
        if delimiter == " ":
            return [list(filter(_is_address, line.rstrip("; ").split())) or [line] for line in some]
        return [cells_of(line, delimiter) for line in some]

    def score(delimiter: str) -> tuple[int, int]:
        rows = split(delimiter, lines[:200])
        with_address = [row for row in rows if any(map(_is_address, row))]
        is_table = sum(len(row) > 1 for row in with_address) > len(with_address) / 2
        return sum(sum(map(_is_address, row)) for row in rows), is_table - (delimiter == ",") * (not is_table)

    return split(max("\t;,| ", key=score), lines)


def _heading_row(rows: list[list[str]]) -> int:
    """Of those above the first address, the first that reads like headings, or else the last. -1 if there is none."""
    first = next(number for number, row in enumerate(rows) if any(map(_is_address, row)))
    named = [number for number in range(first) if sum(bool(_HEADING.search(_words(cell))) for cell in rows[number]) > 1]
    return named[0] if named else first - 1


def _words(heading: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", heading).lower().strip()


def _columns(rows: list[list[str]], headings: list[str]) -> tuple[int, int | None]:
    """Of the old addresses and of the new. They go from left to right, unless the headings plainly say otherwise."""
    places = sorted({place for row in rows for place, cell in enumerate(row) if _is_address(cell)})
    words = {place: _words(headings[place]) for place in places if place < len(headings)}
    new = next((place for place, heading in words.items() if _NEW.search(heading)), None)
    old = next(
        (place for place, heading in words.items() if _OLD.search(heading) and not heading.endswith(" to")), None
    )
    others = [place for place in places if place not in (old, new)]
    if old is None:
        old, new = (others.pop(0), new) if others else (new or 0, None)
    return old, next(iter(others), None) if new in (None, old) else new


def read_moves(name: str, site: str | None) -> list[Move]:
    """`site` is what paths are relative to. Rows above the headings are titles, and so is any other that is prose."""
    saved = SavedLines(name)
    numbered = list(islice(saved, _MOST + 1))
    if len(numbered) > _MOST:
        raise UsageError(f"{saved.name} has more than {_MOST:,} rows")
    rows = _rows([line for _, line in numbered])
    if not any(_is_address(cell) for row in rows for cell in row):
        raise UsageError(f"{saved.name} lists no URL, and no path that starts with /")
    top, moves = _heading_row(rows), list[Move]()
    columns = _columns(rows, rows[top] if top >= 0 else [])
    for (number, _), row in list(zip(numbered, rows, strict=True))[top + 1 :]:
        old, new = (row[place] if place is not None and place < len(row) else "" for place in columns)
        if _is_address(old) or _is_address(new) or (old and " " not in old and not _HEADING.fullmatch(old.lower())):
            try:
                moves.append(_move(old, new, site, number))
            except UsageError as error:
                raise UsageError(f"{saved.name}, line {number}: {error}") from None
    return moves


def _move(old: str, new: str, site: str | None, line: int) -> Move:
    new = "" if new.strip("-–—?").lower() in ("", "n/a", "none") else new
    for cell in (old, *filter(None, [new])):
        if not _is_address(cell):
            raise UsageError(f'"{printable(cell, 80)}" is no URL, and no path that starts with /')
    if old.startswith("/") and not old.startswith("//"):
        if site is None:
            hint = "give the site too: pickytui check URL --moves FILE"
            raise UsageError(f'"{printable(old, 80)}" is only a path; {hint}')
        old = resolve(old, site) or old
    seed = parse_seed(old)
    if new.startswith("/"):
        return Move(seed, normalise(resolve(new, site or seed.url) or new), False, line)
    return Move(seed, parse_seed(new).url if new else None, "://" not in new, line)
