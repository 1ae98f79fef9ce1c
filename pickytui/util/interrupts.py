"""Ctrl-C and its like. The first asks the program to end, and the second makes sure of it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_LAST_MOMENT = 2.0  # For a last commit, and for clearing half-written files away.
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Handler:
    def __init__(self) -> None:
        self.listener: Callable[[], object] | None = None
        self.owns_process = self._has_heard = False

    def __call__(self, number: int, _frame: object) -> None:
        if self._has_heard and self.owns_process and number != signal.SIGHUP:  # A closing terminal may send two.
            from pickytui.util.children import exit_within

            exit_within(_LAST_MOMENT, 130 if number == signal.SIGINT else 128 + number)
        self._has_heard = True
        if self.listener is None:
            raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
        self.listener()


_handler = _Handler()


def _install(*, even_if_ignored: tuple[int, ...] = ()) -> dict[int, Any]:
    """A signal that is ignored, as under nohup, stays so. Returns the handlers that were there."""
    wanted = (number for number in _SIGNALS if number in even_if_ignored or signal.getsignal(number) != signal.SIG_IGN)
    return {number: signal.signal(number, _handler) for number in wanted}


def take_over_interrupts() -> None:
    """For a process that is pickytui's own. Each signal then raises, so that half-written files are cleared away."""
    _handler.owns_process = True
    _install()


@contextmanager
def on_interrupt(listener: Callable[[], object]) -> Iterator[None]:
    """Within this block a signal calls the listener instead of raising."""
    _handler.listener, before = listener, _install(even_if_ignored=(signal.SIGINT, signal.SIGTERM))
    try:
        yield
    finally:
        _handler.listener = None
        for number, handler in before.items():
            signal.signal(number, handler)
