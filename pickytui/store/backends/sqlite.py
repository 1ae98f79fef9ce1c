"""A crawl in a SQLite file: checking what it is, creating it, and wording its errors."""

import json
import logging
import os
import sqlite3
import tempfile
import time
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import peewee
from peewee import SQL, NodeList, fn

from pickytui.errors import DiskFullError, LockedError, StoreError, os_words
from pickytui.rules.patterns import matches_any
from pickytui.store import schema
from pickytui.store.backends.database import Address, Database, Query, Sql, parameter
from pickytui.store.backends.lock import engine_lock, is_locked

T = TypeVar("T")
SUFFIXES = (".sqlite", ".sqlite3", ".db")
_PRAGMAS = {
    # With WAL, a killed process loses no commit. A power cut may lose the last ones, never the file.
    "synchronous": "normal",
    "cache_size": -4000,
    "wal_autocheckpoint": 1000,
    "journal_size_limit": 64 << 20,
    "trusted_schema": 0,
    "temp_store": "memory",  # Triggers make each statement keep a journal of its own, which must not be a file.
    "secure_delete": 0,
}
_OWN_OBJECTS = (
    "CREATE VIRTUAL TABLE words USING fts5 (title, text, content = '', columnsize = 0, tokenize = ascii)",
    f"PRAGMA application_id = {schema.APPLICATION_ID}",
)
_OLDEST_SQLITE = (3, 38)  # For RETURNING, and JSON functions that are always there.
_SMALLEST_SHM = 32 << 10
_WAL_HEADER = 32
# Left to wait longer, SQLite tries ever more seldom, and misses the gaps between an engine's commits.
_BUSY_FOR = 0.003
_LONG_WAIT = 2
_ROWS_A_STATEMENT = (64, 16, 4, 1)  # Few sizes, so that the statements stay prepared.
_DATABASE_ERRORS = (sqlite3.DatabaseError, peewee.DatabaseError)

_log = logging.getLogger("pickytui")


def _read_only_uri(path: Path) -> str:
    """A way to read that needs no space, and leaves nothing beside the file."""
    real = Path(os.path.realpath(path))
    if not os.path.exists(f"{real}-wal"):
        return f"{real.as_uri()}?immutable=1"
    if _size(f"{real}-shm") >= _SMALLEST_SHM:
        return f"{real.as_uri()}?mode=ro"
    if _size(f"{real}-wal") <= _WAL_HEADER:  # A reader without locks would delete it, under whoever has just made it.
        return f"{real.as_uri()}?immutable=1"
    return f"{real.as_uri()}?mode=ro&vfs=unix-none"  # No other process has it open. See `_reading_pragmas`.


def _size(name: str) -> int:
    with suppress(OSError):
        return os.path.getsize(name)
    return 0


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(Path(os.path.realpath(path)).parent, os.W_OK)


def _reading_pragmas(uri: str) -> dict[str, str]:
    """In this locking mode, SQLite keeps its index of the -wal file in memory."""
    return {"locking_mode": "exclusive"} if uri.endswith("unix-none") else {}


def _identity(path: Path) -> tuple[int, int]:
    """The application id and the format."""
    real = Path(os.path.realpath(path))
    if os.path.exists(f"{real}-wal") and _is_writable(path):  # Others may be opening or closing it, so take locks.
        with suppress(DiskFullError):
            return _identity_at(path, f"{real.as_uri()}?mode=ro")
    return _identity_at(path, _read_only_uri(path))


def _identity_at(path: Path, uri: str) -> tuple[int, int]:
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=10)) as connection:
            for name, value in _reading_pragmas(uri).items():
                connection.execute(f"PRAGMA {name} = {value}")
            return (
                connection.execute("PRAGMA application_id").fetchone()[0],
                connection.execute("PRAGMA user_version").fetchone()[0],
            )
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            return 0, 0
        raise _store_error(path, error) from None


def _check_sqlite() -> None:
    with closing(sqlite3.connect(":memory:")) as connection:
        has_search = connection.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE or not has_search:
        oldest, found = ".".join(map(str, _OLDEST_SQLITE)), sqlite3.sqlite_version + ("" if has_search else " without")
        raise StoreError(
            f"pickytui needs SQLite {oldest} or later with FTS5, and this Python has {found}; use a newer Python"
        )


