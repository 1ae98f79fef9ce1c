"""The limits on pages, bytes, time and concurrency. Work in flight counts, so none is passed by concurrency."""

from collections.abc import Callable

from pickytui.config.settings import SettingsHolder
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.queues import Host
from pickytui.model.queue import Counts
from pickytui.util.processes import descriptor_share
from pickytui.util.units import show_bytes

_LONGEST_STEP = 1.0


class Stopwatch:
    """Call `set` a few times a second. A longer gap means that the process was suspended, and does not count."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._before = now, 0.0
        self._since: float | None = None
        self.rest = 0.0  # How much longer the next gap may be.

    @property
    def elapsed(self) -> float:
        return (
            self._before
            if self._since is None
            else self._before + min(self._now() - self._since, _LONGEST_STEP + self.rest)
        )

    def set(self, elapsed: float, *, running: bool) -> None:
        self._before, self._since = elapsed, self._now() if running else None


class Limits:
    def __init__(self, settings: SettingsHolder, in_flight: InFlight, now: Callable[[], float]) -> None:
        self._settings, self._in_flight = settings, in_flight
        self._descriptors = descriptor_share()
        self.totals = Counts()  # As of the latest commit.
        self.stopwatch = Stopwatch(now)
        self.page_allowance: int | None = None  # Of new pages in flight, where other workers share the limit.

    def _host_limit(self, host: Host) -> int | None:
        return self._settings.current.max_pages_per_host if host.own_limit is None else host.own_limit

    def is_full(self, host: Host) -> bool:
        return (limit := self._host_limit(host)) is not None and host.counts.done >= limit

    def allows_page(self, host: Host, *, retry: bool) -> bool:
        """A URL that awaits a retry keeps its place, so the pages requested are the pages counted."""
        in_flight = self._in_flight.count(retry=retry)
        if not retry and self.page_allowance is not None and in_flight >= self.page_allowance:
            return False
        return _has_room(self._settings.current.max_pages, self.totals, in_flight, retry) and _has_room(
            self._host_limit(host), host.counts, self._in_flight.count(host, retry=retry), retry
        )

    def allows_rendering(self, host: Host) -> bool:
        """A host whose pages need the browser gets only a little ahead of it. Other hosts are not held up."""
        settings, rendering = self._settings.current, self._in_flight.rendering
        if not rendering or not (host.renders or settings.render_on(host.name) == "always"):
            return True
        return len(rendering) < 10 * settings.tabs and sum(one.queue.host is host for one in rendering) <= settings.tabs

    def allows_bytes(self) -> bool:
        """Near the byte limit pages go one at a time, so only the page that reaches it can pass it."""
        settings = self._settings.current
        if settings.max_bytes is None:
            return True
        return self.totals.bytes + self._in_flight.count_started() * settings.largest_page < settings.max_bytes

    def slots(self) -> int:
        """An order can only choose while hosts compete, so under a small page limit few are served at once."""
        settings = self._settings.current
        most = min(settings.concurrency, self._descriptors)
        if not settings.chooses_hosts or settings.max_pages is None:
            return most
        return min(most, max(settings.max_pages // 50, 1))

    def reached(self, *, of_pages: bool = True) -> str | None:
        """The flag and value of a limit that ends the whole crawl."""
        settings = self._settings.current
        if of_pages and settings.max_pages is not None and self.totals.done >= settings.max_pages:
            return f"--max-pages {settings.max_pages}"
        if settings.max_bytes is not None and self.totals.bytes >= settings.max_bytes:
            return f"--max-bytes {show_bytes(settings.max_bytes)}"
        if settings.max_time is not None and self.stopwatch.elapsed >= settings.max_time:
            return f"--max-time {settings.max_time:g}s"
        return None


def _has_room(limit: int | None, counts: Counts, in_flight: int, retry: bool) -> bool:
    taken = counts.done if retry else counts.done + counts.retrying
    return limit is None or taken + in_flight < limit
