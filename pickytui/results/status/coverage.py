"""What a crawl has not seen, each with the way on. Every front end says this in the same words."""

from collections import Counter
from typing import NamedTuple

from pickytui.model.reasons import BROKEN_OFF, BY_RULE, UNREACHED, Reason
from pickytui.model.values import Ending
from pickytui.rules.retries import TRY_LATER
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status
from pickytui.util.text import plural

_INCIDENTS_LISTED = 5
#: By reason: what is counted, and the rest of the sentence.
_GAPS = {
    Reason.JAVASCRIPT: ("page", "empty without JavaScript; --render auto runs it"),
    Reason.RENDER: ("page", "not rendered whole; pickytui why URL says what went wrong"),
    Reason.CHALLENGE: ("page", "behind a bot challenge; ask the site's owner to let the crawler through"),
    Reason.LOGIN: ("page", "behind a login; crawl again with --login or --cookies for an account that may see it"),
    Reason.PAYMENT: ("page", "behind a payment (HTTP 402)"),
    Reason.NOFOLLOW: ("URL", "linked only from nofollow pages; --follow-nofollow follows them"),
    Reason.TRAP: ("URL", "held in traps; pickytui retry --trap PATTERN releases one"),
    Reason.ACTION: ("link", "left alone as actions; --allow-action REGEX lets some through"),
    Reason.DOUBTFUL: ("link", "left alone in doubt, since they may act; pickytui retry --allow KIND follows a kind"),
    Reason.UNVERIFIED: ("outside link", "unverified, since their sites turn robots away; try them in a browser"),
    Reason.DEPTH: ("URL", "past the depth limit; raise --max-depth"),
    Reason.TOO_LARGE: ("page", "cut at the size limit; raise --max-size, and recrawl"),
    Reason.TOO_MANY_LINKS: ("page", "cut at the link limit; raise --max-links, and recrawl"),
}


class Gap(NamedTuple):
    what: str
    remedy: str = ""  # For whoever runs pickytui.
    where: str = ""  # The filter for its URLs.

    def __str__(self) -> str:
        return f"{self.what}; {self.remedy}" if self.remedy else self.what


def may_pass(state: str, reason: str, status: int) -> bool:
    is_server_trouble = reason == Reason.STATUS and (status >= 500 or status in TRY_LATER)
    return state == "failed" and (is_server_trouble or reason in BROKEN_OFF | UNREACHED)


def _still_queued(status: Status) -> str:
    if (
        status.alive
        and status.settings.watch
        and status.settings.max_pages
        and status.done >= status.settings.max_pages
    ):
        return "still queued, since the watch is at --max-pages; raise that limit"
    if status.alive:
        return "still queued, since the crawl is " + status.state
    if status.ending is Ending.LIMIT:
        return f"still queued, since it {status.message}; raise that limit, and crawl again"
    if status.ending is Ending.HELD:
        return "still queued on hosts that are held; pickytui status says why"
    return f"still queued; {'watch' if status.settings.watch else 'crawl'} again to go on"


def _stale(crawl: Crawl) -> list[tuple[str, str]]:
    """What the latest visit did not bring up to date. A rule of the user's own is no gap."""
    incidents = queries.incidents(crawl.db).first(_INCIDENTS_LISTED)
    found = []
    for one in incidents:
        words = f"{plural(one.pages, 'URL')} not brought up to date on {one.origin}, which answers with {one.words}"
        remedy = "the stored pages are kept, and pickytui retry --believe takes that answer as true"
        found.append((f"{words.replace(';', ',')}; {remedy}", "visit:failed"))
    counts = Counter[str]()
    for reason, _, count in queries.stale_outcomes(crawl.db):
        counts["robots" if reason == Reason.ROBOTS else "rule" if reason in BY_RULE else "failed"] += count
    if (failed := counts["failed"] - sum(one.pages for one in incidents)) > 0:
        words = f"{plural(failed, 'URL')} not brought up to date, since their latest visit failed"
        found.append((f"{words}; the stored pages are kept, and pickytui retry asks again", "visit:failed"))
    if refused := counts["robots"]:
        words = f"{plural(refused, 'URL')} not brought up to date, since robots.txt has come to refuse them"
        found.append((f"{words}; the stored pages are kept", "visit:failed"))
    return found


def gaps(crawl: Crawl, status: Status) -> list[Gap]:
    """One for each kind. Empty if all in scope was seen."""
    counts, worth_a_retry = Counter[str](), 0
    for state, reason, code, count in queries.outcomes(crawl.db):
        counts[reason] += count
        if may_pass(state, reason, code):
            worth_a_retry += count
    if counts[Reason.LOGIN] and not status.alive:
        counts[Reason.LOGIN] = queries.count_behind_login(crawl.db)
    found = [(f"{plural(status.queued, 'URL')} {_still_queued(status)}", "visit:queued")] if status.queued else []
    found += _stale(crawl)
    if worth_a_retry:
        words = f"{plural(worth_a_retry, 'URL')} failed in a way that may pass; pickytui retry queues them again"
        found.append((words, "state:failed !status:400-407,409-424"))
    if slow := counts[Reason.SLOW_PATTERN]:
        where = f"reason:{Reason.SLOW_PATTERN}"
        pattern = crawl.urls(where).first(1)[0].detail
        found.append((f"{plural(slow, 'URL')} on which this pattern takes too long; simplify it: {pattern}", where))
    if seeds := status.settings.partial_seeds:
        found.append((f"a part of {seeds}, whose loading was cut short; crawl again with all the seeds", "depth:0"))
    found += [
        (f"{plural(counts[reason], noun)} {rest}", f"reason:{reason}")
        for reason, (noun, rest) in _GAPS.items()
        if counts[reason]
    ]
    return [Gap(*sentence.partition("; ")[::2], where) for sentence, where in found]


def unread(crawl: Crawl, status: Status) -> list[str]:
    return list(map(str, gaps(crawl, status)))
