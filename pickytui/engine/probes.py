"""Asking again for a page that is known to work, to learn whose fault a failure is. Each probe takes a turn."""

from contextlib import closing

from pickytui.content.document import Source
from pickytui.content.pool import ParserPool
from pickytui.engine.downloader import Downloader
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.http.client import Request, Response
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import WEB, resolve
from pickytui.model.values import ParsedPage

LARGEST_PAGE = 2 << 20


async def read_page(parsers: ParserPool, url: str, response: Response) -> ParsedPage:
    """What a response shows of the login, at any status."""
    body, media_type = response.body or response.error_page, response.media_type or ""
    if body is None or "html" not in media_type:
        return ParsedPage()
    page = await parsers.parse(Source(url, media_type, response.charset, logged_in=True), body)
    return ParsedPage() if isinstance(page, Cause) else page


class Prober:
    def __init__(self, downloader: Downloader, parsers: ParserPool) -> None:
        self._downloader, self._parsers = downloader, parsers

    async def _get(self, lease: Lease, request: Request) -> Response:
        lease.is_probing = True
        await self._downloader.wait_for_turn(lease, request.url)
        return await self._downloader.get(
            lease, request._replace(trusted=request.trusted or lease.target.health.is_private, is_probe=True)
        )

    async def is_network_up(self, lease: Lease, url: str) -> bool:
        with closing(await self._get(lease, Request(url, 0, wants=lambda _media_type: False))) as response:
            is_guarded = response.cause is not None and response.cause.reason is Reason.PRIVATE
            return is_guarded or response.status is not None

    async def is_host_up(self, lease: Lease, urls: list[str]) -> bool | None:
        """None if no answer tells. The URLs that prove useless are noted in the lease."""
        failed: list[str] = []
        for url in urls:
            with closing(await self._get(lease, Request(url, 0, wants=lambda _media_type: False))) as response:
                status = response.status or 0
            if response.cause or status >= 500 or status == 429:
                failed.append(url)
            elif response.is_from_cache:
                lease.bad_witnesses += (url,)
            else:
                lease.bad_witnesses += tuple(failed)
                return True
        return False if failed else None

    async def answer_to(
        self, lease: Lease, url: str, *, trusted: bool, with_assets: bool
    ) -> tuple[ParsedPage | None, str | None]:
        """The page that comes with a 200, or where a redirect leads."""
        request = Request(url, LARGEST_PAGE, trusted=trusted, wants=HTML_TYPES.__contains__)
        with closing(await self._get(lease, request)) as response:
            if response.status != 200 or response.body is None or response.cause:
                target = resolve(response.location, url) if response.location else None
                return None, target if target and target.startswith(WEB) else None
            source = Source(
                url, response.media_type or "", response.charset, assets=with_assets, link_header=response.links
            )
            page = await self._parsers.parse(source, response.body)
        return (None, None) if isinstance(page, Cause) else (page, page.leaves_for)

    async def is_let_in(self, lease: Lease, url: str) -> bool:
        with closing(await self._get(lease, Request(url, 0, wants=lambda _media_type: False))) as response:
            return response.status != 403

    async def is_logged_in(self, lease: Lease, url: str) -> bool | None:
        """None if the answer does not tell: a page without a link to log out may be public."""
        with closing(await self._get(lease, Request(url, LARGEST_PAGE, reads_error_page=True))) as response:
            page = await read_page(self._parsers, url, response)
        if page.offers_logout:
            return True
        target = resolve(response.location, url) if response.location else None
        is_denied = response.status in (401, 403) or (page.stand_in and page.stand_in.reason is Reason.LOGIN)
        has_lost_logout = url == lease.queue.login.member_url and response.status == 200 and response.cause is None
        return False if is_denied or target or has_lost_logout else None
