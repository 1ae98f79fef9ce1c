"""The part of a long list that is in memory, and a cursor that stays on its item as the list changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from pickytui.errors import UsageError
from pickytui.model.filters import Term
from pickytui.store.queries.listing import Key

Row = TypeVar("Row")

MARGIN = 150  # Rows loaded on each side of the cursor.
_SIEVED_AT_ONCE = 2000


class Source(Protocol[Row]):
    """What a table needs of a list. `Listing` is one."""

    def matching(self, terms: Iterable[Term]) -> Self: ...
    def sorted_by(self, order: str, descending: bool = False) -> Self: ...
    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]: ...
    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]: ...
    def find(self, id_: object) -> tuple[Key, Row] | None: ...
    def count(self) -> int: ...


@dataclass(frozen=True)
class ListSource(Generic[Row]):
    """A list that is all in memory. Its rows are named tuples, which sort by any field and may have an `id`."""

    load: Callable[[], Sequence[Row]]
    fields: tuple[str, ...] = ()  # Those of its rows that a filter may name.
    terms: tuple[Term, ...] = ()
    order: str = ""
    descending: bool = False

    def matching(self, terms: Iterable[Term]) -> Self:
        terms = tuple(terms)
        if any(term.field not in self.fields for term in terms):
            names = "".join(f" and {name}:" for name in self.fields)
            raise UsageError(f"this list can be filtered by text{names} only")
        return replace(self, terms=terms)

    def sorted_by(self, order: str, descending: bool = False) -> Self:
        return replace(self, order=order, descending=descending)

    @cached_property
    def _rows(self) -> list[tuple[Key, Row]]:
        rows = [((getattr(row, self.order, n), getattr(row, "id", n)), row) for n, row in enumerate(self.load())]
        for term in self.terms:
            rows = [(k, row) for k, row in rows if (getattr(row, term.field) in term.values) != term.negated]
        return sorted(rows, key=lambda pair: pair[0], reverse=self.descending)

    def _split(self, key: Key, inclusive: bool) -> tuple[list[tuple[Key, Row]], int]:
        rows = self._rows
        earlier = sum((k > key if self.descending else k < key) or (k == key and not inclusive) for k, _ in rows)
        return rows, earlier

    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]:
        rows, start = self._split(key, inclusive) if key else (self._rows, 0)
        return rows[start : start + limit]

    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]:
        rows, end = self._split(key, True) if key else (self._rows, None)
        return rows[:end][-limit:]

    def find(self, id_: object) -> tuple[Key, Row] | None:
        return next((pair for pair in self._rows if pair[0][1] == id_), None)

    def count(self) -> int:
        return len(self._rows)


@dataclass(frozen=True)
class Numbered(Generic[Row]):
    """A list that may be long, and is neither filtered nor sorted. A row's key is its number, twice."""

    rows: Sequence[Row]

    def matching(self, terms: Iterable[Term]) -> Self:
        return self

    def sorted_by(self, order: str, descending: bool = False) -> Self:
        return self

    def _slice(self, start: int, end: int) -> list[tuple[Key, Row]]:
        return [((number, number), self.rows[number]) for number in range(max(start, 0), min(end, len(self.rows)))]

    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]:
        start = 0 if key is None else key[0] + (not inclusive)
        return self._slice(start, start + limit)

    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]:
        end = len(self.rows) if key is None else min(key[0], len(self.rows))
        return self._slice(end - limit, end)

    def find(self, id_: object) -> tuple[Key, Row] | None:
        return None

    def count(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Sieve(Generic[Row]):
    """The rows of a list that pass a test which the store cannot make, such as one of what they show."""

    source: Source[Row]
    passes: Callable[[Row], bool]

    def matching(self, terms: Iterable[Term]) -> Self:
        return replace(self, source=self.source.matching(terms))

    def sorted_by(self, order: str, descending: bool = False) -> Self:
        return replace(self, source=self.source.sorted_by(order, descending))

    def _onward(self, key: Key | None, inclusive: bool) -> Iterator[tuple[Key, Row]]:
        while rows := self.source.after(key, _SIEVED_AT_ONCE, inclusive=inclusive):
            yield from (pair for pair in rows if self.passes(pair[1]))
            key, inclusive = rows[-1][0], False

    def _backward(self, key: Key | None) -> Iterator[tuple[Key, Row]]:
        while rows := self.source.before(key, _SIEVED_AT_ONCE):
            yield from (pair for pair in reversed(rows) if self.passes(pair[1]))
            key = rows[0][0]

    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]:
        return list(islice(self._onward(key, inclusive), limit))

    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]:
        return list(islice(self._backward(key), limit))[::-1]

    def find(self, id_: object) -> tuple[Key, Row] | None:
        return self.source.find(id_)

    def count(self) -> int:
        return sum(1 for _ in self._onward(None, False))


class Loaded(NamedTuple, Generic[Row]):
    rows: list[tuple[Key, Row]]
    anchor: int  # Where the row that was asked for is, or the one that took its place.
    more_before: bool
    more_after: bool


def load(source: Source[Row], around: Key | None, from_end: bool) -> Loaded[Row]:
    if from_end:
        rows = source.before(None, MARGIN)
        return Loaded(rows, len(rows) - 1, len(rows) == MARGIN, False)
    if around is None:
        rows = source.after(None, MARGIN)
        return Loaded(rows, 0, False, len(rows) == MARGIN)
    key = found[0] if (found := source.find(around[1])) else around
    before, after = source.before(key, MARGIN), source.after(key, MARGIN, inclusive=True)
    return Loaded(before + after, len(before), len(before) == MARGIN, len(after) == MARGIN)


class Window(Generic[Row]):
    """Until the cursor is moved or used, the window follows the top of the list."""

    def __init__(self) -> None:
        self.rows: list[tuple[Key, Row]] = []
        self.cursor = self.top = 0
        self.following = True
        self.more_before = self.more_after = False
        self._below_top = 0

    @classmethod
    def at(cls, key: Key, row: Row, below_top: int) -> "Window[Row]":
        """On one row, until those around it are loaded."""
        window = cls()
        window.rows, window.following, window._below_top = [(key, row)], False, below_top
        return window

    @property
    def key(self) -> Key | None:
        return self.rows[self.cursor][0] if self.rows else None

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor][1] if self.rows else None

    def move(self, steps: int, height: int) -> None:
        self.following = False
        self.place(self.cursor + steps, self.top, height)

    def place(self, cursor: int, top: int, height: int) -> None:
        self.cursor = max(min(cursor, len(self.rows) - 1), 0)
        top = min(max(top, self.cursor - height + 1), self.cursor, len(self.rows) - height)
        self.top = max(top, 0)

    def runs_short(self) -> bool:
        near_end = len(self.rows) - self.cursor < MARGIN // 2
        return (self.more_before and self.cursor < MARGIN // 2) or (self.more_after and near_end)

    def take(self, loaded: Loaded[Row], asked: Key | None, height: int) -> bool:
        """Show newly loaded rows. Returns False, and keeps the old, if the cursor has left them meanwhile."""
        cursor, key = loaded.anchor, self.key
        if key and key != asked and not self.following:
            places = [number for number, (other, _) in enumerate(loaded.rows) if other[1] == key[1]]
            if not places:
                return False
            cursor = places[0]
        elif self.following and asked is not None:
            return False
        offset, self._below_top = self._below_top or self.cursor - self.top, 0
        self.rows, _, self.more_before, self.more_after = loaded
        self.place(cursor, cursor - offset, height)
        return True
