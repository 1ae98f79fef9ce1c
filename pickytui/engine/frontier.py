"""Whose turn it is. Gates are handed out in the order that they fall due, and never before."""

import heapq
import itertools
from collections import Counter
from collections.abc import Callable, Iterable

from pickytui.config.settings import Settings
from pickytui.engine.hosts import Gate, Host, Lane, RobotsErrand, Turn
from pickytui.engine.order import Chooser
from pickytui.model.urls import domain_of
from pickytui.model.values import Job
from pickytui.rules.politeness import LONG_WAIT, Pace, delay_for, next_turn
from pickytui.store.backlog import OriginRow

Pick = Callable[[Lane, float], Job | RobotsErrand | None]


class Frontier:
    def __init__(self, settings: Settings, now: Callable[[], float]) -> None:
        self.settings = settings
        self.hosts: dict[int, Host] = {}
        self.lanes: dict[int, Lane] = {}
        self.unplaced: list[Host] = []  # Waiting for their address to be looked up.
        self.pages_by_language: Counter[str] = Counter()
        self.chooser: Chooser | None = None  # Holds the gates that are due, unless the order is breadth-first.
        self.on_forget: Callable[[Lane], None] = lambda _lane: None
        self._now = now
        self._shared: dict[str, Gate] = {}
        self._order = itertools.count()
        self._gates: list[tuple[float, int, Gate]] = []
        self._timers: list[tuple[float, int, Lane]] = []
        self._holds: list[tuple[float, int, Lane]] = []  # Timers that a headless crawl does not wait for.

    def load(self, rows: Iterable[OriginRow]) -> None:
        """Take in hosts and lanes. Of those already here, only what a command can change is taken."""
        loaded = []
        for row in rows:
            host = self.hosts.get(row.host_id) or self._add_host(row)
            host.paused, host.own_limit = row.paused, row.own_limit
            host.queued, host.done, host.retrying = row.queued, row.done, row.retrying
            if host.pace.own_delay != row.own_delay:
                host.pace = host.pace._replace(own_delay=row.own_delay)
            lane = self.lanes.get(row.id)
            if lane is None:
                lane = self.lanes[row.id] = Lane(row.id, row.name, host, row.robots_at, row.crawl_delay, row.mapped)
                host.lanes.append(lane)
                if row.crawl_delay is not None:
                    host.adopt_crawl_delay()
            elif lane.holds and not row.holds:  # Released by the user.
                lane.misses, lane.failing, lane.rest_until = 0, 0, 0
                host.pace = host.pace._replace(strain=0)
            lane.holds, lane.held_until = row.holds, row.held_until if row.holds else 0
            loaded.append(lane)
        for lane in loaded:
            self.wake(lane)

    def _add_host(self, row: OriginRow) -> Host:
        last_end = min(row.last_end, self._now())
        pace = Pace(None, row.own_delay, row.strain, last_end, row.stretch, row.not_before)
        host = self.hosts[row.host_id] = Host(row.host_id, row.host, pace, address=row.address, proxy=row.proxy)
        host.language = row.language
        self.place(host)
        return host

    def forget(self, host: Host) -> None:
        """All that matters of it is in the file."""
        gate, host.gate = host.gate, None
        del self.hosts[host.id]
        for lane in host.lanes:
            del self.lanes[lane.id]
            self.on_forget(lane)
            if gate and lane.listed:
                gate.lanes.remove(lane)
            lane.listed, lane.timer = False, None

    def place(self, host: Host) -> None:
        """Give a host its gate."""
        share = self.settings.share_delay
        if share == "host":
            host.gate = Gate(last=host)
        elif share == "ip" and host.address is None:
            host.gate = None
            self.unplaced.append(host)
        else:
            key = domain_of(host.name) if share == "domain" else host.address or host.name
            gate = host.gate = self._shared.setdefault(key, Gate(last=host))
            if not gate.busy and gate.last and gate.last.pace.last_end < host.pace.last_end:
                gate.last = host

    def regroup(self, chooser: Chooser | None) -> None:
        """Give out new gates, because delays are shared or hosts chosen another way. No turn may be under way."""
        self.chooser = chooser
        self._shared.clear()
        self._gates.clear()
        for host in self.hosts.values():
            self.place(host)
            for lane in host.lanes:
                lane.listed = False
                self.wake(lane)

    def wake(self, lane: Lane) -> None:
        """The lane may have work: line it up at its gate."""
        host, gate = lane.host, lane.host.gate
        if gate is None or host.paused or host.leaving:
            return
        if not lane.listed:
            unmapped = self.settings.sitemaps and not lane.mapped
            if not lane.errands and (lane.awaits_robots or not (host.queued or unmapped)):
                return
            now = self._now()
            held = 0 if lane.errands else lane.held_until
            until = max(host.pace.not_before, held, 0 if lane.errands else lane.rest_until)
            if until > now:
                self.wake_at(lane, until, held=held > now or until > now + LONG_WAIT)
                return
            lane.listed, lane.timer = True, None
            gate.lanes.append(lane)
        self._schedule(gate)

    def wake_at(self, lane: Lane, moment: float, *, held: bool = False) -> None:
        if lane.timer != moment:
            lane.timer = moment
            heapq.heappush(self._holds if held else self._timers, (moment, next(self._order), lane))

    def due(self, gate: Gate, host: Host) -> float:
        """When the host may go through the gate, Retry-After aside. Of two delays the longer is kept."""
        settings, pace = self.settings, host.pace
        due = next_turn(settings, pace._replace(not_before=0) if pace.not_before else pace)
        if gate.last is not host and gate.last and (last := gate.last.pace).last_end:
            ours = last.last_end + delay_for(settings, pace).seconds
            due = max(due, ours, next_turn(settings, last._replace(not_before=0)))
        return due

    def _is_open(self, gate: Gate) -> bool:
        if not gate.lanes or gate.busy >= self.settings.per_host:
            return False
        hosts = {gate.lanes[0].host, gate.last} if gate.busy else ()
        return not any(delay_for(self.settings, host.pace).seconds for host in hosts if host)

    def _schedule(self, gate: Gate) -> None:
        if self._is_open(gate):
            due = max(self.due(gate, gate.lanes[0].host), self._now())
            if gate.due is None or due < gate.due:
                gate.due = due
                heapq.heappush(self._gates, (due, next(self._order), gate))

    def take(self, pick: Pick) -> Turn | None:
        """The turn that is due first. It asks a bounded number of lanes, so None may mean "ask again"."""
        now = self._now()
        for timers in (self._timers, self._holds):
            while timers and timers[0][0] <= now:
                moment, _, lane = heapq.heappop(timers)
                if lane.timer == moment:
                    lane.timer = None
                    self.wake(lane)
        now = self._now()
        for _ in range(200):
            if (gate := self._next_gate(now)) is None:
                break
            turn = self._try_gate(gate, pick, now)
            self._schedule(gate)
            if turn:
                return turn
        return None

    def _next_gate(self, now: float) -> Gate | None:
        while self._gates and self._gates[0][0] <= now:
            due, _, gate = heapq.heappop(self._gates)
            if gate.due == due:
                gate.due = None
                if self.chooser is None:
                    return gate
                if gate.lanes:
                    self.chooser.add(gate)
        return self.chooser.pop() if self.chooser else None

    def _try_gate(self, gate: Gate, pick: Pick, now: float) -> Turn | None:
        if not self._is_open(gate) or self.due(gate, gate.lanes[0].host) > now:
            return None
        lane = gate.lanes.pop(0)
        lane.listed, host = False, lane.host
        resting = not lane.errands and max(lane.rest_until, lane.held_until) > now
        if host.paused or host.leaving or resting or host.pace.not_before > now:
            self.wake(lane)
            return None
        if (work := pick(lane, now)) is None:
            return None
        gate.busy += 1
        host.turns += 1
        gate.last = host
        self.wake(lane)
        return Turn(lane, gate, work, now, delay_for(self.settings, host.pace).seconds)

    def release(self, turn: Turn) -> None:
        gate, lane = turn.gate, turn.lane
        gate.busy -= 1
        if lane.listed and max(lane.held_until, lane.host.pace.not_before) > self._now():
            gate.lanes.remove(lane)  # It waits on a timer instead, so that the gate is not kept for it.
            lane.listed = False
        self.wake(lane)
        self._schedule(gate)

    def next_due(self, *, with_holds: bool) -> float | None:
        """When there may next be something to hand out. None if only an outside event can bring that."""
        if self.chooser:
            return self._now()
        gates = self._gates
        while gates and (gates[0][2].due != gates[0][0] or not gates[0][2].lanes):
            due, _, gate = heapq.heappop(gates)
            gate.due = None if gate.due == due else gate.due
        moments = [gates[0][0]] if gates else []
        for timers in (self._timers, self._holds) if with_holds else (self._timers,):
            while timers and timers[0][2].timer != timers[0][0]:
                heapq.heappop(timers)
            moments += [timers[0][0]] if timers else []
        return min(moments, default=None)
