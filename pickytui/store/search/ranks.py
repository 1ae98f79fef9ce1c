"""PageRank over the link graph. The links are streamed from a temporary file; memory holds a few numbers a URL."""

import errno
import tempfile
from contextlib import suppress
from typing import IO, Any

from peewee import fn

from pickytui.errors import DiskFullError, StoreError, os_words
from pickytui.store.backends.database import Database
from pickytui.store.schema import Derived, Link, Url
from pickytui.util.progress import Progress, no_progress

_DAMPING = 0.85
_MOST_ROUNDS = 60
_CLOSE_ENOUGH = 1e-5
_LINKS_AT_ONCE = 1 << 21
_WRITTEN_AT_ONCE = 20_000


def _spill(db: Database, size: int, spill: IO[bytes], progress: Progress) -> None:
    import numpy as np

    eras = (db.value(Link.select(fn.max(Link.era))) or 0) + 1
    for era in range(eras):
        if rows := db.rows(Link.select(Link.target_id, Link.sources).where(Link.era == era, Link.target_id < size)):
            targets = np.repeat(
                np.array([target for target, _ in rows], np.uint32), [ids.count(",") for _, ids in rows]
            )
            sources = np.fromstring("".join(ids for _, ids in rows)[:-1], np.uint32, sep=",")
            spill.write(np.column_stack([targets, sources])[sources < size].tobytes())
        progress("ranking", 30 * era // eras, 100)


def _iterate(size: int, spill: IO[bytes], progress: Progress) -> Any:
    import numpy as np

    def links() -> Any:
        spill.seek(0)
        while data := spill.read(8 * _LINKS_AT_ONCE):
            yield np.frombuffer(data, np.uint32).reshape(-1, 2).T

    leaving, rank = np.zeros(size, np.float32), np.full(size, 1 / (size - 1))
    for _, sources in links():
        np.add.at(leaving, sources, np.float32(1))
    np.maximum(leaving, 1, out=leaving)
    for round_ in range(_MOST_ROUNDS):
        new = np.zeros(size)
        for targets, sources in links():
            np.add.at(new, targets, rank[sources] / leaving[sources])
        new *= _DAMPING
        new += (1 - new.sum()) / (size - 1)  # The random jump, and what flows out of pages with no links.
        rank -= new
        moved, rank = np.abs(rank, out=rank)[1:].sum(), new  # No URL has the id 0.
        progress("ranking", 30 + 40 * round_ // _MOST_ROUNDS, 100)
        if moved < _CLOSE_ENOUGH:
            break
    return rank


def update_ranks(db: Database, progress: Progress = no_progress) -> None:
    """Give every URL its rank, unless that is up to date or cannot be stored. The ranks add up to 1."""
    with suppress(DiskFullError):
        _update_ranks(db, progress)


def _update_ranks(db: Database, progress: Progress) -> None:
    ranked, newest = db.row(Derived.select(Derived.ranked, Derived.linked))
    tolerance = 1.1 if db.is_running() else 1  # While a crawl runs, ranks may lag by a tenth of its pages.
    if newest <= ranked * tolerance or not db.can_write():
        return
    last, count = db.row(Url.select(fn.max(Url.id), fn.count(Url.id)))
    try:
        with tempfile.TemporaryFile() as spill:
            _spill(db, last + 1, spill, progress)
            rank = _iterate(last + 1, spill, progress)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG):
            return
        raise StoreError(f"cannot rank the pages in the temporary folder: {os_words(error)}") from None
    # Workers may leave ids unused. Each got the rank of a URL that nothing links to, as the id 0 did.
    rank /= 1 - max(last - count, 0) * rank[0]
    for start in range(1, last + 1, _WRITTEN_AT_ONCE):
        rows = [(value, id_) for id_, value in enumerate(rank[start : start + _WRITTEN_AT_ONCE].tolist(), start)]
        with db.transaction():
            db.execute_many("UPDATE url SET rank = ? WHERE id = ?", rows)
        progress("ranking", 70 + 30 * start // last, 100)
    with db.transaction():
        db.execute(Derived.update(ranked=newest))
    progress("ranking", 100, 100)
