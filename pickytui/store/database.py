"""The seam between a crawl and whatever stores it. All other modules of the store are written against this.

Their SQL is SQLite's, kept to what translates: see `postgres.translate`.
"""

import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import peewee

from pickytui.config.settings import Settings
from pickytui.errors import StoreError
from pickytui.model.values import Wanted
from pickytui.store import schema

#: A file's path, or a database's URL.
Address = str | os.PathLike[str]


class Among(str):
    """The argument for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""


def among(values: Iterable[object]) -> Among:
    return Among(json.dumps(list(values)))


def is_database_url(address: Address) -> bool:
    return isinstance(address, str) and bool(re.match(r"(?i)\s*postgres(?:ql)?://", address))


class Database(ABC):
    """A checked, open crawl. Each thread that uses it gets a connection of its own."""

    db: peewee.Database
    address: str  # What opens it again, from any folder. It may hold a password.
    name: str  # How it is shown.
    stem: str  # A word to name exports by.

    # Statements

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into StoreError."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[None]:
        """One transaction. Writers go one at a time, so ids rise in the order of commits."""

    @abstractmethod
    def run(self, sql: str, *values: object) -> None:
        """It need not have happened until something is read, or the transaction ends."""

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def rows(self, sql: str, *values: object) -> list[Any]: ...

    @abstractmethod
    def changed(self, sql: str, *values: object) -> int:
        """Execute a statement now, and count the rows that it changed."""

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def select(self, query: Any) -> list[Any]:
        """Run a peewee query."""
        with self.reading():
            return list(query.execute(self.db))

    def settings(self) -> Settings:
        return Settings.from_stored(json.loads(self.value("SELECT settings FROM control")))

    @abstractmethod
    def close(self) -> None:
        """Close the calling thread's connection."""

    # The index of words

    @abstractmethod
    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        """Each is a page's id, with the words of its title and of its text."""

    @abstractmethod
    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        """At least the pages that have these words in a row. With `open_ended`, the last may go on."""

    # Engines

    @abstractmethod
    def claimed(self, patience: float = 0.5) -> AbstractContextManager[None]:
        """Get ready to run an engine, or refuse to. A stop that was meant for an earlier one is forgotten."""

    @abstractmethod
    def is_running(self) -> bool: ...

    def now(self) -> float:
        return time.time()

    # What only some stores need

    def can_write(self) -> bool:
        return True

    def keep_private(self) -> None:  # noqa: B027
        """Call this before storing a secret."""

    def use_cache(self, kib: int) -> None:  # noqa: B027
        """Let the calling thread's connection use this much memory."""

    def rows_were_copied(self) -> None:  # noqa: B027
        """Rows have come in with ids of their own."""

    def _add_first_rows(self) -> None:
        control = schema.Control.insert(
            id=1, settings=json.dumps(Settings().stored()), wanted=Wanted.RUN.value, created_at=self.now()
        )
        for row in (control, *(table.insert(id=1) for table in (schema.Run, schema.Totals, schema.Derived))):
            row.execute(self.db)

    def _check_format(self, version: int) -> None:
        if version > schema.FORMAT:
            raise StoreError(
                f"{self.name} is in format {version}, and this pickytui reads up to format {schema.FORMAT}; "
                "upgrade to a newer pickytui to open it"
            )


class SharedDatabase(Database):
    """One that many workers crawl at once. A worker is alive for as long as its connection holds its lock."""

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
    def claimed(self, patience: float = 0.5) -> Iterator[None]:
        with self.writing():
            if not self.is_running():
                self.run("UPDATE control SET wanted = 'run' WHERE wanted = 'stop'")
        yield