def is_crawl(path: Path) -> bool:
    try:
        return path.is_file() and _identity(path)[0] == schema.APPLICATION_ID
    except (OSError, StoreError):
        return False


def crawls_in(folder: Path) -> list[Path]:
    """The crawl files in a folder, by name."""
    try:
        return sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and is_crawl(path))
    except OSError:
        return []


def _matches(text: str | None, pattern: str) -> bool:
    return text is not None and matches_any([pattern], text)


def _store_error(path: Path, error: BaseException) -> StoreError:
    # A failed commit is followed by a failed rollback, whose error would hide the cause.
    causes: list[BaseException] = [error]
    while causes[-1].__context__ is not None:
        causes.append(causes[-1].__context__)
    codes = " ".join(getattr(cause, "sqlite_errorname", "") for cause in causes)
    if any(code in codes for code in ("SQLITE_FULL", "IOERR_WRITE", "IOERR_SHMSIZE", "IOERR_SHMOPEN")):
        return DiskFullError(
            f"cannot write {path}: the disk is full, or the file may not grow. "
            "The crawl is sound up to here; free some space and run the same command again"
        )
    if "SQLITE_CORRUPT" in codes:
        return StoreError(f"{path} is damaged: {error}")
    if "SQLITE_BUSY" in codes:
        return LockedError(f"{path} is locked by another program")
    return StoreError(f"cannot use {path}: {error}")


