"""`pickytui crawl`: the engine in this process, with pages on stdout and everything else on stderr."""

import asyncio
import math
import shlex
import threading
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from pickytui.cli.crawl_lookup import open_at, the_only_crawl
from pickytui.cli.reporter import Reporter, page_lines
from pickytui.cli.targets import apply_plan, read_plan
from pickytui.cli.terminal import Printer, say
from pickytui.config.folder import StaticSite
from pickytui.config.settings import SETTINGS
from pickytui.engine.run.process import FEW_PAGES, may_be_fast, take_over_process
from pickytui.errors import LostError, UsageError
from pickytui.hooks.file import HookFile, compiled
from pickytui.launch import Plan
from pickytui.model.changes import Change
from pickytui.model.values import Cluster, Ending, Result, State
from pickytui.results.export.tables import json_line
from pickytui.results.status.summary import fetched_nothing, notes, quoted, seed_trouble, totals_line
from pickytui.store import queries
from pickytui.store.backends.database import Address
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status
from pickytui.util.interrupts import on_interrupt
from pickytui.util.processes import allow_many_sockets, descriptor_warning
from pickytui.util.text import plural


def _drive(options: Namespace, db: Address | None, plan: Plan, begin: Callable[[Crawl], None]) -> int:
    if plan.cluster and plan.hooks:
        compiled(plan.hooks)
    hooks = HookFile(plan.hooks) if plan.hooks and not plan.cluster else None
    with open_at(db or the_only_crawl(), create=plan.has_seeds) as crawl:
        crawl.db.lock_patience = math.inf
        plan.watch_only_if_asked(crawl)
        with crawl.db.claimed():
            deliver = None if plan.cluster and plan.hooks else HookFile.for_crawl(crawl, hooks, drop=plan.drop_hooks)
            apply_plan(plan, crawl)
            begin(crawl)
            _warn(crawl)
            before = crawl.status()
            if plan.cluster:
                ending = _run_cluster(crawl, plan.cluster, plan.hooks, options.quiet)
            else:
                with closing(take_over_process(is_fast=may_be_fast(crawl))) as helpers:
                    ending = _run_here(crawl, options.quiet, hooks=hooks, deliver=deliver, **helpers._asdict())
        if hooks and ending is not Ending.INTERRUPTED:
            hooks.finish()
        try:
            return _conclude(crawl, ending, before)
        except LostError:
            if ending is Ending.INTERRUPTED:
                return 130
            raise


def crawl(options: Namespace) -> int:
    return _drive(options, *read_plan(options), lambda _crawl: None)


def crawl_unattended(options: Namespace) -> int:
    """`pickytui` without a terminal. Given only a crawl, it would have shown it and fetched nothing, so it does not."""
    db, plan = read_plan(options)
    if not plan.has_seeds:
        if db:
            open_at(db).close()  # A wrong file is the better complaint.
        raise UsageError('the dashboard needs a terminal; without one, give seeds, or go on with "pickytui crawl"')
    options.quiet = False
    return _drive(options, db, plan, lambda _crawl: None)


def watch(options: Namespace) -> int:
    options.watch = True
    return _drive(options, *read_plan(options), lambda _crawl: None)


def recrawl(options: Namespace) -> int:
    age = SETTINGS["delay"].parse(options.older_than, "--older-than")
    return _drive(options, *read_plan(options, look_around=False), lambda crawl: say(crawl.recrawl(age)))


def _warn(crawl: Crawl) -> None:
    status = crawl.status()
    if status.settings.ignore_robots:
        say("robots.txt is ignored (--ignore-robots)")
    allow_many_sockets()
    if warning := descriptor_warning(status.settings.concurrency):
        say(warning)
    if status.paused:
        say(f"this crawl is paused, and waits for: pickytui resume --db {quoted(crawl)}")
    for host in queries.paused_hosts(crawl.db).first(5):
        say(f"{host.name} is paused, and waits for: pickytui resume --host {host.name} --db {quoted(crawl)}")


