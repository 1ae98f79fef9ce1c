"""The URLs that will be fetched next, over all hosts."""

from collections import Counter
from typing import NamedTuple

from pickytui.results.status.activity import activity_of
from pickytui.rules.politeness import delay_for
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status, UrlRow

_HOSTS = 30
_SHORTEST = 0.001  # Seconds. It keeps the order of a host without a delay.


class Turn(NamedTuple):
    row: UrlRow
    at: float


def upcoming(crawl: Crawl, status: Status, now: float, limit: int) -> list[Turn]:
    """What is in flight, and then the rest by the time of its turn. Hosts that are held back are left out."""
    settings = status.settings
    first = queries.hosts_with_work(crawl.db, settings).first(_HOSTS)
    hosts = {host.id: host for host in first if not (host.paused or host.is_full(settings))}
    gaps = {
        host.id: max(delay_for(settings, host.pace).seconds, _SHORTEST) for host in hosts.values() if not host.trouble
    }
    speed = sum(1 / gap for gap in gaps.values())
    wanted = {id_: 2 + int(limit / gaps[id_] / speed) if id_ in gaps else 2 for id_ in hosts}
    starts = {id_: 0 if host.trouble else activity_of(host, status, now).until or 0 for id_, host in hosts.items()}
    flying = queries.rows_at(crawl.db, list(status.active)[:limit])
    turns = [Turn(row, status.active[url]) for url, row in flying.items() if row.queued]
    ahead = Counter(turn.row.host_id for turn in turns)
    for row in queries.queue_fronts(crawl.db, wanted):
        if row.url not in status.active and row.host_id:
            turn = max(starts[row.host_id], now) + ahead[row.host_id] * gaps.get(row.host_id, settings.delay)
            ahead[row.host_id] += row.not_before <= turn
            turns.append(Turn(row, max(turn, row.not_before)))
    places = {id_: place for place, id_ in enumerate(hosts)}  # Of those that are due, the longest waiting goes first.
    return sorted(turns, key=lambda turn: (turn.at, places.get(turn.row.host_id or 0, 0)))[:limit]
