import asyncio
import os
import time
from contextlib import asynccontextmanager

import pytest
from textual.events import Key

from pickytui.config.settings import check_settings
from pickytui.launch import Plan
from pickytui.model.urls import parse_typed
from pickytui.store.crawl import Crawl
from pickytui.tui.app import PickyApp
from pickytui.tui.open_crawl import OpenCrawl


class Person:
    """Sees the screen as text, and presses keys."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def crawl(self):
        return self.app.opened.crawl

    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        deadline = time.monotonic() + int(os.environ.get("PICKYTUI_TEST_WAIT", 60))
        while not condition():
            assert time.monotonic() < deadline, self.screen()
            await asyncio.sleep(0.1)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen() for text in texts))

    async def misses(self, text):
        await self.until(lambda: text not in self.screen())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: self.app.typeahead.is_idle)

    async def types(self, text):
        """Put text into the field that has the focus, and press Enter."""
        await self.until(lambda: hasattr(self.app.focused, "cursor_position"))
        self.app.focused.value = text
        await self.pilot.pause()
        await self.press("enter")

    async def chooses(self, words):
        """Take an action from the menu."""
        await self.press("m")
        await self.until(lambda: "Actions" in self.screen())
        await self.types(words)

    async def exports(self, name, *keys):
        """`keys` are pressed at the first step."""
        await self.press("e", *keys, "enter")
        await self.types(name)

    def bursts(self, *keys):
        """All at once, as from a fast typist over a slow line."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))

    def cursor_line(self):
        return next((line.partition("❯")[2].partition("┃")[0] for line in self.screen().split("\n") if "❯" in line), "")

    async def points_at(self, text):
        await self.until(lambda: text in self.cursor_line())

    async def picks(self, text):
        """Filter the list down to one row."""
        await self.press("slash")
        await self.types(text)
        await self.points_at(text)


@pytest.fixture
def dashboard(picky):
    """Opens the dashboard as the command line does: with seeds it starts a real engine."""

    @asynccontextmanager
    async def opened(*seeds, size=(100, 30), start_screen=False, hooks=None, opens_summary=False, **settings):
        plan = Plan(list(map(parse_typed, seeds)), check_settings(settings), hooks=hooks)
        app = PickyApp(None if start_screen else OpenCrawl.opening(Crawl(picky.db, create=plan.has_seeds), plan))
        app.opens_summary = opens_summary
        try:
            async with app.run_test(size=size, notifications=True) as pilot:
                yield Person(pilot)
        finally:
            if app.opened:
                app.opened.close()
                if engine := app.opened._engine:
                    engine.process.kill()
                    engine.process.wait()

    return opened
