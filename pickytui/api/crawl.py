"""Crawling from Python. The engine gets a thread of its own, and the user's code stays on the user's."""

import asyncio
import atexit
import logging
import os
import queue
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from pickytui.config.arguments import SettingsByName
from pickytui.config.credentials import cookie_warning, cookies_for, read_cookie_file
from pickytui.config.file import read_configuration
from pickytui.config.settings import check_settings
from pickytui.errors import PickyError, UsageError
from pickytui.hooks.concurrency import Paused, hooked, hooked_async
from pickytui.hooks.page import Page
from pickytui.hooks.runner import Delivery, Hooks, Parser, ShouldVisit, Visit
from pickytui.launch import Plan
from pickytui.model.changes import Change
from pickytui.model.reasons import Reason
from pickytui.model.values import Ending, Result
from pickytui.results.status.coverage import unread
from pickytui.results.status.summary import fetched_nothing, notes, seed_trouble
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Status
from pickytui.util.processes import descriptor_warning

if TYPE_CHECKING:
    from pickytui.engine.run.restarter import Restarter

_log = logging.getLogger("pickytui")


def _log_hook_failures(results: list[Result]) -> None:
    for result in results:
        if result.cause and result.cause.reason is Reason.HOOK:
            _log.warning("%s: %s", result.job.url, result.cause)


def _log_warnings(plan: Plan, crawl: Crawl) -> None:
    passed_over = [f"passed over {problem}" for listed in plan.lists for problem in listed.problems]
    of_cookies = cookie_warning(plan.cookies, crawl.seeds())
    for warning in filter(None, [*passed_over, of_cookies, descriptor_warning(crawl.settings().concurrency)]):
        _log.warning(warning)


def _log_gaps(crawl: Crawl, ending: Ending, before: Status) -> None:
    status = crawl.status()
    if ending is Ending.HELD:
        _log.warning("; ".join([status.message, *notes(crawl, status)]))
    elif ending is not Ending.INTERRUPTED:  # Whoever left the loop knows that.
        for line in unread(crawl, status):
            _log.warning("not read: %s", line)
    if fetched_nothing(before, status):
        _log.warning(
            "the crawl was finished already, so nothing was fetched; call Crawl.recrawl() to fetch it all again"
        )


class EngineThread:
    """Posts each page as a delivery, and then None."""

    def __init__(
        self,
        run: "Run",
        post: Callable[[Delivery | None], object],
        on_changes: Callable[[list[Change]], None] | None = None,
    ) -> None:
        self._on_changes = on_changes
        self.ended: Future[None] = Future()
        self.ended.set_running_or_notify_cancel()
        self._post, self._lock, self._left = post, threading.Lock(), False
        self._out: set[Future[None]] = set()
        self._engine: Restarter | None = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._main, args=(run,), daemon=True).start()
        atexit.register(self.close)

    def _main(self, run: "Run") -> None:
        try:
            with ExitStack() as stack:
                db = run.db or Path(
                    stack.enter_context(tempfile.TemporaryDirectory(prefix="pickytui-")), "crawl.sqlite"
                )
                stack.callback(self._loop.close)
                crawl = stack.enter_context(Crawl(db, create=run.plan.has_seeds))
                run.plan.watch_only_if_asked(crawl)
                with crawl.db.claimed():
                    commands.use_hooks(crawl.db, run.hooks.name if run.hooks else None, run.hooks.parsers)
                    run.plan.apply(crawl)
                    before = crawl.status()
                    _log_warnings(run.plan, crawl)
                    ending = self._loop.run_until_complete(self._crawl(crawl))
                if trouble := seed_trouble(crawl, ending):
                    raise PickyError(trouble)
                _log_gaps(crawl, ending, before)
        except BaseException as error:
            self.ended.set_exception(error)
        else:
            self.ended.set_result(None)
        with suppress(RuntimeError):  # The consumer's loop may be gone.
            self._post(None)

    async def _crawl(self, crawl: Crawl) -> Ending:
        from pickytui.engine.run.restarter import Restarter

        with self._lock:
            deliver = None if self._on_changes else self._deliver
            self._engine = Restarter(
                crawl.db, _log.warning, deliver=deliver, on_results=_log_hook_failures, on_changes=self._on_changes
            )
            if self._left:
                self._engine.interrupt()
        return await self._engine.run()

    def _deliver(self, delivery: Delivery) -> None:
        with self._lock:
            self._out = {done for done in self._out if not done.done()} | {delivery.done}
            if self._left:
                delivery.done.cancel()
            else:
                self._post(delivery)

    def close(self) -> None:
        atexit.unregister(self.close)
        self.leave()
        self.ended.exception()

    def leave(self) -> None:
        """Pages that the consumer has not had stay queued."""
        with self._lock, suppress(RuntimeError):  # The engine may have ended by itself.
            if self._left:  # A second interrupt would end it at once, before the last page is committed.
                return
            self._left = True
            for done in self._out:
                done.cancel()
            if self._engine:
                self._loop.call_soon_threadsafe(self._engine.interrupt)


