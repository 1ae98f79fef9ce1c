"""Copying a whole crawl from one store to another."""

from collections.abc import Iterator
from typing import Any

from pickytui.errors import PickyError, UsageError
from pickytui.store import schema
from pickytui.store.contents import Progress
from pickytui.store.database import Database


def _batches(source: Database, table: Any, columns: list[str]) -> Iterator[list[Any]]:
    keys = [field.column_name for field in table._meta.get_primary_keys()]
    select = f"SELECT {', '.join(columns)} FROM {table._meta.table_name}"
    order = f"ORDER BY {', '.join(keys)} LIMIT {50 if table in (schema.Content, schema.RobotsFile) else 2000}"
    rows = source.rows(f"{select} {order}")
    while rows:
        yield rows
        last = [rows[-1][columns.index(key)] for key in keys]
        rows = source.rows(f"{select} WHERE ({', '.join(keys)}) > ({', '.join('?' * len(keys))}) {order}", *last)


def copy(source: Database, target: Database, progress: Progress) -> None:
    """It is one transaction, so a copy that fails leaves the target empty."""
    if source.is_running():
        raise PickyError(f"{source.name} is being crawled; stop it first")
    version = "SELECT revision, seen_at FROM control, run"
    before, done = source.rows(version), 0
    with target.writing():
        if target.value("SELECT 1 FROM url LIMIT 1"):
            raise UsageError(f"{target.name} already holds a crawl; copy into a new file or schema")
        for table in (table for table in schema.TABLES if table is not schema.Worker):
            name, columns = table._meta.table_name, [field.column_name for field in table._meta.sorted_fields]
            target.run(f"DELETE FROM {name}")
            for rows in _batches(source, table, columns):
                target.run_many(
                    f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", rows
                )
                target.value("SELECT 1")  # Lets a store that sends ahead catch up.
                progress("rows copied:", done := done + len(rows), 0)
        target.run("UPDATE totals SET hosts = (SELECT count(*) FROM host)")
        target.run("UPDATE host SET worker = NULL, wanted_by = NULL WHERE worker IS NOT NULL OR wanted_by IS NOT NULL")
        target.run("UPDATE derived SET indexed = 0")  # Each store builds an index of its own kind.
        target.rows_were_copied()
        if source.rows(version) != before:
            raise PickyError(f"{source.name} changed while it was being copied; run this again")
