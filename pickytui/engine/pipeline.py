"""One URL, from its lease to its result: robots.txt, download, parse, render, hooks."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cachetools import LRUCache

from pickytui.config.settings import USUAL_LARGEST_PAGE, Settings
from pickytui.content.document import Source
from pickytui.content.pool import ParserPool
from pickytui.content.scripts import Folders
from pickytui.engine.archiver import LargeFiles, record_exchange
from pickytui.engine.browser.renderer import Renderer
from pickytui.engine.catch_alls import CatchAlls
from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.downloader import Downloader
from pickytui.engine.events import DetailedLog
from pickytui.engine.file_store import is_saved, save
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease, LoginRequest, RobotsRequest
from pickytui.engine.hook_dispatcher import HookDispatcher
from pickytui.engine.http.client import Request, Response
from pickytui.engine.login import FormLogin
from pickytui.engine.outcome import adopt_error_page, adopt_page, pass_on_errand, result_of
from pickytui.engine.probes import LARGEST_PAGE, Prober
from pickytui.engine.revisit_diff import difference_from_stored
from pickytui.engine.robots import RobotsCache
from pickytui.model.batch import LinkPart
from pickytui.model.body import Body
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import split
from pickytui.model.values import Job, ParsedPage, Result, State, UrlFlag
from pickytui.rules.admission import is_only_embedded
from pickytui.rules.choices import Link
from pickytui.rules.files import is_file, is_only_kept, largest_file, wants_body
from pickytui.rules.patterns import matches_any
from pickytui.rules.referrers import referer
from pickytui.rules.robots import robots_names
from pickytui.util.units import show_bytes

_MOST_LINKS_A_COMMIT = 1000
_LINKS_A_PART = 500


@dataclass
class Pipeline:
    context: Context
    frontier: Frontier
    robots: RobotsCache
    login: FormLogin
    prober: Prober
    catch_alls: CatchAlls
    downloader: Downloader
    parsers: ParserPool
    renderer: Renderer
    committer: Committer
    wake: Callable[[], None]
    hooks: HookDispatcher | None
    log: DetailedLog | None

    def __post_init__(self) -> None:
        self.large_files = LargeFiles(self.context, self.parsers, self.committer)
        self._import_folders = LRUCache[str, Folders](1000)  # By origin. A module's bare names go by its page's map.

    async def run(self, lease: Lease) -> Result | None:
        """None if the lease brought no result for a URL."""
        job, settings = lease.work, self.context.settings.current
        if isinstance(job, RobotsRequest):
            await self.robots.fetch(lease, job.job)
            return None
        if isinstance(job, LoginRequest):
            await self.login.log_in(lease)
            return None
        assert isinstance(job, Job)  # The browser makes its own use of the leases for resources.

        if not settings.ignore_robots:
            job.verdict = await self.robots.check(lease.queue, job)
            if job.verdict is None:
                return None
            if not job.verdict.allowed:
                return Result(job, State.SKIPPED, Cause(Reason.ROBOTS, str(job.verdict)), requested=False)

        if self.log:
            self.log.fetching(job)
        render = settings.render_on(lease.queue.host.name)
        if render == "always":
            job.validators = None
        if job.is_post and job.errand and job.errand.body is None:
            return Result(job, State.SKIPPED, Cause(Reason.SEALED), requested=False)
        request = _request(job, settings)
        response = self.renderer.at_hand(job) or await self.downloader.get(
            lease, request, head_first=_asks_type_first(job, settings)
        )
        with closing(response):
            result = result_of(job, response, lease.started, self.context.now(), settings.strip_param)
            source = _source(
                job, response, settings, logged_in=lease.queue.login.is_carried, may_render=render != "off"
            )
            page = None
            if response.error_page and response.media_type == "text/html":
                await self._parse_error_page(source, response.error_page, result)
            if result.state is State.FETCHED and response.body:
                # The host's next request need not wait for the parser. It does wait with --per-host 1, which keeps
                # pages in the order of the queue, and for hooks that may not overlap.
                if settings.hook_concurrency > 1 if self.hooks else settings.per_host > 1:
                    self.frontier.end_turn(lease)
                    self.wake()
                page = await self._parse(source, response.body, result, is_file=response.is_file)
                if source.may_render and _can_render(source, response.body, result):
                    await self._render(lease, source, response, result)
                    if lease.queue.host.dropped:  # Its scripts were refused, so it is skipped with the others.
                        return None
            if result.location and job.errand:
                pass_on_errand(result, job.errand)
            if settings.probe_404 and not job.is_post and lease.queue.in_scope and not source.is_file:
                await self.catch_alls.judge(lease, result, page)
            is_as_served = not (result.rendering and result.rendering.rendered)
            if result.state is State.FAILED and request.keeps_errors and is_as_served and not _is_large(response.body):
                record_exchange(self.context, request, response, job.id)
            await self._probe(lease, result)
            if lease.is_logged_in is False or job.is_trapped:
                return result
            if job.old_page and result.parsed:
                result.difference = await difference_from_stored(self.committer, self.parsers, settings, source, result)
            if response.body:
                await self._save(source, response.body, result)
            if response.body and result.parsed and self.hooks:
                await self.hooks.hand_over(source, response, response.body, result)

        if len(result.page.links) > _MOST_LINKS_A_COMMIT and not result.location:
            await self._commit_links_ahead(result)
        return result

    async def _parse(self, source: Source, body: Body, result: Result, *, is_file: bool) -> ParsedPage | None:
        """Returns the whole page, of which the result may keep only a part."""
        settings, result.size = self.context.settings.current, body.size
        is_whole = body.cut_at is None
        parsed_by_hook = self.hooks and source.media_type in settings.parsed and not source.sitemap
        is_large_file = is_file and _is_large(body)
        if source.archive and (folders := self._import_folders.get(split(result.job.referrer or source.url)[0])):
            source = source._replace(import_folders=folders)
        if parsed_by_hook or (is_file and not is_whole and (is_large_file or not body.size)):
            page: ParsedPage | Cause = ParsedPage()
        else:
            page = await (self.large_files if is_large_file else self.parsers).parse(source, body)
        if isinstance(page, Cause) and is_file and source.archive and is_whole:  # An archive keeps it all the same.
            page = await self._only_keep(source, body, page)
        if isinstance(page, ParsedPage) and is_large_file and is_whole:
            page.digest = await self.large_files.store(result.job.id, body, keep=source.keep_body)
        if isinstance(page, ParsedPage) and (folders := page.import_folders or source.import_folders):
            self._import_folders[split(source.url)[0]] = folders
        if not is_whole:
            # Half a PDF says nothing; the limit is the reason.
            page = ParsedPage() if isinstance(page, Cause) else page
            page.shortfall, page.digest = Cause(Reason.TOO_LARGE, show_bytes(body.cut_at or 0)), None
        if isinstance(page, Cause) and not result.job.only_test:
            result.state, result.cause = State.FAILED, page
        else:
            adopt_page(result, ParsedPage() if isinstance(page, Cause) else page)
        return None if isinstance(page, Cause) else page

    async def _only_keep(self, source: Source, body: Body, trouble: Cause) -> ParsedPage | Cause:
        """For a file whose text cannot be read, such as a PDF with a password."""
        source = source._replace(media_type="application/octet-stream", only_embedded=True)
        page = await (self.large_files if _is_large(body) else self.parsers).parse(source, body)
        if isinstance(page, ParsedPage):
            page.shortfall = Cause(Reason.NO_TEXT, trouble.detail)
        return page

    async def _render(self, lease: Lease, source: Source, response: Response, result: Result) -> None:
        """From here on, the response's body is the browser's document."""
        if document := await self.renderer.render(lease, source, response, result):
            response.close()
            response.body = document

    async def _probe(self, lease: Lease, result: Result) -> None:
        """Gather the evidence that the frontier needs to tell whose fault a failure or a denial is."""
        if urls := self.frontier.health.probes_for_failure(lease.queue, result):
            allowed = [url for url in urls if await self._may_ask_again(lease, url)]
            lease.bad_witnesses = tuple(url for url in urls if url not in allowed)
            lease.is_up = await self.prober.is_host_up(lease, allowed)
        elif url := self.frontier.health.probe_of_network(lease.queue, result):
            lease.is_up = await self.prober.is_network_up(lease, url)
        elif url := self.frontier.login.probe_for_denial(lease.queue, result):
            if await self._may_ask_again(lease, url):
                lease.is_logged_in = await self.prober.is_logged_in(lease, url)
        elif (url := self.frontier.health.probe_for_refusal(lease.queue, result)) and await self._may_ask_again(
            lease, url
        ):
            lease.is_up = await self.prober.is_let_in(lease, url)

    async def _may_ask_again(self, lease: Lease, url: str) -> bool:
        """The rules may have changed since the page was fetched."""
        return (
            not matches_any(self.context.settings.current.exclude, url)
            and (await self.robots.verdict_on(lease.queue, url)).allowed
        )

    async def _save(self, source: Source, body: Body, result: Result) -> None:
        settings = self.context.settings.current
        is_the_file = result.parsed or (result.cause and result.cause.reason is Reason.UNREADABLE)
        if settings.save and is_the_file and body.cut_at is None and is_saved(settings, source.url, source.media_type):
            result.saved_as = await asyncio.to_thread(save, Path(settings.save), source.url, source.media_type, body)

    async def _parse_error_page(self, source: Source, body: Body, result: Result) -> None:
        if result.state is State.FAILED and body.size:
            page = await self.parsers.parse(source._replace(assets=False, extract=(), keep_body=False), body)
            if not isinstance(page, Cause):
                adopt_error_page(result, page)

    async def _commit_links_ahead(self, result: Result) -> None:
        """By parts, so that no commit is long."""
        for start in range(0, len(result.page.links), _LINKS_A_PART):
            self.context.batch.link_parts.append(LinkPart(result, slice(start, start + _LINKS_A_PART)))
            await self.committer.next_commit()


def _request(job: Job, settings: Settings) -> Request:
    request = Request(
        (job.fetch_as or job.url).partition("#")[0],
        min(settings.largest_page, LARGEST_PAGE)
        if job.only_test and not job.flags & UrlFlag.EMBEDDED
        else settings.largest_page,
        referrer=_referrer(job, settings),
        trusted=bool(job.flags & UrlFlag.TRUSTED),
        wants=partial(wants_body, job, settings),
        file_limit=lambda media_type: largest_file(settings) if is_file(job, settings, media_type) else None,
        maybe_sitemap=bool(job.flags & (UrlFlag.SEED | UrlFlag.SITEMAP)),
        validators=job.validators,
        reads_error_page=True,
        keeps_errors=settings.archive and not job.only_test,
        doubts_html=job.only_test and bool(job.flags & UrlFlag.EMBEDDED),
        link=None if job.flags & UrlFlag.SEED else Link(job.url, job.referrer, job.hops > 0),
    )
    if job.errand and job.errand.body_type:
        sent, headers = (job.errand.body or "").encode(), {"Content-Type": job.errand.body_type}
        return request._replace(method="POST", form=sent, headers=headers, validators=None, link=None)
    return request


def _referrer(job: Job, settings: Settings) -> str | None:
    if job.referrer is None or job.flags & UrlFlag.REVISIT:
        return None
    return referer(job.referrer, job.url, job.flags, whole_if_public=settings.full_referer and job.referrer_is_public)


def _is_large(body: Body | None) -> bool:
    return body is not None and body.size > USUAL_LARGEST_PAGE


def _can_render(source: Source, body: Body, result: Result) -> bool:
    is_page = source.media_type in HTML_TYPES and not (source.sitemap or is_only_embedded(result.job.flags))
    return is_page and result.parsed and body.cut_at is None


def _asks_type_first(job: Job, settings: Settings) -> bool:
    return settings.head and not (
        job.is_post or job.attempts or job.only_test or job.validators or job.flags & UrlFlag.SITEMAP
    )


def _source(job: Job, response: Response, settings: Settings, *, logged_in: bool, may_render: bool) -> Source:
    return Source(
        job.url,
        "application/json" if job.flags & UrlFlag.TDMREP else response.media_type or "",
        response.charset,
        response.robots_tags,
        response.refresh,
        response.sitemap,
        robots_names(settings),
        settings.max_links,
        settings.collects_assets,
        settings.extract,
        settings.keeps_body("text/xml" if response.sitemap else response.media_type or ""),
        is_only_kept(job, settings, response.media_type or ""),
        settings.strip_param,
        response.links,
        response.referrer_policy,
        follow_feed=bool(job.flags & (UrlFlag.SEED | UrlFlag.SITEMAP)) or (settings.watch and job.depth <= 1),
        finds_feeds=settings.watch and bool(job.flags & UrlFlag.SEED),
        logged_in=logged_in,
        redirected=job.hops > 0,
        may_render=may_render,
        is_file=response.is_from_folder,
        archive=settings.archive,
        click=settings.click,
    )
