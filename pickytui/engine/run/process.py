"""Setting up a process whose only job is to run an engine. A library must do none of this to its host."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pickytui.content.pool import ParserPool
from pickytui.util.processes import allow_many_sockets

_SWITCH_INTERVAL = 0.001


def tune_process() -> None:
    allow_many_sockets()
    # The loop gives up the interpreter at every socket call. By default a busy thread then keeps it for 5 ms.
    sys.setswitchinterval(_SWITCH_INTERVAL)


def take_over_process(*, with_hooks: bool, expect_many_pages: bool = False) -> ParserPool:
    """Returns the parsers, the first of which has been starting while aiohttp loaded."""
    parsers = ParserPool(expect_many_pages=expect_many_pages)
    tune_process()
    if "aiohttp" not in sys.modules:
        gc.disable()
        # As it loads, aiohttp reads the system's certificates for a context that only a user's hook could come to use.
        before = os.environ.get("SSL_CERT_FILE")
        if not with_hooks:
            os.environ["SSL_CERT_FILE"] = os.devnull
        import pickytui.engine.engine  # noqa: F401

        os.environ.pop("SSL_CERT_FILE", None)
        if before is not None:
            os.environ["SSL_CERT_FILE"] = before
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        gc.enable()
    return parsers


@contextmanager
def interrupts() -> Iterator[Callable[[], bool]]:
    """Turns Ctrl-C and SIGTERM into a question that can be asked."""
    heard: list[int] = []
    before = {n: signal.signal(n, lambda number, _frame: heard.append(number)) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(heard)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
