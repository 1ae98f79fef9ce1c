"""A crawl's standing in words and as a record, for the end of a run, `status` and the dashboard's farewell."""

import shlex
from collections import Counter
from typing import Any

from pickytui.model.reasons import UNREACHED, Reason
from pickytui.model.values import Ending
from pickytui.results.status.activity import Condition, activity_of, outcome_words
from pickytui.results.status.coverage import unread
from pickytui.results.status.standing import standing_of
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import freshness, too_slow
from pickytui.store.queries.rows import HostRow, Status, TrapRow
from pickytui.util.text import plural, printable
from pickytui.util.units import iso_time, show_bytes, show_clock, show_seconds

STALLED = "the engine has gone quiet: it is suspended, or waits for another program that has locked the crawl"
_LISTED = 5
_KINDS_LISTED = 12
_IN_RECORD = 100
_COUNTS = ("queued", "fetched", "skipped", "failed", "bytes")


def quoted(crawl: Crawl) -> str:
    """The crawl's name as it would be typed in a shell."""
    return shlex.quote(printable(crawl.db.name))


def totals_line(status: Status) -> str:
    return (
        f"{status.fetched:,} fetched, {status.failed:,} failed, {status.skipped:,} skipped, "
        f"{status.queued:,} queued; {show_bytes(status.bytes)} from {plural(status.hosts, 'host')} "
        f"in {show_seconds(status.elapsed)}"
    )


def doubtful_kinds(crawl: Crawl, limit: int) -> list[tuple[str, int, str]]:
    has_any = any(reason == Reason.DOUBTFUL and count for _, reason, _, count in queries.outcomes(crawl.db))
    return queries.doubtful_kinds(crawl.db, limit) if has_any else []


def last_new_page(status: Status) -> str | None:
    """Nothing while the latest page was new."""
    if not (status.wasted_since and status.new_at):
        return None
    since = plural(status.wasted_since, "request")
    return f"the last new page came at {show_clock(status.new_at)}, and {since} since brought nothing new"


def _families(crawl: Crawl, status: Status) -> list[str]:
    holding = [trap for trap in queries.traps(crawl.db).first(_KINDS_LISTED + 1) if trap.urls and not trap.released]
    lines = [
        f"trap: {shlex.quote(trap.pattern)} holds {plural(trap.urls, 'URL')} ({trap.yield_words}), like {trap.example}"
        for trap in holding[:_KINDS_LISTED]
    ]
    lines += ["trap: more families, which pickytui status --json lists"] * bool(holding[_KINDS_LISTED:])
    return lines + list(filter(None, [last_new_page(status)]))


def notes(crawl: Crawl, status: Status) -> list[str]:
    """What went wrong, what was left out, and what is being held back."""
    lines, now, outcomes = [], crawl.db.now(), queries.outcomes(crawl.db)
    if status.settings.ignore_robots:
        lines.append("robots.txt is ignored (--ignore-robots)")
    if status.is_stalled:
        lines.append(STALLED)
    if crawl.db.is_copy:
        lines.append("this crawl is in an older format and cannot be upgraded now, so a copy of it was read")
    if status.settings.insecure:
        lines.append("certificates are not checked (--insecure)")
    if production := queries.production(crawl.db):
        lines.append(str(production))
    for state, label in (("failed", "failed"), ("skipped", "skipped"), ("fetched", "incomplete")):
        counts: Counter[str] = Counter()
        for _, reason, code, count in (row for row in outcomes if row[0] == state and row[1]):
            counts[outcome_words(reason, code)] += count
        if counts:
            lines.append(f"{label}: " + ", ".join(f"{n:,} {words}" for words, n in counts.most_common(8)))
    if stale := queries.stale_outcomes(crawl.db):
        listed = ", ".join(f"{count:,} {outcome_words(reason, code)}" for reason, code, count in stale[:8])
        lines.append(f"kept from an earlier visit: {listed}")
    for label, hosts in (
        ("held", queries.held_hosts(crawl.db, now)),
        (Condition.AT_LIMIT, queries.full_hosts(crawl.db, status.settings.max_pages_per_host)),
    ):
        rows = hosts.first(_LISTED + 1)
        for host in rows[:_LISTED]:
            activity = activity_of(host, status, now)
            lines.append(f"{activity.state}: {host.name}, {host.queued:,} queued: {activity.sentence(now)}")
        if len(rows) > _LISTED:
            lines.append(f"{label}: and {plural(hosts.count() - _LISTED, 'more host')}")
    if status.settings.watch:
        hosts_watched = freshness(crawl.db, status.settings)
        fresh, pages = (sum(getattr(host, name) for host in hosts_watched) for name in ("fresh", "pages"))
        lines.append(f"watched every {show_seconds(status.settings.every)}: {fresh:,} of {plural(pages, 'URL')} fresh")
        slow = ((host.host, too_slow(host, status.settings)) for host in hosts_watched)
        lines += [f"slow: {name}: {words}" for name, words in slow if words][:_LISTED]
    for worker in queries.workers(crawl.db):
        lines.append(
            f"worker {worker.name}: {worker.state}, {plural(worker.hosts, 'host')}, {plural(worker.pages, 'page')}"
        )
    lines += _families(crawl, status)
    kinds = doubtful_kinds(crawl, _KINDS_LISTED + 1)
    lines += [
        f"in doubt: {shlex.quote(kind)} {plural(n, 'link')}, like {url}" for kind, n, url in kinds[:_KINDS_LISTED]
    ]
    if kinds[_KINDS_LISTED:]:
        lines.append("in doubt: more kinds, which pickytui status --json lists")
    lines += [f"not read: {line}" for line in unread(crawl, status)]
    return list(map(printable, lines))


