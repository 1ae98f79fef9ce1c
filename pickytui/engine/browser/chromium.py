"""The browser's process and its tabs. It starts when a page needs it, and ends when none has for a while."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from playwright.async_api import Browser, CDPSession, Error

from pickytui.config.browser import find_browser
from pickytui.config.settings import SettingsHolder
from pickytui.engine.browser.driver import Driver
from pickytui.engine.browser.tab import Tab
from pickytui.engine.browser.traffic import Event, refusal
from pickytui.errors import PickyError
from pickytui.util.text import printable

_FLAGS = (
    # Sockets, WebTransport and prefetches get past the interception of requests. With this they find no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC needs no name. Chromium obeys one of these two, and its headless shell the other.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)
_PAGES_A_TAB = 100  # Then it is closed, which gives back what Chromium and Playwright have gathered.
_IDLE_FOR = 60
_ENDING_TAKES = 5


class Chromium:
    def __init__(self, settings: SettingsHolder) -> None:
        self._settings = settings
        self._driver: Driver | None = None
        self._browser: Browser | None = None
        self._session: CDPSession | None = None
        self._tabs: dict[str, Tab] = {}  # By the id of the main frame.
        self._idle: list[tuple[Tab, str]] = []  # Each with its User-Agent.
        self._lent, self._room = 0, asyncio.Condition()
        self._starting = asyncio.Lock()
        self._chores: set[asyncio.Task[Any]] = set()
        self._idle_timer: asyncio.TimerHandle | None = None

    async def has_died(self, tab: Tab) -> bool:
        """Whether the whole browser has, since this tab was opened. One that is frozen is killed during this."""
        return await self.send("Browser.getVersion", {}) is None or tab.frame_id not in self._tabs

    async def send(self, method: str, parameters: dict[str, Any]) -> object:
        with suppress(Error):
            return await self._session.send(method, parameters) if self._session else None
        return None

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        async with self._room:
            await self._room.wait_for(lambda: self._lent < self._settings.current.tabs)
            self._lent += 1
        tab, agent = None, self._settings.current.agent
        try:
            yield (tab := await self._take(agent))
        finally:
            self._later(self._give_back(tab, agent))

    async def _take(self, agent: str) -> Tab:
        while self._idle:
            tab, its_agent = self._idle.pop()
            if its_agent == agent and tab.is_sound and tab.frame_id in self._tabs:
                return tab
            self._later(self._discard(tab))
        for is_last_try in (False, True):
            browser = None
            try:
                async with self._starting:
                    browser = self._browser or await self._launch()
                tab = await Tab.open(browser, agent)
                break
            except Error as error:
                if browser:  # It has died, though word of that may have yet to come.
                    self._lose(browser)
                if is_last_try:
                    raise PickyError(_cannot_start(error)) from None
        self._tabs[tab.frame_id] = tab
        return tab

    async def _give_back(self, tab: Tab | None, agent: str) -> None:
        if tab and tab.is_sound and tab.uses < _PAGES_A_TAB:
            await tab.clear()
            self._idle.append((tab, agent))
        elif tab:
            await self._discard(tab)
        async with self._room:
            self._lent -= 1
            self._room.notify_all()
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_FOR, lambda: self._later(self._rest()))

    async def _discard(self, tab: Tab) -> None:
        await tab.close()
        self._tabs.pop(tab.frame_id, None)

    def _later(self, work: Coroutine[Any, Any, object]) -> None:
        self._chores.add(task := asyncio.create_task(work))
        task.add_done_callback(self._chores.discard)

    async def _launch(self) -> Browser:
        """Playwright's driver ends the browser when its pipe from us closes, so `kill -9` leaves neither."""
        await self._end()  # What is left of one that has died.
        driver = self._driver = await Driver.start()
        browser = await driver.playwright.chromium.launch(
            executable_path=find_browser(self._settings.current.browser),
            args=_FLAGS,
            ignore_default_args=["--disable-popup-blocking"],
            chromium_sandbox=os.geteuid() != 0,  # Chromium has none for root.
            handle_sigint=False,
        )
        browser.on("disconnected", self._lose)
        # On the browser's own session this also catches redirects, workers and beacons, which a page's would miss.
        self._session = await browser.new_browser_cdp_session()
        self._session.on("Fetch.requestPaused", self._route)
        await self._session.send("Fetch.enable")
        driver.watch_browser(self._session, partial(self._lose, browser))
        self._browser = browser
        return browser

    def _lose(self, browser: Browser) -> None:
        if browser is self._browser:
            self._forget()

    def _forget(self) -> None:
        for tab in self._tabs.values():
            tab.is_sound = False
        self._browser, self._session, self._tabs, self._idle = None, None, {}, []

    def _route(self, event: Event) -> None:
        """A frame within a page is a link like any other, so nothing is loaded for it."""
        if (tab := self._tabs.get(event.get("frameId", ""))) and tab.traffic:
            tab.traffic.handle(event)
        else:
            self._later(self.send(*refusal(event)))

    async def _rest(self) -> None:
        async with self._starting:
            if not self._lent:
                await self._end()

    async def _end(self) -> None:
        driver, self._driver = self._driver, None
        self._forget()
        if driver:
            await driver.stop()

    async def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        for chore in (chores := list(self._chores)):
            chore.cancel()
        await asyncio.gather(*chores, return_exceptions=True)
        await self._end()


def _cannot_start(error: Error) -> str:
    if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
        return (
            "the browser cannot start its sandbox here; install your system's package for that, such as "
            "chromium-sandbox, or allow user namespaces"
        )
    return printable(
        f"the browser did not start ({error.message.partition(chr(10))[0][:200]}); try another with --browser"
    )
