"""Lists of moved URLs, as spreadsheets save them: an old address to a row, with or without its new one."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from pickytui.config.seeds import LOOKS_LIKE_URL, SavedLines, cells_of
from pickytui.errors import UsageError
from pickytui.model.urls import SeedUrl, normalise, parse_seed, resolve
from pickytui.util.text import printable

_MOST = 1_000_000
_OLD = re.compile(r"\b(?:old|from|source|src|origin(?:al)?|legacy|before|previous|alt|alte)\b")
_NEW = re.compile(r"\b(?:new|to|target|dest(?:ination)?|expected|final|after|neu|neue)\b")


class Move(NamedTuple):
    old: SeedUrl
    expected: str | None
    any_scheme: bool  # The new address was written without one.
    line: int


def _is_address(cell: str) -> bool:
    return cell.startswith("/") or bool(LOOKS_LIKE_URL.match(cell))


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


def _columns(rows: list[list[str]]) -> tuple[int, int | None]:
    """Of the old addresses and of the new: by their headings, or else from left to right."""
    first = next(number for number, row in enumerate(rows) if any(map(_is_address, row)))
    counts = Counter(place for row in rows for place, cell in enumerate(row) if _is_address(cell))
    headings = [re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", cell).lower() for cell in rows[first - 1]] if first else []
    old, new = (
        next((place for place in sorted(counts) if place < len(headings) and named.search(headings[place])), None)
        for named in (_OLD, _NEW)
    )
    others = [place for place in sorted(counts) if place not in (old, new)]
    if old is None:
        old, new = (others.pop(0), new) if others else (new or 0, None)
    return old, next(iter(others), None) if new in (None, old) else new


def read_moves(name: str, site: str | None) -> list[Move]:
    """`site` is what paths are relative to. Rows above the first address are titles."""
    saved = SavedLines(name)
    numbered = list(islice(saved, _MOST + 1))
    if len(numbered) > _MOST:
        raise UsageError(f"{saved.name} has more than {_MOST:,} rows")
    rows = _rows([line for _, line in numbered])
    if not any(_is_address(cell) for row in rows for cell in row):
        raise UsageError(f"{saved.name} lists no URL")
    (old_column, new_column), moves = _columns(rows), list[Move]()
    for (number, _), row in zip(numbered, rows, strict=True):
        old, new = (row[place] if place is not None and place < len(row) else "" for place in (old_column, new_column))
        if _is_address(old) or (moves and (_is_address(new) or "/" in old)):
            try:
                moves.append(_move(old, new, site, number))
            except UsageError as error:
                raise UsageError(f"{saved.name}, line {number}: {error}") from None
    return moves


def _move(old: str, new: str, site: str | None, line: int) -> Move:
    if old.startswith("/") and not old.startswith("//"):
        if site is None:
            raise UsageError(
                f'"{printable(old, 80)}" is only a path; give the site too: pickytui check URL --moves FILE'
            )
        old = resolve(old, site) or old
    seed = parse_seed(old)
    if new.startswith("/"):
        return Move(seed, normalise(resolve(new, site or seed.url) or new), False, line)
    if not _is_address(new) and new.strip("-–—?").lower() not in ("", "n/a", "none"):
        raise UsageError(f'"{printable(new, 80)}" is no URL, and no path that starts with /')
    return Move(seed, parse_seed(new).url if _is_address(new) else None, "://" not in new, line)