class Run:
    """A crawl that starts when it is iterated, with `for` or `async for`, or is awaited, or by `run`."""

    def __init__(self, plan: Plan, db: str | os.PathLike[str] | None, hooks: Hooks) -> None:
        self.plan, self.db, self.hooks = plan, db, hooks

    def __iter__(self) -> Iterator[Page]:
        mail: queue.SimpleQueue[Delivery | Paused | None] = queue.SimpleQueue()
        engine = EngineThread(self, mail.put)
        try:
            for delivery in hooked(self.hooks, mail):
                try:
                    if delivery.is_page:
                        yield delivery.page
                finally:
                    delivery.confirm()
        finally:
            if not sys.is_finalizing():  # By then `close` has run, and no other thread runs any more.
                engine.close()
        engine.ended.result()

    async def __aiter__(self) -> AsyncIterator[Page]:
        mail, loop = asyncio.Queue[Delivery | None](), asyncio.get_running_loop()
        engine = EngineThread(self, lambda delivery: loop.call_soon_threadsafe(mail.put_nowait, delivery))
        deliveries = hooked_async(self.hooks, mail)
        try:
            async for delivery in deliveries:
                try:
                    if delivery.is_page:
                        yield delivery.page
                finally:
                    delivery.confirm()
        finally:
            engine.leave()
            await deliveries.aclose()
            await asyncio.to_thread(engine.close)
        engine.ended.result()

    def run(self) -> int:
        """Crawl to the end, for the sake of the hooks or the crawl file. Returns the number of pages."""
        return sum(1 for _ in self)

    def __await__(self) -> Generator[Any, None, int]:
        async def count() -> int:
            return sum([1 async for _ in self])

        return count().__await__()


def plan_of(
    urls: list[str],
    config: str | os.PathLike[str] | None,
    cookies: str | os.PathLike[str] | Mapping[str, str] | None,
    headers: Mapping[str, str] | None,
    settings: Mapping[str, Any],
) -> tuple[Plan, str | None]:
    """Also returns the crawl file that the configuration names, if any."""
    file = None if config is None else read_configuration(Path(config))
    for warning in file.warnings if file else ():
        _log.warning(warning)
    if file and "hooks" in file.files:
        raise UsageError(f"{config} names hooks; from Python, give them as should_visit, visit and parsers")
    given = check_settings(settings)
    if headers:
        given["header"] = (*given.get("header", ()), *check_settings({"header": headers})["header"])
    from_file = None if cookies is None or isinstance(cookies, Mapping) else read_cookie_file(os.fspath(cookies))
    plan = Plan.of(file, urls, (), given, from_file)
    if isinstance(cookies, Mapping):
        if not plan.seeds:
            raise UsageError("cookies in a mapping are for the seeds given with them, so give those too")
        plan.cookies = cookies_for(cookies, [seed.url for seed in plan.seeds])
    return plan, file.files.get("db") if file else None


def crawl(
    *seeds: str | Iterable[str],
    db: str | os.PathLike[str] | None = None,
    should_visit: ShouldVisit | None = None,
    visit: Visit | None = None,
    parsers: Mapping[str, Parser] | None = None,
    config: str | os.PathLike[str] | None = None,
    cookies: str | os.PathLike[str] | Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    **settings: Unpack[SettingsByName],
) -> Run:
    """Crawl from the seeds, politely, and give each page that is fetched.

        for page in pickytui.crawl("https://example.com", max_pages=100):
            print(page.url, page.title)

    With `db`, a file or a postgresql:// URL, the crawl is kept and the same call resumes it.
    `should_visit(page, url)` says whether to follow a link, `visit(page)` receives each page, and `parsers` read
    further content types; each may be async.
    `config` is a configuration file, `cookies` a cookies.txt or a mapping, and `headers` a mapping.
    Any other keyword is a setting, named as its flag is: `delay=0.5`, `scope="domain"`, `exclude=["/tag/"]`.
    """
    urls = [str(url) for seed in seeds for url in ([seed] if isinstance(seed, str) else seed)]
    plan, db_in_file = plan_of(urls, config, cookies, headers, settings)
    db = db_in_file if db is None else db
    if not plan.has_seeds and db is None:
        raise UsageError("give a URL to start from, or the db of a crawl to resume")
    return Run(plan, db, Hooks("a Python program", should_visit, visit, parsers or {}))
