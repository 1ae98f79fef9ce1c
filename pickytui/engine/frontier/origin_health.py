"""What is known of whether one origin is up. `health.py` draws the consequences."""

from dataclasses import dataclass

from pickytui.model.urls import split
from pickytui.model.values import Result
from pickytui.rules.retries import MANY_QUEUED, NEVER_WORKS, has_retry_left

_SUSPICIOUS = 3  # Failures in a row. For a probe, each good one doubles this, up to four times.
# Where no page is known to work, three more URLs are tried from these places in the queue. Broken URLs
# come in runs; a host is taken to be down only if those fail too.
_SAMPLES = (1.0, 0.5, 0.25)
_MANY_REFUSALS = 8  # Answers of 403 in a row. A good probe doubles this too.
_WITNESSES = 2  # One page that worked may break like any other.


def _is_home(url: str) -> bool:
    """A cache may go on serving the home page of a site that is down, so that is the weakest witness."""
    return split(url)[1] == "/"


@dataclass(slots=True)
class OriginHealth:
    good_urls: tuple[str, ...] = ()  # The latest that were served, the best witness first.
    is_private: bool = False  # They came from a private address.
    misses: int = 0  # Tries in a row that reached nothing.
    failing: int = 0  # Distinct URLs that have failed one after another.
    failed: tuple[int, ...] = ()  # The ids of all that have failed since a page was last served.
    refused: tuple[int, ...] = ()  # The ids of those that got 403 since a page or a probe was last served.
    troubled_at: float = 0
    has_answered: bool = False  # In this run.
    unprobed: int = 0  # Failures since a page or a probe was last served.
    good_probes: int = 0  # Since it was last held.
    rest_until: float = 0  # After a miss.
    holds: int = 0  # Times in a row that it was found down.
    held_until: float = 0
    needs_user: bool = False  # It is held for something that only the user can mend.

    @property
    def sample_position(self) -> float | None:
        """Where in the queue to take the next URL from, if not at its front."""
        extra = self.failing - _SUSPICIOUS
        return _SAMPLES[extra % len(_SAMPLES)] if extra >= 0 else None

    @property
    def has_failed_everywhere(self) -> bool:
        return self.failing >= _SUSPICIOUS + len(_SAMPLES)

    def add_witness(self, url: str) -> bool:
        """Returns whether to store the witnesses. The store gets the first few, and so is not written to for each."""
        stored, self.has_answered, self.refused = self.good_urls, True, ()
        if url in stored:
            return False
        self.good_urls = tuple(sorted((url, *stored), key=_is_home))[:_WITNESSES]
        return len(stored) < _WITNESSES or any(map(_is_home, stored))

    def has_witness_for(self, result: Result) -> bool:
        return any(url != result.job.url and (result.status == 500 or not _is_home(url)) for url in self.good_urls)

    def probes_for(self, result: Result, retries: int, queued: int) -> list[str]:
        """What to ask for, until one works, before a server's failure is settled."""
        is_suspicious = self.holds > 0 or self.unprobed + 1 >= _SUSPICIOUS << min(self.good_probes, 4)
        # A 500 can wait for a later probe to bring it back, unless the crawl may end before that.
        cannot_wait = not has_retry_left(result, retries) and (result.status != 500 or queued < MANY_QUEUED)
        if result.status in NEVER_WORKS or not (cannot_wait or (is_suspicious and result.status != 429)):
            return []
        others = [url for url in self.good_urls if url not in (result.job.url, result.job.fetch_as)]
        # The home page overrules another witness only after a hold.
        return others[:1] + [url for url in others[1:] if self.holds or not _is_home(url)]

    def probe_for_refusal(self) -> str | None:
        """What to ask for, to tell pages that are closed to all from a site that has shut us out."""
        is_suspicious = self.holds > 0 or len(self.refused) + 1 >= _MANY_REFUSALS << min(self.good_probes, 4)
        return self.good_urls[0] if is_suspicious and self.good_urls else None

    def recover(self) -> None:
        self.misses = self.failing = self.holds = self.unprobed = 0
        self.failed, self.held_until = (), 0

    def release(self) -> None:
        self.misses, self.failing, self.rest_until, self.needs_user = 0, 0, 0, False
