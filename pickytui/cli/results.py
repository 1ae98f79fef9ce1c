"""`export`."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pickytui.cli.choosing import open_crawl
from pickytui.cli.terminal import ProgressLine, say
from pickytui.results import export as exports
from pickytui.text import plural, printable
from pickytui.units import progress_bar


@contextmanager
def _progress(label: str, shown: bool) -> Iterator[Callable[[int, int], None]]:
    line, next_at = ProgressLine(), time.monotonic() + 0.5

    def show(done: int, total: int) -> None:
        nonlocal next_at
        if shown and time.monotonic() > next_at:
            next_at = time.monotonic() + 0.2
            line.show(f"{label} {progress_bar(done, total)} {done:,} of {total:,}")

    try:
        yield show
    finally:
        line.clear()


def export(options: Namespace) -> None:
    path = Path(options.output) if options.output not in (None, "-") else None
    format_ = exports.format_for(path, options.format)
    with open_crawl(options) as crawl, _progress("exporting", bool(path) or not sys.stdout.isatty()) as show:
        urls = crawl.urls(options.where)
        total = urls.count()
        count = exports.export(crawl, path or sys.stdout.buffer, format_, urls, lambda done: show(done, total))
    if path:
        say(printable(f"wrote {plural(count, 'URL')} to {path}"))