def seed_trouble(crawl: Crawl, ending: Ending) -> str | None:
    """Why no seed was fetched, or not all were loaded, if it came to that. A site that answers badly is only held."""
    if ending is Ending.STOPPED and (seeds := crawl.settings().partial_seeds) and not crawl.status().queued:
        return printable(f"only a part of {seeds} was loaded; crawl again with all the seeds")
    for state, reason, status, _ in queries.outcomes(crawl.db):
        if (state == "fetched" and status < 300) or reason == Reason.HOOK:
            return None
    held = [group for group in queries.errors(crawl.db).first(100) if group.kind == "held"]
    if ending is Ending.HELD and held and all(group.reason in UNREACHED for group in held):
        return printable(f"no seed could be fetched: {held[0].host}: {held[0].example}")
    if ending is not Ending.FINISHED:
        return None
    rows = crawl.urls("state:failed,skipped !reason:no-https,no-sitemap").first(1)
    return "no seed could be fetched" + "".join(printable(f": {row.url}: {row.cause}") for row in rows)


def fetched_nothing(before: Status, after: Status) -> bool:
    """Whether a run found its crawl finished already."""
    return before.done > 0 and not (before.queued or after.queued) and after.done == before.done


def counts_record(status: Status) -> dict[str, Any]:
    names = ("name", "state", "paused", "message", *_COUNTS, "hosts", "held_hosts", "held_urls", "elapsed")
    return {name: getattr(status, name) for name in names} | {"ignore_robots": status.settings.ignore_robots}


def host_record(host: HostRow, status: Status, now: float) -> dict[str, Any]:
    activity = activity_of(host, status, now)
    return {
        "host": host.name,
        "state": activity.state,
        "why": activity.words,
        "until": iso_time(activity.until),
        "delay": activity.delay.seconds,
        "delay_source": activity.delay.source,
        "max_pages": host.limit(status.settings),
        "next_visit": iso_time(host.next_visit if status.settings.watch else None),
        "proxy": host.proxy,
        **{name: getattr(host, name) for name in _COUNTS},
    }


def _family_record(family: TrapRow) -> dict[str, Any]:
    return {
        **{name: getattr(family, name) for name in ("pattern", "example", "state", "tries")},
        "yield": None if family.share is None else round(family.share, 3),
        "count": family.urls,
        "released": bool(family.released),
    }


def status_record(crawl: Crawl, host: str | None = None) -> dict[str, Any]:
    """The totals, with the first hosts and traps."""
    status, now = crawl.status(), crawl.db.now()
    hosts = [queries.host(crawl.db, host)] if host else queries.hosts(crawl.db).first(_IN_RECORD)
    families = queries.traps(crawl.db).first(_IN_RECORD)
    standing = standing_of(crawl, status, now)
    return counts_record(status) | {
        "condition": standing.state,
        "cause": standing.cause,
        "unread": unread(crawl, status),
        "stale": sum(count for _, _, count in queries.stale_outcomes(crawl.db)),
        "incidents": [
            {"origin": one.origin, "answer": one.words, "urls": one.pages, "since": iso_time(one.began_at)}
            for one in queries.incidents(crawl.db).first(_IN_RECORD)
        ],
        "host_states": [host_record(row, status, now) for row in hosts],
        "workers": [
            {name: getattr(row, name) for name in ("name", "state", "hosts", "pages")}
            for row in queries.workers(crawl.db)
        ],
        "doubtful": [{"kind": kind, "count": n, "example": url} for kind, n, url in doubtful_kinds(crawl, _IN_RECORD)],
        "last_new_at": iso_time(status.new_at or None),
        "wasted_since": status.wasted_since,
        "traps": [_family_record(family) for family in families if family.state != "open"],
        "families": list(map(_family_record, families)),
    }
