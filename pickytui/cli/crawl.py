"""`pickytui crawl`: the engine in this process, with pages on stdout and everything else on stderr."""

import asyncio
import shlex
import signal
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pickytui.cli.choosing import apply_plan, read_plan, the_only_crawl
from pickytui.cli.terminal import Printer, say
from pickytui.config import SETTINGS
from pickytui.engine.readers import Readers
from pickytui.engine.startup import take_over_process
from pickytui.hooks.file import HookFile
from pickytui.launch import Plan
from pickytui.model import Ending, Result, State
from pickytui.results.summary import notes, quoted, seed_trouble, totals_line
from pickytui.store.crawl import Crawl
from pickytui.text import plural, printable
from pickytui.units import progress_bar
from pickytui.urls import WEB

_LOGGED = ("error", "held", "host", "scope", "trap", "proxy", "command")
_RATE_MARKS = 20


def _drive(options: Namespace, path: Path | None, plan: Plan, begin: Callable[[Crawl], None]) -> int:
    hooks = HookFile(plan.hooks) if plan.hooks else None
    with Crawl(path or the_only_crawl(), create=plan.has_seeds) as crawl:
        with crawl.file.claimed():
            crawl.use_hooks(
                hooks.hooks.name if hooks else None, hooks.hooks.parsers if hooks else (), drop=plan.drop_hooks
            )
            apply_plan(plan, crawl)
            begin(crawl)
            with closing(take_over_process(with_hooks=bool(hooks))) as readers:
                ending = asyncio.run(_run(crawl, hooks, readers, options.quiet))
        return _conclude(crawl, ending)


def crawl(options: Namespace) -> int:
    return _drive(options, *read_plan(options), lambda _crawl: None)


def recrawl(options: Namespace) -> int:
    age = SETTINGS["delay"].parse(options.older_than, "--older-than")
    return _drive(options, *read_plan(options, look_around=False), lambda crawl: say(crawl.recrawl(age)))


def _lines(result: Result) -> str:
    if result.state is not State.FETCHED:
        return ""
    return "\n  ".join([result.job.url, *[url for url in result.reading.links if url.startswith(WEB)]]) + "\n"


async def _run(crawl: Crawl, hooks: HookFile | None, readers: Readers, quiet: bool) -> Ending:
    from pickytui.engine.runner import Engine

    loop, status = asyncio.get_running_loop(), crawl.status()
    printer = Printer(lambda: loop.is_closed() or loop.call_soon_threadsafe(engine.interrupt))
    engine = Engine(
        crawl.file,
        on_results=lambda results: None if quiet else printer.out("".join(map(_lines, results))),
        is_ready=printer.is_ready,
        readers=readers,
        deliver=hooks.deliver if hooks else None,
    )
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            loop.add_signal_handler(number, engine.interrupt)
    if status.settings.ignore_robots:
        say("robots.txt is ignored (--ignore-robots)")
    if status.paused:
        say(f"this crawl is paused, and waits for: pickytui resume --db {quoted(crawl)}")
    for host in crawl.paused_hosts().first(5):
        say(f"{host.name} is paused, and waits for: pickytui resume --host {host.name} --db {quoted(crawl)}")
    reporter = _Reporter(crawl, printer)
    watching = None if quiet else asyncio.create_task(reporter.watch())
    ending = Ending.ERROR
    try:
        ending = await engine.run()
        if watching:
            reporter.log_news()
    finally:
        if watching:
            watching.cancel()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.remove_signal_handler(number)
        printer.finish(1 if ending in (Ending.INTERRUPTED, Ending.ERROR) else None)
    if printer.failure:
        raise printer.failure
    return ending


class _Reporter:
    def __init__(self, crawl: Crawl, printer: Printer) -> None:
        self._crawl, self._printer = crawl, printer
        self._seen = next((key for key, _ in crawl.events().before(None, 1)), None)

    def log_news(self) -> None:
        newest = self._crawl.events().before(None, 1)
        for _, event in self._crawl.events(*_LOGGED).after(self._seen, 1000):
            self._printer.log(printable(": ".join(filter(None, (event.kind, event.subject, event.message))), 600))
        self._seen = newest[0][0] if newest else None

    async def watch(self) -> None:
        marks = deque([(time.monotonic(), self._crawl.status().done)], _RATE_MARKS)
        while True:
            await asyncio.sleep(0.3)
            self.log_news()
            status = self._crawl.status()
            marks.append((time.monotonic(), status.done))
            rate = max(status.done - marks[0][1], 0) / (marks[-1][0] - marks[0][0])
            pace = "paused" if status.paused else f"{rate:.1f}/s"
            self._printer.progress(
                f"{progress_bar(status.done, status.done + status.remaining)} {status.fetched:,} fetched  "
                f"{status.queued:,} queued  {status.failed:,} failed  {pace}"
            )


def _conclude(crawl: Crawl, ending: Ending) -> int:
    status = crawl.status()
    say(f"{status.message}: {totals_line(status)}")
    for line in notes(crawl, status):
        say(f"  {line}")
    if ending is Ending.INTERRUPTED:
        code = 130
    elif trouble := seed_trouble(crawl, ending):
        code = 1
        say(trouble)
    else:
        code = 3 if ending is Ending.HELD else 0
    if status.queued:
        hooks = f" --hooks {shlex.quote(status.settings.hooks)}" if status.settings.hooks else ""
        raised = " with a higher limit" if ending is Ending.LIMIT else ""
        say(f"to go on, run this{raised}: pickytui crawl --db {quoted(crawl)}{hooks}")
    elif changes := crawl.changed().count():
        say(f"{plural(changes, 'change')}: pickytui report changes --db {quoted(crawl)}")
    elif status.fetched:
        say(f"to see the results: pickytui {quoted(crawl)}")
    return code
