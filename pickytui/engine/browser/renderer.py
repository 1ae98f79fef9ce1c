"""The pipeline's step that renders a page: whether to, and what becomes of the page's result."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from multidict import CIMultiDict, CIMultiDictProxy

from pickytui.config.browser import find_browser
from pickytui.config.settings import Settings, SettingsHolder
from pickytui.content.document import Source
from pickytui.content.pool import ParserPool
from pickytui.engine.browser.resources import Answer, Resources
from pickytui.engine.browser.traffic import Opened, Traffic
from pickytui.engine.downloader import Downloader
from pickytui.engine.file_store import save
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.http.client import Response
from pickytui.engine.outcome import adopt_page, adopt_script_redirect
from pickytui.model.batch import Control
from pickytui.model.body import Body
from pickytui.model.compression import pack
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import route_of, split, without_post_mark
from pickytui.model.values import Job, ParsedPage, Rendering, Result, UrlFlag
from pickytui.rules.rendering import PageGroup, Trials, gain_of
from pickytui.rules.schedule import MOST_BOOST
from pickytui.util.text import plural
from pickytui.util.units import show_bytes

if TYPE_CHECKING:
    from pickytui.engine.browser.chromium import Chromium
    from pickytui.engine.browser.tab import Shown

_BOM = "\ufeff"  # It overrules whatever encoding the page and its headers declare.
_GIVEN_UP = "rendering added no text or links to other pages of its kind"


class Renderer:
    def __init__(
        self,
        settings: SettingsHolder,
        frontier: Frontier,
        downloader: Downloader,
        resources: Resources,
        parsers: ParserPool,
        wake: Callable[[], None],
    ) -> None:
        self._settings, self._frontier, self._downloader = settings, frontier, downloader
        self._resources, self._parsers, self._wake = resources, parsers, wake
        self._trials, self._judged = Trials(), asyncio.Condition()
        self._chromium: Chromium | None = None
        self._round: object = None  # What the browser was given holds for one.

    def apply_control(self, control: Control, now: float) -> None:
        if control.changed and self._settings.current.may_render:
            find_browser(self._settings.current.browser)
        settings = self._settings.current
        round_ = control.recrawl_at, now // (settings.every / MOST_BOOST) if settings.watch else None
        if round_ != self._round:
            self._round = round_
            self._resources.forget()

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()

    def at_hand(self, job: Job) -> Response | None:
        """What the browser has had already: the document of a hash route, or a script that is now to be archived."""
        if ("#" in job.url or job.flags & UrlFlag.EMBEDDED) and not job.is_post:
            answer = self._resources.recall(job.url.partition("#")[0])
            return answer and answer.as_response()
        return None

    async def render(self, lease: Lease, source: Source, response: Response, result: Result) -> Body | None:
        """Takes a result that holds the plain page. Returns the browser's document if that has taken its place."""
        job, plain = result.job, result.page
        is_shell = result.cause is not None and result.cause.reason is Reason.JAVASCRIPT
        why, group = "--click matches in it" if plain.has_button else self._why_always(lease, job), None
        if why is None:
            if plain.scripts is not None:
                group = self._trials.group_of(job.url, plain.scripts, is_shell=is_shell)
            if group is None or group.trials_left <= 0:
                _pass_over(result, "it runs no script" if plain.scripts is None else _GIVEN_UP, group)
                return None
        with self._frontier.rendering(lease):
            self._wake()
            if group is None:
                return await self._render(lease, source, response, result, why or "")
            return await self._try(group, lease, source, response, result)

    def _why_always(self, lease: Lease, job: Job) -> str | None:
        if self._settings.current.render_on(lease.queue.host.name) == "always":
            return "--render is always"
        is_route = "#" in without_post_mark(job.url)
        return "it is a hash route" if is_route else "it was rendered before" if job.was_rendered else None

    async def _try(
        self, group: PageGroup, lease: Lease, source: Source, response: Response, result: Result
    ) -> Body | None:
        """While a group is in doubt, its further pages wait for what the first ones show."""
        async with self._judged:
            await self._judged.wait_for(lambda: group.out < group.trials_left or group.trials_left <= 0)
        if group.trials_left <= 0:
            _pass_over(result, _GIVEN_UP, group)
            return None
        group.out += 1
        why = "it is empty without JavaScript" if group.is_shell else "pages of its kind are tried both ways"
        try:
            return await self._render(lease, source, response, result, why, group)
        finally:
            group.out -= 1
            async with self._judged:
                self._judged.notify_all()

    async def _render(
        self, lease: Lease, source: Source, response: Response, result: Result, why: str, group: PageGroup | None = None
    ) -> Body | None:
        settings, plain, job = self._settings.current, result.page, result.job
        assert response.body is not None
        served = response.body.read()
        as_read = replace(response, all_headers=_with_encoding(response, plain.encoding))
        shown, refused = await self._show(lease, job, as_read, served, runs_scripts=plain.scripts is not None)
        rendering = result.rendering = Rendering(why, False, shown.errors, refused)
        if target := _redirect_in(shown, job):
            rendering.rendered, rendering.why = True, f"{why}; a script redirects it"
            if group:
                self._trials.note(group, set(), {target})
            adopt_script_redirect(result, target, settings.strip_param)
            return None
        body = _body_of(shown.html or "", settings)
        loaded = shown.loaded if settings.archive else ()
        source = source._replace(media_type="text/html", rendered=True, may_render=False, loaded=loaded)
        page = await self._parsers.parse(source, body) if shown.html else Cause(Reason.RENDER)
        if isinstance(page, Cause):
            body.close()
            result.cause = Cause(Reason.RENDER, shown.trouble or page.detail)
            return None
        words, links = gain_of(plain, page)
        if group:
            self._trials.note(group, words, links)
            group.lacks = shown.lacks
            rendering.why += f"; rendering added {plural(len(words), 'word')} and {plural(len(links), 'link')}"
        loads_more = settings.archive and not set(page.keys).issubset(plain.keys)
        is_otherwise = shown.trouble or shown.lacks or loads_more or _says_otherwise(plain, page)
        if group and not (group.is_shell or words or links or is_otherwise):
            body.close()
            return None
        page.shortfall = _shortfall(page, shown, body, refused)
        rendering.rendered, result.packed_served, result.parsed, result.page = (
            True,
            plain.packed_body,
            False,
            ParsedPage(),
        )
        adopt_page(result, page)
        if any("#" in url for url in page.links) and not job.is_post:
            self._resources.remember(job.url.partition("#")[0], response, served)
        if shown.picture and settings.screenshots:
            rendering.screenshot = await asyncio.to_thread(_save_picture, settings.screenshots, job.url, shown.picture)
        return body

    async def _show(
        self, lease: Lease, job: Job, response: Response, served: bytes, *, runs_scripts: bool
    ) -> "tuple[Shown, dict[str, str]]":
        """If the whole browser dies, any of its pages may be the cause, so each gets a second try."""
        if self._chromium is None:
            module = await asyncio.to_thread(import_module, "pickytui.engine.browser.chromium")
            self._chromium = self._chromium or module.Chromium(self._settings)
        chromium = self._chromium
        for _ in range(2):
            async with chromium.tab() as tab:
                cookies = [
                    pair for pair, is_for_scripts in await self._downloader.cookies_at(job.url) if is_for_scripts
                ]
                opened, settings = Opened(lease, job, Answer(response, pack(served)), cookies), self._settings.current
                traffic = Traffic(opened, settings, self._resources, chromium.send)
                shown = await tab.show(without_post_mark(job.url), traffic, settings, runs_scripts=runs_scripts)
                if traffic.failure:
                    raise traffic.failure
                if shown.html or shown.redirect or not await chromium.has_died(tab):
                    break
        return shown, traffic.refused


