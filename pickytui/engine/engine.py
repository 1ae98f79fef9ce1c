"""The engine's loop. It does two things side by side:

- `_dispatch` takes leases from the frontier, and runs each through the pipeline in a task of its own.
- `_sync` commits what they brought, acts on commands, and reads what the frontier needs next.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from pickytui.config.folder import StaticSite
from pickytui.config.sealed import ask_for_locked
from pickytui.config.settings import Settings, SettingsHolder
from pickytui.content.pool import ParserPool
from pickytui.engine.browser.renderer import Renderer
from pickytui.engine.browser.resources import Resources
from pickytui.engine.catch_alls import CatchAlls
from pickytui.engine.clock import Clock
from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.downloader import Downloader
from pickytui.engine.events import DetailedLog
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Host, Lease, ResourceRequest
from pickytui.engine.hook_dispatcher import HookDispatcher
from pickytui.engine.http.connections import address_of
from pickytui.engine.login import FormLogin
from pickytui.engine.notifier import Notifier
from pickytui.engine.pipeline import Pipeline
from pickytui.engine.probes import Prober
from pickytui.engine.robots import RobotsCache
from pickytui.engine.shared_hosts import SharedHosts
from pickytui.engine.writer_process import WriterProcess
from pickytui.errors import ClockError, LockedError, LostError, PickyError, UsageError
from pickytui.hooks.runner import Delivery
from pickytui.model.batch import Batch, Control
from pickytui.model.changes import Change
from pickytui.model.values import LONGEST_REST, Ending, Result, Wanted
from pickytui.store.backends.database import Database

TICK = 0.2
_RESTING_TICK = 0.45  # For a watch between its visits.
GRACE = 2.0  # How long requests in flight may take to finish when the crawl is told to end.
_IDLE_LOAD = 0.2  # Below this share of a core, the engine has time to index pages for search.
_NEVER = float("inf")
_CLOCK_WAS_SET = Ending.ERROR, "the clock was set"


class Engine:
    """Run it once, while the crawl is claimed. It changes nothing in the process that it runs in.

    `on_results` gets results after their commit. No request starts while `is_ready` says no.
    `on_changes` gets changes after theirs. `deliver` is handed each page before its commit, and must not block.
    With `wait_for_held`, held hosts are waited for instead of ending the run.
    Given `parsers` are left open, and so is a `writer`. Without one, commits run in a thread.
    """

    def __init__(
        self,
        db: Database,
        *,
        on_results: Callable[[list[Result]], None] = lambda _results: None,
        is_ready: Callable[[], bool] = lambda: True,
        deliver: Callable[[Delivery], None] | None = None,
        wait_for_held: bool = False,
        parsers: ParserPool | None = None,
        writer: WriterProcess | None = None,
        detailed_log: bool = False,
        folder: StaticSite | None = None,
        on_changes: Callable[[list[Change]], None] | None = None,
        shared_hosts: SharedHosts | None = None,
    ) -> None:
        self._on_results, self._is_ready = on_results, is_ready
        self._woken = asyncio.Event()
        settings, clock, batch, wake = SettingsHolder(), Clock(db.now), Batch(), self._woken.set
        self._settings, self._batch, self._clock, self._now = settings, batch, clock, clock.now
        self._owns_parsers = parsers is None
        parsers = self._parsers = parsers or ParserPool()
        frontier = self._frontier = Frontier(settings, clock, batch, shared=db.is_shared, wait_for_held=wait_for_held)
        committer = self._committer = Committer(db, clock.now, wake, writer)
        context = Context(settings, batch, clock.now)
        downloader = self._downloader = Downloader(context, frontier, committer, wake, folder, shared_hosts)
        prober = Prober(downloader, parsers)
        robots = RobotsCache(context, frontier, downloader, prober, committer, detailed_log=detailed_log)
        log = self._log = DetailedLog(frontier, batch, clock.now) if detailed_log else None
        login = FormLogin(settings, frontier, downloader, parsers)
        resources = Resources(context, frontier, downloader, robots, wake)
        renderer = self._renderer = Renderer(settings, frontier, downloader, resources, parsers, wake)
        hooks = HookDispatcher(settings, deliver) if deliver else None
        catch_alls = CatchAlls(settings, frontier, robots, prober, wake)
        self._pipeline = Pipeline(
            *(context, frontier, robots, login, prober, catch_alls, downloader),
            *(parsers, renderer, committer, wake, hooks, log),
        )
        self._notifier = Notifier(context, committer, self._spawn, on_changes, db.address)
        self._visits: dict[Lease, asyncio.Task[Result | None]] = {}
        self._lookups: set[asyncio.Task[None]] = set()
        self._syncing: asyncio.Task[None] | None = None
        self._failure: BaseException | None = None
        self._ending: tuple[Ending, str] | None = None
        self._give_up_at = _NEVER
        self._control = Control()
        self._ticked_at = self._cpu_at_tick = 0.0
        self._poll_is_due = self._is_told_of_commands = False

    async def run(self) -> Ending:
        try:
            await self._committer.open(detailed_log=self._log is not None)
            return await self._crawl()
        finally:
            await self._stop_tasks()
            if self._owns_parsers:
                self._parsers.close()
            self._notifier.close()
            await self._renderer.close()
            await self._downloader.close()
            await self._committer.close()

    @property
    def is_paused(self) -> bool:
        return self._control.wanted is Wanted.PAUSE

    def interrupt(self) -> None:
        """End after a moment for requests in flight. Called again, do not wait for them."""
        if self._ending and self._ending[0] is Ending.INTERRUPTED:
            self._give_up_at = 0
        self._committer.stop_waiting()
        self._end(Ending.INTERRUPTED, "interrupted")

    def store_changed(self) -> None:
        """Whoever calls this once must do so after every write to the store, since the engine then stops polling."""
        self._is_told_of_commands = self._poll_is_due = True
        self._woken.set()

    def stop(self) -> None:
        self._committer.stop_waiting()
        self._end(Ending.STOPPED, "stopped on request")

    def _end(self, ending: Ending, message: str) -> None:
        self._ending = ending, message
        self._give_up_at = min(self._give_up_at, self._now() + GRACE)
        self._woken.set()

    async def _crawl(self) -> Ending:
        try:
            self._batch.starting = True
            await self._commit()
            ending = await self._loop()
            await self._stop_tasks()
            self._raise_failure()
            if ending == _CLOCK_WAS_SET:
                self._batch.clock_was = self._now()
                await self._commit()
                await self._notifier.finish()
                raise ClockError(ending[1])
            await self._announce_last(ending[0])
            self._batch.ending = ending
            await self._commit()
            await self._notifier.finish()
            return ending[0]
        except LockedError:  # Only when told to end. What was not committed is fetched again, as after a crash.
            return Ending.INTERRUPTED
        except PickyError as error:
            if not isinstance(error, LostError):
                await self._stop_tasks()
                with suppress(PickyError):
                    await self._committer.commit(Batch(ending=(Ending.ERROR, str(error))))
            raise

    async def _announce_last(self, ending: Ending) -> None:
        """A recrawl that ends gives the receiver one try at its notices. What that does not take waits for the next."""
        is_taking = ending in (Ending.FINISHED, Ending.LIMIT, Ending.HELD) and bool(self._settings.current.notify)
        while is_taking:
            self._batch.closes_notice = True
            await self._commit()
            is_taking = await self._notifier.post_one()

    async def _loop(self) -> tuple[Ending, str]:
        while not (self._ending and (not self._frontier.running or self._now() >= self._give_up_at)):
            tick = self._time_between_ticks()
            if self._now() >= self._ticked_at + tick:
                self._tick()
            next_lease = self._dispatch()
            next_sync = self._next_sync()
            if next_sync <= self._now():
                self._syncing, next_sync = self._spawn(self._sync()), _NEVER
            await self._sleep_until(min(next_lease, next_sync, self._ticked_at + tick, self._give_up_at))
            self._raise_failure()
        return self._ending

    def _time_between_ticks(self) -> float:
        if self._is_told_of_commands and not self._ending and self._frontier.may_rest(LONGEST_REST):
            return LONGEST_REST
        is_resting = self._settings.current.watch and not (self._visits or self._frontier.needs_commit)
        return _RESTING_TICK if is_resting else TICK

    async def _sleep_until(self, moment: float) -> None:
        timer = asyncio.get_running_loop().call_later(max(moment - self._now(), 0), self._woken.set)
        await self._woken.wait()
        self._woken.clear()
        timer.cancel()

    def _tick(self) -> None:
        now, cpu = self._now(), time.process_time() + self._committer.seconds_elsewhere
        has_spare_time = cpu - self._cpu_at_tick < _IDLE_LOAD * (now - self._ticked_at) and not self._parsers.are_busy
        self._batch.index_pages = has_spare_time and self._control.has_unindexed
        if self._ending is None and self._clock.was_set():
            self._end(*_CLOCK_WAS_SET)
        self._parsers.tick()
        self._frontier.tick()
        self._ticked_at, self._cpu_at_tick, self._poll_is_due = self._now(), cpu, True
        is_at_work = self._frontier.running or self._frontier.is_rendering
        if self._ending is None and is_at_work and (limit := self._frontier.limit_reached()):
            self._end(Ending.LIMIT, f"stopped at {limit}")

    # From the frontier to the pipeline

    def _dispatch(self) -> float:
        """Start every turn that is due. Returns when the next may be."""
        frontier = self._frontier
        for revoked in frontier.turns.take_revoked():
            if task := self._visits.get(revoked):
                task.cancel()
            else:
                self._downloader.deny_turn(revoked)
        if self._ending or not self._is_ready() or self._committer.is_behind():
            return _NEVER
        most = self._settings.current.concurrency if self._control.wanted is Wanted.RUN else 0
        while len(self._lookups) < most and (host := frontier.reader.take_unresolved()):
            self._lookups.add(lookup := self._spawn(self._resolve(host)))
            lookup.add_done_callback(self._lookups.discard)
        while lease := frontier.acquire():
            if lease in self._visits or isinstance(lease.work, ResourceRequest):
                self._downloader.resume(lease)
            else:
                self._visit(lease)
        return frontier.next_due() or _NEVER

    def _visit(self, lease: Lease) -> None:
        def release(task: asyncio.Task[Result | None]) -> None:
            del self._visits[lease]
            self._frontier.release(lease, None if task.cancelled() or task.exception() else task.result())

        self._visits[lease] = self._spawn(self._pipeline.run(lease))
        self._visits[lease].add_done_callback(release)

    async def _resolve(self, host: Host) -> None:
        self._frontier.reader.set_address(host, await address_of(host.name, self._settings.current.timeout))

    # From the batch to the store, and back to the frontier

    def _next_sync(self) -> float:
        frontier = self._frontier
        if frontier.needs_commit:
            self._committer.note_uncommitted()
        if self._syncing and not self._syncing.done():
            return _NEVER
        if self._control.has_chores or self._control.chore_at <= self._now():
            self._committer.note_uncommitted()
        if self._poll_is_due or frontier.reader.is_needed:
            return 0
        return min(self._commit_at(), self._control.chore_at if self._control.chore_at > self._now() else _NEVER)

    def _commit_at(self) -> float:
        return self._committer.due_at(starved=self._frontier.is_starved, idle=not self._frontier.running)

    async def _sync(self) -> None:
        """Only one of these runs at a time, so the frontier gets the store's answers in the store's own order."""
        frontier, committer, batch = self._frontier, self._committer, None
        poll_is_due, self._poll_is_due = self._poll_is_due, False
        if self._commit_at() <= self._now() or (poll_is_due and frontier.needs_heartbeat):
            batch = await self._commit()
        elif poll_is_due:
            self._apply_control(await committer.poll_control())
        if host_query := frontier.reader.host_query():
            frontier.reader.add_hosts(host_query, await committer.load_hosts(host_query))
        if url_queries := frontier.reader.url_queries():
            frontier.reader.add_urls(await committer.next_urls(url_queries))
        if self._log and batch:
            self._log.hosts_committed([host.id for host in batch.hosts])
        self._dispatch()
        await self._end_if_drained()

    async def _commit(self) -> Batch:
        batch = self._frontier.take_batch()
        result = await self._committer.commit(batch)
        batch.results = [result.amended.get(one.job.id, one) for one in batch.results]
        self._frontier.apply(batch, result)
        self._downloader.apply(result)
        self._apply_control(result.control)
        if batch.results:
            self._on_results(batch.results)
        self._woken.set()
        return batch

    def _apply_control(self, control: Control) -> None:
        old_settings, self._control = self._settings.current, control
        if control.settings is not None:
            self._settings.current = Settings.from_stored(control.settings)
            if self._settings.current.locked:
                raise UsageError(ask_for_locked(self._settings.current))
        self._frontier.apply_control(control, old_settings)
        self._downloader.apply_control(control, old_settings)
        self._renderer.apply_control(control, self._now())
        self._notifier.apply_control(control, is_idle=self._frontier.is_drained(), may_start=self._ending is None)
        if control.wanted is Wanted.STOP and self._ending is None:
            self._end(Ending.STOPPED, "stopped on request")

    async def _end_if_drained(self) -> None:
        def is_drained() -> bool:
            return self._ending is None and not self._lookups and self._frontier.is_drained()

        if self._settings.current.watch:
            if is_drained() and (limit := self._frontier.limit_reached()):
                self._end(Ending.LIMIT, f"stopped at {limit}")
        elif is_drained():
            control = await self._committer.poll_control(with_remaining=True)
            self._apply_control(control)  # A command, or another worker, may have brought work.
            if is_drained() and control.remaining and (ending := self._frontier.ending(control.remaining)):
                self._end(*ending)

    # Tasks

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        def note_end(task: asyncio.Task[Any]) -> None:
            if not task.cancelled():
                self._failure = self._failure or task.exception()
            self._woken.set()

        task = asyncio.create_task(work)
        task.add_done_callback(note_end)
        return task

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    async def _stop_tasks(self) -> None:
        """A commit that is under way is waited for, since it cannot be called back."""
        self._ending = self._ending or (Ending.ERROR, "")  # So that nothing more is dispatched.
        tasks = [*self._visits.values(), *self._lookups, *self._notifier.tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, *filter(None, [self._syncing]), return_exceptions=True)
