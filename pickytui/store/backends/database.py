"""What the rest of the store needs of a database. `sqlite.py` and `postgres.py` provide it."""

import os
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, wraps
from typing import Any, ClassVar, NamedTuple

import peewee

from pickytui.model.values import Wanted
from pickytui.store.schema import SQL_VIEWS, Control, literal

#: A file's path, or a database's URL.
Address = str | os.PathLike[str]


class Sql(NamedTuple):
    """A statement in one database's dialect. A value that is a list goes with `Database.among`."""

    text: str
    values: Sequence[object] = ()


Query = peewee.Node | Sql


def is_database_url(address: Address) -> bool:
    return isinstance(address, str) and bool(re.match(r"(?i)\s*postgres(?:ql)?://", address))


def parameter(value: object) -> Any:
    """A value that peewee passes on as it is."""
    return value if isinstance(value, peewee.Node) else peewee.Value(value, converter=False, unpack=False)


class Later(peewee.Node):
    """A parameter that takes long to work out. That is done once, when its query first runs."""

    def __init__(self, work_out: Callable[[], object]) -> None:
        self._value = cache(work_out)

    def __sql__(self, context: Any) -> Any:
        return context.sql(parameter(self._value()))


class _Argument(NamedTuple):
    position: int


def prepared(build: Callable[..., peewee.Node]) -> Callable[..., Sql]:
    """For a query that runs for every page or commit: peewee takes longer to build one than SQLite to run it.

    `build(db, *arguments)` is called once for each kind of database, with placeholders as its arguments.
    """
    compiled: dict[type, Sql] = {}

    @wraps(build)
    def bind(db: "Database", *arguments: object) -> Sql:
        if type(db) not in compiled:
            compiled[type(db)] = db.compile(build(db, *(parameter(_Argument(n)) for n in range(len(arguments)))))
        text, values = compiled[type(db)]
        return Sql(text, [arguments[value.position] if isinstance(value, _Argument) else value for value in values])

    return bind


class _Gathered(threading.local):
    def __init__(self) -> None:
        self.rows: dict[str, list[Sequence[object]]] = {}  # By statement.


