"""What a host is doing, or else what keeps it from that and until when."""

from enum import StrEnum
from typing import NamedTuple

from pickytui.config.settings import SETTINGS
from pickytui.model.reasons import BROKEN_OFF, UNREACHED, UNVERIFIED, Cause, Reason, Stage, status_cause
from pickytui.model.urls import host_of, port_of
from pickytui.rules.politeness import LONG_WAIT, Delay, delay_for, next_turn
from pickytui.rules.retries import TURNED_AWAY
from pickytui.store.queries.rows import HostRow, Status
from pickytui.util.text import plural
from pickytui.util.units import show_clock, show_countdown, show_seconds

_SLOW_ANSWER = 5  # Seconds.
_MANY_REFUSALS = 10


class Condition(StrEnum):
    """The words for how a host or a whole crawl stands."""

    RUNNING = "running"  # Of a crawl.
    FETCHING = "fetching"  # Of a host.
    WAITING = "waiting"
    WATCHING = "watching"
    PAUSED = "paused"
    STOPPED = "stopped"
    DOWN = "down"
    REFUSED = "refused by robots.txt"
    TURNED_AWAY = "turned away"
    LOGGED_OUT = "logged out"
    AT_LIMIT = "at a limit"
    FAILED = "failed"
    DROPPED = "dropped"
    FINISHED = "finished"


#: A host with URLs queued is held in one of these.
HELD = (Condition.DOWN, Condition.TURNED_AWAY, Condition.LOGGED_OUT)
#: The site, or the way to it, keeps the crawl from its pages.
TROUBLES = (*HELD, Condition.REFUSED, Condition.FAILED)


class Activity(NamedTuple):
    state: Condition
    words: str
    delay: Delay
    until: float | None = None
    since: float = 0  # When the wait began.
    is_routine: bool = False  # It is at work, or keeps its usual delay.

    def sentence(self, now: float) -> str:
        if self.until is None or self.until <= now:
            return self.words
        return f"{self.words}, until {show_clock(self.until)} (in {show_countdown(self.until - now)})"


def outcome_words(reason: str, status: int) -> str:
    return str(status_cause(status) if reason in ("", Reason.STATUS) else Cause(Reason(reason)))


def setback_condition(reason: Reason, status: int) -> Condition:
    """How a host stands whose URLs end for this reason."""
    if reason is Reason.ROBOTS:
        return Condition.REFUSED
    if reason is Reason.LOGIN or status == 401:
        return Condition.LOGGED_OUT
    if reason in UNVERIFIED or status in TURNED_AWAY:
        return Condition.TURNED_AWAY
    is_down = reason in UNREACHED | BROKEN_OFF or reason.stage is Stage.REVISIT or status >= 500
    return Condition.DOWN if is_down else Condition.FAILED


def _setback(host: HostRow, delay: Delay) -> Activity | None:
    """For a host that gave no page, or that turns most URLs away."""
    gave_nothing = host.served <= 0 and not host.queued
    is_shut = host.turned_away >= _MANY_REFUSALS and host.turned_away > host.served
    if host.setback is None or not (gave_nothing or is_shut):
        return None
    reason, status = Reason(host.setback), host.setback_status or 0
    state = setback_condition(reason, status)
    if state is Condition.REFUSED and gave_nothing:
        return Activity(
            state, "it allows no page of those found" if host.fetched else "it allows no page that was asked for", delay
        )
    if gave_nothing:
        return Activity(state, outcome_words(reason, status), delay)
    cause = f"{outcome_words(reason, status)}, " if state in (Condition.TURNED_AWAY, Condition.LOGGED_OUT) else ""
    counts = f"{host.turned_away:,} of {plural(host.turned_away + max(host.served, 0), 'URL')} withheld"
    return Activity(state if cause else Condition.TURNED_AWAY, cause + counts, delay)


def _trouble_condition(reason: str | None) -> Condition:
    if reason == Reason.ROBOTS:  # Its robots.txt redirects to a host that is paused.
        return Condition.WAITING
    if reason == Reason.LOGIN:
        return Condition.LOGGED_OUT
    return Condition.TURNED_AWAY if reason in UNVERIFIED else Condition.DOWN


