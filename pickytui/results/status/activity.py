"""What a host is doing, or else what it waits for and until when."""

from typing import NamedTuple

from pickytui.rules.politeness import LONG_WAIT, Delay, delay_for, next_turn
from pickytui.store.queries.rows import HostRow, Status
from pickytui.util.text import plural
from pickytui.util.units import show_clock, show_countdown, show_seconds


class Activity(NamedTuple):
    state: str
    words: str
    delay: Delay
    until: float | None = None
    since: float = 0  # When the wait began.

    def sentence(self, now: float) -> str:
        if self.until is None or self.until <= now:
            return self.words
        return f"{self.words}, until {show_clock(self.until)} (in {show_countdown(self.until - now)})"


def activity_of(host: HostRow, status: Status, now: float) -> Activity:
    settings, pace = status.settings, host.pace
    delay, limit = delay_for(settings, pace), host.limit(settings)
    if host.dropped:
        return Activity("dropped", "dropped by you, so its URLs are skipped", delay)
    if host.name in status.active_hosts:
        return Activity("fetching", "a request is under way", delay)
    if host.paused:
        return Activity("paused", "paused by you, until you resume it", delay)
    if not host.queued and host.next_visit and settings.watch and status.state == "running":
        return Activity("watching", "waits for its next visit", delay, host.next_visit, host.last_end)
    if not host.queued:
        return Activity("done", "nothing is queued for it", delay)
    if limit is not None and host.done >= limit:
        return Activity("limit", f"at its limit of {plural(limit, 'page')}, until you raise that", delay)
    turn = next_turn(settings, pace)
    if host.not_before > now and host.not_before >= turn:
        state = "held" if host.not_before > now + LONG_WAIT else "backoff"
        asked = Delay(host.not_before - host.last_end, "Retry-After")
        return Activity(state, "the server asked for a pause with Retry-After", asked, turn, host.last_end)
    # One origin can be in trouble while another of the same host is being crawled.
    if host.trouble and not (status.alive and turn > now and turn > (host.held_until or 0)):
        until = max(host.held_until or 0, turn) if status.alive else None
        return Activity("held" if host.holds else "retrying", host.trouble, delay, until, host.last_end)
    if not status.alive:
        return Activity("stopped", "waits for the crawl to be started again", delay)
    if status.paused:
        return Activity("paused", "waits for the crawl to be resumed", delay)
    if host.retrying == host.queued and (host.retry_at or 0) > max(turn, now):
        return Activity("retrying", "waits to try a failed URL again", delay, host.retry_at, host.last_end)
    if host.shared_due > max(turn, now):
        group = "domain" if settings.share_delay == "domain" else f"address, {host.address}"
        return Activity("waiting", f"shares its delay with its {group}", delay, host.shared_due, host.last_end)
    if turn > now:
        state = "backoff" if delay.source == "back-off" else "waiting"
        words = f"keeps a delay of {show_seconds(delay.seconds)} ({delay.source})"
        return Activity(state, words + (", with jitter" if settings.jitter else ""), delay, turn, host.last_end)
    if len(status.active) >= min(settings.concurrency, 200):
        return Activity("ready", f"due, and waits for one of {plural(settings.concurrency, 'slot')}", delay)
    return Activity("ready", "due now", delay)
