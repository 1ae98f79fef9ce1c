"""The engine's loop: hand out turns, commit what they bring, obey commands, and know when to end."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from pickytui.content.pool import ParserPool
from pickytui.engine.budget import Budget
from pickytui.engine.clock import Clock
from pickytui.engine.ending import ending_of
from pickytui.engine.frontier import Frontier
from pickytui.engine.health import Health
from pickytui.engine.hosts import Host, Turn
from pickytui.engine.http.client import HttpClient
from pickytui.engine.http.connections import address_of
from pickytui.engine.http.cookies import Cookies
from pickytui.engine.http.proxies import Proxies
from pickytui.engine.idle import IdleIndexer
from pickytui.engine.journal import Journal
from pickytui.engine.narrator import Narrator
from pickytui.engine.order import chooser_for
from pickytui.engine.picker import Picker
from pickytui.engine.pipeline import Pipeline
from pickytui.engine.robots import RobotsDesk
from pickytui.engine.roster import Roster
from pickytui.engine.sharing import SharedRoster
from pickytui.errors import LostError, PickyError
from pickytui.hooks.running import Delivery
from pickytui.model.values import Ending, Result, State, Wanted
from pickytui.rules.robots import MAX_AGE
from pickytui.store.backends.database import Database
from pickytui.store.backlog import Backlog
from pickytui.store.ledger import Ledger
from pickytui.util.processes import allow_many_sockets

TICK = 0.2
COMMIT_AFTER = 0.07
GRACE = 2.0  # How long requests in flight may take to finish when the crawl is told to end.
_IDLE_BEAT, _SHARED_BEAT = 3.0, 1.0
_HUNGRY_COMMIT_AFTER = 0.004


class Engine:
    """Create it inside a running loop, while holding the crawl's lock, and run it once.

    `on_results` gets results after their commit. No request starts while `is_ready` says no.
    `deliver` is handed each page before its commit, and must not block.
    With `patient`, held hosts are waited for instead of ending the run. Given `readers` are left open.
    """

    def __init__(
        self,
        file: Database,
        *,
        on_results: Callable[[list[Result]], None] = lambda _results: None,
        is_ready: Callable[[], bool] = lambda: True,
        deliver: Callable[[Delivery], None] | None = None,
        patient: bool = False,
        readers: ParserPool | None = None,
        narrate: bool = False,
    ) -> None:
        self._on_results, self._is_ready, self._patient = on_results, is_ready, patient
        self._clock = Clock(file.now)
        now = self._now = self._clock.now
        ledger = self._ledger = Ledger(file, 2000 if narrate else 32_000)
        backlog = self._backlog = Backlog(file)
        settings = self._settings = ledger.intake.rules.settings
        frontier = self._frontier = Frontier(settings, now)
        health, self._cookies = Health(ledger), Cookies(backlog)
        self._budget = Budget(settings, backlog.totals())
        self._roster = Roster(frontier, backlog, self._budget)
        self._may_send: Callable[[], bool] = lambda: True
        if crew := ledger.crew:
            self._roster = SharedRoster(frontier, backlog, self._budget, ledger, crew, self._cookies.forget)
            self._budget.allowance, self._may_send = 0, crew.may_send
        journal = self._journal = Journal(ledger, frontier, self._cookies, health, now)
        robots = self._robots = RobotsDesk(frontier, backlog, ledger, health, self._spawn, now, self._roster.borrow)
        picker = self._picker = Picker(frontier, backlog, ledger.intake, self._budget, robots, journal.add)
        fetcher, proxies = HttpClient(settings, self._cookies, now, self._may_send), Proxies(settings.proxy)
        self._pipeline = Pipeline(
            settings, fetcher, proxies, readers or ParserPool(), robots, picker, health, journal, now, deliver
        )
        self._owns_readers = readers is None
        self._narrator = journal.narrator = robots.narrator = Narrator(ledger, backlog, frontier) if narrate else None
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns: set[Turn] = set()
        self._stir = asyncio.Event()
        self._failure: BaseException | None = None
        self._ending: tuple[Ending, str] | None = None
        self._give_up_at = float("inf")
        self._must_regroup = settings.order != "breadth"
        self._indexer = IdleIndexer(file)
        self._elapsed = self._ticked_at = self._beaten_at = 0.0
        self._shown_active = False

    def interrupt(self) -> None:
        """End after a moment for requests in flight. Called again, end at once."""
        self._give_up_at = 0 if self._ending and self._ending[0] is Ending.INTERRUPTED else self._give_up_at
        self._end(Ending.INTERRUPTED, "interrupted")
        self._stir.set()

    def _end(self, ending: Ending, message: str) -> None:
        self._ending = ending, message
        self._give_up_at = min(self._give_up_at, self._now() + GRACE)

    async def run(self) -> Ending:
        allow_many_sockets()
        try:
            self._begin()
            await self._loop()
            await self._cancel_tasks()
            assert self._ending is not None
            self._commit(self._ending)
            return self._ending[0]
        except LostError:
            raise
        except PickyError as error:
            with suppress(PickyError), self._ledger.file.transaction():
                self._ledger.end(Ending.ERROR, str(error))
            raise
        finally:
            await self._cancel_tasks()
            if self._owns_readers:
                self._pipeline.readers.close()
            await self._pipeline.fetcher.close()

    def _begin(self) -> None:
        with self._ledger.transaction():
            crashed, seen_at, self._elapsed = self._ledger.begin()
            if crashed or (seen_at and self._settings.share_delay != "host"):
                self._ledger.postpone_all(self._now() if crashed else seen_at)
            self._ledger.steered()
        self._ticked_at, self._recrawl_at = self._now(), self._ledger.recrawl_at
        self._obey()

    async def _loop(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            if self._failure:
                raise self._failure
            if self._now() >= self._ticked_at + TICK:
                self._tick()
            if self._settings.order != "breadth" and self._journal.since and not self._tasks:
                self._commit()  # What the last page brought bears on the next choice.
            may_dispatch = self._dispatch()
            if self._commit_at() <= self._now():
                self._commit()
                may_dispatch = self._dispatch()
            if self._ending is None and not self._tasks and self._journal.since is None:
                self._consider_ending()
            if self._ending and (not self._tasks or self._now() >= self._give_up_at):
                return
            due = self._frontier.next_due(with_holds=True) if may_dispatch else None
            wake_at = min(self._ticked_at + TICK, self._commit_at(), self._give_up_at, due or float("inf"))
            timer = loop.call_later(max(wake_at - self._now(), 0), self._stir.set)
            await self._stir.wait()
            self._stir.clear()
            timer.cancel()

    # Handing out turns

    def _dispatch(self) -> bool:
        """Start every turn that is due. Returns whether another could start, were it due."""
        if self._must_regroup and not self._turns:
            self._must_regroup = False
            self._frontier.regroup(chooser_for(self._settings.order, self._backlog, self._frontier.pages_by_language))
        if self._ending or self._must_regroup or self._ledger.wanted is not Wanted.RUN or not self._is_ready():
            return False
        if not self._may_send() or self._budget.reached(self._elapsed + self._now() - self._ticked_at):
            return False
        while len(self._tasks) < self._budget.slots() and self._budget.has_bytes():
            if turn := self._frontier.take(self._picker):
                self._turns.add(turn)
                if self._narrator:
                    self._narrator.starting(turn)
                self._spawn(self._play(turn))
            elif self._frontier.unplaced:
                self._spawn(self._place(self._frontier.unplaced.pop()))
            else:
                return True
        return False

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._failure = self._failure or (None if task.cancelled() else task.exception())
        self._stir.set()

    async def _play(self, turn: Turn) -> None:
        def release() -> None:
            if turn in self._turns:
                self._turns.remove(turn)
                self._frontier.release(turn)
                self._stir.set()

        try:
            await self._pipeline.run(turn, release)
        except asyncio.CancelledError:  # The request may have gone out, so the next run must wait.
            host = turn.lane.host
            host.pace = host.pace._replace(last_end=self._now())
            self._journal.touch(host)
            raise
        finally:
            release()

    async def _place(self, host: Host) -> None:
        host.address = await address_of(host.name, self._settings.timeout)
        self._frontier.place(host)
        for lane in host.lanes:
            self._frontier.wake(lane)

    async def _cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    # Commits and commands

    def _commit_at(self) -> float:
        since = self._journal.since or (self._ticked_at if self._ledger.intake.woken else None)
        if since is None:
            return float("inf")
        if not self._tasks and (self._picker.hungry or not self._budget.has_bytes()):
            return since
        return since + (_HUNGRY_COMMIT_AFTER if self._picker.hungry else COMMIT_AFTER)

    def _tick(self) -> None:
        now = self._now()
        if self._ledger.wanted is Wanted.RUN:
            self._elapsed += now - self._ticked_at
        if self._clock.catch_up():
            for host in self._frontier.hosts.values():
                host.pace = host.pace._replace(last_end=self._now())
            self._must_regroup = True
        self._ticked_at = self._now()
        self._pipeline.readers.tend()
        if self._ending is None:
            self._roster.tend(now, self._journal.hosts)
            self._robots.tend()
        if not self._pipeline.readers.are_busy:
            self._indexer.tick()
        self._ledger.steered()
        starved = self._ledger.crew and any(not self._budget.is_full(lane.host) for lane in self._picker.over_budget)
        beat = starved or abs(now - self._beaten_at) >= (_SHARED_BEAT if self._ledger.crew else _IDLE_BEAT)
        if (
            beat
            or self._turns
            or self._shown_active
            or self._ledger.intake.events
            or self._ledger.unheeded
            or self._ledger.reviewing
        ):
            self._commit()
        if self._ending is None and self._ledger.wanted is Wanted.STOP:
            self._end(Ending.STOPPED, "stopped on request")
        elif self._ending is None and self._tasks and (limit := self._budget.reached(self._elapsed)):
            self._end(Ending.LIMIT, f"stopped at {limit}")

    def _commit(self, ending: tuple[Ending, str] | None = None) -> None:
        ledger, frontier, picker = self._ledger, self._frontier, self._picker
        with ledger.transaction():
            ledger.steered()
            entries, hosts = self._journal.write()
            if ledger.reviewing:
                ledger.reviewing = ledger.intake.review_step()
            while self._pipeline.proxies.news:
                ledger.log("proxy", *self._pipeline.proxies.news.pop(0))
            requested = [entry.result for entry in entries if entry.result.requested]
            ledger.beat(self._elapsed, len(requested), [(turn.work.url, turn.started) for turn in self._turns][:200])
            if ledger.crew:
                most = ledger.intake.rules.settings.max_pages
                out = self._budget.fresh_out - sum(not result.job.attempts for result in requested)
                self._budget.allowance = ledger.crew.allowance(
                    most, out, 2 * self._budget.slots() * bool(frontier.hosts)
                )
            if ending:
                ledger.end(*ending)
        self._beaten_at, self._shown_active, picker.hungry = self._now(), bool(self._turns), False
        for lane, result, _ in entries:
            picker.done_with(lane, result.job, reserved=result.requested)
        self._refresh({lane.id for lane, _, _ in entries}, hosts)
        if ledger.crew or any(
            result.state in (State.SKIPPED, State.QUEUED) or result.location for _, result, _ in entries
        ):
            over_budget, picker.over_budget = picker.over_budget, set()
            for lane in over_budget:
                frontier.wake(lane)
        if ledger.unheeded:
            self._obey()
        elif ledger.crew and entries and not self._ending:  # New hosts are claimed without waiting for a tick.
            self._roster.tend(self._now(), self._journal.hosts)
        if self._narrator:
            self._narrator.resting((lane for host in hosts for lane in host.lanes), self._now())
        if entries:
            self._on_results([entry.result for entry in entries])

    def _refresh(self, lane_ids: set[int], hosts: set[Host]) -> None:
        """Read back the counts that a commit changed, and wake the lanes that it gave work."""
        frontier, intake = self._frontier, self._ledger.intake
        lane_ids, intake.woken = lane_ids | intake.woken, set()
        if unknown := lane_ids - frontier.lanes.keys():
            self._roster.welcome(unknown)
        lanes = [frontier.lanes[id_] for id_ in lane_ids if id_ in frontier.lanes]
        host_ids = {host.id for host in hosts} | {lane.host.id for lane in lanes}
        for id_, counts in self._backlog.host_counts(host_ids).items():
            host = frontier.hosts[id_]
            host.queued, host.done, host.retrying, _ = counts
        self._budget.totals = self._backlog.totals()
        for lane in lanes:
            frontier.wake(lane)

    def _obey(self) -> None:
        """Take over the settings, and the state of each host, as commands have left them."""
        self._ledger.unheeded = False
        if self._ledger.recrawl_at != self._recrawl_at:
            self._recrawl_at, self._elapsed = self._ledger.recrawl_at, 0
            for lane in self._frontier.lanes.values():
                lane.mapped, lane.robots_at = False, min(lane.robots_at, self._now() - MAX_AGE)
        old, new = self._settings, self._ledger.intake.rules.settings
        self._settings = self._frontier.settings = self._budget.settings = self._pipeline.settings = new
        self._pipeline.fetcher.configure(new)
        self._cookies.forget()
        if new.proxy != old.proxy:
            self._pipeline.proxies = Proxies(new.proxy)
        if new.user_agent != old.user_agent:
            self._robots.forget()
        self._must_regroup = self._must_regroup or (new.share_delay, new.order) != (old.share_delay, old.order)
        for lane in self._frontier.lanes.values():
            lane.jobs.clear()
        self._budget.totals = self._backlog.totals()
        self._roster.reload()
        self._roster.tend(self._now(), self._journal.hosts)

    def _consider_ending(self) -> None:
        """Nothing is in flight and all is committed: end, unless something is still to come."""
        ledger, parts = self._ledger, (self._frontier, self._roster, self._budget, self._backlog)
        if ending_of(*parts, ledger.wanted, self._elapsed, patient=self._patient):
            ledger.steered()  # A command, or another worker, may have brought work since the last commit.
            self._budget.totals = self._backlog.totals()
            if ledger.unheeded or ledger.reviewing or ledger.intake.woken:
                self._commit()
                self._stir.set()
            elif ending := ending_of(*parts, ledger.wanted, self._elapsed, patient=self._patient):
                self._end(*ending)
