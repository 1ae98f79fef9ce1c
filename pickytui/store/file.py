"""A crawl in a SQLite file: checking what it is, creating it, and wording its errors."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import peewee

from pickytui.errors import StoreError, os_words
from pickytui.store import schema
from pickytui.store.database import Address, Database
from pickytui.store.lock import engine_lock, is_locked

SUFFIXES = (".sqlite", ".sqlite3", ".db")
_PRAGMAS = {
    # With WAL, a killed process loses no commit. A power cut may lose the last ones, never the file.
    "synchronous": "normal",
    "cache_size": -4000,
    "wal_autocheckpoint": 10_000,
    "journal_size_limit": 64 << 20,
    "trusted_schema": 0,
    "temp_store": "memory",  # Triggers make each statement keep a journal of its own, which must not be a file.
    "secure_delete": 0,
}
_OWN_OBJECTS = (
    "CREATE VIRTUAL TABLE words USING fts5 (title, text, content = '', columnsize = 0, tokenize = ascii)",
    *(f"CREATE TRIGGER {name} {when} BEGIN {body} END" for name, (when, body) in schema.TRIGGERS.items()),
    f"PRAGMA application_id = {schema.APPLICATION_ID}",
    f"PRAGMA user_version = {schema.FORMAT}",
)
_DATABASE_ERRORS = (sqlite3.DatabaseError, peewee.DatabaseError)


def _identity(path: Path) -> tuple[int, int]:
    """The application id and the format, read without changing the file or leaving anything beside it."""
    real = Path(os.path.realpath(path))
    mode = "mode=ro" if os.path.exists(f"{real}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{real.as_uri()}?{mode}", uri=True, timeout=10)) as connection:
            return (
                connection.execute("PRAGMA application_id").fetchone()[0],
                connection.execute("PRAGMA user_version").fetchone()[0],
            )
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            return 0, 0
        raise _worded(path, error) from None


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


def _worded(path: Path, error: BaseException) -> StoreError:
    # A failed commit is followed by a failed rollback, whose error would hide the cause.
    causes: list[BaseException] = [error]
    while causes[-1].__context__ is not None:
        causes.append(causes[-1].__context__)
    codes = " ".join(getattr(cause, "sqlite_errorname", "") for cause in causes)
    if any(code in codes for code in ("SQLITE_FULL", "IOERR_WRITE", "IOERR_SHMSIZE")):
        return StoreError(
            f"cannot write {path}: the disk is full, or the file may not grow. "
            "The crawl is sound up to here; free some space and run the same command again"
        )
    if "SQLITE_CORRUPT" in codes:
        return StoreError(f"{path} is damaged: {error}")
    if "SQLITE_BUSY" in codes:
        return StoreError(f"{path} is locked by another program")
    return StoreError(f"cannot use {path}: {error}")


class CrawlFile(Database):
    def __init__(self, path: Address, *, create: bool = False) -> None:
        self.path = Path(path).expanduser()
        self.address, self.name, self.stem = str(self.path.absolute()), str(self.path), self.path.stem
        self._check(create)
        self.db = db = peewee.SqliteDatabase(self.address, pragmas=_PRAGMAS, timeout=30)
        db.register_function(lambda text: text and text.casefold(), "casefold", 1)
        with self.reading():
            if not self.value("PRAGMA application_id"):
                self._create()
            if self.value("PRAGMA journal_mode") != "wal" and self.can_write():
                self.value("PRAGMA journal_mode = wal")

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
        self._check_format(version)

    def _create(self) -> None:
        with self.writing():
            if not self.value("PRAGMA application_id"):
                schema.create(self.db, _OWN_OBJECTS)
                self._add_first_rows()

    def is_running(self) -> bool:
        return is_locked(self.path)

    def can_write(self) -> bool:
        return os.access(self.path, os.W_OK)

    def use_cache(self, kib: int) -> None:
        self.run(f"PRAGMA cache_size = -{kib}")

    @contextmanager
    def claimed(self, patience: float = 0.5) -> Iterator[None]:
        """Be the crawl's one engine. A stop that was meant for an earlier one is forgotten."""
        with ExitStack() as held:
            with self.writing():  # No new stop can come between the two.
                held.enter_context(engine_lock(self.path, patience))
                self.run("UPDATE control SET wanted = 'run' WHERE wanted = 'stop'")
            yield

    def keep_private(self) -> None:
        """Make the file its owner's alone, as it is when new. Call this before storing a secret."""
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                os.chmod(os.path.realpath(self.path) + suffix, 0o600)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except _DATABASE_ERRORS as error:
            raise _worded(self.path, error) from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. IMMEDIATE makes a second writer wait, where the default would fail at once."""
        with self.reading(), self.db.atomic("IMMEDIATE"):
            yield

    def run(self, sql: str, *values: object) -> None:
        self.db.connection().execute(sql, values)

    def changed(self, sql: str, *values: object) -> int:
        return int(self.db.connection().execute(sql, values).rowcount)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.db.connection().executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return list(self.db.connection().execute(sql, values))
        except _DATABASE_ERRORS as error:
            raise _worded(self.path, error) from error

    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        self.run_many("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", pages)

    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        query = "title : " * in_title + f'"{" ".join(words)}"' + " *" * open_ended
        return set(json.loads(self.value("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", query)))

    def close(self) -> None:
        with suppress(*_DATABASE_ERRORS):
            self.db.close()
