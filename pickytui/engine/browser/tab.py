"""One tab of the browser. It shows one page after another."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from pickytui.config.selectors import language_of
from pickytui.config.settings import Settings
from pickytui.engine.browser.page_ready import Look, settle
from pickytui.engine.browser.traffic import Traffic
from pickytui.model.urls import WEB, split
from pickytui.rules.unfinished import APOLOGY, PLACEHOLDER, Signs, what_is_lacking
from pickytui.util.text import one_line, printable
from pickytui.util.units import show_seconds

_WATCH, _DOCUMENT = ((files(__package__) / name).read_text("utf-8") for name in ("watch.js", "document.js"))
_WIDTH, _HEIGHT, _TALLEST_PICTURE = 1280, 900, 10_000
_MOST_ERRORS, _MOST_CLICKS = 10, 200
_LAST_CALL_TAKES = 5.0
_TICK = 0.1
_RESTLESS = Look(False, 0, 0, 0, 0, 0, 0, True)


@dataclass
class Shown:
    """Without `html` or a `redirect`, `trouble` says why the page gave nothing. With them, what may be missing."""

    html: str | None = None
    url: str | None = None  # The tab's address in the end, which a script may have changed.
    redirect: str | None = None
    trouble: str | None = None
    errors: list[str] = field(default_factory=list)
    lacks: str | None = None  # Why it is not the whole page, although it has come to rest.
    loaded: tuple[str, ...] = ()  # The scripts, styles, pictures and the like that it asked for.
    picture: bytes | None = None


class Tab:
    """A tab with a context, and so a process, of its own: a page that hangs takes no other with it."""

    def __init__(self, context: BrowserContext, page: Page, session: CDPSession, frame_id: str) -> None:
        self._context, self._page, self._session, self.frame_id = context, page, session, frame_id
        self.traffic: Traffic | None = None
        self.uses, self.is_sound, self._clicks = 0, True, 0
        self._shown = Shown()
        self._last_look: Look | None = None
        page.on("pageerror", self._note_error)
        page.on("crash", self._note_crash)
        context.on("page", lambda popup: popup.close())

    @classmethod
    async def open(cls, browser: Browser, agent: str) -> Self:
        context = await browser.new_context(
            user_agent=agent,
            viewport={"width": _WIDTH, "height": _HEIGHT},
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
        )
        await context.add_init_script(_WATCH)
        session = await context.new_cdp_session(page := await context.new_page())
        return cls(context, page, session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_LAST_CALL_TAKES):
                await self._context.close()

    def _note_error(self, error: Error) -> None:
        words = printable(one_line(f"{error.name or 'Error'}: {error.message[:1000]}"), 300)
        if self.traffic and len(self._shown.errors) < _MOST_ERRORS and words not in self._shown.errors:
            self._shown.errors.append(words)

    def _note_crash(self, _page: Page) -> None:
        self.is_sound = False

    async def show(self, url: str, traffic: Traffic, settings: Settings, *, runs_scripts: bool) -> Shown:
        shown = self._shown = Shown()
        self.traffic, self._last_look, self.uses = traffic, None, self.uses + 1
        try:
            is_settled = await self._in_time(
                self._load(url, traffic, settings, runs_scripts), traffic, settings.timeout
            )
            shown.redirect = traffic.redirect
            if not is_settled:
                lacks_match = self._last_look and not self._last_look.has_match
                what = "nothing matched --wait-for" if lacks_match else "it had not settled"
                shown.trouble = f"{what} after {show_seconds(settings.timeout)}"
            if not (shown.redirect or traffic.failure):
                await self._read(shown, settings)
                look = (runs_scripts and self._last_look) or _RESTLESS
                had_trouble = bool(shown.errors or traffic.refused)
                shown.lacks = what_is_lacking(
                    Signs(look.placeholder, look.apology, look.is_sparse, had_trouble, traffic.lost)
                )
                shown.loaded = tuple(traffic.loaded)
        except TimeoutError:
            self.is_sound, shown.trouble = False, "its scripts never stop"
        except Error as error:
            shown.trouble = (
                f"the browser failed on it: {_first_line(error)}" if self.is_sound else "it crashed the browser"
            )
            self.is_sound = False
        finally:
            self.traffic = None
            await traffic.close()
        return shown

    async def clear(self) -> None:
        """Leave the page, so that it asks for nothing more. The next one must not find what this one has stored."""
        url = self._page.url
        try:
            async with asyncio.timeout(_LAST_CALL_TAKES):
                await self._evaluate("sessionStorage.clear()")
                await self._page.goto("about:blank", wait_until="commit")
                if url.startswith(WEB):
                    stored = {"origin": split(url)[0], "storageTypes": "cookies,local_storage,indexeddb"}
                    await self._session.send("Storage.clearDataForOrigin", stored)
        except (Error, TimeoutError):
            self.is_sound = False

    async def _in_time(self, work: Coroutine[Any, Any, None], traffic: Traffic, seconds: float) -> bool:
        """The clock stands while a request waits for its turn, and while this process is suspended."""
        task, looked_at, clicks, whole = asyncio.ensure_future(work), time.monotonic(), self._clicks, seconds
        try:
            while seconds > 0 and not (traffic.redirect or (await asyncio.wait([task], timeout=_TICK))[0]):
                if not self.is_sound:
                    raise Error("crashed")
                step, looked_at = time.monotonic() - looked_at, time.monotonic()
                seconds -= 0 if traffic.awaits_turn() else min(step, 5 * _TICK)
                if clicks != self._clicks:
                    clicks, seconds = self._clicks, whole
            if task.done() and not traffic.redirect:
                task.result()
            return seconds > 0
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _load(self, url: str, traffic: Traffic, settings: Settings, runs_scripts: bool) -> None:
        language, selector = language_of(settings.wait_for or "")

        async def look_at(calm: float) -> Look:
            asked = json.dumps([1000 * calm, selector, language == "xpath", [PLACEHOLDER, APOLOGY]])
            said = await self._evaluate(f"__pickytui.look(...{asked})")
            self._last_look = _look_from(said)
            return self._last_look

        await self._session.send("Page.navigate", {"url": url})
        look = await settle(traffic, look_at, runs_scripts=runs_scripts)
        for _ in range(settings.scroll):
            await self._evaluate("__pickytui.scroll()")
            before, asked, look = look, traffic.count, await settle(traffic, look_at, runs_scripts=False)
            if not (look and before and (look.letters > before.letters or traffic.count > asked)):
                break
        if settings.click and look:
            await self._click(settings.click, look, traffic, look_at)

    async def _click(
        self, button: str, look: Look, traffic: Traffic, look_at: Callable[[float], Awaitable[Look]]
    ) -> None:
        """Press the button for as long as the page grows by it. Each press that pays starts the clock again."""
        language, selector = language_of(button)
        for count in range(_MOST_CLICKS + 1):
            traffic.begin_click()
            is_last = count == _MOST_CLICKS
            if not await self._evaluate(f"__pickytui.press(...{json.dumps([selector, language == 'xpath', is_last])})"):
                return
            if is_last:
                self._shown.trouble = f"it still had its button after {_MOST_CLICKS} clicks"
                return
            before, look = look, await settle(traffic, look_at, runs_scripts=False) or look
            if look.letters <= before.letters and look.elements <= before.elements:
                return
            self._clicks += 1

    async def _evaluate(self, code: str, **options: object) -> Any:
        """None if it failed within the page, as when that was just loading itself again."""
        try:
            said = await self._session.send(
                "Runtime.evaluate", {"expression": code, "awaitPromise": True, "returnByValue": True, **options}
            )
        except Error as error:
            if not re.search("context|navigated", error.message, re.I) or self._page.is_closed():
                raise
            said = {"exceptionDetails": error}
        if "exceptionDetails" in said:
            await asyncio.sleep(_TICK)
            return None
        return said["result"].get("value")

    async def _read(self, shown: Shown, settings: Settings) -> None:
        async with asyncio.timeout(_LAST_CALL_TAKES * (1 if shown.trouble else 4)):
            world = await self._session.send(
                "Page.createIsolatedWorld", {"frameId": self.frame_id, "worldName": "pickytui"}
            )
            document = await self._evaluate(
                f"{_DOCUMENT}({settings.largest_page + 1})", contextId=world["executionContextId"]
            )
        if document is None or not document["url"].startswith(WEB):
            raise Error("it left no document")
        shown.html, shown.url = document["html"], document["url"]
        if settings.screenshots:
            with suppress(Error):
                shown.picture = await self._page.screenshot(
                    full_page=True,
                    clip={"x": 0, "y": 0, "width": _WIDTH, "height": _TALLEST_PICTURE},
                    timeout=1000 * settings.timeout,
                )


def _look_from(said: Any) -> Look:
    """The page can tamper with what is said."""
    try:
        texts = (printable(one_line(str(said[name])[:200])) for name in Look._fields[-2:])
        return Look._make((*(float(said[name]) for name in Look._fields[:-2]), *texts))
    except (KeyError, TypeError, ValueError):
        return _RESTLESS


def _first_line(error: Error) -> str:
    return printable(error.message.partition("\n")[0].rpartition("): ")[2], 200)
