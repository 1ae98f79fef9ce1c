"""Playwright's driver and the browser that it starts, both under the supervisor."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil
from playwright.async_api import CDPSession, Error, Playwright, async_playwright

from pickytui.util.children import Watched

_STARTING_TAKES = 60  # On a slow and busy machine.
_PING_EVERY, _SILENT_FOR = 1.0, 12.0
_ENDING_TAKES = 5
_one_start = threading.Lock()  # Playwright does not tell which process is its driver, so that is the new one.


def _drivers() -> set[psutil.Process]:
    found = set()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found |= {child} if "run-driver" in child.cmdline() else set()
    return found


class Driver(Watched):
    """Once it is dead, Playwright fails every call that waits for it."""

    playwright: Playwright

    def __init__(self, process: psutil.Process) -> None:
        self._processes = [process]
        self._pinging: asyncio.Task[None] | None = None
        super().__init__()
        self.expect(_STARTING_TAKES)

    @classmethod
    async def start(cls) -> Self:
        while not _one_start.acquire(blocking=False):
            await asyncio.sleep(0.05)
        try:
            before, starting = _drivers(), asyncio.ensure_future(async_playwright().start())
            while not (new := _drivers() - before) and not starting.done():
                await asyncio.sleep(0.02)
        finally:
            _one_start.release()
        driver = cls(new.pop()) if new else None
        try:
            playwright = await starting
        except BaseException as error:
            if driver:
                driver.kill()
            raise Error(str(error)) if isinstance(error, Exception) else error from None
        if driver is None:
            raise Error("its driver has ended")
        driver.playwright = playwright
        return driver

    def watch_browser(self, session: CDPSession, on_loss: Callable[[], None]) -> None:
        """From here on, the browser must keep answering through the driver."""
        self._note_descendants()
        self._pinging = asyncio.create_task(self._ping(session, on_loss))

    async def _ping(self, session: CDPSession, on_loss: Callable[[], None]) -> None:
        with suppress(Error):
            while True:
                self.expect(_SILENT_FOR)
                await session.send("Browser.getVersion")
                await asyncio.sleep(_PING_EVERY)
        self.kill()
        on_loss()

    def _note_descendants(self) -> None:
        for process in list(self._processes):
            with suppress(psutil.Error):
                self._processes += [one for one in process.children(recursive=True) if one not in self._processes]

    def kill(self) -> None:
        """With the browser, which a frozen one would outlive."""
        self._note_descendants()
        for process in self._processes:
            with suppress(psutil.Error):
                process.kill()
        self.release()

    async def stop(self) -> None:
        """End the driver, which closes the browser."""
        if self._pinging:
            self._pinging.cancel()
        self.expect(_ENDING_TAKES)
        try:
            await self.playwright.stop()
        finally:
            self.kill()