def _with_encoding(response: Response, encoding: str | None) -> CIMultiDictProxy[str]:
    """The response's headers, changed so that the browser reads the page as the parser did."""
    headers = CIMultiDict(response.all_headers or {})
    if encoding:
        headers["Content-Type"] = f"{response.media_type}; charset={encoding}"
    return CIMultiDictProxy(headers)


def _pass_over(result: Result, why: str, group: PageGroup | None) -> None:
    result.rendering = Rendering(why)
    if result.cause and result.cause.reason is Reason.JAVASCRIPT:
        result.cause = Cause(Reason.RENDER, "it is empty, as others of its kind stayed when they were rendered")
    elif group and group.lacks and not result.cause:
        result.cause = Cause(Reason.RENDER, f"as with another of its kind: {group.lacks}")


def _redirect_in(shown: "Shown", job: Job) -> str | None:
    """A script may also rewrite the address in place. A server may not know the new one, so a seed stays, and so does
    a page that only adds to its path, as for a tab.
    """
    if shown.redirect or not shown.url:
        return shown.redirect
    (asked_path, asked_route), (path, route) = _place(job.url), _place(shown.url)
    stays = path == asked_path or job.flags & UrlFlag.SEED or (asked_path and path.startswith(asked_path + "/"))
    has_moved = (asked_route and route != asked_route) or not stays
    return shown.url if has_moved else None


def _place(url: str) -> tuple[str, str]:
    """The path and the hash route, without their queries."""
    address, _, fragment = url.partition("#")
    path, route = (unquote(part.partition("?")[0]).rstrip("/") for part in (split(address)[1], route_of(fragment)))
    return path, route


def _body_of(html: str, settings: Settings) -> Body:
    body, data = Body(), (_BOM + html).encode(errors="replace")
    body.write(data[: settings.largest_page])
    body.cut_at = settings.largest_page if len(data) > settings.largest_page else None
    return body


def _says_otherwise(plain: ParsedPage, page: ParsedPage) -> bool:
    return (plain.title, plain.noindex, plain.canonical, None) != (
        page.title,
        page.noindex,
        page.canonical,
        page.stand_in,
    )


def _shortfall(page: ParsedPage, shown: "Shown", body: Body, refused: dict[str, str]) -> Cause | None:
    if body.cut_at:
        return Cause(Reason.TOO_LARGE, show_bytes(body.cut_at))
    if page.shortfall and page.shortfall.reason is Reason.JAVASCRIPT:
        clues = [*(f"{url}: {why}" for url, why in refused.items()), *shown.errors, *filter(None, [shown.trouble])]
        clues = [*filter(None, [shown.lacks]), *clues]
        is_blank = page.packed_text is None or clues
        return (
            Cause(Reason.RENDER, "it stayed empty" + "".join(f"; {clue}" for clue in clues[:1])) if is_blank else None
        )
    return Cause(Reason.RENDER, trouble) if (trouble := shown.trouble or shown.lacks) else page.shortfall


def _save_picture(folder: str, url: str, picture: bytes) -> str | None:
    with closing(Body()) as body:
        body.write(picture)
        return save(Path(folder), url, "image/png", body)
