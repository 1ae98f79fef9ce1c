"""Handing pages to the user's hooks, a few at a time. The others wait, and hold their slots."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Future

from pickytui.config.settings import SettingsHolder
from pickytui.content.document import Source
from pickytui.engine.http.client import Response
from pickytui.hooks.page import Page
from pickytui.hooks.runner import Delivery, adopt_followed
from pickytui.hooks.samples import Samples
from pickytui.model.body import Body
from pickytui.model.urls import without_post_mark
from pickytui.model.values import Result

_WAITING = 3  # Besides those that the hooks are at work on.


class HookDispatcher:
    def __init__(self, settings: SettingsHolder, deliver: Callable[[Delivery], None]) -> None:
        self._settings, self._deliver, self._samples = settings, deliver, Samples()
        self._out, self._returned = 0, asyncio.Event()

    async def hand_over(self, source: Source, response: Response, body: Body, result: Result) -> None:
        """Returns when the user is done with the page."""
        while self._out >= self._settings.current.hook_concurrency + _WAITING:
            self._returned.clear()
            await self._returned.wait()
        self._out += 1
        try:
            job, settings = result.job, self._settings.current
            answer = (
                without_post_mark(job.url),
                response.status or 0,
                source.media_type,
                job.depth,
                response.all_headers or {},
            )
            selectors = (settings.content_selector, settings.drop_selector)
            sample = self._samples.add(source, data := body.read())
            page = Page(*answer, data, source.charset, result.page, selectors, sample.shared)
            page.meta = json.loads(job.errand.meta) if job.errand and job.errand.meta else {}
            self._deliver(delivery := Delivery(page, source, result, Future(), settings.hook_concurrency))
            await asyncio.wrap_future(delivery.done)
            adopt_followed(delivery)
        finally:
            self._out -= 1
            self._returned.set()
