"""How the whole crawl stands and why, from how its hosts do. Also when it will end."""

from collections import Counter
from typing import NamedTuple

from pickytui.model.values import Ending
from pickytui.results.status.activity import (
    TROUBLES,
    Activity,
    Condition,
    activity_of,
    limit_reached,
    limit_words,
)
from pickytui.rules.politeness import delay_for
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import HostRow, Status
from pickytui.util.text import plural

_HOSTS_READ = 100
_FIRST_LOOK = 3


class Standing(NamedTuple):
    state: Condition
    cause: str = ""
    until: float | None = None  # When it goes on by itself.

    def __str__(self) -> str:
        return f"{self.state}: {self.cause}" if self.cause else self.state


def _of_most(hosts: list[tuple[HostRow, Activity]], total: int) -> Standing:
    """The commonest state among the first of so many hosts, with the cause of the one that goes on first."""
    ((state, _),) = Counter(activity.state for _, activity in hosts).most_common(1)
    alike = [(host, activity) for host, activity in hosts if activity.state is state]
    host, activity = min(alike, key=lambda pair: pair[1].until or float("inf"))
    others = f"; {plural(total - 1, 'more host')} cannot go on either" if total > 1 else ""
    return Standing(state, f"{host.name}: {activity.words}{others}", activity.until)


def _activities(hosts: Listing[HostRow], limit: int, status: Status, now: float) -> list[tuple[HostRow, Activity]]:
    return [(host, activity_of(host, status, now)) for host in hosts.first(limit)]


def _with_work(crawl: Crawl, status: Status, now: float) -> Standing | None:
    """None while any host goes on, or would if an engine ran."""
    working = queries.hosts_with_work(crawl.db, status.settings)
    for limit in (_FIRST_LOOK, _HOSTS_READ):
        hosts = _activities(working, limit, status, now)
        if not hosts or any(one.is_routine or one.state is Condition.STOPPED for _, one in hosts):
            return None
    standing = _of_most(hosts, len(hosts) if len(hosts) < _HOSTS_READ else working.count())
    return standing if status.alive or standing.state is not Condition.WAITING else None


def _without_work(crawl: Crawl, status: Status, now: float) -> Standing | None:
    """None unless every host that was asked is in trouble. One that only redirected does not count."""
    if not (troubled := _activities(queries.hosts_with_setbacks(crawl.db), _HOSTS_READ, status, now)):
        return None
    troubled = [(host, activity) for host, activity in troubled if activity.state in TROUBLES]
    names = {host.name for host, _ in troubled}
    best = queries.hosts(crawl.db).sorted_by("fetched", descending=True).first(_HOSTS_READ)
    if not troubled or any(host.served > 0 and host.name not in names for host in best):
        return None
    host, activity = troubled[0]
    others = f"; {plural(len(troubled) - 1, 'more host')} gave nothing either" if troubled[1:] else ""
    return Standing(activity.state, f"{host.name}: {activity.words}{others}")


def standing_of(crawl: Crawl, status: Status, now: float) -> Standing:
    if status.ending is Ending.ERROR:
        return Standing(Condition.FAILED, status.message)
    if status.state == "paused":
        return Standing(Condition.PAUSED)
    if status.queued and (limit := limit_reached(status)):
        return Standing(Condition.AT_LIMIT, f"{limit_words(status, limit)}, with {plural(status.queued, 'URL')} queued")
    if status.state == "stopped":
        is_stuck = status.ending in (Ending.HELD, Ending.LIMIT)
        cause = "" if status.message == Condition.STOPPED else status.message.removeprefix("stopped ")
        return (_with_work(crawl, status, now) if is_stuck else None) or Standing(Condition.STOPPED, cause)
    if status.queued:
        return _with_work(crawl, status, now) or Standing(Condition.RUNNING)
    usual = Condition.WATCHING if status.settings.watch else Condition.RUNNING if status.alive else Condition.FINISHED
    return _without_work(crawl, status, now) or Standing(usual)


def seconds_left(crawl: Crawl, status: Status, now: float, rate: float) -> float | None:
    """For what is queued now, at `rate` requests a second. None where the end depends on a host or on the user."""
    if status.state != "running" or not (status.queued and status.done):
        return None
    is_stuck = any(host.trouble for host in queries.held_hosts(crawl.db, now).first(_HOSTS_READ))
    if is_stuck or queries.paused_hosts(crawl.db).first(1):
        return None
    urls, longest = queries.work_left(crawl.db, status, now)
    for host in queries.slowed_hosts(crawl.db).first(_HOSTS_READ):
        pause = max(host.not_before, host.retry_at or 0, now) - now
        longest = max(longest, pause + min(host.queued, urls) * delay_for(status.settings, host.pace).seconds)
    left = max(longest, urls / rate if rate else 0)
    if status.settings.max_time is not None:
        left = min(left, status.settings.max_time - status.elapsed)
    return left if left > 0 else None
