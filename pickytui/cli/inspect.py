"""`status`, `why` and `diff`."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict

from pickytui.cli.crawl_lookup import open_crawl
from pickytui.cli.terminal import say
from pickytui.results.export.tables import json_line
from pickytui.results.status.activity import activity_of
from pickytui.results.status.summary import notes, status_record, totals_line
from pickytui.store import queries
from pickytui.store.queries.changes import history_of
from pickytui.util.text import plural, printable
from pickytui.util.units import iso_time, show_seconds

_HOSTS_PRINTED = 15


def status(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        if options.json:
            print(json_line(status_record(crawl, options.host)), end="")
            return
        status, now = crawl.status(), crawl.db.now()
        hosts = (
            [queries.host(crawl.db, options.host)] if options.host else queries.hosts(crawl.db).first(_HOSTS_PRINTED)
        )
        why = [
            status.message if status.state == "stopped" else "",
            "paused" if status.paused and not status.alive else "",
        ]
        print(printable(f"{status.name}: {'; '.join(filter(None, [status.state, *why]))}"))
        print(totals_line(status))
        for line in notes(crawl, status):
            print(f"  {line}")
        width = min(max((len(host.name) for host in hosts), default=0), 40)
        print(f"\n{'HOST':<{max(width, 4)}}  {'STATE':<8} {'QUEUED':>7} {'DONE':>7} {'FAILED':>6} {'DELAY':>6}  WHY")
        for host in hosts:
            activity = activity_of(host, status, now)
            counts = f"{host.queued:>7,} {host.fetched:>7,} {host.failed:>6,} {show_seconds(activity.delay.seconds):>6}"
            print(printable(f"{host.name:<{max(width, 4)}}  {activity.state:<8} {counts}  {activity.sentence(now)}"))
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
