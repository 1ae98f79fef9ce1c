"""Time that reads like the wall clock, since it is stored, but does not jump with it."""

import time
from collections.abc import Callable

from pickytui.model.values import CLOCK_SLACK
from pickytui.util.processes import uptime

_SLEW = 0.00002  # Each time, so that workers whose clocks run apart stay with the database's.


class Clock:
    def __init__(self, wall: Callable[[], float]) -> None:
        self._wall, self._offset, self._booted_at = wall, wall() - time.monotonic(), wall() - uptime()

    def now(self) -> float:
        return time.monotonic() + self._offset

    def uptime(self) -> float:
        return uptime()

    def was_set(self) -> bool:
        """Whether the wall clock has jumped without that time having passed."""
        return abs(self._wall() - uptime() - self._booted_at) > CLOCK_SLACK

    def catch_up(self) -> bool:
        """Rejoin the wall clock after the machine has slept. Returns whether it had to."""
        if self.was_set():
            return False
        drift, self._booted_at = self._wall() - self.now(), self._wall() - uptime()
        self._offset += drift if abs(drift) > CLOCK_SLACK else max(min(drift, _SLEW), -_SLEW)
        return abs(drift) > CLOCK_SLACK
