"""A crawl's standing in words, for the end of a run, `status` and the dashboard's farewell."""

import shlex
import time
from collections import Counter

from pickytui.reasons import Cause, Reason, status_cause
from pickytui.results.activity import activity_of
from pickytui.store.crawl import Crawl
from pickytui.store.rows import Status
from pickytui.text import plural, printable
from pickytui.units import show_bytes, show_seconds

_LISTED = 5


def quoted(crawl: Crawl) -> str:
    """The crawl's name as it would be typed in a shell."""
    return shlex.quote(printable(str(crawl.path)))


def outcome_words(reason: str, status: int) -> str:
    return str(status_cause(status) if reason in ("", Reason.STATUS) else Cause(Reason(reason)))


def totals_line(status: Status) -> str:
    return (
        f"{status.fetched:,} fetched, {status.failed:,} failed, {status.skipped:,} skipped, "
        f"{status.queued:,} queued; {show_bytes(status.bytes)} from {plural(status.hosts, 'host')} "
        f"in {show_seconds(status.elapsed)}"
    )


def notes(crawl: Crawl, status: Status) -> list[str]:
    """What went wrong, what was left out, and what is being held back."""
    lines, now, outcomes = [], time.time(), crawl.outcomes()
    if status.settings.ignore_robots:
        lines.append("robots.txt is ignored (--ignore-robots)")
    if status.settings.insecure:
        lines.append("certificates are not checked (--insecure)")
    for state, label in (("failed", "failed"), ("skipped", "skipped"), ("fetched", "incomplete")):
        counts: Counter[str] = Counter()
        for _, reason, code, count in (row for row in outcomes if row[0] == state and row[1]):
            counts[outcome_words(reason, code)] += count
        if counts:
            lines.append(f"{label}: " + ", ".join(f"{n:,} {words}" for words, n in counts.most_common(8)))
    for label, hosts in (
        ("held", crawl.held_hosts(now)),
        ("full", crawl.full_hosts(status.settings.max_pages_per_host)),
    ):
        rows = hosts.first(_LISTED + 1)
        for host in rows[:_LISTED]:
            why = activity_of(host, status, now).sentence(now)
            lines.append(f"{label}: {host.name}, {host.queued:,} queued: {why}")
        if len(rows) > _LISTED:
            lines.append(f"{label}: and {plural(hosts.count() - _LISTED, 'more host')}")
    for trap in crawl.traps().first(4 * _LISTED):
        if not trap.released:
            lines.append(f"trap: {trap.pattern} holds {plural(trap.urls, 'URL')}, like {trap.example}")
    return list(map(printable, lines))
