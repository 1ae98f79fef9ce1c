"""What the terms of a filter mean in SQL."""

from typing import Any

from peewee import fn

from pickytui.model.filters import amount_range, number_range
from pickytui.model.reasons import Reason, reasons_saying
from pickytui.store.backends.database import Database, parameter
from pickytui.store.queries.listing import Test, any_of
from pickytui.store.schema import ZERO, Host, literal


def contains(db: Database, *columns: Any) -> Test:
    """Ignores case. `lower` is the faster, but knows ASCII only."""

    def test(value: str) -> Any:
        fold = fn.lower if value.isascii() else db.casefold
        return any_of(db.position(fold(column), value.casefold()) > ZERO for column in columns)

    return test


def equals(column: Any) -> Test:
    return lambda value: column == value


def between(name: str, column: Any) -> Test:
    return lambda value: column.between(*number_range(name, value))


def within(name: str, column: Any) -> Test:
    return lambda value: column.between(*(parameter(float(end)) for end in amount_range(name, value)))


def host_is(db: Database, whole: Test, partly: Test) -> Test:
    """A host's whole name means that host alone; anything else matches part of a name."""
    return lambda value: whole(value) if db.exists(Host.select().where(Host.name == value)) else partly(value)


def reason_is(db: Database, reason: Any, *details: Any) -> Test:
    """A reason's code means that reason alone; anything else matches part of its words or of its detail."""

    def test(value: str) -> Any:
        if value in list(Reason):
            return reason == value
        return any_of([db.among(reason, reasons_saying(value)), *(contains(db, one)(value) for one in details)])

    return test


def after_scheme(db: Database, url: Any) -> Any:
    return fn.substr(url, db.position(url, literal("//")) + literal(2))


def before_first(db: Database, text: Any, mark: str) -> Any:
    """The text up to the mark, or all of it."""
    return fn.substr(text, literal(1), db.position(text.concat(literal(mark)), literal(mark)) - literal(1))


def host_in(db: Database, url: Any) -> Any:
    """The host and port of a URL."""
    return before_first(db, after_scheme(db, url), "/")
