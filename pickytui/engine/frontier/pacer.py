"""Timing requests: each one starts its host's delay, and what it shows of the host's load may lengthen that."""

import random

from pickytui.engine.context import Context
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Host, Lease, OriginQueue
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.model.batch import HostState
from pickytui.model.values import Attempt
from pickytui.rules.politeness import Signal, after_request

_LATENCIES_KEPT = 30


class Pacer:
    def __init__(self, context: Context, scheduler: Scheduler, in_flight: InFlight) -> None:
        self._settings, self._batch, self._now = context
        self._scheduler, self._in_flight = scheduler, in_flight

    def begin_request(self, lease: Lease) -> None:
        lease.started, lease.sending = self._now(), True

    def end_request(self, lease: Lease, attempt: Attempt | None, signal: Signal, retry_after: float | None) -> None:
        """The host's delay counts from here. `attempt` is None if nothing was sent after all."""
        host, now, lease.sending = lease.target.host, self._now(), False
        if attempt is None:
            return
        if lease.started < host.slowed_at:
            signal = Signal.UNCLEAR  # It set out before the host was last slowed, so it shows nothing new.
        elif signal not in (Signal.FINE, Signal.UNCLEAR):
            host.slowed_at = now
        self.start_delay(lease, signal, retry_after)
        if attempt.status:
            latest = host.latencies.split()[1 - _LATENCIES_KEPT :]
            host.latencies = " ".join([*latest, f"{attempt.seconds * 1000:.0f}"])
        self._batch.attempts.append(attempt)

    def start_delay(self, lease: Lease, signal: Signal, retry_after: float | None) -> None:
        host = lease.target.host
        host.pace = after_request(host.pace, signal, self._now(), retry_after, random.random())
        if lease.gate:
            lease.gate.last = host
        self._in_flight.unsaved_hosts.add(host)

    def set_crawl_delay(self, queue: OriginQueue, crawl_delay: float | None) -> bool:
        """Returns whether that is a change."""
        if crawl_delay == queue.robots.crawl_delay:
            return False
        queue.robots.crawl_delay = crawl_delay
        queue.host.adopt_crawl_delay()
        self._batch.update_origin(queue.id, crawl_delay=crawl_delay)
        self._in_flight.unsaved_hosts.add(queue.host)
        return True

    def state_of(self, host: Host) -> HostState:
        pace, gate = host.pace, host.gate
        is_shared = self._settings.current.share_delay != "host"
        shared_due = self._scheduler.due(gate) if is_shared and gate and gate.queues else 0
        timing = (pace.crawl_delay, pace.strain, pace.last_end, pace.stretch, pace.not_before, shared_due)
        return HostState(*timing, host.address, host.proxy, host.language, host.latencies or None, host.id)
