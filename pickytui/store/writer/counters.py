"""Counting new URLs and stored bytes. A trigger counts URLs that change, but would double the cost of adding one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pickytui.model.reasons import Cause
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Totals

_OUTSIDE = 0  # The host id under which URLs outside the scope are tallied.


@prepared
def _add_to_totals(_db: Database, queued: int, skipped: int, size: int) -> Any:
    return Totals.update(queued=Totals.queued + queued, skipped=Totals.skipped + skipped, bytes=Totals.bytes + size)


class Counters:
    """Gathers what a transaction adds, so that each counter is written once."""

    def __init__(self) -> None:
        self._queued, self._skipped, self._bytes = Counter[int](), Counter[int](), Counter[int]()  # By host.
        self._reasons = Counter[tuple[int, str]]()
        self._examples: dict[tuple[int, str], int] = {}

    @property
    def queued(self) -> int:
        return self._queued.total()

    @property
    def has_outside_urls(self) -> bool:
        return _OUTSIDE in self._skipped

    def add_queued(self, host_ids: Iterable[Any]) -> None:
        """One for each URL."""
        self._queued.update(host_ids)

    def add_skipped(self, id_: int, host_id: int | None, refusal: Cause) -> None:
        host_id = host_id or _OUTSIDE
        self._skipped[host_id] += 1
        self._reasons[host_id, refusal.reason.value] += 1
        self._examples[host_id, refusal.reason.value] = id_

    def add_bytes(self, host_id: int, size: int) -> None:
        self._bytes[host_id] += size

    def write(self, db: Database) -> None:
        queued, skipped, sizes = self._queued, self._skipped, self._bytes
        if not (hosts := {*queued, *skipped, *sizes}):
            return
        db.execute(_add_to_totals(db, queued.total(), skipped.total(), sizes.total()))
        db.write_rows(
            """UPDATE host SET queued = queued + column2, skipped = skipped + column3, bytes = bytes + column4
            FROM (VALUES {}) AS added WHERE id = column1""",
            [(host, queued.get(host, 0), skipped.get(host, 0), sizes.get(host, 0)) for host in hosts],
        )
        if skipped:
            db.write_rows(
                """INSERT INTO tally (state, host_id, reason, status, count, example_id) VALUES {}
                ON CONFLICT (state, host_id, reason, status) DO UPDATE SET count = tally.count + excluded.count""",
                [("skipped", *key, 0, count, self._examples[key]) for key, count in self._reasons.items()],
            )
        for gathered in (queued, skipped, sizes, self._reasons, self._examples):
            gathered.clear()
