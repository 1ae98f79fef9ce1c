"""One turn, from the request to a result in the journal."""

import asyncio
import random
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pickytui.config.settings import Settings
from pickytui.content.document import Document, Source
from pickytui.content.links import add_links
from pickytui.content.pool import ParserPool
from pickytui.engine.health import Health
from pickytui.engine.hosts import RobotsErrand, Turn
from pickytui.engine.http.client import REDIRECTS, HttpClient, Request, Response
from pickytui.engine.http.proxies import Proxies
from pickytui.engine.journal import Journal
from pickytui.engine.picker import Picker
from pickytui.engine.robots import RobotsDesk
from pickytui.engine.saving import is_saved, save
from pickytui.hooks.page import Page
from pickytui.hooks.running import Delivery
from pickytui.model.media import VAGUE_TYPES, is_text_type
from pickytui.model.reasons import UNREACHED, Cause, Reason, status_cause
from pickytui.model.urls import resolve, split
from pickytui.model.values import Attempt, Job, ParsedPage, Result, State, UrlFlag
from pickytui.rules import robots
from pickytui.rules.admission import is_only_embedded
from pickytui.rules.families import is_combination
from pickytui.rules.politeness import Signal, after_request, retry_wait
from pickytui.util.text import printable
from pickytui.util.units import show_bytes

_DOWN = (429, 502, 503, 504, *range(520, 531))  # From 520 on, a CDN says that it cannot reach the site.
_PASSING = (408, 425, 429)
_MUCH = 25
_LATENCIES_KEPT = 30


def _signal(answer: Response, again: bool) -> Signal:
    if answer.status == 429:
        return Signal.STRAINED_AGAIN if again else Signal.TOO_FAST
    if answer.status == 503 or (answer.cause and answer.cause.reason is Reason.TIMEOUT):
        return Signal.STRAINED_AGAIN if again else Signal.STRAINED
    return Signal.UNCLEAR if answer.cause or (answer.status or 0) >= 500 else Signal.FINE