class Database(ABC):
    """An open crawl. Each thread that uses it gets a connection of its own."""

    peewee: peewee.Database
    address: str  # What opens it again, from any folder. It may hold a password.
    name: str  # How it is shown.
    stem: str  # A word to name exports by.
    sql_view_parts: ClassVar[dict[str, str]]  # What `schema.SQL_VIEWS` leaves open.
    triggers: ClassVar[Sequence[str]]  # The statements that make `schema.TRIGGERS`.
    lock_patience = 30.0  # How many seconds a write waits for another program's lock. It may be changed meanwhile.

    def __init__(self) -> None:
        self._gathered = _Gathered()

    # Statements. Rows come back as plain tuples, and the driver's errors as StoreError.

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """A transaction holds the write lock, so the ids of pages and events rise in the order of commits."""

    @abstractmethod
    def execute(self, query: Query) -> None:
        """The statement need not have run until something is read, or the transaction ends."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run hand-written SQL, with ? for each value, once for each row. It must suit both databases."""

    def write_rows(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """Like `execute_many`, for SQL with one `VALUES {}` that takes any number of rows.

        They are gathered, and go many to a statement. Rows for different statements may be written in any order, but
        all before the next call of another kind.
        """
        if rows:
            self._gathered.rows.setdefault(sql, []).extend(rows)

    def _write_gathered(self) -> None:
        gathered = self._gathered.rows
        while gathered:
            self._write_many(sql := next(iter(gathered)), gathered.pop(sql))

    @abstractmethod
    def _write_many(self, sql: str, rows: list[Sequence[object]]) -> None: ...

    @abstractmethod
    def changed(self, query: Query) -> int:
        """Execute a statement now, and count the rows that it changed."""

    @abstractmethod
    def rows(self, query: Query) -> list[Any]: ...

    def row(self, query: Query) -> Any:
        return next(iter(self.rows(query)), None)

    def value(self, query: Query) -> Any:
        rows = self.rows(query)
        return rows[0][0] if rows else None

    def column(self, query: Query) -> list[Any]:
        return [row[0] for row in self.rows(query)]

    def exists(self, query: Any) -> bool:
        return bool(self.rows(query.columns(literal(1)).limit(1)))

    def compile(self, query: Query) -> Sql:
        return query if isinstance(query, Sql) else Sql(*self.peewee.get_sql_context().sql(query).query())

    @abstractmethod
    def close(self) -> None:
        """Close the calling thread's connection."""

    # Expressions that the databases spell differently

    @abstractmethod
    def among(self, column: Any, values: Any) -> Any:
        """Whether the column is in a list of any length."""

    @abstractmethod
    def listed(self, integers: Any) -> Any:
        """A list of any length, as a table with the column `value`."""

    @abstractmethod
    def least(self, *values: Any) -> Any: ...

    @abstractmethod
    def greatest(self, *values: Any) -> Any: ...

    @abstractmethod
    def position(self, text: Any, part: Any) -> Any:
        """Where the part starts, counted from 1. 0 if it is not there."""

    @abstractmethod
    def casefold(self, text: Any) -> Any: ...

    @abstractmethod
    def matches(self, text: Any, pattern: str) -> Any:
        """Whether a regular expression is found in the text, whatever the case."""

    @abstractmethod
    def json_text(self, document: Any, name: str) -> Any:
        """A field of a JSON object that is stored as text."""

    def by_code_point(self, text: Any) -> Any:
        """A text that was worked out, made to sort as the stored ones do, whatever the database's language."""
        return text

    def indexed_by(self, table: Any, index: str) -> Any:
        """The table, with a hint for a planner that has no statistics."""
        return table

    def unindexed(self, column: Any) -> Any:
        """The column, with a hint not to use its index."""
        return column

    # The index of words

    @abstractmethod
    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        """Each is a page's id, with the words of its title and of its text."""

    @abstractmethod
    def clear_words(self) -> None: ...

    @abstractmethod
    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        """At least the pages that have these words in a row. With `open_ended`, the last may go on."""

    # Engines

    @abstractmethod
    def claimed(self, timeout: float = 0.5) -> AbstractContextManager[None]:
        """Get ready to run an engine, or refuse to. A stop that was meant for an earlier one is forgotten."""

    @abstractmethod
    def is_running(self) -> bool: ...

    @property
    def is_shared(self) -> bool:
        return isinstance(self, SharedDatabase)

    def now(self) -> float:
        """The time by which the crawl's own times are kept."""
        return time.time()

    def set_clock(self, moment: float) -> None:  # noqa: B027
        """The store has just said what time it is. That matters where it has a clock of its own."""

    def _forget_stop(self) -> None:
        self.execute(Control.update(wanted=Wanted.RUN.value).where(Control.wanted == Wanted.STOP.value))

    # The format

    @abstractmethod
    def format(self) -> int: ...

    @abstractmethod
    def set_format(self, version: int) -> None: ...

    def columns_of(self, table: str) -> set[str]:
        """Empty if there is no such table."""
        self._write_gathered()
        return {column.name for column in self.peewee.get_columns(table)}

    @abstractmethod
    def upgraded_copy(self, upgrade: Callable[["Database"], None]) -> "Database":
        """For reading a crawl that cannot be upgraded in place. Raises StoreError where that cannot be done."""

    @abstractmethod
    def leaving_no_trace(self) -> AbstractContextManager[None]:
        """Leave no secret in the crawl's free space that was overwritten within this block, or before it."""

    def create_sql_views_and_triggers(self) -> None:
        """See `schema.SQL_VIEWS` and `schema.TRIGGERS`."""
        create = "CREATE OR REPLACE VIEW" if self.is_shared else "CREATE VIEW"  # Users' own views may rest on these.
        sql_views = [f"{create} {name} AS {select.format(**self.sql_view_parts)}" for name, select in SQL_VIEWS.items()]
        for statement in (*sql_views, *self.triggers):
            self.execute(Sql(statement))

    @abstractmethod
    def drop_triggers(self) -> None:
        """Make way for `create_sql_views_and_triggers`, and with that for an upgrade."""

    def add_column(self, table: str, name: str, field_type: str, default: int | None = None) -> None:
        """`field_type` is peewee's name for it, such as TEXT."""
        column_type = self.peewee.get_context_options()["field_types"][field_type]
        filled = "" if default is None else f" NOT NULL DEFAULT {default:d}"
        self.execute(Sql(f"ALTER TABLE {table} ADD COLUMN {name} {column_type}{filled}"))

    # What only some databases need

    def can_write(self) -> bool:
        return True

    is_copy = False  # See `upgraded_copy`.

    def checkpoint(self) -> None:  # noqa: B027
        """Bring all that was committed into the crawl's one file."""

    def give_up_writing(self) -> None:  # noqa: B027
        """The disk is full, so from here on only read."""

    def keep_private(self) -> None:  # noqa: B027
        """Call this before storing a secret."""

    def use_cache(self, kib: int) -> None:  # noqa: B027
        """Let the calling thread's connection use this much memory."""

    def rows_were_copied(self) -> None:  # noqa: B027
        """Rows have come in with ids of their own."""


class SharedDatabase(Database):
    """A database that many workers crawl at once. A worker is alive while its connection holds its lock."""

    @abstractmethod
    def parallel_transaction(self) -> AbstractContextManager[Callable[[], None]]:
        """A transaction that starts without the write lock. It gives the function that takes it; call that.

        Until then it raises ConflictError rather than wait long for another, or insert a key that another has.
        """

    @abstractmethod
    def prepare_parallel_commits(self) -> None:
        """Give a crawl in format 1 what a new one has for them."""

    @abstractmethod
    def reserve_url_ids(self, count: int) -> list[int]:
        """Ids that no other worker will be given."""

    @abstractmethod
    def session(self) -> object:
        """Stands for the calling thread's connection: it differs once that has been lost."""

    @abstractmethod
    def lock_worker(self, worker_id: int) -> None: ...

    @abstractmethod
    def unlock_worker(self, worker_id: int) -> None: ...

    @abstractmethod
    def live_workers(self) -> set[int]: ...

    @abstractmethod
    def cut_off(self, worker_id: int) -> None:
        """End a worker's connection, and with it its lock and its power to write."""

    def is_running(self) -> bool:
        return bool(self.live_workers())

    @contextmanager
    def claimed(self, timeout: float = 0.5) -> Iterator[None]:
        with self.transaction():
            if not self.is_running():
                self._forget_stop()
        yield
