"""When a host may next be asked. The engine acts on this, and the front ends explain with it."""

from email.utils import mktime_tz, parsedate_tz
from enum import Enum
from typing import NamedTuple

from pickytui.config.settings import Settings

LONGEST_BACKOFF = 60.0
LONGEST_RETRY_AFTER = 86_400.0
#: A host told to wait longer than this counts as held, so a headless crawl need not sit it out.
LONG_WAIT = 300.0


class Pace(NamedTuple):
    """All that decides a host's next turn."""

    crawl_delay: float | None = None
    own_delay: float | None = None  # Set by the user for this host.
    strain: float = 0  # Rises with 429s, 503s and timeouts; falls with success.
    last_end: float = 0
    stretch: float = 1  # This wait's jitter, from 1 to 2.
    not_before: float = 0  # From Retry-After.


class Delay(NamedTuple):
    seconds: float
    source: str


class Signal(Enum):
    """What a request showed of the host's load."""

    FINE = "fine"
    UNCLEAR = "unclear"
    STRAINED = "strained"
    STRAINED_AGAIN = "strained again"  # By a URL that failed before, so it may be that URL's fault.
    TOO_FAST = "too fast"


def crawl_delay_floor(settings: Settings, pace: Pace) -> float:
    """The delay that the site itself asks for, as far as it is obeyed."""
    if settings.ignore_robots or pace.crawl_delay is None:
        return 0
    return min(pace.crawl_delay, settings.max_crawl_delay)


def usual_delay(settings: Settings, pace: Pace) -> Delay:
    asked = None if settings.ignore_robots else pace.crawl_delay
    if pace.own_delay is not None:
        delay = Delay(pace.own_delay, "set by you")
    elif asked is None and (settings.fallback_delay or 0) > settings.delay:
        delay = Delay(settings.fallback_delay or 0, "fallback")
    else:
        delay = Delay(settings.delay, "--delay")
    if asked and (floor := crawl_delay_floor(settings, pace)) >= delay.seconds:
        return Delay(floor, "Crawl-delay" if floor == asked else "Crawl-delay capped")
    return delay


def delay_for(settings: Settings, pace: Pace) -> Delay:
    usual = usual_delay(settings, pace)
    if pace.strain < 1.5:  # One bad answer is no pattern.
        return usual
    slowed = max(usual.seconds, 0.25) * 2 ** (pace.strain - 1)
    return Delay(min(slowed, max(LONGEST_BACKOFF, 2 * usual.seconds)), "back-off")


def next_turn(settings: Settings, pace: Pace) -> float:
    wait = delay_for(settings, pace).seconds * (pace.stretch if settings.jitter else 1)
    return max(pace.last_end + wait if pace.last_end else 0, pace.not_before)


def after_request(pace: Pace, signal: Signal, now: float, retry_after: float | None, chance: float) -> Pace:
    """The pace once a request has ended. `chance` is a random number from 0 to 1."""
    strain = pace.strain
    if signal is Signal.FINE:
        strain = max(strain - 0.5, 0)
    elif signal is Signal.STRAINED:
        strain += 1
    elif signal is Signal.STRAINED_AGAIN:
        strain = max(strain, min(strain + 1, 4))
    elif signal is Signal.TOO_FAST:
        strain = max(strain + 1, 2)
    not_before = max(pace.not_before, now + retry_after) if retry_after else pace.not_before
    return Pace(pace.crawl_delay, pace.own_delay, min(strain, 9), now, 1 + chance, not_before)


def retry_wait(attempts: int, chance: float) -> float:
    """How long after its latest failure something is tried again: about 1 s, 2 s, 4 s and so on."""
    return min(2.0 ** min(attempts - 1, 10), LONGEST_BACKOFF) * (1 + chance / 4)


def hold_time(holds: int) -> float:
    """How long a host is left alone the nth time in a row that it is found down."""
    return min(30 * 2.0 ** min(holds - 1, 10), 3600)


def http_date(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return None if parts is None else mktime_tz(parts)
    except (ValueError, OverflowError):
        return None


def parse_retry_after(value: str, date: str, now: float) -> float | None:
    """Seconds to wait. A date is measured against the server's own clock, when it sent one."""
    try:
        seconds = float(value)
    except ValueError:
        if (moment := http_date(value)) is None:
            return None
        seconds = moment - (http_date(date) or now)
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else None
