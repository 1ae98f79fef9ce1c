"""The one supervisor of this program's child processes.

It kills a child that is overdue by the clock. Whoever gave that child work then finds it dead, as after any crash,
starts another and hands the work on.
"""

import os
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

from pickytui.util.processes import python_command

_TICK = 0.5
_PULSE_EVERY, _SILENT_FOR = 1.0, 10.0
_ENDING_TAKES = 2.0
_PULSE_VARIABLE = "PICKYTUI_PULSE"


class Watched(ABC):
    """A process under the supervisor, until `release`."""

    def __init__(self) -> None:
        self.was_overdue = False
        self._deadline: float | None = None
        _supervisor.add(self)

    def expect(self, seconds: float | None) -> None:
        """The process is killed unless this is called again within that time. None stops the clock."""
        self._deadline = None if seconds is None else _supervisor.now + seconds

    def check(self) -> None:
        if (deadline := self._deadline) is not None and _supervisor.now > deadline:
            self.was_overdue = True
            self.kill()

    @abstractmethod
    def kill(self) -> None:
        """Any thread may call this."""

    def release(self) -> None:
        _supervisor.discard(self)


class Child(Watched):
    """One of our modules in a process of its own. With `has_pulse` its `main` calls `keep_pulse`, and it is overdue
    when that stops, however long its work takes.
    """

    def __init__(
        self,
        module: str,
        channel: socket.socket | None = None,
        *,
        has_pulse: bool = False,
        is_quiet: bool = False,
        variables: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._pulse: socket.socket | None = None
        theirs = None
        if has_pulse:
            self._pulse, theirs = socket.socketpair()
        # In a group of its own, Ctrl-C does not reach it. A session of its own would have Linux give it an equal
        # share of the processor, however nice it is.
        self.process = subprocess.Popen(
            python_command(module, *([str(channel.fileno())] if channel else [])),
            env=os.environ | dict(variables) | ({_PULSE_VARIABLE: str(theirs.fileno())} if theirs else {}),
            pass_fds=[end.fileno() for end in (channel, theirs) if end],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if is_quiet else None,
            process_group=0,
        )
        super().__init__()
        if theirs:
            theirs.close()
            self.expect(2 * _SILENT_FOR)

    def check(self) -> None:
        with suppress(OSError):
            if self._pulse and self._pulse.recv(4096, socket.MSG_DONTWAIT):
                self.expect(_SILENT_FOR)
        super().check()

    def kill(self) -> None:
        self.process.kill()

    def end(self, *, at_once: bool = False) -> int:
        """Returns its exit code. Unless `at_once`, it gets a moment to end by itself."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0 if at_once else _ENDING_TAKES)
        self.kill()
        self.release()
        if self._pulse:
            self._pulse.close()
        return self.process.wait()


def keep_pulse() -> None:
    """For a child that was started `has_pulse`. It also ends when its parent has."""

    def beat(descriptor: int) -> None:
        with suppress(OSError):
            while os.write(descriptor, b"."):
                time.sleep(_PULSE_EVERY)
        os._exit(0)

    threading.Thread(target=beat, args=[int(os.environ.pop(_PULSE_VARIABLE))], daemon=True).start()


class _Supervisor:
    def __init__(self) -> None:
        self.now = 0.0  # It counts ticks, so it stands while this process is suspended.
        self._watched: set[Watched] = set()
        self._lock, self._thread = threading.RLock(), threading.Thread()

    def add(self, child: Watched) -> None:
        with self._lock:
            self._watched.add(child)
            if not self._thread.is_alive():
                self._thread = threading.Thread(target=self._watch, name="pickytui supervisor", daemon=True)
                self._thread.start()

    def discard(self, child: Watched) -> None:
        self._watched.discard(child)

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK)
            self.now += _TICK
            for child in self._watched.copy():
                child.check()

    def kill_all(self) -> None:
        for child in self._watched.copy():
            child.kill()


_supervisor = _Supervisor()


def exit_within(seconds: float, code: int) -> None:
    """If this program is still there then, whatever it waits for, it ends with all its children."""

    def leave() -> None:
        _supervisor.kill_all()
        os._exit(code)

    timer = threading.Timer(seconds, leave)
    timer.daemon = True
    timer.start()