def run_for_check(crawl: Crawl, folder: StaticSite | None) -> Ending:
    is_short = folder is not None and len(folder.pages()) < FEW_PAGES
    with closing(take_over_process(is_fast=not is_short and may_be_fast(crawl), is_short=is_short)) as helpers:
        return _run_here(crawl, False, only_progress=True, folder=folder, **helpers._asdict())


def _change_lines(changes: list[Change]) -> str:
    return "".join(json_line(change.record()) for change in changes)


def _run_here(
    crawl: Crawl, quiet: bool, *, only_progress: bool = False, hooks: HookFile | None = None, **options: Any
) -> Ending:
    """The options are the engine's."""
    from pickytui.engine.run.restarter import Restarter

    def print_pages(results: list[Result]) -> None:
        if not (quiet or only_progress or is_watch):
            printer.out("".join(page_lines(r.job.url, r.page.links) for r in results if r.state is State.FETCHED))

    def tell(changes: list[Change]) -> None:
        if is_watch:
            printer.out(_change_lines(changes))
        if hooks:
            hooks.tell(changes)

    def interrupt() -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(engine.interrupt)

    runner, ending, is_watch = asyncio.Runner(), Ending.ERROR, crawl.settings().watch
    loop = runner.get_loop()
    printer = Printer(interrupt)
    engine = Restarter(
        crawl.db, printer.log, on_results=print_pages, is_ready=printer.is_ready, on_changes=tell, **options
    )
    reporter = None if quiet else Reporter(crawl, printer, with_news=not only_progress)
    try:
        with reporter.watching() if reporter else nullcontext(), on_interrupt(interrupt), runner:
            ending = runner.run(engine.run())
        if reporter:
            reporter.report()
    finally:
        printer.finish(1 if ending in (Ending.INTERRUPTED, Ending.ERROR) else None)
    if printer.failure:
        raise printer.failure
    return ending


def _run_cluster(crawl: Crawl, cluster: Cluster, hooks: Path | None, quiet: bool) -> Ending:
    from pickytui.engine.run.cluster import run_on

    printer, interrupted = Printer(lambda: None), threading.Event()
    is_watch = crawl.settings().watch
    reporter = None if quiet else Reporter(crawl, printer, with_pages=not is_watch)

    def tell(changes: list[Change]) -> None:
        if is_watch:
            printer.out(_change_lines(changes))

    def look() -> bool:
        if reporter:
            reporter.report()
        return interrupted.is_set() or printer.failure is not None

    try:
        with on_interrupt(interrupted.set):
            ending = run_on(cluster, crawl, hooks, look, printer.log, on_changes=tell)
        look()
    finally:
        printer.finish(None)
    if printer.failure:
        raise printer.failure
    return ending


def _conclude(crawl: Crawl, ending: Ending, before: Status) -> int:
    status = crawl.status()
    is_unsaved = ending is Ending.INTERRUPTED and status.ending is None  # The file was locked to the last.
    say(f"{ending if is_unsaved else status.message or ending}: {totals_line(status)}")
    for line in notes(crawl, status):
        say(f"  {line}")
    if ending is Ending.INTERRUPTED:
        code = 130
    elif trouble := seed_trouble(crawl, ending):
        code = 1
        say(trouble)
    else:
        code = 3 if ending is Ending.HELD or queries.incidents(crawl.db).first(1) else 0
    if status.settings.watch:
        say(f"to go on: pickytui watch {quoted(crawl)}")
    elif status.queued:
        hooks = f" --hooks {shlex.quote(status.settings.hooks)}" if status.settings.hooks else ""
        raised = " with a higher limit" if ending is Ending.LIMIT else ""
        say(f"to go on, run this{raised}: pickytui crawl --db {quoted(crawl)}{hooks}")
    elif fetched_nothing(before, status):
        say("it was finished already, so nothing was fetched")
        say(f"to fetch it all again: pickytui recrawl --db {quoted(crawl)}")
    elif changes := queries.changed(crawl.db).count():
        say(f"{plural(changes, 'change')}: pickytui report changes --db {quoted(crawl)}")
    elif status.fetched:
        say(f"to see the results: pickytui {quoted(crawl)}")
    return code
