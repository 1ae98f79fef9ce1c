"""Bringing a crawl that an older pickytui stored up to today's format.

All steps run in one transaction, together with the new format number. So a crawl is always wholly in one format,
wherever the process is killed.
"""

import json
from collections.abc import Callable

from peewee import SchemaManager, Table, fn

from pickytui.errors import AlreadyRunningError, DiskFullError
from pickytui.store.backends.database import Database, SharedDatabase, Sql
from pickytui.store.schema import CACHES, FORMAT, HOST_GROUP, OF_WATCHING, ORIGIN_DUE, refuse_newer
from pickytui.util.progress import Progress

_ROWS_A_STEP = 50_000

# A migration names its tables and numbers itself, so that it keeps its meaning when `schema.py` changes.


def _to_format_2(db: Database, progress: Progress) -> None:
    """A withdrawn seed gets a flag of its own. In format 1 it was known by having no flag but TRUSTED."""
    url, trusted, withdrawn = Table("url"), 2, 8192
    last_id = db.value(url.select(fn.max(url.c.id))) or 0
    flagging = url.update({url.c.marks: trusted | withdrawn}).where(url.c.marks == trusted, url.c.parent_id.is_null())
    for start in range(0, last_id, _ROWS_A_STEP):
        db.changed(flagging.where(url.c.id.between(start + 1, start + _ROWS_A_STEP)))
        progress("upgrading", min(start + _ROWS_A_STEP, last_id), last_id)
    _note_cookie_sites(db)
    db.create_views()
    db.add_column("origin", "good_urls", "TEXT")
    db.add_column("origin", "member_url", "TEXT")
    db.add_column("origin", "certificate_end", "FLOAT")
    for name in ("due", "paced_to", "watched_since"):
        db.add_column("origin", name, "FLOAT")
    for name in ("noticed", "replaced"):
        db.add_column("derived", name, "INT", default=0)
    db.execute(ORIGIN_DUE)
    db.add_column("host", "delay_group", "TEXT")
    db.execute(HOST_GROUP)
    for table in (*OF_WATCHING, *CACHES):  # When a later format changes one of these, write its old shape here.
        SchemaManager(table, db.peewee).create_all()
    db.add_column("content", "metas", "TEXT")
    db.add_column("content", "item_lines", "TEXT")
    db.add_column("content", "rendering", "TEXT")
    db.add_column("content", "served", "BLOB")
    if isinstance(db, SharedDatabase):
        db.prepare_parallel_commits()
        # These stood in for SQLite's. Without them, an older worker that comes back fails before its first request.
        pair = "(anycompatible, anycompatible)"
        schema = db.stem  # Named, since PostgreSQL 18 has a casefold of its own.
        for function in (f"min{pair}", f"max{pair}", "instr(text, text)", "casefold(text)"):
            db.execute(Sql(f'DROP FUNCTION "{schema}".{function}'))


def _note_cookie_sites(db: Database) -> None:
    """Format 1 noted that the user had given cookies, under the site "", but not for which sites. So all count."""
    cookie, control = Table("cookie"), Table("control")
    sites = db.column(cookie.select(cookie.c.site).distinct())
    if "" in sites:
        settings = json.loads(db.value(control.select(control.c.settings))) | {
            "cookie_sites": sorted(filter(None, sites))
        }
        db.execute(control.update({control.c.settings: json.dumps(settings), control.c.review_after: 0}))


#: What leads to each format from the one before.
MIGRATIONS: dict[int, Callable[[Database, Progress], None]] = {2: _to_format_2}


def upgrade(db: Database, progress: Progress) -> None:
    """A crawl that an older engine is running, or that cannot be written, stays as it is.

    Queries and commands work on format 1 too, so such a crawl can still be read, steered and stopped.
    """
    if db.format() == FORMAT or not db.can_write() or db.is_running():
        return
    try:
        _upgrade(db, progress)
    except DiskFullError:
        db.give_up_writing()


def _upgrade(db: Database, progress: Progress) -> None:
    with db.transaction():  # No engine can start during this, since that takes a write.
        version = db.format()  # Another process may have been first.
        if version < FORMAT and not db.is_running():
            for step in range(version + 1, FORMAT + 1):
                MIGRATIONS[step](db, progress)
            db.set_format(FORMAT)


def require_current(db: Database) -> None:
    """An engine works on today's format only."""
    version = db.format()
    refuse_newer(db.name, version)
    if version < FORMAT:
        raise AlreadyRunningError(
            f'an older pickytui was crawling {db.name}, so it could not be upgraded; end that with "pickytui stop", '
            "and run this again"
        )
