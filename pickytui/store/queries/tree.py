"""A site's URLs as folders."""

from typing import Any

from peewee import SQL, Case, Select, fn

from pickytui.store.backends.database import Database, parameter
from pickytui.store.queries.conditions import after_scheme, before_first, contains
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import Branch
from pickytui.store.schema import ZERO, Url, literal

_STATES = ("fetched", "queued", "failed")


def _grouped(db: Database, host_id: int, folder: str) -> Any:
    address = after_scheme(db, Url.url)
    below = (
        Url.select(Url.state, Url.queued, Url.url, fn.substr(address, literal(len(folder) + 1)).alias("rest"))
        .where(Url.host_id == host_id, fn.substr(address, literal(1), literal(len(folder))) == folder)
        .alias("below")
    )
    slash = db.position(before_first(db, below.c.rest, "?"), literal("/"))
    name = Case(None, [(slash > ZERO, fn.substr(below.c.rest, literal(1), slash))], below.c.rest)
    tests = {state: below.c.state == literal(state) for state in _STATES} | {"queued": below.c.queued != ZERO}
    columns = [
        parameter(folder).concat(name).alias("path"),
        fn.count(SQL("*")).alias("urls"),
        *(fn.count(SQL("*")).filter(tests[state]).alias(state) for state in _STATES),
        fn.min(below.c.url).alias("url"),
    ]
    return Select([below], columns).group_by(SQL("path")).alias("branch")


def branches(db: Database, host_id: int, folder: str) -> Listing[Branch]:
    """What lies directly in a folder, which is given as a URL without its scheme."""
    grouped = _grouped(db, host_id, folder)
    path, counts = grouped.c.path, {name: grouped.c[name] for name in ("urls", *_STATES)}
    columns, tests = [path, *counts.values(), grouped.c.url], dict.fromkeys(("text", "url"), contains(db, path))
    return Listing(db, Select([grouped]), columns, path, Branch._make, {"name": path, **counts}, tests)