class SqliteCrawl(Database):
    sql_view_parts: ClassVar = {
        "before": "datetime(",
        "after": ", 'unixepoch')",
        "sources": "json_each('[' || rtrim(link.sources, ',') || ']') AS sources",
    }
    triggers: ClassVar = [
        f"CREATE TRIGGER {name} {when} BEGIN {' '.join(f'{step} AND {condition};' for condition, step in steps)} END"
        for name, (when, steps) in schema.TRIGGERS.items()
    ]

    def __init__(self, path: Address, *, create: bool = False) -> None:
        super().__init__()
        self.path = Path(path).expanduser()
        self.address, self.name, self.stem = str(self.path.absolute()), str(self.path), self.path.stem
        _check_sqlite()
        self._check(create)
        self._unwritable: str | None = None  # Why it is only read.
        if not _is_writable(self.path):
            self._unwritable = "it, or its folder, is read-only"
        self._connect()
        try:
            if not self._pragma("application_id"):
                self._create()
            if self.can_write() and self._pragma("journal_mode") != "wal":
                self._pragma("journal_mode = wal")
        except DiskFullError:
            if not self.path.stat().st_size:
                raise
            self.give_up_writing()

    def _connect(self) -> None:
        if self._unwritable:
            uri = _read_only_uri(self.path)
            self.peewee = peewee.SqliteDatabase(uri, pragmas=_reading_pragmas(uri) | _PRAGMAS, uri=True)
        else:
            self.peewee = peewee.SqliteDatabase(self.address, pragmas=_PRAGMAS, timeout=_BUSY_FOR)
        self._add_functions()

    def _add_functions(self) -> None:
        db = cast(peewee.SqliteDatabase, self.peewee)
        db.register_function(lambda text: text and text.casefold(), "casefold", 1)
        db.register_function(_matches, "matches", 2)

    def give_up_writing(self) -> None:
        self.close()
        self._unwritable = "the disk is full; free some space and run the same command again"
        self._connect()

    def _check(self, create: bool) -> None:
        try:
            if self.path.is_dir():
                raise StoreError(f"{self.path} is a folder, not a crawl file")
            if create and (not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size)):
                self.path.touch(0o600)  # It may come to hold cookies and passwords.
                self.path.chmod(0o600)
                return
            if not self.path.exists():
                raise StoreError(f"there is no crawl at {self.path}")
            application, version = _identity(self.path) if self.path.is_file() else (0, 0)
        except OSError as error:
            raise StoreError(f"cannot {'create' if create else 'open'} {self.path}: {os_words(error)}") from None
        if application != schema.APPLICATION_ID:
            raise StoreError(f"{self.path} is not a pickytui crawl; it was left untouched")
        schema.refuse_newer(self.name, version)

    def _create(self) -> None:
        self._pragma(f"busy_timeout = {_LONG_WAIT * 1000}")  # Until the file has its WAL, a reader blocks a commit.
        with self.transaction():
            if not self._pragma("application_id"):  # Another process may have been first.
                schema.create(self.peewee, _OWN_OBJECTS, self.now())
                self.create_sql_views_and_triggers()
                self.set_format(schema.FORMAT)
        self._pragma(f"busy_timeout = {_BUSY_FOR * 1000:.0f}")

    def _pragma(self, pragma: str) -> Any:
        return self.value(Sql(f"PRAGMA {pragma}"))

    def format(self) -> int:
        return int(self._pragma("user_version"))

    def set_format(self, version: int) -> None:
        self._pragma(f"user_version = {version:d}")

    def drop_triggers(self) -> None:
        for name in schema.TRIGGERS:
            self.execute(Sql(f"DROP TRIGGER {name}"))
        for name in schema.SQL_VIEWS:  # SQLite cannot replace a view.
            self.execute(Sql(f"DROP VIEW IF EXISTS {name}"))

    def upgraded_copy(self, upgrade: Callable[[Database], None]) -> Database:
        """The copy lies in the temporary folder, or in memory where that is full too."""
        with suppress(OSError, DiskFullError):
            return _Copy(self, upgrade, tempfile.TemporaryDirectory(prefix="pickytui-"))
        return _Copy(self, upgrade, None)

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """The file is rebuilt first, so that a kill at any later moment leaves nothing undone."""
        for statement in (
            "PRAGMA secure_delete = 1",
            "PRAGMA temp_store = file",
            "VACUUM",
            "PRAGMA temp_store = memory",
        ):
            self.rows(Sql(statement))
        yield
        self._pragma("secure_delete = 0")
        self.checkpoint()
        self._pragma("wal_checkpoint(TRUNCATE)")

    # Statements

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._unwritable:
            raise StoreError(f"cannot write {self.path}: {self._unwritable}")
        try:
            with ExitStack() as stack:
                # IMMEDIATE makes a second writer wait, where the default would fail at once.
                self._when_unlocked(lambda: stack.enter_context(self.peewee.atomic("IMMEDIATE")))
                yield
                self._write_gathered()
        except _DATABASE_ERRORS as error:
            raise _store_error(self.path, error) from error
        finally:
            self._gathered.rows.clear()

    def _when_unlocked(self, work: Callable[[], T]) -> T:
        started, is_long = time.monotonic(), False
        while True:
            try:
                return work()
            except _DATABASE_ERRORS as error:
                trouble, waited = _store_error(self.path, error), time.monotonic() - started
                if not isinstance(trouble, LockedError) or waited >= max(self.lock_patience, _LONG_WAIT):
                    raise trouble from error
            if waited >= _LONG_WAIT and not is_long:
                is_long = True
                _log.warning("waiting for %s, which another program or a suspended command has locked", self.path)
            time.sleep(0.05 if is_long else 0.001)

    def _cursor(self, query: Query) -> Any:
        self._write_gathered()
        text, values = self.compile(query)
        return self.peewee.connection().execute(text, [json.dumps(v) if type(v) is list else v for v in values])

    def execute(self, query: Query) -> None:
        self._cursor(query)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._write_gathered()
        self.peewee.connection().executemany(sql, rows)

    def _write_many(self, sql: str, rows: list[Sequence[object]]) -> None:
        """sqlite3 gives up the interpreter several times in every statement, which costs more than writing a row."""
        start, one_row = 0, f"({', '.join(['?'] * len(rows[0]))})"
        for size in _ROWS_A_STATEMENT:
            while start + size <= len(rows):
                values = list(chain.from_iterable(rows[start : start + size]))
                self.peewee.connection().execute(sql.format(", ".join([one_row] * size)), values)
                start += size

    def changed(self, query: Query) -> int:
        return int(self._cursor(query).rowcount)

    def rows(self, query: Query) -> list[Any]:
        return self._when_unlocked(lambda: list(self._cursor(query)))

    def close(self) -> None:
        with suppress(*_DATABASE_ERRORS):
            self.peewee.close()

    def checkpoint(self) -> None:
        """SQLite does this as the last connection closes. But a thread or a process may end without closing its own."""
        deadline = time.monotonic() + _LONG_WAIT
        while self.can_write() and _size(f"{os.path.realpath(self.path)}-wal") and time.monotonic() < deadline:
            try:
                is_busy, written, moved = self.row(Sql("PRAGMA wal_checkpoint(PASSIVE)"))
            except StoreError:  # As on a full disk. The log then stays beside the file.
                return
            if not is_busy and moved == written:
                return
            time.sleep(0.02)  # Someone is still reading what was there before.

    # Expressions

    def among(self, column: Any, values: Any) -> Any:
        listed = NodeList((SQL("SELECT value FROM"), fn.json_each(parameter(values))), parens=True)
        return peewee.Expression(column, peewee.OP.IN, listed)

    def listed(self, integers: Any) -> Any:
        return peewee.Select([fn.json_each(parameter(integers))], [SQL("value")]).alias("listed")

    def least(self, *values: Any) -> Any:
        return fn.min(*values)

    def greatest(self, *values: Any) -> Any:
        return fn.max(*values)

    def position(self, text: Any, part: Any) -> Any:
        return fn.instr(text, part)

    def casefold(self, text: Any) -> Any:
        return fn.casefold(text)

    def matches(self, text: Any, pattern: str) -> Any:
        return fn.matches(text, f"(?i){pattern}") == SQL("1")

    def json_text(self, document: Any, name: str) -> Any:
        """By its key and not by a path, in which a name outside ASCII is not found."""
        fields = peewee.Select(
            [fn.json_each(document)], [SQL("CAST(iif(type IN ('true', 'false'), type, value) AS TEXT)")]
        )
        return fields.where(SQL("key") == parameter(name))

    def indexed_by(self, table: Any, index: str) -> Any:
        return NodeList((table, SQL(f"INDEXED BY {index}")))

    def unindexed(self, column: Any) -> Any:
        return NodeList((SQL("+"), column), glue="")

    # The index of words

    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        self.execute_many("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", pages)

    def clear_words(self) -> None:
        self.execute(Sql("INSERT INTO words (words) VALUES ('delete-all')"))

    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        column, prefix = "title : " if in_title else "", " *" if open_ended else ""
        phrase = f'{column}"{" ".join(words)}"{prefix}'
        return set(
            json.loads(self.value(Sql("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", [phrase])))
        )

    # Engines and the file

    def is_running(self) -> bool:
        return is_locked(self.path)

    @contextmanager
    def claimed(self, timeout: float = 0.5) -> Iterator[None]:
        with ExitStack() as held:
            with self.transaction():  # No new stop can come between the two.
                held.enter_context(engine_lock(self.path, timeout))
                self._forget_stop()
            yield

    def can_write(self) -> bool:
        return self._unwritable is None

    def use_cache(self, kib: int) -> None:
        """The log may grow as large, so that a page which many commits change is copied to the file only once."""
        self._pragma(f"cache_size = -{kib:d}")
        self._pragma(f"wal_autocheckpoint = {max(kib // 4, 1000):d}")

    def keep_private(self) -> None:
        """Make the file its owner's alone, as it is when new."""
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                os.chmod(os.path.realpath(self.path) + suffix, 0o600)


