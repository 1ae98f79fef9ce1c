"""The link graph. See `schema.Link` for how it is stored."""

from collections.abc import Iterator
from typing import Any

from peewee import Tuple, fn

from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import ERA_SHIFT, Link, Page


def _ids_in(sources: str) -> list[int]:
    return [int(id_) for id_ in sources.split(",") if id_]


@prepared
def _newest_page(_db: Database) -> Any:
    return Page.select(fn.max(Page.id))


def newest_page_id(db: Database) -> int:
    return int(db.value(_newest_page(db)) or 0)


def sources_of(db: Database, target_id: int) -> list[int]:
    """The ids of the URLs that link to one."""
    eras = list(range((newest_page_id(db) >> ERA_SHIFT) + 1))
    query = Link.select(Link.sources).where(db.among(Link.era, eras), Link.target_id == target_id)
    return [id_ for sources in db.column(query) for id_ in _ids_in(sources)]


def edges(db: Database) -> Iterator[tuple[int, int]]:
    """Every link, as the ids of its source and its target."""
    links = Link.select(Link.era, Link.target_id, Link.sources).order_by(Link.era, Link.target_id).limit(2000)
    rows = db.rows(links)
    while rows:
        yield from ((source, target) for _, target, sources in rows for source in _ids_in(sources))
        rows = db.rows(links.where(Tuple(Link.era, Link.target_id) > Tuple(*rows[-1][:2])))
