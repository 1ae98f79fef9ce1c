"""Sorted, filtered lists that are read a window at a time, by key, however long they are."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

from pickytui.errors import UsageError
from pickytui.model.filters import number_range, parse_filter
from pickytui.store.database import Database

Row = TypeVar("Row")
#: A row's place in a list: its sort value, then its id.
Key = tuple[Any, Any]
#: Turns a filter's value into a condition and its arguments.
Test = Callable[[str], tuple[str, Sequence[object]]]


def contains(*columns: str) -> Test:
    """Ignores case. SQLite's lower() knows ASCII only, so other text goes through Python's."""

    def test(value: str) -> tuple[str, Sequence[object]]:
        fold = "lower" if value.isascii() else "casefold"
        return " OR ".join(f"instr({fold}({c}), ?) > 0" for c in columns), [value.casefold()] * len(columns)

    return test


def equals(column: str) -> Test:
    return lambda value: (f"{column} = ?", [value])


def between(name: str, column: str) -> Test:
    return lambda value: (f"{column} BETWEEN ? AND ?", number_range(name, value))


@dataclass(frozen=True)
class Listing(Generic[Row]):
    file: Database
    columns: str
    source: str
    id: str
    make: Callable[[Any], Row]
    orders: Mapping[str, str]  # SQL that is never null, by name. The first is the list's own order.
    tests: Mapping[str, Test]
    conditions: tuple[str, ...] = ()
    values: tuple[object, ...] = ()
    order: str = ""
    descending: bool = False

    def where(self, condition: str, *values: object) -> Self:
        return replace(self, conditions=(*self.conditions, condition), values=(*self.values, *values))

    def filtered(self, text: str) -> Self:
        listing = self
        for term in parse_filter(text):
            if term.field not in self.tests:
                fields = ", ".join(f"{name}:" for name in self.tests if name != "text")
                raise UsageError(f"this list has no {term.field}: to filter by; use text or {fields}")
            parts = [self.tests[term.field](value) for value in term.values]
            condition = " OR ".join(f"({sql})" for sql, _ in parts)
            condition = f"NOT coalesce({condition}, FALSE)" if term.negated else condition
            listing = listing.where(condition, *(value for _, values in parts for value in values))
        return listing

    def sorted_by(self, order: str, descending: bool = False) -> Self:
        return replace(self, order=order, descending=descending)

    def _read(self, extra: str, values: Sequence[object], backwards: bool, limit: int) -> list[tuple[Key, Row]]:
        sort = self._sort()
        direction = "DESC" if backwards != self.descending else "ASC"
        conditions = " AND ".join(f"({condition})" for condition in (*self.conditions, extra))
        order = ", ".join(f"{column} {direction}" for column in dict.fromkeys((sort, self.id)))
        rows = self.file.rows(
            f"SELECT {sort}, {self.id}, {self.columns} FROM {self.source} WHERE {conditions} ORDER BY {order} LIMIT ?",
            *self.values,
            *values,
            limit,
        )
        return [((row[0], row[1]), self.make(row[2:])) for row in rows]

    def _sort(self) -> str:
        return self.orders.get(self.order) or next(iter(self.orders.values()))

    def _beyond(self, key: Key | None, backwards: bool, limit: int, inclusive: bool) -> list[tuple[Key, Row]]:
        if key is None:
            return self._read("TRUE", (), backwards, limit)
        sign, sort = "<" if backwards != self.descending else ">", self._sort()
        past = f"{self.id} {sign}{'=' if inclusive else ''} ?"
        if sort == self.id:
            return self._read(past, key[1:], backwards, limit)
        # Two reads, since an index serves each of them whole but not their union.
        rows = self._read(f"{sort} = ? AND {past}", key, backwards, limit)
        if len(rows) < limit:
            rows += self._read(f"{sort} {sign} ?", key[:1], backwards, limit - len(rows))
        return rows

    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]:
        """The rows that follow a key, or the first ones."""
        return self._beyond(key, False, limit, inclusive)

    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]:
        """The rows that lead up to a key, or the last ones."""
        return self._beyond(key, True, limit, False)[::-1]

    def find(self, id_: object) -> tuple[Key, Row] | None:
        return next(iter(self._read(f"{self.id} = ?", [id_], False, 1)), None)

    def first(self, limit: int) -> list[Row]:
        return [row for _, row in self.after(None, limit)]

    def _select(self, columns: str, tail: str = "") -> list[Any]:
        conditions = " AND ".join(f"({condition})" for condition in (*self.conditions, "TRUE"))
        return self.file.rows(f"SELECT {columns} FROM {self.source} WHERE {conditions} {tail}", *self.values)

    def count(self) -> int:
        return int(self._select("count(*)")[0][0])

    def grouped(self, columns: str, order: str) -> list[Any]:
        """Aggregates by the first of these columns."""
        return self._select(columns, f"GROUP BY 1 ORDER BY {order}")

    def batches(self, size: int = 1000) -> Iterator[list[Row]]:
        """Every row. No read stays open between batches, so a slow consumer holds nothing up."""
        key = None
        while rows := self.after(key, size):
            key = rows[-1][0]
            yield [row for _, row in rows]

    def __iter__(self) -> Iterator[Row]:
        return (row for batch in self.batches() for row in batch)
