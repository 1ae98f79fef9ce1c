"""Time that reads like the wall clock, since it is stored, but does not jump with it."""

import time
from collections.abc import Callable

from pickytui.util.processes import uptime

_SLEW = 0.00002  # Each time, so that workers whose clocks run apart stay with the database's.


class Clock:
    def __init__(self, wall: Callable[[], float]) -> None:
        self._wall, self._offset = wall, wall() - time.monotonic()

    def now(self) -> float:
        return time.monotonic() + self._offset

    def uptime(self) -> float:
        return uptime()

    def catch_up(self) -> bool:
        """Rejoin the wall clock after a suspend or a reset. Returns whether it had to."""
        drift = self._wall() - self.now()
        self._offset += drift if abs(drift) > 2 else max(min(drift, _SLEW), -_SLEW)
        return abs(drift) > 2
