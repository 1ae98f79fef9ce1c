"""`ls`, `status`, `why` and `diff`."""

import os
import sys
from argparse import Namespace
from collections.abc import Container, Sequence
from dataclasses import asdict

from pickytui.cli.crawl_lookup import open_crawl
from pickytui.cli.terminal import say
from pickytui.results.export.tables import json_line
from pickytui.results.status.activity import Condition, activity_of
from pickytui.results.status.folder import crawls_at
from pickytui.results.status.standing import standing_of
from pickytui.results.status.summary import notes, status_record, totals_line
from pickytui.store import queries
from pickytui.store.queries.changes import history_of
from pickytui.util.text import plural, printable
from pickytui.util.units import iso_time, show_seconds

_HOSTS_PRINTED = 15


def _print_columns(rows: Sequence[Sequence[str]], right: Container[int]) -> None:
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (text.rjust(widths[n]) if n in right else text.ljust(widths[n]) for n, text in enumerate(row))
        print(printable("  ".join(cells).rstrip()))


def ls(options: Namespace) -> None:
    found = [one for place in options.places or ["."] for one in crawls_at(place)]
    if options.json:
        print("".join(json_line(one._asdict()) for one in found), end="")
    elif not found:
        say("there is no crawl here; start one with: pickytui URL")
    else:
        rows: list[Sequence[str]] = [("CRAWL", "STATE", "DONE", "QUEUED", "FAILED", "FIRST SEED")]
        for one in found:
            counts = (f"{count:,}" for count in (one.fetched, one.queued, one.failed))
            rows.append((one.crawl, one.condition, *counts, one.seed or one.cause))
        _print_columns(rows, right=range(2, 5))


def status(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        if options.json:
            print(json_line(status_record(crawl, options.host)), end="")
            return
        status, now = crawl.status(), crawl.db.now()
        hosts = (
            [queries.host(crawl.db, options.host)] if options.host else queries.hosts(crawl.db).first(_HOSTS_PRINTED)
        )
        standing = standing_of(crawl, status, now)
        is_idle = status.state == "stopped" and standing.state is not Condition.STOPPED
        remarks = ["no engine is running"] * is_idle + ["paused"] * (status.paused and not status.alive)
        print(printable(f"{status.name}: {'; '.join([str(standing), *remarks])}"))
        print(totals_line(status))
        for line in notes(crawl, status):
            print(f"  {line}")
        rows: list[Sequence[str]] = [("HOST", "STATE", "QUEUED", "DONE", "FAILED", "DELAY", "WHY")]
        for host in hosts:
            activity = activity_of(host, status, now)
            counts = (f"{count:,}" for count in (host.queued, host.fetched, host.failed))
            rows.append(
                (host.name, activity.state, *counts, show_seconds(activity.delay.seconds), activity.sentence(now))
            )
        print()
        _print_columns(rows, right=range(2, 6))
        if not options.host and status.hosts > len(hosts):
            print(f"and {plural(status.hosts - len(hosts), 'more host')}")


def why(options: Namespace) -> None:
    from pickytui.results.why import explain

    with open_crawl(options) as crawl:
        explanation = explain(crawl, options.url)
    if options.json:
        print(json_line(asdict(explanation)), end="")
        return
    print(printable(explanation.url))
    for label, lines in explanation.sections():
        for number, line in enumerate(lines):
            print(f"  {'' if number else label:<12}{line}")


def diff(options: Namespace) -> None:
    """As git's --word-diff has it, and in colour on a terminal."""
    from pickytui.results.diff import diff_lines

    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    with open_crawl(options) as crawl:
        row = queries.known(crawl.db, options.url)
        changes = list(history_of(crawl.db, [row.id]))
        if not changes:
            say(printable(f"no change of {row.url} has been seen"))
        for change in changes[::-1] if options.all else changes[-1:]:
            fields = f" ({', '.join(change.fields)})" if change.fields else ""
            print(printable(f"{change.url}: {change.change} at {iso_time(change.at)}{fields}"))
            for pieces in diff_lines(crawl, change):
                print("  " + " ".join(_marked(kind, text, in_colour) for kind, text in pieces))


def _marked(kind: str, text: str, in_colour: bool) -> str:
    before, after, colour = {"removed": ("[-", "-]", 31), "added": ("{+", "+}", 32)}.get(kind, ("", "", 0))
    return f"\x1b[{colour}m{before}{text}{after}\x1b[0m" if in_colour and colour else before + text + after
