"""A worker's commit beside those of others. It writes the bulk first, and takes the write lock only for the rest.

The bulk is the new URLs, the pages' contents and the links. The rest is the URLs' states, redirects, revisits,
counters, requests and events, so limits are exact and events appear in the order of their ids. If two workers find the
same new URL or host, a command comes between the parts or a lock is slow, the commit is tried again, and at last
wholly under the lock.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from peewee import fn

from pickytui.errors import ConflictError
from pickytui.model.batch import Batch
from pickytui.store import schema
from pickytui.store.backends.database import Database, SharedDatabase, prepared
from pickytui.store.queries.links import newest_page_id
from pickytui.store.schema import ERA_SHIFT, ZERO, Page
from pickytui.store.writer.cluster.workers import Membership
from pickytui.store.writer.control import ControlReader
from pickytui.store.writer.results import ResultWriter

T = TypeVar("T")
_TRIES = 3


@prepared
def _standing(_db: Database) -> Any:
    return schema.Control.select(schema.Control.revision, Page.select(fn.coalesce(fn.max(Page.id), ZERO)))


def write_in_parallel(
    db: SharedDatabase,
    worker: Membership,
    control: ControlReader,
    results: ResultWriter,
    batch: Batch,
    rest: Callable[[], T],
) -> T | None:
    """`rest` runs under the write lock. Returns what it gives, or None if every try met another worker or a command."""
    for _ in range(_TRIES):
        try:
            with db.parallel_transaction() as take_write_lock:
                worker.check()
                control.read()
                era = newest_page_id(db) >> ERA_SHIFT
                results.write_ahead(batch, era)
                take_write_lock()
                revision, newest_page = db.row(_standing(db))
                if revision != control.revision or (newest_page + len(batch.results)) >> ERA_SHIFT > era + 1:
                    raise ConflictError("the crawl has changed meanwhile")
                return rest()
        except ConflictError:
            results.roll_back()
    return None
