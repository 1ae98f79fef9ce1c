"""Printing while work goes on: results on stdout, and a progress line that stays below them on stderr."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pickytui.util.units import progress_bar

_CLEAR = "\r\x1b[K"
_BACKLOG = 50
_PLAIN_EVERY = 10.0


class ProgressLine:
    """Redrawn in place on a terminal; in a log, printed now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._shown = self._printed = ""
        self._printed_at = time.monotonic()

    def show(self, line: str) -> None:
        if self._live:
            self._shown = line[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
            say(_CLEAR + self._shown, end="")
        elif time.monotonic() - self._printed_at > _PLAIN_EVERY and line != self._printed:
            self._printed, self._printed_at = line, time.monotonic()
            say(line)

    def around(self, write: Callable[[], object]) -> None:
        shown = self._shown
        self.clear()
        write()
        if shown:
            self.show(shown)

    def clear(self) -> None:
        if self._shown:
            self._shown = ""
            say(_CLEAR, end="")


def say(text: str, end: str = "\n") -> None:
    """Print on stderr, unless nobody reads it any more."""
    with suppress(OSError):
        print(text, end=end, file=sys.stderr, flush=True)


@contextmanager
def progress_line(to_file: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Progress for work that turns out to be long. It gives way when results come to the same terminal."""
    line, next_at = ProgressLine(), time.monotonic() + 0.4

    def show(label: str, done: int, total: int) -> None:
        nonlocal next_at
        if time.monotonic() > next_at:
            next_at = time.monotonic() + 0.15
            if to_file or not sys.stdout.isatty() or label in ("indexing", "ranking"):
                line.show(
                    f"{label} {progress_bar(done, total)} {100 * done // total}%" if total else f"{label} {done:,}"
                )
        if total and done >= total:
            line.clear()

    try:
        yield show
    finally:
        line.clear()


class Printer:
    """Prints from a thread, so that a slow reader of stdout slows the crawl but times no request out."""

    def __init__(self, on_failure: Callable[[], object]) -> None:
        self.failure: OSError | None = None
        self._on_failure = on_failure
        self._line = ProgressLine()
        self._work: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        while work := self._work.get():
            try:
                work()
            except OSError as error:
                if self.failure is None:
                    self.failure = error
                    self._on_failure()
        self._line.clear()

    def is_ready(self) -> bool:
        return self._work.qsize() < _BACKLOG

    def out(self, text: str) -> None:
        def write() -> None:
            # Past the buffer of sys.stdout, whose lock would hold up an exit while the pipe is full.
            data = memoryview(text.encode())
            while data:
                data = data[os.write(sys.stdout.fileno(), data) :]

        self._work.put(lambda: self._line.around(write) if sys.stdout.isatty() else write())

    def log(self, text: str) -> None:
        self._work.put(lambda: self._line.around(lambda: say(text)))

    def progress(self, line: str) -> None:
        if self._work.empty():
            self._work.put(lambda: self._line.show(line))

    def finish(self, timeout: float | None) -> None:
        self._work.put(None)
        self._thread.join(timeout)
