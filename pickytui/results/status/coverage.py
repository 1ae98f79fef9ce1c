"""What a crawl has not seen, each with the way on. Every front end says this in the same words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pickytui.model.reasons import BROKEN_OFF, BY_RULE, UNREACHED, Reason, Remedy, Step
from pickytui.model.values import Ending
from pickytui.results.network import network_words, silent_hosts
from pickytui.results.status.activity import limit_reached
from pickytui.rules.retries import TRY_LATER
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status
from pickytui.util.text import plural

_INCIDENTS_LISTED = 5
_RETRY = Remedy("pickytui retry queues them again", "retry", needs_crawl=True)
_KEPT = "the stored pages are kept"


class Gap(NamedTuple):
    what: str
    remedy: Remedy = Remedy()
    where: str = ""  # The filter for its URLs.

    def __str__(self) -> str:
        return f"{self.what}; {self.remedy.words}" if self.remedy.words else self.what


def may_pass(state: str, reason: str, status: int) -> bool:
    is_server_trouble = reason == Reason.STATUS and (status >= 500 or status in TRY_LATER)
    return state == "failed" and (is_server_trouble or reason in BROKEN_OFF | UNREACHED)


def _still_queued(status: Status) -> Gap:
    settings, remedy = status.settings, Remedy()
    at_limit = Remedy("raise that limit", "setting", setting=limit_reached(status) or "max_pages_per_host")
    if status.alive and settings.watch and settings.max_pages and status.done >= settings.max_pages:
        why, remedy = ", since the watch is at --max-pages", at_limit
    elif status.alive:
        why = f", since the crawl is {status.state}"
    elif status.ending is Ending.LIMIT:
        why, remedy = f", since it {status.message}", at_limit._replace(words="raise that limit, and crawl again")
    elif status.ending is Ending.HELD:
        why, remedy = " on hosts that cannot go on", Remedy("pickytui status says why", "resume", needs_crawl=True)
    else:
        why, remedy = "", Remedy(f"{'watch' if settings.watch else 'crawl'} again to go on", "resume")
    return Gap(f"{plural(status.queued, 'URL')} still queued{why}", remedy, "visit:queued")


def _stale(crawl: Crawl) -> Iterator[Gap]:
    """What the latest visit did not bring up to date. A rule of the user's own is no gap."""

    def gap(count: int, why: str, remedy: str = "", step: Step | None = None) -> Gap:
        return Gap(f"{plural(count, 'URL')} not brought up to date{why}", Remedy(_KEPT + remedy, step), "visit:failed")

    for one in (incidents := queries.incidents(crawl.db).first(_INCIDENTS_LISTED)):
        why = f" on {one.origin}, which answers with {one.words}"
        yield gap(one.pages, why, ", and pickytui retry --believe takes that answer as true", "believe")
    counts = Counter[str]()
    for reason, _, count in queries.stale_outcomes(crawl.db):
        counts["robots" if reason == Reason.ROBOTS else "rule" if reason in BY_RULE else "failed"] += count
    if (failed := counts["failed"] - sum(one.pages for one in incidents)) > 0:
        yield gap(failed, ", since their latest visit failed", ", and pickytui retry asks again", "retry")
    if refused := counts["robots"]:
        yield gap(refused, ", since robots.txt has come to refuse them")


def gaps(crawl: Crawl, status: Status) -> list[Gap]:
    """One for each kind. Empty if all in scope was seen."""
    counts, worth_a_retry = Counter[str](), 0
    for state, reason, code, count in queries.outcomes(crawl.db):
        counts[reason] += count
        if may_pass(state, reason, code):
            worth_a_retry += count
    if counts[Reason.LOGIN] and not status.alive:
        counts[Reason.LOGIN] = queries.count_behind_login(crawl.db)
    found = [*([_still_queued(status)] if status.queued else []), *_stale(crawl)]
    if worth_a_retry:
        what = f"{plural(worth_a_retry, 'URL')} failed in a way that may pass"
        found.append(Gap(what, _RETRY, "state:failed !status:400-407,409-424"))
    if any(counts[reason] for reason in UNREACHED | BROKEN_OFF) and (hosts := silent_hosts(crawl)):
        found.append(Gap(network_words(hosts), _RETRY, "state:failed"))
    if slow := counts[Reason.SLOW_PATTERN]:
        where = f"reason:{Reason.SLOW_PATTERN}"
        remedy = Remedy(f"simplify it: {crawl.urls(where).first(1)[0].detail}")
        found.append(Gap(f"{plural(slow, 'URL')} on which this pattern takes too long", remedy, where))
    if seeds := status.settings.partial_seeds:
        remedy = Remedy("crawl again with all the seeds")
        found.append(Gap(f"a part of {seeds}, whose loading was cut short", remedy, "depth:0"))
    return found + [
        Gap(f"{plural(counts[reason], reason.unread[0])} {reason.unread[1]}", reason.remedy, f"reason:{reason}")
        for reason in Reason
        if reason.unread and counts[reason]
    ]


def unread(crawl: Crawl, status: Status) -> list[str]:
    return list(map(str, gaps(crawl, status)))
