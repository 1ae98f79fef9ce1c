"""Long work in Python, done in a thread without starving the loop."""

import asyncio
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_USUAL = sys.getswitchinterval()
_running: set[object] = set()


async def aside(work: Callable[[], T]) -> T:
    """The loop gives up the interpreter at every query and socket call, and usually waits 5 ms to get it back."""
    _running.add(work)
    sys.setswitchinterval(0.0002)
    try:
        return await asyncio.to_thread(work)
    finally:
        _running.discard(work)
        if not _running:
            sys.setswitchinterval(_USUAL)
