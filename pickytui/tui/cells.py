"""Drawing foreign text. Nothing reaches the screen except through here, so none of it is markup or an escape."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from pickytui.model.readable import Look
from pickytui.results.status.activity import TROUBLES, Condition
from pickytui.util.text import printable

Row = TypeVar("Row")
Tone = Look | Literal["accent"]
Cell = str | tuple[str, Tone]

TONES: dict[Tone, str] = {
    "": "",
    "good": "$text-success",
    "warn": "$text-warning",
    "bad": "$text-error",
    "dim": "$foreground 65%",
    "accent": "$text-accent",
    "strong": "bold",
    "match": "bold $text-warning",
    "heading": "bold $text-primary",
    "em": "italic",
    "code": "$text-success",
    "link": "underline $text-accent",
    "chosen": "reverse $text-accent",
}
#: For the states of hosts and crawls, and those of URLs.
STATE_TONES: dict[str, Tone] = {
    **dict.fromkeys((Condition.RUNNING, Condition.FETCHING, Condition.WATCHING, "fetched"), "good"),
    **dict.fromkeys((Condition.PAUSED, Condition.AT_LIMIT), "warn"),
    **dict.fromkeys(TROUBLES, "bad"),
    **dict.fromkeys((Condition.FINISHED, Condition.STOPPED, Condition.DROPPED, "skipped"), "dim"),
}


@dataclass(frozen=True)
class Column(Generic[Row]):
    """`share` is its part of the spare width. It is left out of a table narrower than `needs`.

    A cell that is None gives its room to the one before it.
    """

    title: str
    cell: Callable[[Row], Cell | list[Cell] | None]
    width: int
    share: int = 0
    order: str | None = None
    right: bool = False
    needs: int = 0
    keep_end: bool = False  # Too long a text loses its middle, since a URL differs at its end.
    is_optional: bool = False  # It is shown only if the user chooses it.


def toned(cell: Cell) -> tuple[str, Tone]:
    return (cell, "") if isinstance(cell, str) else cell


def words_in(cell: Cell | list[Cell] | None) -> str:
    return "".join(toned(piece)[0] for piece in (cell if isinstance(cell, list) else [cell or ""]))


def line(*cells: Cell) -> Content:
    return Content.assemble(*((printable(text), TONES[tone]) for text, tone in map(toned, cells)))


def lines(rows: Iterable[Content]) -> Content:
    return Content("\n").join(rows)


def fit(text: str, width: int, *, right: bool = False, keep_end: bool = False) -> str:
    text = printable(text if len(text) < 600 else text[:300] + text[-300:])
    spare = width - cell_len(text)
    if spare >= 0:
        return " " * spare + text if right else text + " " * spare
    if keep_end and width > 12 and text.isascii():
        head = _head(text, width)
        return f"{text[:head]}…{text[head - width + 1 :]}"
    return set_cell_size(text, width - 1) + "…" if width else ""


def telling(text: str, neighbours: Iterable[str], width: int) -> str:
    """Where cutting out its middle would hide how a URL differs from its nearest neighbour, this keeps that part."""
    if len(text) <= width or width <= 12:
        return text
    same = max((_shared_start(text, other) for other in neighbours if other != text), default=0)
    head = _head(text, width)
    if same < head or same > len(text) - width + head:
        return text
    start = max(max(text.rfind(mark, 0, same) for mark in "/?&"), same - width // 4, head)
    kept = text if start == head else f"{text[:head]}…{text[start:]}"
    return kept if len(kept) <= width else kept[: width - 1] + "…"


def _shared_start(ours: str, theirs: str) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(ours), len(theirs)))


def _head(text: str, width: int) -> int:
    return min(width * 2 // 5, text.find("/", 1) + 1 or width)


def count(number: int, tone: Tone = "") -> Cell:
    """At most six characters."""
    if number >= 100_000:
        return f"{number / 1e3:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M", tone
    return f"{number:,}", tone if number else "dim"


def status_tone(status: int | None) -> Tone:
    return "" if status is None else "good" if status < 300 else "accent" if status < 400 else "bad"


def lay_out(columns: list[Column[Row]], width: int) -> list[tuple[Column[Row], int]]:
    """The columns that fit, each with its width. One space separates them."""
    shown = [column for column in columns if column.needs <= width]
    spare = width - sum(column.width + 1 for column in shown) + 1
    shares = sum(column.share for column in shown)
    widths = []
    for column in shown:
        extra = spare * column.share // shares if column.share else 0
        spare, shares = spare - extra, shares - column.share
        widths.append((column, max(column.width + extra, 1)))
    return widths


def shares(wanted: list[int], room: int, spare_to: int) -> list[int]:
    """Split rows among panes. None gets more than it wants while another lacks some."""
    given = list(wanted)
    for served, place in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        given[place] = min(wanted[place], room // (len(wanted) - served))
        room -= given[place]
    given[spare_to] += room
    return given
