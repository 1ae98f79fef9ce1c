"""Copying a whole crawl from one store to another."""

from collections.abc import Iterator
from typing import Any

from peewee import SQL, BlobField, Tuple, fn

from pickytui.errors import PickyError, UsageError
from pickytui.store import schema
from pickytui.store.backends.database import Database
from pickytui.store.schema import Control, Derived, Host, Run, TableInfo, Totals, Url
from pickytui.util.progress import Progress


def _batches(source: Database, table: TableInfo) -> Iterator[list[Any]]:
    size = 20 if any(isinstance(field, BlobField) for field in table.fields) else 2000
    query = table.model.select(*table.key, *table.fields).order_by(*table.key).limit(size)
    rows = source.rows(query)
    while rows:
        yield [row[len(table.key) :] for row in rows]
        rows = source.rows(query.where(Tuple(*table.key) > Tuple(*rows[-1][: len(table.key)])))


def copy(source: Database, target: Database, progress: Progress) -> None:
    """A copy is one transaction, so one that fails leaves the target empty."""
    if source.is_running():
        raise PickyError(f"{source.name} is being crawled; stop it first")
    version = Control.select(Control.revision, Run.seen_at).from_(Control, Run)
    before, done = source.row(version), 0
    with target.transaction():
        if target.exists(Url.select()):
            raise UsageError(f"{target.name} already holds a crawl; copy into a new file or schema")
        for table in (
            schema.describe(model) for model in schema.TABLES if model not in (schema.Worker, *schema.CACHES)
        ):
            insert = f"INSERT INTO {table.name} ({', '.join(field.column_name for field in table.fields)}) VALUES {{}}"
            target.execute(table.model.delete())
            for rows in _batches(source, table):
                target.write_rows(insert, rows)
                target.exists(Control.select())  # Lets a database that sends ahead catch up.
                done += len(rows)
                progress("rows copied:", done, 0)
        target.execute(Totals.update(hosts=Host.select(fn.count(SQL("*")))))
        owned = Host.worker.is_null(False) | Host.wanted_by.is_null(False)
        target.execute(Host.update(worker=None, wanted_by=None).where(owned))
        target.execute(Derived.update(indexed=0))  # Each database builds an index of its own kind.
        target.rows_were_copied()
        if source.row(version) != before:
            raise PickyError(f"{source.name} changed while it was being copied; run this again")
