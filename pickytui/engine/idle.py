"""Indexing pages for search, in time that the crawl has no use for."""

import time

from pickytui.store.backends.database import Database
from pickytui.store.queries.links import newest_page_id
from pickytui.store.search import index

_BUSY = 0.2  # The share of a core above which the engine has no time to spare.
_SLICE = 0.03


class IdleIndexer:
    def __init__(self, file: Database) -> None:
        self._file = file
        self._wall, self._cpu = time.monotonic(), time.thread_time()

    def tick(self) -> None:
        spare = time.thread_time() - self._cpu < _BUSY * (time.monotonic() - self._wall)
        if spare and newest_page_id(self._file) > index.last_indexed(self._file):
            index.index_some(self._file, _SLICE)
        self._wall, self._cpu = time.monotonic(), time.thread_time()
