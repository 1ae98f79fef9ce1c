"""Fetching what pages' scripts ask for, under the rules that hold for any request, and remembering it."""

import asyncio
import re
from collections.abc import Callable, Container
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache, TTLCache

from pickytui.config.credentials import SAY_NOTHING_OF_THE_USER, Logins
from pickytui.engine.archiver import note_use, record_exchange
from pickytui.engine.context import Context
from pickytui.engine.downloader import Downloader, NoTurnError
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.http.client import Request, Response
from pickytui.engine.robots import RobotsCache
from pickytui.model.body import Body
from pickytui.model.compression import pack, unpack
from pickytui.model.reasons import BROKEN_OFF, Cause, Reason
from pickytui.model.urls import split
from pickytui.model.values import Job
from pickytui.rules.admission import resource_refusal
from pickytui.rules.login import LoginScope
from pickytui.util.units import show_bytes

_CACHED_BYTES = 64 << 20  # Packed.
_OVERHEAD = 3000
_UNREACHABLE_FOR = 60
_PASSING = (429, 502, 503, 504)
_NOT_TO_BE_KEPT = re.compile(
    r"^cache-control:.*(?:no-store|no-cache|max-age=0)|^vary:.*(?:referer|cookie)", re.I | re.M
)
_VARY = re.compile("^vary:(.*)", re.I | re.M)


class Answer(NamedTuple):
    """A response that can be given many times."""

    response: Response  # Without its body.
    packed: bytes

    def as_response(self) -> Response:
        (body := Body()).write(unpack(self.packed))
        return replace(self.response, body=body)


class _Varying(NamedTuple):
    names: list[str]  # Of the request's headers on which the answer depends.
    latest_key: str


@dataclass(eq=False)
class Need:
    """One request of a page."""

    page: Lease
    job: Job
    request: Request
    is_data: bool  # Otherwise it is a script, a style or the like.
    may_reuse: bool = True
    may_act: bool = False  # So it is never sent twice.
    lease: Lease | None = None  # Once it has lined up for a turn.