class _Copy(SqliteCrawl):
    """An upgraded copy that stands in for an older crawl. It is only read, and goes with this object."""

    is_copy = True

    def __init__(
        self,
        original: SqliteCrawl,
        upgrade: Callable[[Database], None],
        folder: tempfile.TemporaryDirectory[str] | None,
    ) -> None:
        Database.__init__(self)
        self.path, self.address, self.name, self.stem = original.path, original.address, original.name, original.stem
        uri = Path(folder.name, "copy.sqlite").as_uri() if folder else f"file:{uuid.uuid4()}?mode=memory&cache=shared"
        self._unwritable = None
        try:
            # A database in memory lasts for as long as a connection to it does.
            self._kept_open = sqlite3.connect(uri, uri=True, check_same_thread=False)
            weakref.finalize(self, _discard, self._kept_open, folder)
            original.peewee.connection().backup(self._kept_open)
            self._kept_open.execute("PRAGMA journal_mode = memory")
        except _DATABASE_ERRORS as error:
            raise _store_error(self.path, error) from None
        self.peewee = peewee.SqliteDatabase(uri, pragmas=_PRAGMAS | {"journal_mode": "memory"}, uri=True)
        self._add_functions()
        upgrade(self)
        self._unwritable = original._unwritable or (
            'an older pickytui is crawling it, so it could not be upgraded; end that with "pickytui stop"'
        )


def _discard(connection: sqlite3.Connection, folder: tempfile.TemporaryDirectory[str] | None) -> None:
    connection.close()
    if folder:
        folder.cleanup()