def _held_back(host: HostRow, status: Status, now: float, delay: Delay) -> Activity | None:
    """For a host with URLs queued that a limit, its server or an outage keeps from them."""
    turn = next_turn(status.settings, host.pace)
    if host.is_full(status.settings):
        return Activity(Condition.AT_LIMIT, f"it may have {plural(host.limit(status.settings) or 0, 'page')}", delay)
    if host.not_before > now and host.not_before >= turn:
        asked = Delay(host.not_before - host.last_end, "Retry-After")
        state = Condition.TURNED_AWAY if host.not_before > now + LONG_WAIT else Condition.WAITING
        return Activity(state, "the server asked for a pause with Retry-After", asked, turn, host.last_end)
    # One origin can be in trouble while another of the same host is being crawled.
    if host.trouble and not (status.alive and host.served > 0 and host.holds and turn > max(now, host.held_until or 0)):
        state = _trouble_condition(host.trouble_reason)
        until = max(host.held_until or 0, turn) if status.alive and state is not Condition.LOGGED_OUT else None
        port = port_of(host.trouble_origin or "")
        return Activity(state, f"port {port}: {host.trouble}" if port else host.trouble, delay, until, host.last_end)
    return None


def _in_its_turn(host: HostRow, status: Status, now: float, delay: Delay) -> Activity:
    settings = status.settings
    turn, waiting = next_turn(settings, host.pace), Condition.WAITING
    if host.name in status.active_hosts:
        took = now - max(started for url, started in status.active.items() if host_of(url) == host.name)
        if took > _SLOW_ANSWER:
            return Activity(waiting, f"an answer has taken {show_seconds(round(took))} so far", delay)
        return Activity(Condition.FETCHING, "a request is under way", delay, is_routine=True)
    if host.retrying == host.queued and (host.retry_at or 0) > max(turn, now):
        return Activity(waiting, "a failed URL is to be tried again", delay, host.retry_at, host.last_end)
    if host.shared_due > max(turn, now):
        group = "domain" if settings.share_delay == "domain" else f"address, {host.address}"
        return Activity(waiting, f"shares its delay with its {group}", delay, host.shared_due, host.last_end, True)
    if turn > now:
        words = f"keeps a delay of {show_seconds(delay.seconds)} ({delay.source}){', with jitter' * settings.jitter}"
        return Activity(waiting, words, delay, turn, host.last_end, delay.source != "back-off")
    is_crowded = len(status.active) >= min(settings.concurrency, 200)
    words = f"due, and waits for one of {plural(settings.concurrency, 'slot')}" if is_crowded else "due now"
    return Activity(waiting, words, delay, is_routine=True)


def activity_of(host: HostRow, status: Status, now: float) -> Activity:
    delay = delay_for(status.settings, host.pace)
    if host.dropped:
        return Activity(Condition.DROPPED, "you dropped it, so its URLs are skipped", delay)
    if host.paused:
        return Activity(Condition.PAUSED, "you paused it", delay)
    if found := (host.queued and _held_back(host, status, now, delay)) or _setback(host, delay):
        return found
    if not host.queued and host.next_visit and status.settings.watch and status.state == "running":
        return Activity(Condition.WATCHING, "waits for its next visit", delay, host.next_visit, host.last_end, True)
    if not host.queued:
        return Activity(Condition.FINISHED, "nothing is queued for it", delay, is_routine=True)
    if limit := limit_reached(status):
        return Activity(Condition.AT_LIMIT, f"the crawl has reached {limit_words(status, limit)}", delay)
    if not status.alive:
        return Activity(Condition.STOPPED, "it waits for the crawl to be started", delay)
    if status.paused and host.name not in status.active_hosts:
        return Activity(Condition.PAUSED, "it waits for the crawl to be resumed", delay)
    return _in_its_turn(host, status, now, delay)


def limit_reached(status: Status) -> str | None:
    """The name of the setting that limits the whole crawl, if that has been reached."""
    used = {"max_pages": status.done, "max_bytes": status.bytes, "max_time": status.elapsed}
    limits = ((name, getattr(status.settings, name)) for name in used)
    return next((name for name, limit in limits if limit is not None and used[name] >= limit), None)


def limit_words(status: Status, name: str) -> str:
    return f"{SETTINGS[name].flag} {SETTINGS[name].show(getattr(status.settings, name))}"
