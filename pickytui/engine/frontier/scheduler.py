"""Hosts and their delays. Gates are handed out in the order in which they fall due, and never before."""

import heapq
import itertools
from collections.abc import Callable

from pickytui.config.settings import SettingsHolder
from pickytui.engine.frontier.order import Chooser
from pickytui.engine.frontier.origin_health import OriginHealth
from pickytui.engine.frontier.queues import Gate, Host, Lease, OriginLogin, OriginQueue, OriginRobots
from pickytui.model.queue import OriginRow
from pickytui.model.urls import domain_of
from pickytui.rules.politeness import LONG_WAIT, Pace, delay_for, next_turn

#: What a queue does with its turn, if anything.
Pick = Callable[[OriginQueue], Lease | None]

_GATES_AT_ONCE = 200


class Scheduler:
    def __init__(self, settings: SettingsHolder, now: Callable[[], float]) -> None:
        self._settings, self._now = settings, now
        self.hosts: dict[int, Host] = {}
        self.queues: dict[int, OriginQueue] = {}
        self.by_origin: dict[str, OriginQueue] = {}
        self.unresolved: list[Host] = []  # Waiting for their address to be looked up.
        self._chooser: Chooser | None = None  # Holds the gates that are due, if the order chooses among hosts.
        self._shared_gates: dict[str, Gate] = {}
        self._order = itertools.count()
        self._gates: list[tuple[float, int, Gate]] = []
        self._timers: list[tuple[float, int, OriginQueue]] = []
        self._holds: list[tuple[float, int, OriginQueue]] = []  # Timers that a headless crawl does not wait for.

    # Hosts come and go

    def add(self, row: OriginRow) -> OriginQueue:
        if (host := self.hosts.get(row.host_id)) is None:
            pace = Pace(None, row.own_delay, row.strain, min(row.last_end, self._now()), row.stretch, row.not_before)
            host = Host(row.host_id, row.host, pace, address=row.address, proxy=row.proxy, language=row.language)
            self.hosts[host.id] = host
            self.assign_gate(host)
        robots, login = OriginRobots(row.robots_at, row.crawl_delay), OriginLogin(row.member_url)
        health = OriginHealth(tuple((row.good_urls or "").split()), bool(row.is_private))
        queue = OriginQueue(row.id, row.name, host, robots, health, login)
        self.queues[queue.id] = self.by_origin[queue.origin] = queue
        host.queues.append(queue)
        host.adopt_crawl_delay()
        return queue

    def remove(self, host: Host) -> None:
        """All that matters of it must be in the store by now."""
        gate, host.gate = host.gate, None
        del self.hosts[host.id]
        for queue in host.queues:
            del self.queues[queue.id], self.by_origin[queue.origin]
            if gate and queue.at_gate:
                gate.queues.remove(queue)
            queue.at_gate, queue.timer = False, None

    def assign_gate(self, host: Host) -> None:
        share = self._settings.current.share_delay
        if share == "host":
            host.gate = Gate(last=host)
        elif share == "ip" and host.address is None:
            host.gate = None
            self.unresolved.append(host)
        else:
            key = domain_of(host.name) if share == "domain" else host.address or host.name
            gate = host.gate = self._shared_gates.setdefault(key, Gate(last=host))
            if gate.last and gate.last.pace.last_end < host.pace.last_end:
                gate.last = host

    def regroup(self, chooser: Chooser | None) -> None:
        """Give out new gates, because delays are shared or hosts chosen another way. No turn may be under way."""
        self._chooser = chooser
        self._shared_gates.clear()
        self._gates.clear()
        self.unresolved.clear()
        for host in self.hosts.values():
            self.assign_gate(host)
            for queue in host.queues:
                queue.at_gate = False
                self.wake(queue)

    # Lining up

    def wake(self, queue: OriginQueue) -> None:
        """The queue may have work: line it up at its gate, or set a timer."""
        gate = queue.host.gate
        if gate is None or not _wants_turn(queue):
            return
        if not queue.at_gate:
            now, until = self._now(), _rests_until(queue)
            if until > now:
                is_held = (queue.health.held_until > now and not queue.waiting) or until > now + LONG_WAIT
                self.wake_at(queue, until, held=is_held)
                return
            queue.at_gate, queue.timer = True, None
            gate.queues.append(queue)
        self._schedule(gate)

    def wake_at(self, queue: OriginQueue, moment: float, *, held: bool = False) -> None:
        if queue.timer != moment:
            queue.timer = moment
            heapq.heappush(self._holds if held else self._timers, (moment, next(self._order), queue))

    def due(self, gate: Gate) -> float:
        """When the first in line may go through the gate, Retry-After aside. Of two delays the longer is kept."""
        settings, host = self._settings.current, gate.queues[0].host
        due = next_turn(settings, host.pace._replace(not_before=0) if host.pace.not_before else host.pace)
        if gate.last is not host and gate.last and (last := gate.last.pace).last_end:
            ours = last.last_end + delay_for(settings, host.pace).seconds
            due = max(due, ours, next_turn(settings, last._replace(not_before=0)))
        return due

    def _is_open(self, gate: Gate) -> bool:
        """Requests go side by side only between hosts that have no delay."""
        settings = self._settings.current
        if not gate.queues or gate.busy >= settings.per_host:
            return False
        if not gate.busy:
            return True
        host, holder = gate.queues[0].host, gate.holder
        if holder and holder is not host and delay_for(settings, holder.pace).seconds:
            return False
        return not delay_for(settings, host.pace).seconds

    def _schedule(self, gate: Gate) -> None:
        if (gate.due is None or gate.due > self._now()) and self._is_open(gate):
            due = max(self.due(gate), self._now())
            if gate.due is None or due < gate.due:
                gate.due = due
                heapq.heappush(self._gates, (due, next(self._order), gate))

    # Turns

    def next_lease(self, pick: Pick) -> Lease | None:
        """The turn that is due first. It asks a bounded number of queues, so None may mean "ask again"."""
        now = self._now()
        for timers in (self._timers, self._holds):
            while timers and timers[0][0] <= now:
                moment, _, queue = heapq.heappop(timers)
                if queue.timer == moment:
                    queue.timer = None
                    self.wake(queue)
        now = self._now()
        for _ in range(_GATES_AT_ONCE):
            if (gate := self._next_gate(now)) is None:
                break
            lease = self._try_gate(gate, pick, now)
            self._schedule(gate)
            if lease:
                return lease
        return None

    def _next_gate(self, now: float) -> Gate | None:
        while self._gates and self._gates[0][0] <= now:
            due, _, gate = heapq.heappop(self._gates)
            if gate.due == due:
                gate.due = None
                if self._chooser is None:
                    return gate
                if gate.queues:
                    self._chooser.add(gate)
        return self._chooser.pop() if self._chooser else None

    def _try_gate(self, gate: Gate, pick: Pick, now: float) -> Lease | None:
        if not self._is_open(gate) or self.due(gate) > now:
            return None
        queue = gate.queues.pop(0)
        queue.at_gate, host = False, queue.host
        if not _wants_turn(queue) or _rests_until(queue) > now:
            self.wake(queue)
            return None
        if (lease := pick(queue)) is None:
            return None
        gate.busy += 1
        host.turns += 1
        gate.holder = host
        lease.target, lease.gate, lease.started = queue, gate, now
        lease.delay = delay_for(self._settings.current, host.pace).seconds
        self.wake(queue)
        return lease

    def end_turn(self, lease: Lease) -> None:
        gate, queue, lease.gate = lease.gate, lease.target, None
        if gate is None:
            return
        gate.busy -= 1
        if queue.at_gate and max(queue.health.held_until, queue.host.pace.not_before) > self._now():
            gate.queues.remove(queue)  # It waits on a timer instead, so that the gate is not kept for it.
            queue.at_gate = False
        self.wake(queue)
        self._schedule(gate)

    def next_due(self, *, with_holds: bool) -> float | None:
        """When there may next be a turn. None if only an outside event can bring one."""
        if self._chooser is not None and len(self._chooser) > 0:
            return self._now()
        moments = []
        while self._gates:
            due, _, gate = self._gates[0]
            if gate.due == due and gate.queues:
                moments.append(due)
                break
            heapq.heappop(self._gates)
            if gate.due == due:
                gate.due = None
        for timers in (self._timers, self._holds) if with_holds else (self._timers,):
            while timers and timers[0][2].timer != timers[0][0]:
                heapq.heappop(timers)
            if timers:
                moments.append(timers[0][0])
        return min(moments, default=None)


def _wants_turn(queue: OriginQueue) -> bool:
    host = queue.host
    has_own_work = host.counts.queued > 0 and not (queue.suspended or host.leaving)
    return not host.paused and (has_own_work or bool(queue.waiting))


def _rests_until(queue: OriginQueue) -> float:
    """Work that has begun goes on through a rest or a hold. Retry-After stops everything."""
    not_before = queue.host.pace.not_before
    return not_before if queue.waiting else max(not_before, queue.health.held_until, queue.health.rest_until)