class Resources:
    def __init__(
        self,
        context: Context,
        frontier: Frontier,
        downloader: Downloader,
        robots: RobotsCache,
        wake: Callable[[], None],
    ) -> None:
        self._settings, self._frontier, self._downloader, self._robots = context.settings, frontier, downloader, robots
        self._context, self._wake = context, wake
        self._answers = LRUCache[str, Answer](_CACHED_BYTES, lambda answer: len(answer.packed) + _OVERHEAD)
        self._unreachable = TTLCache[str, Cause](1000, _UNREACHABLE_FOR, context.now)  # By origin.
        self._hanging = TTLCache[str, Cause](1000, _UNREACHABLE_FOR, context.now)  # By URL.
        self._varying = LRUCache[str, _Varying](10_000)  # By URL.
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    def forget(self) -> None:
        self._answers.clear()

    def remember(self, url: str, response: Response, body: bytes) -> Answer:
        answer = Answer(replace(response, body=None), pack(body))
        if len(answer.packed) < _CACHED_BYTES // 2:
            self._answers[url] = answer
        return answer

    def recall(self, url: str) -> Answer | None:
        return self._answers.get(self._varying[url].latest_key if url in self._varying else url)

    def give_up(self, need: Need) -> Cause:
        """Note that a page was done without a resource. Other pages need not wait for that script again."""
        cause = Cause(Reason.WITHHELD, "it was too slow to wait for")
        if not need.is_data:
            self._hanging[need.request.url] = cause
        return cause

    async def get(self, need: Need) -> Answer | Cause:
        """The answer, or why there is none. Pages that need one file at once share one request."""
        request = need.request
        if refusal := self._refusal(need) or self._hanging.get(request.url):
            return refusal
        if need.is_data:
            note_use(self._context, request, need.job.id)
        if request.method != "GET" or not need.may_reuse:
            return await self._fetch(need, may_keep=False)
        async with self._locks.setdefault(_key(need, ()), asyncio.Lock()):
            names = self._varying[request.url].names if request.url in self._varying else ()
            return self._answers.get(_key(need, names)) or await self._fetch(need, may_keep=True)

    def _refusal(self, need: Need) -> Cause | None:
        request, settings = need.request, self._settings.current
        is_dropped = bool((queue := self._frontier.queue_of(split(request.url)[0])) and queue.host.dropped)
        return resource_refusal(
            settings, request.url, trusted=request.trusted, is_dropped=is_dropped, is_data=need.is_data
        )

    async def _fetch(self, need: Need, *, may_keep: bool) -> Answer | Cause:
        try:
            if refusal := await self._ask_robots(need):
                return refusal
            response = await self._download(need)
        except NoTurnError:
            return Cause(Reason.WITHHELD, "its host gives no turn for now")
        finally:
            self._wake()
        with closing(response):
            if (
                need.is_data and self._settings.current.archive
            ):  # Other files become links of the page, which an archive takes as it does any.
                record_exchange(self._context, need.request, response, need.job.id, await self._secrets(need))
            if response.cause or (response.body and response.body.cut_at):
                return response.cause or Cause(
                    Reason.WITHHELD, f"it is over --max-size {show_bytes(need.request.limit)}"
                )
            body, status = response.body.read() if response.body else b"", response.status or 0
        is_lasting = status not in (401, 403, 408, *_PASSING) and status < 500
        names = ",".join(_VARY.findall(response.headers or "")).title().replace(",", " ").split()
        forbids_keeping = "*" in names or (need.is_data and _NOT_TO_BE_KEPT.search(response.headers or ""))
        if may_keep and is_lasting and not forbids_keeping:
            if names:
                self._varying[need.request.url] = _Varying(names, _key(need, names))
            return self.remember(_key(need, names), response, body)
        return Answer(replace(response, body=None), pack(body))

    async def _secrets(self, need: Need) -> list[str]:
        """Under a login, the values of its cookies and headers."""
        settings, origin = self._settings.current, split(need.job.url)[0]
        if not LoginScope(settings).carries_login(origin):
            return []
        pairs = [pair for url in (need.job.url, need.request.url) for pair, _ in await self._downloader.cookies_at(url)]
        headers = Logins(settings.header, settings.auth).headers_for(origin)
        own = (value.split()[-1] for name, value in headers.items() if value and name not in SAY_NOTHING_OF_THE_USER)
        return [*(pair.partition("=")[2] for pair in pairs), *own]

    async def _ask_robots(self, need: Need) -> Cause | None:
        url = need.request.url
        origin = split(url)[0]
        async with self._locks.setdefault(origin, asyncio.Lock()):
            queue = self._frontier.queue_of(origin)
            if origin not in self._unreachable and (queue is None or self._robots.is_due(queue)):
                with self._frontier.resource_lease(need.page, need.job, url) as need.lease:
                    await self._downloader.wait_for_turn(need.lease, origin + "/robots.txt")
                    queue = need.lease.target
                    if self._robots.is_due(queue) and (
                        cause := await self._robots.fetch_for_resource(need.lease, trusted=need.request.trusted)
                    ):
                        self._unreachable[origin] = cause
        if queue is None or self._robots.is_due(queue):
            return Cause(Reason.WITHHELD, f"its robots.txt cannot be had: {self._unreachable.get(origin)}")
        verdict = await self._robots.verdict_on(queue, url)
        return None if verdict.allowed else Cause(Reason.ROBOTS, str(verdict))

    async def _download(self, need: Need) -> Response:
        request, tries_left = need.request, 0 if need.may_act else self._settings.current.retries
        with self._frontier.resource_lease(need.page, need.job, request.url) as need.lease:
            while True:
                await self._downloader.wait_for_turn(need.lease, request.url)
                if refusal := self._refusal(need):  # A command may have come.
                    return Response(cause=refusal)
                response = await self._downloader.get(need.lease, await self._with_own_cookies(request))
                cause = response.cause.reason if response.cause else None
                may_pass = response.status in _PASSING or (cause in BROKEN_OFF and cause is not Reason.TIMEOUT)
                if not (may_pass and tries_left):
                    return response
                response.close()
                tries_left -= 1

    async def _with_own_cookies(self, request: Request) -> Request:
        """The client adds the crawl's cookies, so of the browser's only those that scripts have set are kept."""
        headers = dict(request.headers)
        known = {pair.partition("=")[0] for pair, _ in await self._downloader.cookies_at(request.url)}
        own = [pair for pair in headers.pop("Cookie", "").split("; ") if pair and pair.partition("=")[0] not in known]
        return request._replace(headers=headers | ({"Cookie": "; ".join(own)} if own else {}))


def _key(need: Need, varying: Container[str]) -> str:
    """Data may depend on any header that its script chose, and a file on those that its server names in Vary."""
    headers = need.request.headers.items()
    deciding = [one for one in headers if one[0] in varying or (need.is_data and one[0] not in ("Referer", "Cookie"))]
    return f"{need.request.url} {sorted(deciding)}" if deciding or need.is_data else need.request.url
