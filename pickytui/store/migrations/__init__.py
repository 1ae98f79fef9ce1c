"""Bringing a crawl that an older pickytui stored up to today's format. Nothing else knows of older formats.

The tables first get today's shape. Each step then moves the data of one format to the next. All of it runs in one
transaction with the new format number, so a crawl is always wholly in one format, wherever the process is killed.
"""

from collections.abc import Callable
from functools import partial

from peewee import SchemaManager

from pickytui.errors import AlreadyRunningError, DiskFullError
from pickytui.store import schema
from pickytui.store.backends.database import Database, Sql
from pickytui.store.migrations.format_2 import to_format_2
from pickytui.store.migrations.format_3 import to_format_3
from pickytui.store.schema import FORMAT, refuse_newer
from pickytui.util.progress import Progress

#: What leads to each format from the one before.
MIGRATIONS: dict[int, Callable[[Database, Progress], None]] = {2: to_format_2, 3: to_format_3}


def upgraded(db: Database, progress: Progress) -> Database:
    """The crawl in today's format. That is a copy if an older engine is running it, or it cannot be written."""
    if db.format() < FORMAT and db.can_write() and not db.is_running():
        try:
            with db.leaving_no_trace():
                _upgrade(db, progress=progress)
        except DiskFullError:
            db.give_up_writing()
    return db if db.format() == FORMAT else db.upgraded_copy(partial(_upgrade, progress=progress))


def _upgrade(db: Database, *, progress: Progress) -> None:
    with db.transaction():  # No engine can start during this, since that takes a write.
        version = db.format()  # Another process may have been first.
        if version < FORMAT and (db.is_copy or not db.is_running()):
            db.drop_triggers()
            _reshape(db)
            for step in range(version + 1, FORMAT + 1):
                MIGRATIONS[step](db, progress)
            for index in schema.INDEXES:
                db.execute(index)
            db.create_sql_views_and_triggers()
            _recount(db)
            db.set_format(FORMAT)


def _reshape(db: Database) -> None:
    """Add the tables and the columns that are missing. A new column is null, or else 0."""
    for index in schema.INDEXES:
        db.execute(Sql(f"DROP INDEX IF EXISTS {index._name}"))  # type: ignore[attr-defined]
    for table in map(schema.describe, schema.TABLES):
        if not (stored := db.columns_of(table.name)):
            SchemaManager(table.model, db.peewee).create_all()
        for field in table.fields if stored else ():
            if field.column_name not in stored:
                db.add_column(table.name, field.column_name, field.field_type, None if field.null else 0)


def _recount(db: Database) -> None:
    """What the triggers would have counted."""
    counts = ", ".join(
        f"count(*) FILTER (WHERE {test.format('url')}) AS {name}" for name, test in schema.COUNTED.items()
    )
    taken = ", ".join(f"{name} = counted.{name}" for name in schema.COUNTED)
    of_hosts = f"SELECT host_id, {counts} FROM url GROUP BY host_id"
    db.execute(Sql(f"UPDATE totals SET {taken} FROM (SELECT {counts} FROM url) AS counted"))
    db.execute(Sql(f"UPDATE host SET {taken} FROM ({of_hosts}) AS counted WHERE id = counted.host_id"))
    db.execute(Sql("UPDATE trap SET count = (SELECT count(*) FROM url WHERE reason = 'trap' AND family = trap.id)"))
    db.execute(Sql("DELETE FROM tally"))
    for test, key in schema.TALLIED:
        tallies = (
            f"SELECT {key.format('url')}, count(*), min(id) FROM url WHERE {test.format('url')} GROUP BY 1, 2, 3, 4"
        )
        db.execute(Sql(f"INSERT INTO tally (state, host_id, reason, status, count, example_id) {tallies}"))


def require_current(db: Database) -> None:
    """An engine works on today's format only."""
    version = db.format()
    refuse_newer(db.name, version)
    if version < FORMAT:
        raise AlreadyRunningError(
            f'an older pickytui was crawling {db.name}, so it could not be upgraded; end that with "pickytui stop", '
            "and run this again"
        )
