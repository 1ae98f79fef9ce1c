"""The crawls in a folder, each at a glance. Looking upgrades none of them."""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pickytui.errors import PickyError, UsageError
from pickytui.results.status.standing import standing_of
from pickytui.store import queries
from pickytui.store.backends.database import Address, is_database_url
from pickytui.store.backends.factory import open_database
from pickytui.store.backends.sqlite import crawls_in
from pickytui.store.crawl import Crawl
from pickytui.store.schema import FORMAT


class Glance(NamedTuple):
    crawl: str
    condition: str
    cause: str
    seed: str | None = None
    fetched: int = 0
    queued: int = 0
    failed: int = 0


def glance_at(address: Address, name: str | None = None) -> Glance:
    with closing(open_database(address)) as db:
        name, counts, is_older = name or db.name, queries.glance(db), db.format() < FORMAT
    if is_older:
        return Glance(name, "older format", "it is upgraded when it is opened", *counts)
    with Crawl(address) as crawl:
        standing = standing_of(crawl, crawl.status(), crawl.db.now())
    return Glance(name, str(standing.state), standing.cause, *counts)


def _in_folder(path: Path) -> Glance:
    try:
        return glance_at(path, str(path))
    except PickyError as error:
        return Glance(str(path), "unreadable", str(error))


def crawls_at(place: Address) -> list[Glance]:
    """`place` is a folder, or one crawl."""
    path = Path(os.path.expanduser(place))
    if is_database_url(place) or path.is_file():
        return [glance_at(place)]
    if not path.is_dir():
        raise UsageError(f"there is no folder or crawl {os.fspath(place)}")
    return list(map(_in_folder, crawls_in(path)))
