"""The store's `Writer` in a process of its own, so that commits have another core than the event loop."""

import gc
import math
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from pickytui.errors import LostError, PickyError
from pickytui.store.drivers import import_peewee_alone
from pickytui.util.children import Child, keep_pulse
from pickytui.util.processes import keep_what_is_loaded

if TYPE_CHECKING:
    from pickytui.store.backends.database import Database

_STOP_WAITING = "stop waiting"


class WriterProcess:
    """A process that starts at once, ends with us, and serves one engine after another. `call` is for one thread."""

    def __init__(self) -> None:
        self._sending = threading.Lock()
        self._worked, self._called_at = 0.0, math.inf
        self._start()

    @property
    def busy_for(self) -> float:
        return self._worked + max(time.monotonic() - self._called_at, 0)

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = Child(__name__, theirs, has_pulse=True)
        self._connection = Connection(ours.detach())

    def _send(self, message: object) -> None:
        packed = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._sending:
            self._connection.send_bytes(packed)

    def call(self, method: str, *arguments: object, **options: object) -> tuple[Any, float]:
        """A method of the writer, or `open` with the address, or `close`. Returns its answer and the store's time."""
        self._called_at = time.monotonic()
        try:
            self._send((method, arguments, options))
            answer, now = self._connection.recv()
        except (OSError, EOFError):
            self.close()
            fate = "stopped answering" if self._child.was_overdue else "was killed"
            if self._child.process.returncode > 0:
                raise PickyError("the process that writes the crawl has failed; run the same command again") from None
            self._start()
            raise LostError(f"the process that writes the crawl {fate}") from None
        finally:
            self._worked, self._called_at = self.busy_for, math.inf
        if isinstance(answer, Exception):
            raise answer
        return answer, now

    def stop_waiting(self) -> None:
        """From here on a locked store is an error, also for the call that is under way."""
        with suppress(OSError):
            self._send(_STOP_WAITING)

    def close(self) -> None:
        self._connection.close()
        self._child.end()


def main() -> None:
    connection, calls = Connection(int(sys.argv[1])), queue.SimpleQueue[tuple[str, Any, Any]]()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):  # The engine gets them too, and has a last commit.
        signal.signal(number, signal.SIG_IGN)
    keep_pulse()
    gc.disable()
    import_peewee_alone()
    from pickytui.store.backends.factory import open_database
    from pickytui.store.writer.writer import Writer

    keep_what_is_loaded()
    db: Database | None = None
    is_impatient = threading.Event()

    def listen() -> None:
        """When the engine is gone, a commit that is under way ends with this process, as in any crash."""
        with suppress(OSError, EOFError):
            while True:
                if (message := connection.recv()) != _STOP_WAITING:
                    calls.put(message)
                else:
                    is_impatient.set()
                    if db:
                        db.lock_patience = 0
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    answer: object
    while True:
        method, arguments, options = calls.get()
        try:
            if method == "open":
                db = open_database(*arguments)
                db.lock_patience = 0 if is_impatient.is_set() else math.inf
                writer, answer = Writer(db, engine_pid=os.getppid(), **options), None
            elif method == "close":
                answer = db and db.close()
            else:
                answer = getattr(writer, method)(*arguments, **options)
        except Exception as error:
            answer = error if isinstance(error, PickyError) else RuntimeError(repr(error))
        with suppress(OSError):
            connection.send((answer, db.now() if db else 0))
