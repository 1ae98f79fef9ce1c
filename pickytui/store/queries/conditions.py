"""What the terms of a filter mean in SQL."""

import re
from typing import Any

from peewee import fn

from pickytui.model.filters import amount_range, number_range
from pickytui.model.reasons import Reason, reasons_saying
from pickytui.rules.patterns import with_escapes
from pickytui.store.backends.database import Database, parameter
from pickytui.store.queries.listing import Test, any_of
from pickytui.store.schema import ZERO, Host, literal


def _has_escapes(db: Database, text: Any) -> Any:
    return (db.position(text, "%") > ZERO) | (db.position(text, "xn--") > ZERO)


def _as_host(value: str) -> list[str]:
    """A pattern for the stored spelling, if the value starts with a host's name."""
    scheme, name, path = re.fullmatch(r"(\w+://)?([^/]*)(.*)", value, re.S).groups("")  # type: ignore[union-attr]
    try:
        return [with_escapes(re.escape(scheme + name.encode("idna").decode() + path))]
    except UnicodeError:
        return []


def contains(db: Database, *columns: Any) -> Test:
    """Ignores case, and finds a URL by the letters that a browser shows. `lower` is faster, but knows ASCII only."""

    def test(value: str) -> Any:
        fold = fn.lower if value.isascii() else db.casefold
        found = [db.position(fold(column), value.casefold()) > ZERO for column in columns]
        if not value.isascii() or " " in value:
            escaped = "|".join([with_escapes(re.escape(value)), *_as_host(value)])
            found += [_has_escapes(db, column) & db.matches(column, escaped) for column in columns]
        return any_of(found)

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
