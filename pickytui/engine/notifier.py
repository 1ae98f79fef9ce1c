"""Telling of changes: the engine's caller, the receiver of --notify, and the audit that looks for new errors."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from typing import Any

from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.receivers import send_notice
from pickytui.model.batch import Control
from pickytui.model.changes import Change
from pickytui.rules.schedule import MOST_BOOST
from pickytui.util.children import Child
from pickytui.util.text import printable

_FIRST_RETRY, _LAST_RETRY = 1.0, 300.0
_AUDIT_SHARE = 4  # After an audit that took 1 s, there is none for 4 s.


class Notifier:
    """`spawn` starts its tasks. `address` is the crawl's."""

    def __init__(
        self,
        context: Context,
        committer: Committer,
        spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]],
        on_changes: Callable[[list[Change]], None] | None,
        address: str,
    ) -> None:
        self._settings, self._batch, self._now = context
        self._committer, self._spawn, self._on_changes, self._address = committer, spawn, on_changes, address
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._control = Control()
        self._told: int | None = None  # The newest change that the caller has had.
        self._post_at, self._retry_after = 0.0, _FIRST_RETRY
        self._audit: Child | None = None
        self._audited: int | None = None  # The newest change when the latest audit began.
        self._audit_at = self._audit_began = 0.0

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        return list(self._tasks.values())

    def apply_control(self, control: Control, *, is_idle: bool, may_start: bool) -> None:
        settings, self._control = self._settings.current, control
        if self._told is None or self._on_changes is None:
            self._told = control.newest_change
        if not may_start:
            return
        if control.changed:
            self._post_at = 0
        if control.newest_change > self._told:
            self._start("tell", self._tell)
        if not control.announces:
            return
        if settings.notify and control.next_notice and self._now() >= self._post_at:
            self._start("post", self._post)
        if settings.watch:
            self._audit_if_due(is_idle=is_idle and not control.others_are_busy)

    def _start(self, name: str, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if name not in self._tasks or self._tasks[name].done():
            self._tasks[name] = self._spawn(job())

    async def _tell(self) -> None:
        while self._on_changes and (changes := await self._committer.changes_after(self._told or 0)):
            self._told = changes[-1].id
            self._on_changes([change for change in changes if not change.is_minor])

    async def _post(self) -> None:
        if await self.post_one():
            await self._committer.next_commit()

    async def post_one(self) -> bool:
        """Returns whether the receiver took a notice."""
        settings, id_ = self._settings.current, self._control.next_notice
        if not (settings.notify and self._control.announces and id_ and (body := await self._committer.notice(id_))):
            return False
        if (trouble := await send_notice(settings, settings.notify, body)) is None:
            self._batch.delivered.append(id_)
            self._retry_after = _FIRST_RETRY
            return True
        words = f"the receiver did not take a notice ({trouble}); it is kept for another try"
        self._batch.log("watch", "--notify", printable(words, 300), self._now())
        self._post_at, self._retry_after = self._now() + self._retry_after, min(2 * self._retry_after, _LAST_RETRY)
        return False

    async def finish(self) -> None:
        """Tell of the last changes. Call this after the last results are committed."""
        await self._tell()

    def _audit_if_due(self, *, is_idle: bool) -> None:
        """The first audit, after the first pass, only learns what is wrong already. It runs in a process of its own."""
        now, newest = self._now(), self._control.newest_change
        if self._audit and self._audit.process.poll() is not None:
            if self._audit.end() < 0:  # It was killed, so another takes over its work.
                self._audited = None
            self._audit, every = None, self._settings.current.every
            self._audit_at = now + min(max(every / MOST_BOOST, _AUDIT_SHARE * (now - self._audit_began)), every)
        if self._audit is None and now >= self._audit_at and newest != self._audited and (is_idle or newest):
            self._audited, self._audit_began = newest, now
            self._audit = Child(
                "pickytui.results.audit.new_errors",
                has_pulse=True,
                is_quiet=not os.environ.get("PICKYTUI_DEBUG"),
                variables=[("PICKYTUI_CRAWL", self._address)],
            )

    def close(self) -> None:
        if self._audit:
            self._audit.process.terminate()
            self._audit.end()