@dataclass
class Pipeline:
    settings: Settings
    fetcher: HttpClient
    proxies: Proxies
    readers: ParserPool
    robots: RobotsDesk
    picker: Picker
    health: Health
    journal: Journal
    now: Callable[[], float]
    deliver: Callable[[Delivery], None] | None = None
    _delivering: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))
    _strained_at: dict[int, float] = field(default_factory=dict)

    async def run(self, turn: Turn, release: Callable[[], None]) -> None:
        """`release` ends the turn early, so that the host's next request need not wait for this page to be read."""
        work = turn.work
        if isinstance(work, RobotsErrand):
            last_try = work.owner.misses >= self.settings.retries
            answer = await self._request(turn, Request(work.url, robots.MAX_BYTES + 1, trusted=work.trusted), last_try)
        else:
            ask = self._ask(work)
            answer = await self._request(turn, ask, ask.method == "GET" and work.attempts >= self.settings.retries)
        try:
            if isinstance(work, RobotsErrand):
                await self.robots.receive(turn, work, answer) if answer else self.robots.send(work)
            elif answer is None:
                self.picker.put_back(turn.lane, work)
            elif ask.method == "HEAD":
                self._after_head(turn, work, ask, answer)
            else:
                await self._after_get(turn, work, answer, release)
        finally:
            if answer and answer.body:
                answer.body.close()

    def _wants(self, job: Job, media_type: str) -> bool:
        if job.only_test:
            return False
        if is_text_type(media_type) and not is_only_embedded(job.marks):
            return True
        settings = self.settings
        return settings.downloads(media_type, split(job.url)[1]) and bool(
            settings.types or not is_text_type(media_type)
        )

    def _ask(self, job: Job) -> Request:
        head = self.settings.head and not (job.asked_type or job.attempts or job.only_test or job.validators)
        return Request(
            job.fetch_as or job.url,
            self.settings.max_size,
            "HEAD" if head and not job.marks & UrlFlag.SITEMAP else "GET",
            None if job.marks & UrlFlag.REVISIT else job.referrer,
            bool(job.marks & UrlFlag.TRUSTED),
            partial(self._wants, job),
            bool(job.marks & (UrlFlag.SEED | UrlFlag.SITEMAP)),
            job.validators,
        )

    async def _request(self, turn: Turn, ask: Request, last_try: bool) -> Response | None:
        """Make the request and start the host's wait. None means that it must be made by another proxy."""
        host, proxies = turn.lane.host, self.proxies
        proxy = proxies.choose(host, ask.url, turn.started)
        started = self.now()
        answer = await self.fetcher.fetch(ask, proxy.address if proxy else None)
        now = self.now()
        if answer.cause and answer.cause.reason is Reason.PRIVATE:
            return answer  # Nothing was sent.
        again = proxy is not None and proxies.try_another(proxy, host, ask.url, answer, last_try, now)
        job = turn.work if isinstance(turn.work, Job) else None
        signal = Signal.UNCLEAR if again else _signal(answer, job is None or job.attempts > 0)
        if started < self._strained_at.get(host.id, 0):
            signal = Signal.UNCLEAR  # It set out before the host was last slowed, so it shows nothing new.
        elif signal not in (Signal.FINE, Signal.UNCLEAR):
            self._strained_at[host.id] = now
        host.pace = after_request(host.pace, signal, now, answer.retry_after, random.random())
        if answer.status:
            latest = host.latencies.split()[1 - _LATENCIES_KEPT :]
            host.latencies = " ".join([*latest, f"{(now - started) * 1000:.0f}"])
        trouble = str(answer.cause) if answer.cause else None
        attempt = Attempt(
            host.id, job.id if job else None, ask.method, started, now - started, answer.status, trouble, turn.owed
        )
        self.journal.touch(host, attempt)
        return None if again else answer

    def _result(self, turn: Turn, job: Job, answer: Response) -> Result:
        now = self.now()
        return Result(
            job,
            State.FETCHED,
            at=now,
            status=answer.status,
            content_type=answer.media_type,
            seconds=now - turn.started,
            headers=answer.headers,
            private=answer.private,
            set_cookie=answer.set_cookie,
            etag=answer.etag,
            modified=answer.modified,
        )

    def _after_head(self, turn: Turn, job: Job, ask: Request, answer: Response) -> None:
        known = answer.status == 200 and answer.media_type not in VAGUE_TYPES and not ask.maybe_sitemap
        if known and not ask.wants(answer.media_type or ""):
            result = self._result(turn, job, answer)
            result.state, result.cause = State.SKIPPED, Cause(Reason.TYPE, answer.media_type or "")
            self.journal.add(turn.lane, result)
        else:
            job.asked_type = True
            self.picker.put_back(turn.lane, job)

    async def _after_get(self, turn: Turn, job: Job, answer: Response, release: Callable[[], None]) -> None:
        lane, result, status = turn.lane, self._result(turn, job, answer), answer.status or 0
        if answer.cause and answer.cause.reason is Reason.PRIVATE:
            lane.private = answer.cause.detail
            self.picker.put_back(lane, job)
            return
        if answer.cause and answer.cause.reason in UNREACHED:
            self.picker.put_back(lane, job)
            self.health.missed(lane, turn, answer.cause, result.at)
            return
        if answer.cause or status >= 500 or status in _PASSING:
            self._fail(turn, result, answer.cause or status_cause(status))
        else:
            self.health.answered(lane)
            if status in REDIRECTS:
                _redirect(result, answer)
            elif status == 304 and job.validators:
                self.journal.add(lane, result, fresh=True)
                return
            elif not 200 <= status < 300:
                result.state, result.cause = State.FAILED, status_cause(status)
            elif job.only_test:
                result.state, result.cause = State.SKIPPED, Cause(Reason.TESTED)
            elif answer.body is None:
                result.state, result.cause = State.SKIPPED, Cause(Reason.TYPE, answer.media_type or "")
            elif answer.sitemap or not _is_guessed_sitemap(job):
                # One at a time, pages keep their exact order; and a hook that is slow must slow the crawl.
                if self.settings.per_host > 1 and not self.deliver:
                    release()
                await self._read(turn, result, answer)
                return
            if _is_guessed_sitemap(job) and not result.location:
                result.state, result.cause = State.SKIPPED, Cause(Reason.NO_SITEMAP)
        self.journal.add(lane, result)

    def _fail(self, turn: Turn, result: Result, cause: Cause) -> None:
        job, result.cause = result.job, cause
        # A 500 is usually one URL's fault, so it tells against the host only while much else is at stake.
        much_at_stake = self.settings.retries > 0 and turn.lane.host.queued >= _MUCH
        down = result.status is None or result.status in _DOWN or (result.status == 500 and much_at_stake)
        excused = down and self.health.failed(turn, job.id, not job.attempts, cause, result.at)
        if excused or (job.attempts < self.settings.retries and result.status not in (501, 505)):
            result.state = State.QUEUED
            result.retry_at = result.at + retry_wait(job.attempts + 1, random.random())
        else:
            result.state = State.FAILED

    async def _read(self, turn: Turn, result: Result, answer: Response) -> None:
        job, body, settings = result.job, answer.body, self.settings
        assert body is not None
        result.size = body.size
        source = Source(
            job.url,
            answer.media_type or "",
            answer.charset,
            answer.robots_tags,
            answer.refresh,
            answer.sitemap,
            None if job.family is None else not job.marks & UrlFlag.VOUCHED and is_combination(job.url, job.family),
            robots.agent_token(settings.user_agent),
            settings.max_links,
            settings.collects_assets,
            settings.extract,
            settings.keep_bodies,
        )
        if settings.save and body.cut_at is None and is_saved(settings, job.url, source.media_type):
            result.saved_as = await asyncio.to_thread(save, Path(settings.save), job.url, source.media_type, body)
        parsed_by_hook = self.deliver and source.media_type in settings.parsed and not source.sitemap
        reading = ParsedPage() if parsed_by_hook else await self.readers.read(source, body)
        if isinstance(reading, str) and body.cut_at is not None:
            reading = ParsedPage()  # Half a PDF says nothing, and the size limit is the reason.
        if isinstance(reading, str):
            result.state, result.cause = State.FAILED, Cause(Reason.UNREADABLE, printable(reading, 200))
            self.journal.add(turn.lane, result)
            return
        result.page, result.cause = reading, reading.shortfall
        if body.cut_at is not None:
            result.cause, reading.digest = Cause(Reason.TOO_LARGE, show_bytes(body.cut_at)), None
        if self.deliver:
            async with self._delivering:  # The others wait with their bodies on disk, and hold their slots.
                headers, status = answer.all_headers or {}, answer.status or 0
                page = Page(
                    job.url, status, source.media_type, job.depth, headers, body.read(), answer.charset, reading
                )
                self.deliver(delivery := Delivery(page, source, result, Future()))
                await asyncio.wrap_future(delivery.done)
        await self.journal.add_page(turn.lane, result)


def _is_guessed_sitemap(job: Job) -> bool:
    return bool(job.marks & UrlFlag.SITEMAP and job.marks & UrlFlag.GUESSED and not job.marks & UrlFlag.SEED)


def _redirect(result: Result, answer: Response) -> None:
    """A Location is just another link."""
    url = result.job.url
    target = resolve(answer.location, url) if answer.location is not None else None
    if target:
        add_links(result.page, Document(links=[(target, "")]), url, 1)
    if result.page.links:
        result.location = target
    else:
        detail = "no Location header" if answer.location is None else printable(answer.location, 200)
        result.state, result.cause = State.FAILED, Cause(Reason.BAD_REDIRECT, detail)
