"""Time that reads like the wall clock, since it is stored, but does not jump with it."""

import time


class Clock:
    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        return time.monotonic() + self._offset

    def catch_up(self) -> bool:
        """Rejoin the wall clock after a suspend or a reset. Returns whether it had to."""
        drift = time.time() - self.now()
        if abs(drift) > 2:
            self._offset += drift
        return abs(drift) > 2
