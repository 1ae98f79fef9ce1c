"""From format 1 to format 2. A step names its tables and numbers itself, so that it keeps its meaning."""

import json

from peewee import Table

from pickytui.store.backends.database import Database, SharedDatabase, Sql
from pickytui.util.progress import Progress

_TRUSTED, _WITHDRAWN = 2, 8192


def to_format_2(db: Database, _progress: Progress) -> None:
    """A withdrawn seed gets a flag of its own. In format 1 it was known by having no flag but TRUSTED."""
    db.execute(Sql(f"UPDATE url SET marks = {_TRUSTED | _WITHDRAWN} WHERE marks = {_TRUSTED} AND parent_id IS NULL"))
    _note_cookie_sites(db)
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
