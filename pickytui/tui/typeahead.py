"""Keys that come in a burst are handed on one by one, each when the one before has had its effect."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_PATIENCE = 2.0  # No key waits longer.
_CALM_ROUNDS = 3  # A key bubbles up, then the message that it caused does, and then the focus moves.


async def _caught_up(pump: MessagePump) -> None:
    done = asyncio.Event()
    if pump.call_later(done.set):
        while not done.is_set() and pump.is_running:
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), 0.05)


class Typeahead:
    """A screen may have `is_ready`, which is false while it loads its rows or carries out a command."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[tuple[events.Event, float]] = deque()
        self._released: events.Event | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return not self._waiting and self._released is None

    def lets_pass(self, event: events.Event) -> bool:
        """Whether a key may pass now. One that may not is given to the app again in its turn."""
        if event is self._released:
            self._released = None
            return True
        self._waiting.append((event, time.monotonic() + _PATIENCE))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._hand_on())
        return False

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _must_wait(self, event: events.Event) -> bool:
        if not self._app.screen_stack:
            return False
        screen = self._app.screen
        is_leaving = getattr(event, "key", "") == "escape" and screen.focused is not None and not screen.is_modal
        return not (is_leaving or getattr(screen, "is_ready", True))

    async def _hand_on(self) -> None:
        while self._waiting and self._app.screen_stack:
            event, deadline = self._waiting[0]
            while self._must_wait(event) and time.monotonic() < deadline:
                await asyncio.sleep(0.01)
                await self._settled()
            self._released = event
            self._waiting.popleft()
            self._app.post_message(event)
            await self._settled()

    async def _settled(self) -> None:
        app, calm = self._app, 0
        while calm < _CALM_ROUNDS and app.screen_stack:
            screen, focused = app.screen, app.focused
            for pump in focused.ancestors_with_self if focused else (screen, app):
                await _caught_up(pump)
            calm = calm + 1 if app.screen_stack and (app.screen, app.focused) == (screen, focused) else 0
