"""Counting new URLs. A trigger does it for URLs that change, but would double the cost of adding one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pickytui.store.backends.database import Database


def count_new(file: Database, rows: Sequence[Sequence[Any]]) -> None:
    """Each row is a URL's id, host id, reason and family. One with no reason is queued."""
    queued, skipped, examples, trapped = Counter[int](), Counter[tuple[int, str]](), {}, []
    for id_, host_id, reason, family in rows:
        if reason is None:
            queued[host_id] += 1
        else:
            skipped[host_id or 0, reason] += 1
            examples[host_id or 0, reason] = id_
            trapped += [(family,)] if reason == "trap" else []
    file.run("UPDATE totals SET queued = queued + ?, skipped = skipped + ?", queued.total(), skipped.total())
    file.run_many("UPDATE host SET queued = queued + ? WHERE id = ?", [(n, host) for host, n in queued.items()])
    if skipped:
        sql = "UPDATE host SET skipped = skipped + ? WHERE id = ?"
        file.run_many(sql, [(n, host) for (host, _), n in skipped.items() if host])
        file.run_many(
            """INSERT INTO tally (state, host_id, reason, status, count, example_id) VALUES ('skipped', ?, ?, 0, ?, ?)
            ON CONFLICT (state, host_id, reason, status) DO UPDATE SET count = tally.count + excluded.count""",
            [(*key, n, examples[key]) for key, n in skipped.items()],
        )
        file.run_many("UPDATE trap SET count = count + 1 WHERE id = ?", trapped)
