"""The frontier: `acquire` a lease on whatever is due, `release` it with the result, and `apply` each commit.

Whoever holds a lease speaks to the part that it needs: `pacer`, `turns`, `health` or `login`. The frontier never reads
the store; its `reader` says what it wants read. Behind these are the scheduler (delays and order), the picker (a
queue's next URL), the limits and the loader (which hosts are in memory).
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from pickytui.config.settings import Settings, SettingsHolder
from pickytui.engine.clock import Clock
from pickytui.engine.context import Context
from pickytui.engine.frontier.health import Health
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.limits import Limits
from pickytui.engine.frontier.loader import HostLoader
from pickytui.engine.frontier.login import LoginTracker
from pickytui.engine.frontier.order import chooser_for
from pickytui.engine.frontier.pacer import Pacer
from pickytui.engine.frontier.picker import Picker
from pickytui.engine.frontier.queues import Lease, LoginRequest, OriginQueue, ResourceRequest
from pickytui.engine.frontier.reader import Reader
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.engine.frontier.shared_loader import SharedHostLoader
from pickytui.engine.frontier.turns import FurtherTurns
from pickytui.model.batch import Batch, CommitResult, Control, Heartbeat
from pickytui.model.queue import Remaining
from pickytui.model.reasons import UNREACHED, Cause, Reason
from pickytui.model.values import Ending, Job, Result, State, Wanted
from pickytui.rules.politeness import Signal, next_turn
from pickytui.rules.retries import is_server_trouble, turns_robots_away
from pickytui.util.text import plural

_ACTIVE_SHOWN = 200


class Frontier:
    """What must be stored goes into `batch`. With `wait_for_held`, held hosts are waited for instead of ending."""

    def __init__(
        self, settings: SettingsHolder, clock: Clock, batch: Batch, *, shared: bool = False, wait_for_held: bool = False
    ) -> None:
        self._settings, self._clock, self._batch, self._wait_for_held = settings, clock, batch, wait_for_held
        self._is_shared = shared
        now, in_flight, context = clock.now, InFlight(), Context(settings, batch, clock.now)
        scheduler, limits = Scheduler(settings, now), Limits(settings, in_flight, now)
        self._in_flight, self._scheduler, self._limits = in_flight, scheduler, limits
        self.health = Health(context, in_flight)
        self.login = LoginTracker(context, self.health)
        self._picker = Picker(context, scheduler, limits, in_flight, self.login)
        self._loader = (SharedHostLoader if shared else HostLoader)(context, scheduler, limits, in_flight)
        self.turns = FurtherTurns(scheduler, in_flight, batch, now, shared=shared)
        self.pacer = Pacer(context, scheduler, in_flight)
        self.reader = Reader(scheduler, self._loader, self._picker, self.turns, self.login, in_flight, batch, shared)
        self._control = Control(Wanted.PAUSE)
        self._pages_by_language = Counter[str]()
        self._must_regroup = self._is_committing = False
        self._send_until = self._heartbeat_at = 0.0
        self._awaiting_next_commit: list[OriginQueue] = []  # Suspended queues, which go on after that commit.
        self._awaiting_this_commit: list[OriginQueue] = []  # The same, for the commit that is under way.

    # Handing out work

    def acquire(self) -> Lease | None:
        """The lease whose turn is due: a new one, or one that asked for another turn."""
        if self._must_regroup and not any(lease.has_turn for lease in self._in_flight.running):
            self._must_regroup = False
            self._scheduler.regroup(chooser_for(self._settings.current.order, self._pages_by_language))
        lease = self._scheduler.next_lease(self._picker.pick) if self._is_open() else None
        if lease:
            self._in_flight.waiting.discard(lease)
            self._in_flight.running.add(lease)
        return lease

    def next_due(self) -> float | None:
        """When `acquire` may next give a lease. None if a release, a commit or a read must come first."""
        return self._scheduler.next_due(with_holds=True) if self._is_open() else None

    def _is_open(self) -> bool:
        limits = self._limits
        return (
            len(self._in_flight.running) < limits.slots()
            and self._control.wanted is Wanted.RUN
            and self.may_send()
            and limits.allows_bytes()
            and not (self._must_regroup or limits.reached() or self._awaits_last_page())
        )

    def _awaits_last_page(self) -> bool:
        """Under an order that chooses, what the last page brought bears on the next choice."""
        settings = self._settings.current
        if not settings.chooses_hosts:
            return False
        if self._in_flight.running:
            # With few pages to give, a host of a rare language must not lose its turns while it waits for the store.
            is_choosy = settings.order == "language" and self._limits.slots() < settings.concurrency
            return is_choosy and bool(self._batch.results or self._is_committing or self.reader.is_needed)
        awaits_commit = self._in_flight.count_started() or self._awaiting_next_commit or self._batch.claim_hosts
        return bool(awaits_commit or self._is_committing or self.reader.is_needed)

    def may_send(self) -> bool:
        """False once a worker has been silent for so long that its hosts may be another's."""
        return self._clock.uptime() < self._send_until

    # While a lease is held

    def end_turn(self, lease: Lease) -> None:
        """Let the host's next request go ahead while this lease is still at work."""
        self._scheduler.end_turn(lease)

    def queue_of(self, origin: str) -> OriginQueue | None:
        """None unless it is in memory. A turn at the origin brings it there."""
        return self._scheduler.by_origin.get(origin)

    @contextmanager
    def rendering(self, lease: Lease) -> Iterator[None]:
        """While a page is rendered its lease holds neither a turn nor a slot, since its page's resources need them."""
        in_flight, lease.queue.host.renders = self._in_flight, True
        in_flight.running.remove(lease)
        in_flight.rendering.add(lease)
        self._scheduler.end_turn(lease)
        try:
            yield
        finally:
            in_flight.rendering.remove(lease)
            in_flight.running.add(lease)
            self._picker.wake_those_behind_browser()

    @contextmanager
    def resource_lease(self, page: Lease, job: Job, url: str) -> Iterator[Lease]:
        """A lease for one of a page's resources. It comes without a turn."""
        lease = Lease(page.queue, ResourceRequest(job), url, page.queue)
        try:
            yield lease
        finally:
            self._end_lease(lease)

    def release(self, lease: Lease, result: Result | None) -> None:
        """End a lease. Its result joins the batch; without one, its URL goes back to the front of its queue."""
        queue, work = lease.queue, lease.work
        was_suspended = queue.suspended
        if isinstance(work, Job):
            self._settle(lease, work, result)
        if not isinstance(work, Job) or queue.suspended != was_suspended:
            self._awaiting_next_commit.append(queue)
        if isinstance(work, LoginRequest):
            self._awaiting_next_commit += self.login.end_login()
        self._in_flight.unsaved_hosts.add(queue.host)
        self._end_lease(lease)
        self._scheduler.wake(queue)

    def _end_lease(self, lease: Lease) -> None:
        if lease.sending:  # It was cut off, and the request may have gone out.
            self.pacer.start_delay(lease, Signal.UNCLEAR, None)
        self._in_flight.running.discard(lease)
        self.turns.cancel(lease)
        self._scheduler.end_turn(lease)

    def _settle(self, lease: Lease, job: Job, result: Result | None) -> None:
        queue = lease.queue
        if result is None or not self._counts(lease, result):
            self._in_flight.remove(job)
            self._picker.put_back(lease, job)
            self._picker.wake_those_within_limits()
            return
        if job.is_post and result.status != 429 and is_server_trouble(result):
            pass  # It may have been carried out, so it is not sent again.
        elif result.cause and is_server_trouble(result):
            self.health.failed(lease, result, result.cause)
        elif result.status is not None:
            self.health.gave_answer(lease, result)
        if result.status in (200, 304) and result.state is not State.FAILED and not job.is_post:
            queue.health.is_private = result.private
            self.health.served(queue, (job.fetch_as or job.url).partition("#")[0])
        cause = result.cause if result.state is State.FAILED else None
        if cause and not queue.in_scope and turns_robots_away(result.status, cause):
            result.state, result.cause = State.SKIPPED, Cause(Reason.UNVERIFIED, str(cause))
        if result.parsed:
            queue.host.language = result.page.language
            self._pages_by_language[result.page.language or ""] += 1
        self._batch.results.append(result)

    def _counts(self, lease: Lease, result: Result) -> bool:
        """Whether the result is about its URL, rather than about the way to the host or about the login."""
        cause = result.cause
        if cause and cause.reason is Reason.PRIVATE:
            lease.queue.private = cause.detail
            return False
        if cause and cause.reason in UNREACHED:
            self.health.missed(lease, cause, permanent=result.permanent)
            return False
        return self.login.settle(lease, result)

    # Commits

    @property
    def needs_commit(self) -> bool:
        return bool(self._batch or self._in_flight.unsaved_hosts)

    @property
    def is_starved(self) -> bool:
        """Whether work is held up until the next commit."""
        batch = self._batch
        return bool(
            self._picker.starved
            or self._awaiting_next_commit
            or batch.claim_hosts
            or batch.borrow
            or self._awaits_last_page()
            or not self._limits.allows_bytes()
        )

    @property
    def needs_heartbeat(self) -> bool:
        """Whether to commit even an empty batch: to show what is running, or because the store has more to do."""
        wants_more_pages = self._limits.page_allowance is not None and bool(self._picker.over_limit)
        is_due = self._clock.now() >= self._heartbeat_at
        return is_due or wants_more_pages or self.running > 0 or self._control.has_chores

    def take_batch(self) -> Batch:
        """What the next commit is to store. `apply` must get its result before this is called again."""
        batch, in_flight = self._batch.take(), self._in_flight
        batch.hosts = [self.pacer.state_of(host) for host in in_flight.unsaved_hosts]
        batch.heartbeat = self._heartbeat(batch)
        batch.claim_found = isinstance(self._loader, SharedHostLoader) and self._loader.wants_found_hosts
        in_flight.unsaved_hosts, self._is_committing = set(), True
        self._awaiting_this_commit, self._awaiting_next_commit = self._awaiting_next_commit, []
        self._picker.starved = False
        return batch

    def _heartbeat(self, batch: Batch) -> Heartbeat:
        limits, new_pages = self._limits, self._in_flight.count(retry=False)
        if limits.page_allowance is not None and self._settings.current.max_pages is not None:
            limits.page_allowance = new_pages  # What we have not used goes back, for any worker to take.
        in_batch = sum(not result.job.attempts for result in batch.results)
        pages_out = new_pages - in_batch
        pages_kept = pages_out if not limits.page_allowance else limits.page_allowance - in_batch
        pages_wanted = 2 * limits.slots() if self._scheduler.hosts or batch.claim_hosts else 0
        active = [(lease.url, lease.started) for lease in self._in_flight.running if lease.has_turn][:_ACTIVE_SHOWN]
        return Heartbeat(
            limits.stopwatch.elapsed, self._control.recrawl_at, active, pages_out, pages_kept, pages_wanted
        )

    def apply(self, batch: Batch, result: CommitResult) -> None:
        """The batch is stored. Call `apply_control` with the result's control right after this."""
        queues, picker = self._scheduler.queues, self._picker
        self._send_until, self._limits.page_allowance = result.send_until, result.page_allowance
        shows_requests = batch.heartbeat and batch.heartbeat.active  # Then the next must say when they have ended.
        self._heartbeat_at = self._clock.now() + (0 if shows_requests else result.heartbeat_every)
        if result.elapsed is not None:
            self._control = self._control._replace(recrawl_at=result.control.recrawl_at)
            self._limits.stopwatch.set(result.elapsed, running=False)
        for host_id, counts in result.counts.items():
            if host := self._scheduler.hosts.get(host_id):
                host.counts = counts
        for stored in batch.results:
            self._in_flight.remove(stored.job)
            if stored.state is State.QUEUED or stored.location or not stored.requested:
                picker.read_again(queues[stored.job.origin_id])  # For a retry, or a URL that goes to the front.
        for id_ in result.woken & queues.keys():
            picker.has_grown(queues[id_])
        for id_ in result.outdated & queues.keys():
            picker.discard(queues[id_])
        if result.outdated:
            self.turns.revoke_waiting()
        for queue in self._awaiting_this_commit:
            queue.suspended = False
            self._scheduler.wake(queue)
        self._is_committing = False
        for id_ in (result.woken | {stored.job.origin_id for stored in batch.results}) & queues.keys():
            self._scheduler.wake(queues[id_])
        self._loader.committed(batch, result)

    def apply_control(self, control: Control, old_settings: Settings) -> None:
        """Act on what the user wants. The holder has the new settings by now."""
        settings, stopwatch = self._settings.current, self._limits.stopwatch
        is_new_recrawl = control.recrawl_at != self._control.recrawl_at
        stopwatch.set(0 if is_new_recrawl else stopwatch.elapsed, running=control.wanted is Wanted.RUN)
        self._control, self._limits.totals = control, control.totals
        self._picker.wake_those_within_limits()
        if control.languages is not None:
            self._pages_by_language.clear()  # The chooser has this very counter.
            self._pages_by_language.update(control.languages)
        if not control.changed:
            return
        if (settings.share_delay, settings.order) != (old_settings.share_delay, old_settings.order):
            self._must_regroup = True
        if self._is_shared and settings.share_delay != old_settings.share_delay:
            for host in self._scheduler.hosts.values():
                host.leaving = True  # They are claimed afresh, by their new groups.
        self.login.control_changed(old_settings)
        for queue in self._scheduler.queues.values():
            self._picker.discard(queue)
        self.turns.revoke_waiting()
        self._loader.control_changed()

    def tick(self) -> None:
        """Call this a few times a second."""
        elapsed, has_jumped = self._limits.stopwatch.elapsed, self._clock.catch_up()
        self._limits.stopwatch.set(elapsed, running=self._control.wanted is Wanted.RUN)
        self._limits.stopwatch.rest = 0
        if has_jumped:  # Every delay starts again.
            for host in self._scheduler.hosts.values():
                host.pace = host.pace._replace(last_end=self._clock.now())
            self._must_regroup = True
        self._loader.tick()
        self._picker.wake_those_behind_browser()
        self.turns.tick()

    def may_rest(self, seconds: float) -> bool:
        """Whether all that is to come has a timer, so that `tick` need not be called for so long."""
        is_at_work = self.running or self.is_rendering or self._in_flight.waiting or self._picker.awaits_browser
        control, needs_store = self._control, self.needs_commit or self.reader.is_needed or self._loader.has_more
        has_chores = control.has_chores or control.has_unindexed or control.next_notice
        if is_at_work or needs_store or has_chores or self._settings.current.max_time is not None:
            return False
        self._limits.stopwatch.rest = seconds
        return True

    # How the crawl stands

    @property
    def running(self) -> int:
        return len(self._in_flight.running)

    @property
    def is_rendering(self) -> bool:
        return bool(self._in_flight.rendering)

    @property
    def queued(self) -> int:
        return self._limits.totals.queued

    def upcoming(self, host_ids: list[int]) -> Iterator[tuple[Job, float]]:
        """The next URL of each idle origin of these hosts, with the seconds until its turn."""
        for host in filter(None, map(self._scheduler.hosts.get, host_ids)):
            seconds = max(next_turn(self._settings.current, host.pace) - self._clock.now(), 0)
            for queue in host.queues:
                if (
                    queue.front.fresh
                    and queue.robots.fetched_at
                    and not (queue.suspended or self._in_flight.ids(queue))
                ):
                    yield queue.front.fresh[-1], seconds

    def limit_reached(self) -> str | None:
        """A limit that ends the run. A watch goes on with the pages that --max-pages has allowed it."""
        return self._limits.reached(of_pages=not self._settings.current.watch)

    def is_drained(self) -> bool:
        """Whether all is committed, and nothing more will come due by itself."""
        if self._in_flight.running or self.needs_commit or self.reader.is_needed or self._control.has_chores:
            return False
        if self.is_rendering or self._picker.awaits_browser:
            return False
        if not self.queued:
            return True
        if self._control.wanted is not Wanted.RUN:
            return False
        if self._limits.reached():
            return True
        scheduler = self._scheduler
        is_due = scheduler.next_due(with_holds=self._wait_for_held) is not None or scheduler.unresolved
        return not (is_due or self._loader.has_more or self.turns.are_blocked() or self._must_regroup)

    def ending(self, remaining: Remaining) -> tuple[Ending, str] | None:
        """How a crawl that is drained ends. None if it waits for the user, for a hold, or for other workers."""
        if not self.queued or not remaining.hosts:
            if seeds := self._settings.current.partial_seeds:
                return Ending.STOPPED, f"stopped with only a part of {seeds} loaded"
            return Ending.FINISHED, "finished"
        if limit := self._limits.reached():
            return Ending.LIMIT, f"stopped at {limit}"
        held = remaining.hosts - remaining.full
        if remaining.runnable or remaining.paused or (held and self._wait_for_held):
            return None
        if held:
            return Ending.HELD, f"ended with {plural(held, 'host')} held"
        return Ending.LIMIT, f"stopped at --max-pages-per-host on {plural(remaining.full, 'host')}"
