"""Asking each site once for a page that cannot exist. `rules/catch_all.py` judges its other answers by that."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable

from cachetools import LRUCache

from pickytui.config.settings import SettingsHolder
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.probes import Prober
from pickytui.engine.robots import RobotsCache
from pickytui.model.media import HTML_TYPES
from pickytui.model.urls import normalise, split
from pickytui.model.values import ParsedPage, Result, State, UrlFlag
from pickytui.rules.actions import is_login_url
from pickytui.rules.catch_all import PROBE_NAME, CatchAll
from pickytui.rules.patterns import matches_any
from pickytui.rules.scope import folder_of

_REMEMBERED = 1000


class CatchAlls:
    def __init__(
        self,
        settings: SettingsHolder,
        frontier: Frontier,
        robots: RobotsCache,
        prober: Prober,
        wake: Callable[[], None],
    ) -> None:
        self._settings, self._frontier, self._robots, self._prober, self._wake = (
            settings,
            frontier,
            robots,
            prober,
            wake,
        )
        self._known = LRUCache[str, CatchAll | None](_REMEMBERED)  # By origin.
        self._asking = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def judge(self, lease: Lease, result: Result, page: ParsedPage | None) -> None:
        """Have the result fail if it is only what the site answers to anything."""
        job, origin = result.job, lease.queue.origin
        is_page = (
            page and result.content_type in HTML_TYPES and not (page.shortfall or page.stand_in or result.location)
        )
        is_redirect = result.location and origin in self._known  # A seed's may lead to another origin.
        if not (is_page or is_redirect) or job.flags & UrlFlag.SITEMAP:
            return
        if origin not in self._known:
            self._frontier.end_turn(lease)  # Whoever asks needs it.
            self._wake()
            async with self._asking[origin]:
                if origin not in self._known:
                    self._known[origin] = await self._ask(lease, result)
            self._asking.pop(origin, None)
        is_rendered = result.rendering and result.rendering.rendered
        if not is_rendered and (catch_all := self._known.get(origin)) and (cause := catch_all.fault_of(result, page)):
            result.state, result.cause, result.location = State.FAILED, cause, None
            result.parsed, result.page = False, ParsedPage()

    async def _ask(self, lease: Lease, result: Result) -> CatchAll | None:
        settings, (origin, path) = self._settings.current, split(result.job.url)
        is_under_path = result.job.flags & UrlFlag.SEED or settings.scope == "prefix"
        folder = folder_of(path) if is_under_path else "/"
        url = f"{origin}{folder}{PROBE_NAME}{secrets.token_hex(6)}"
        for _ in range(2):  # It may first be given a slash, or a language.
            is_excluded = matches_any(settings.exclude, url)
            if is_excluded or not (await self._robots.verdict_on(lease.queue, url)).allowed:
                return None
            page, location = await self._prober.answer_to(
                lease, url, trusted=result.private, with_assets=settings.collects_assets
            )
            if not (location and PROBE_NAME in location.partition("?")[0] and split(location)[0] == origin):
                break
            url = location
        if location:
            is_other_matter = PROBE_NAME in location or is_login_url(location)
            return None if is_other_matter else CatchAll(url, None, normalise(location))
        # An empty shell comes for a script's real routes too.
        return CatchAll(url, page, None) if page and not page.shortfall else None
