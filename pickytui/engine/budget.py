"""The page and byte limits. Each request reserves its share first, so none is passed by concurrency."""

from pickytui.config.settings import Settings
from pickytui.engine.hosts import Host
from pickytui.model.values import Job
from pickytui.store.backlog import Counts
from pickytui.util.units import show_bytes


class Budget:
    def __init__(self, settings: Settings, totals: Counts) -> None:
        self.settings, self.totals = settings, totals
        self.fresh_out = self.retries_out = 0
        self.allowance: int | None = None  # Of new pages under way, where other workers share the limit.

    @property
    def is_limited(self) -> bool:
        return self.settings.max_pages is not None or self.allowance is not None

    def host_limit(self, host: Host) -> int | None:
        return self.settings.max_pages_per_host if host.own_limit is None else host.own_limit

    def is_full(self, host: Host) -> bool:
        return (most := self.host_limit(host)) is not None and host.done >= most

    def allows(self, host: Host, *, retry: bool) -> bool:
        """A URL that awaits a retry keeps its place, so the pages requested are the pages counted."""
        most, host_most, totals = self.settings.max_pages, self.host_limit(host), self.totals
        if retry:
            used, host_used = totals.done + self.retries_out, host.done + host.retries_out
        elif self.allowance is not None and self.fresh_out >= self.allowance:
            return False
        else:
            used = totals.done + totals.retrying + self.fresh_out
            host_used = host.done + host.retrying + host.fresh_out
        return (most is None or used < most) and (host_most is None or host_used < host_most)

    def has_bytes(self) -> bool:
        """Near the byte limit pages go one at a time, so only the page that reaches it can pass it."""
        most = self.settings.max_bytes
        reserved = (self.fresh_out + self.retries_out) * self.settings.max_size
        return most is None or self.totals.bytes + reserved < most

    def slots(self) -> int:
        """An order can only choose while hosts compete, so under a small page limit few are served at once."""
        settings = self.settings
        if settings.order == "breadth" or settings.max_pages is None:
            return settings.concurrency
        return min(settings.concurrency, max(settings.max_pages // 50, 1))

    def reserve(self, host: Host, job: Job, count: int = 1) -> None:
        if job.attempts:
            self.retries_out += count
            host.retries_out += count
        else:
            self.fresh_out += count
            host.fresh_out += count

    def reached(self, elapsed: float) -> str | None:
        """The flag and value of a limit that ends the whole crawl."""
        settings = self.settings
        if settings.max_pages is not None and self.totals.done >= settings.max_pages:
            return f"--max-pages {settings.max_pages}"
        if settings.max_bytes is not None and self.totals.bytes >= settings.max_bytes:
            return f"--max-bytes {show_bytes(settings.max_bytes)}"
        if settings.max_time is not None and elapsed >= settings.max_time:
            return f"--max-time {settings.max_time:g}s"
        return None
