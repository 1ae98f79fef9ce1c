"""Sorted, filtered lists that are read a window at a time, by key, however long they are."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Generic, Self, TypeVar

from peewee import SQL, fn

from pickytui.errors import UsageError
from pickytui.model.filters import Term, parse_filter
from pickytui.store.backends.database import Database, parameter

Row = TypeVar("Row")
#: A row's place in a list: its sort value, then its id.
Key = tuple[Any, Any]
#: Turns a filter's value into a peewee condition.
Test = Callable[[str], Any]


def any_of(conditions: Iterable[Any]) -> Any:
    return reduce(operator.or_, conditions)


def _is_since(term: Term) -> bool:
    return term.field == "since" and not term.negated


@dataclass(frozen=True, eq=False)
class Listing(Generic[Row]):
    db: Database
    query: Any  # A peewee query that gives the tables and the conditions.
    columns: Sequence[Any]
    id: Any
    make: Callable[[Any], Row]
    orders: Mapping[str, Any]  # Expressions that are never null, by name. The first is the list's own order.
    tests: Mapping[str, Test]
    order: str = ""
    descending: bool = False
    own_columns: Callable[[], Collection[str]] = tuple  # The names of the user's, in lower case.
    own_test: Callable[[str], Test | None] = lambda _field: None
    applied: tuple[Term, ...] = ()  # The terms of its filters.
    timeless: Any = None  # The query without its `since:` terms, if it has any.

    def where(self, *conditions: Any) -> Self:
        timeless = None if self.timeless is None else self.timeless.where(*conditions)
        return replace(self, query=self.query.where(*conditions), timeless=timeless)

    @property
    def since(self) -> list[str]:
        """The values of its `since:` terms."""
        return [value for term in self.applied if _is_since(term) for value in term.values]

    def of_all_time(self) -> Self:
        """The list without those terms."""
        applied = tuple(term for term in self.applied if not _is_since(term))
        return replace(self, query=self.timeless, timeless=None, applied=applied) if self.since else self

    def filtered(self, text: str) -> Self:
        return self.matching(self.terms(text))

    def terms(self, text: str) -> tuple[Term, ...]:
        return parse_filter(text, self.own_columns() if ":" in text or "~" in text else ())

    def matching(self, terms: Iterable[Term]) -> Self:
        listing = self
        for term in terms:
            test = self.own_test(term.field) or self.tests.get(term.field)
            if test is None:
                fields = ", ".join(f"{name}:" for name in self.tests if name.isalpha() and name != "text")
                raise UsageError(
                    f"this list has no {term.field}{':' * term.field.isalpha()} to filter by; use text or {fields}"
                )
            condition = any_of(map(test, term.values))
            if _is_since(term):
                timeless = listing.timeless if listing.since else listing.query
                listing = replace(listing, query=listing.query.where(condition), timeless=timeless)
            else:
                listing = listing.where(~fn.coalesce(condition, SQL("FALSE")) if term.negated else condition)
            listing = replace(listing, applied=(*listing.applied, term))
        return listing

    def sorted_by(self, order: str, descending: bool = False) -> Self:
        return replace(self, order=order, descending=descending)

    @property
    def _sort(self) -> Any:
        return self.orders.get(self.order, next(iter(self.orders.values())))

    def _read(self, conditions: Sequence[Any], downward: bool, limit: int) -> list[tuple[Key, Row]]:
        query = self.query.where(*conditions) if conditions else self.query
        order = [self.id] if self._sort is self.id else [self._sort, self.id]
        query = query.columns(self._sort, self.id, *self.columns)
        query = query.order_by(*(column.desc() if downward else column for column in order)).limit(limit)
        return [((row[0], row[1]), self.make(row[2:])) for row in self.db.rows(query)]

    def _beyond(self, key: Key | None, backwards: bool, limit: int, inclusive: bool) -> list[tuple[Key, Row]]:
        downward = backwards != self.descending
        if key is None:
            return self._read((), downward, limit)
        past, at_or_past = (operator.lt, operator.le) if downward else (operator.gt, operator.ge)
        sort_value, id_ = map(parameter, key)
        by_id = at_or_past(self.id, id_) if inclusive else past(self.id, id_)
        if self._sort is self.id:
            return self._read([by_id], downward, limit)
        # Two reads, since an index serves each of them whole but not their union.
        rows = self._read([self._sort == sort_value, by_id], downward, limit)
        if len(rows) < limit:
            rows += self._read([past(self._sort, sort_value)], downward, limit - len(rows))
        return rows

    def after(self, key: Key | None, limit: int, *, inclusive: bool = False) -> list[tuple[Key, Row]]:
        """The rows that follow a key, or the first ones."""
        return self._beyond(key, False, limit, inclusive)

    def before(self, key: Key | None, limit: int) -> list[tuple[Key, Row]]:
        """The rows that lead up to a key, or the last ones."""
        return self._beyond(key, True, limit, False)[::-1]

    def find(self, id_: object) -> tuple[Key, Row] | None:
        return next(iter(self._read([self.id == parameter(id_)], False, 1)), None)

    def first(self, limit: int) -> list[Row]:
        return [row for _, row in self.after(None, limit)]

    def count(self) -> int:
        return int(self.db.value(self.query.columns(fn.count(SQL("*")))))

    def batches(self, size: int = 1000) -> Iterator[list[Row]]:
        """Every row. No read stays open between batches, so a slow consumer holds nothing up."""
        key = None
        while rows := self.after(key, size):
            key = rows[-1][0]
            yield [row for _, row in rows]
            if len(rows) < size:
                return

    def __iter__(self) -> Iterator[Row]:
        return (row for batch in self.batches() for row in batch)
