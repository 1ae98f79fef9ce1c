"""Telling when a page in the browser is done."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from pickytui.engine.browser.traffic import Traffic

_CALM = 0.06  # Seconds without a change.
_CALM_A_MEGABYTE = 0.3  # More, while scripts may be compiling.
_CALM_WHEN_EMPTY = 0.5
_SOON = 2.0  # A timer of up to this length is waited for.
_PATIENCE = 2.5  # With a page that stays restless and says nothing new.
_PATIENCE_WHEN_EMPTY = 10.0
_LONGEST_GROWTH = 8.0  # Without a request, as when a ticker adds text for ever.
_EMPTY = 20  # Letters, as in "Loading, please wait".
_SPARSE = 200  # With fewer letters, slow requests and intervals are waited for too.
_POLLS_WHEN_EMPTY = 5


class Look(NamedTuple):
    """What `watch.js` says."""

    is_calm: bool
    busy: float  # Requests that its scripts are waiting for.
    timer: float  # The shortest that is set, in seconds, as is the next.
    interval: float
    letters: float
    own_letters: float  # Outside its header, footer and menus.
    elements: float
    has_match: bool
    placeholder: str = ""  # Such as "Loading…".
    apology: str = ""

    @property
    def is_sparse(self) -> bool:
        return self.own_letters <= _SPARSE


async def _answers(traffic: Traffic, *, is_patient: bool) -> None:
    while traffic.pending and not (traffic.redirect or traffic.failure):
        if not is_patient and traffic.only_slow_ones_are_left():
            return
        traffic.changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(0.5):
                await traffic.changed.wait()


async def settle(traffic: Traffic, look_at: Callable[[float], Awaitable[Look]], *, runs_scripts: bool) -> Look | None:
    """Returns the last look, or None after a redirect. The caller bounds the time."""
    look, is_empty, is_sparse, repeats, letters_at_release = None, False, False, 0, -1.0
    grew_at = asked_at = time.monotonic()
    while True:
        had_requests = traffic.pending > 0
        await _answers(traffic, is_patient=is_sparse)
        if traffic.redirect or traffic.failure:
            return None
        before, count, was_empty = look, traffic.count, is_empty
        calm = _CALM_WHEN_EMPTY if is_empty else _CALM + _CALM_A_MEGABYTE * traffic.script_bytes / 1e6
        if had_requests and not traffic.pending:
            grew_at = asked_at = time.monotonic()
        traffic.script_bytes, look = 0, await look_at(calm)
        now, is_empty = time.monotonic(), runs_scripts and look.own_letters <= _EMPTY
        is_waiting = runs_scripts and bool(look.placeholder)
        is_sparse = runs_scripts and (look.is_sparse or is_waiting)
        if before is None or look.letters > before.letters:
            grew_at = min(now, asked_at + _LONGEST_GROWTH)
        if traffic.count != count or (is_empty and not was_empty) or (is_sparse and traffic.pending):
            continue
        if (is_empty and repeats < _POLLS_WHEN_EMPTY) or not look.has_match:
            if traffic.release(also_repeats=True):
                repeats += 1
                continue
        elif look.letters > letters_at_release and traffic.release(also_repeats=False):
            letters_at_release = look.letters
            continue
        patience = _PATIENCE_WHEN_EMPTY if is_empty or (is_waiting and look.is_sparse) else _PATIENCE
        has_plans = (min(look.timer, look.interval) if is_sparse else look.timer) <= (patience if is_empty else _SOON)
        is_restless = has_plans or not look.is_calm or look.busy > traffic.deferred + traffic.pending
        if is_waiting and not (traffic.lost or is_restless):  # It may be at work in a way that does not show.
            is_restless = True
            await asyncio.sleep(_CALM_WHEN_EMPTY)
        if look.has_match and not (is_restless and now < grew_at + patience):
            return look
