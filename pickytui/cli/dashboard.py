"""`pickytui` and `pickytui demo`."""

import os
import signal
import sys
import tempfile
import threading
import time
from argparse import Namespace
from pathlib import Path

from pickytui.cli.crawl_lookup import open_at
from pickytui.cli.targets import apply_plan, read_plan
from pickytui.errors import PickyError, UsageError
from pickytui.hooks.file import compiled
from pickytui.launch import Plan
from pickytui.results.status.standing import standing_of
from pickytui.results.status.summary import quoted, totals_line
from pickytui.store.crawl import Crawl
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.children import exit_within
from pickytui.util.text import printable

_STOP_WAIT = 10


def _need_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError('the dashboard needs a terminal; without one, use "pickytui crawl"')


def _end_with_terminal() -> None:
    """Textual goes on reading a terminal that has closed, and the signal for that may not come, or come too late."""
    while os.isatty(1):
        time.sleep(0.5)
    exit_within(2, 128 + signal.SIGHUP)


def _show(open_crawl: OpenCrawl | None, plan: Plan) -> OpenCrawl | None:
    from pickytui.tui.app import PickyApp

    app = PickyApp(open_crawl, plan)
    threading.Thread(target=_end_with_terminal, daemon=True).start()
    try:
        app.run()
    finally:
        if app.opened:
            app.opened.close()
    if app.crash and not os.environ.get("PICKYTUI_DEBUG"):
        raise PickyError(f"the dashboard failed, but the crawl is unharmed: {app.crash!r}")
    return app.opened


def _await_stop(crawl: Crawl) -> None:
    deadline = time.monotonic() + _STOP_WAIT
    while crawl.is_running() and time.monotonic() < deadline:
        time.sleep(0.05)


def dashboard(options: Namespace) -> int | None:
    reads_list = "-" in (*options.targets, options.seeds_file)
    if not (sys.stdout.isatty() and (sys.stdin.isatty() or reads_list)):
        from pickytui.cli.crawl import crawl_unattended

        return crawl_unattended(options)
    _watch(options)
    return None


def _watch(options: Namespace) -> None:
    path, plan = read_plan(options, may_lack_seeds=True)
    if plan.hooks:
        compiled(plan.hooks)
    if any(listed.name == "standard input" for listed in plan.lists):
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY), sys.stdin.fileno())  # The keys come next.
    open_crawl = OpenCrawl.opening(open_at(path, create=plan.has_seeds), plan, apply_plan) if path else None
    if (open_crawl := _show(open_crawl, plan)) is None:
        return
    with open_crawl.crawl as crawl:
        if open_crawl.stopping:
            _await_stop(crawl)
        status, name = crawl.status(), quoted(crawl)
        print(printable(str(standing_of(crawl, status, crawl.db.now()))))
        print(totals_line(status))
        if status.alive:
            print(f"to watch it again: pickytui {name}\nto stop it: pickytui stop {name}")
        elif status.queued:
            print(f"to resume: pickytui {name}, then press p\nor without the dashboard: pickytui crawl {name}")
        else:
            print(f"to look again: pickytui {name}\nto export: pickytui export {name} -o pages.csv")


def demo(_options: Namespace) -> None:
    from pickytui.demo.server import demo_crawl

    _need_terminal()
    with (
        tempfile.TemporaryDirectory(prefix="pickytui-", ignore_cleanup_errors=True) as folder,
        demo_crawl(Path(folder)) as crawl,
    ):
        open_crawl = OpenCrawl(crawl, temporary=True)
        open_crawl.start_engine()
        _show(open_crawl, Plan())
        crawl.stop()
        _await_stop(crawl)
    print("That was a made-up web. To crawl a real site: pickytui example.com")
