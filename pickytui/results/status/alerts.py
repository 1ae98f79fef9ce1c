"""What needs the user while a crawl goes on."""

from collections import Counter
from typing import NamedTuple

from pickytui.model.reasons import Reason, Step
from pickytui.model.urls import origin_host
from pickytui.results.status.activity import TROUBLES, Condition, activity_of
from pickytui.rules.exclusions import Advice, advise
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import HostRow, Status
from pickytui.util.text import plural

_SAMPLE = 500
_FEWEST_QUEUED = 100
_HOSTS_READ = 5000


class Need(NamedTuple):
    words: str
    step: Step


class TroubledHosts(NamedTuple):
    """The hosts that are in one state."""

    state: Condition
    hosts: int
    queued: int
    first: str
    cause: str  # That of the first.
    is_cut: bool = False  # There were too many hosts to read them all.

    @property
    def number(self) -> str:
        return f"{self.hosts:,}{'+' * self.is_cut}"

    def __str__(self) -> str:
        if self.hosts == 1:
            return f"{self.first} {self.state}: {self.cause}"
        return f"{self.number} hosts {self.state}: {self.cause} (the first is {self.first})"


def _in_scope(crawl: Crawl, hosts: list[HostRow]) -> list[HostRow]:
    """Links to the others are only tested, and a failure there is a broken link."""
    if not hosts:
        return []
    scope, origins = queries.load_rules(crawl.db).scope, queries.origins_of_hosts(crawl.db, [one.id for one in hosts])
    reached = {host_id for host_id, origin in origins if scope.reaches(origin)}
    return [host for host in hosts if host.id in reached]


def troubled_hosts(crawl: Crawl, status: Status, now: float) -> list[TroubledHosts]:
    """Those that are in trouble, at their own limit or paused. The states that hold most URLs back come first."""
    db, states = crawl.db, (*TROUBLES, Condition.AT_LIMIT, Condition.PAUSED)
    waiting = [
        queries.held_hosts(db, now),
        queries.full_hosts(db, status.settings.max_pages_per_host),
        queries.paused_hosts(db),
    ]
    lists = [hosts.first(_HOSTS_READ) for hosts in waiting]
    lists.append(_in_scope(crawl, queries.hosts_with_setbacks(db).first(_HOSTS_READ)))
    is_cut = any(len(hosts) == _HOSTS_READ for hosts in lists)
    found: dict[Condition, TroubledHosts] = {}
    for host in {host.id: host for hosts in lists for host in hosts}.values():
        if (activity := activity_of(host, status, now)).state in states:
            first = TroubledHosts(activity.state, 0, 0, host.name, activity.words, is_cut)
            so_far = found.get(activity.state, first)
            found[activity.state] = so_far._replace(hosts=so_far.hosts + 1, queued=so_far.queued + host.queued)
    return sorted(found.values(), key=lambda one: (-one.queued, -one.hosts))


def advice_for(crawl: Crawl, status: Status) -> Advice | None:
    def queued() -> list[str]:
        queue = queries.queue(crawl.db)
        return list({row.url for _, row in queue.after(None, _SAMPLE) + queue.before(None, _SAMPLE)})

    return advise(queries.latest_pages(crawl.db, _SAMPLE), queued) if status.queued >= _FEWEST_QUEUED else None


def advice_words(advice: Advice) -> str:
    return f"{advice.wasted:,} of {plural(advice.tried, 'page')} like most of the queue brought nothing new"


def needs(crawl: Crawl, status: Status) -> list[Need]:
    """Besides hosts in trouble. The most pressing first."""
    reasons = Counter[str]()
    for _, reason, _, count in queries.outcomes(crawl.db):
        reasons[reason] += count
    found, settings = [], status.settings
    if settings.locked:
        found.append(Need("the login must be given again", "log in"))
    for incident in queries.incidents(crawl.db).first(1):
        words = f"{plural(incident.pages, 'stored page')} kept: {origin_host(incident.origin)} answers {incident.words}"
        found.append(Need(words, "retry"))
    if reasons[Reason.LOGIN] and not (settings.login or settings.cookie_sites or settings.auth or settings.header):
        found.append(Need(f"{plural(reasons[Reason.LOGIN], 'page')} behind a login", "log in"))
    if reasons[Reason.JAVASCRIPT] and settings.render == "off":
        found.append(Need(f"{plural(reasons[Reason.JAVASCRIPT], 'page')} empty without JavaScript", "render"))
    return found
