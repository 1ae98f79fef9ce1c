"""What needs the user while a crawl goes on."""

from collections import Counter
from typing import Literal, NamedTuple

from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, origin_host
from pickytui.rules.families import endless_shape
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status
from pickytui.util.text import plural

_SAMPLE = 500
_FEWEST_QUEUED = 100
_HOSTS_READ = 20


class Need(NamedTuple):
    kind: Literal["login", "held", "incident", "javascript", "crowding"]
    words: str
    subject: str | None = None  # A host, or an example of the URLs.


def _held(crawl: Crawl, status: Status) -> list[Need]:
    groups = queries.errors(crawl.db).first(_HOSTS_READ) if status.held_hosts else []
    held = [group for group in groups if group.kind == "held" and group.urls]
    lost = [group for group in held if group.reason == Reason.LOGIN]
    needs = [Need("login", f"{group.host}: {group.example}", group.host) for group in lost[:1]]
    if others := [group for group in held if group not in lost]:
        more = f" and {plural(count, 'more host')} are" if (count := status.held_hosts - len(lost) - 1) > 0 else " is"
        needs.append(Need("held", f"{others[0].host}{more} held: {others[0].example[:60]}", others[0].host))
    return needs


def _crowding(crawl: Crawl, status: Status) -> list[Need]:
    """Dates, filters and queries are the usual ways for a site to have no end. Plain numbered pages are left alone."""
    if status.queued < _FEWEST_QUEUED:
        return []
    newest = [row.url for _, row in queries.queue(crawl.db).before(None, _SAMPLE) if row.url.startswith(WEB)]
    kinds = {url: shape for url in newest if (shape := endless_shape(url))}
    counts = Counter(kinds.values())
    for family, count in counts.most_common(1):
        if count > len(newest) / 2:
            example = next(url for url, its_family in kinds.items() if its_family == family)
            share = f"{100 * count // len(newest)}% of the {'newest URLs' if status.queued > _SAMPLE else 'queue'}"
            return [Need("crowding", f"{family[-50:]} is {share}", example)]
    return []


def needs(crawl: Crawl, status: Status) -> list[Need]:
    """The most pressing first."""
    reasons = Counter[str]()
    for _, reason, _, count in queries.outcomes(crawl.db):
        reasons[reason] += count
    found, settings = _held(crawl, status), status.settings
    if settings.locked:
        found.insert(0, Need("login", "the login must be given again"))
    for incident in queries.incidents(crawl.db).first(1):
        words = f"{plural(incident.pages, 'stored page')} kept: {origin_host(incident.origin)} answers {incident.words}"
        found.append(Need("incident", words, origin_host(incident.origin)))
    if reasons[Reason.LOGIN] and not (settings.login or settings.cookie_sites or settings.auth or settings.header):
        found.append(Need("login", f"{plural(reasons[Reason.LOGIN], 'page')} behind a login"))
    if reasons[Reason.JAVASCRIPT] and settings.render == "off":
        found.append(Need("javascript", f"{plural(reasons[Reason.JAVASCRIPT], 'page')} empty without JavaScript"))
    return found + _crowding(crawl, status)
