"""Getting one page. That may take several requests, and each of them waits for a turn at its host."""

import asyncio
from collections.abc import Callable
from contextlib import closing

from cachetools import LRUCache

from pickytui.config.folder import StaticSite
from pickytui.config.settings import Settings
from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.downgrades import Downgrades
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease, ResourceRequest
from pickytui.engine.http.client import HttpClient, Request, Response
from pickytui.engine.http.connections import tls_context
from pickytui.engine.http.cookies import Cookies
from pickytui.engine.http.folder import answer_from
from pickytui.engine.http.issuers import issuer_url, proven_intermediates
from pickytui.engine.http.proxies import Proxies, Proxy
from pickytui.engine.shared_hosts import SharedHosts
from pickytui.model.batch import CommitResult, Control
from pickytui.model.media import VAGUE_TYPES
from pickytui.model.reasons import UNREACHED, Cause, Reason
from pickytui.model.urls import origin_host, resolve, split
from pickytui.model.values import Attempt, Job
from pickytui.rules.choices import Link, offers_choice
from pickytui.rules.politeness import Signal, delay_for

_HEADS_REMEMBERED = 1000
_MOST_STALE = 2
_MOST_INTERMEDIATES, _LARGEST_CERTIFICATE = 3, 64 << 10
_TURNED_AWAY = (302, 303, 307, 403)


class NoTurnError(Exception):
    """The host has asked for a long wait, or another worker keeps it."""


class Downloader:
    """`wake` is called when a lease has begun to wait for another turn. A `folder` answers for its URLs."""

    def __init__(
        self,
        context: Context,
        frontier: Frontier,
        committer: Committer,
        wake: Callable[[], None],
        folder: StaticSite | None = None,
        shared: SharedHosts | None = None,
    ) -> None:
        self._settings, self._batch, self._now = context
        self._folder, self._frontier, self._wake, self._shared = folder, frontier, wake, shared
        self._cookies = Cookies(committer.cookies, context.batch, context.now)
        self._client = HttpClient(context.settings, self._cookies, context.now, frontier.may_send)
        self._proxies, self._downgrades = Proxies((), context.batch), Downgrades(committer)
        self._headed = LRUCache[str, bool](_HEADS_REMEMBERED)  # So that a URL that is put back gets no second HEAD.
        self._waiting: dict[Lease, asyncio.Future[None]] = {}

    async def get(self, lease: Lease, request: Request, *, head_first: bool = False) -> Response:
        """The first request goes out in the lease's present turn. Close the response when done with it."""
        if self._shared and (known := self._shared.recall(request)):
            return known
        if head_first and request.url not in self._headed:
            response = await self._send(lease, request._replace(method="HEAD"))
            is_telling = response.status == 200 and response.media_type not in VAGUE_TYPES and not request.maybe_sitemap
            if is_telling and not request.wants(response.media_type or ""):
                return response
            self._headed[request.url] = True
            await self.wait_for_turn(lease, request.url)
        response = await self._send_apart(lease, request) or await self._send(lease, request)
        self._headed.pop(request.url, None)
        may_need_choice = response.status in _TURNED_AWAY and request.link and not response.made_choice
        if may_need_choice and (choice := self._cookies.try_aside(request.url)):
            return await self._send_with_choice(lease, request, choice, response)
        return response

    async def _send_with_choice(self, lease: Lease, request: Request, choice: str, refusal: Response) -> Response:
        """A site may show nothing until a country or a language is chosen. Then its first choice is kept."""
        with closing(refusal):
            await self.wait_for_turn(lease, request.url)
        response = await self._send(lease, request._replace(headers={"Cookie": choice}))
        if response.status == 200:
            self._cookies.take_aside(request.url)
        return response

    async def _send_apart(self, lease: Lease, request: Request) -> Response | None:
        """A link that offers a lasting choice goes without the session, unless the site insists on that."""
        link = request.link
        if lease.queue.login.is_carried or not (link and offers_choice(link)):
            return None
        await self._cookies.load(request.url)
        had_cookies = bool(self._cookies.header(request.url))
        response = await self._send(lease, request._replace(is_anonymous=True))
        is_turned_away = response.status in (401, 403) or (response.location and not _leads_back(response, link))
        if not (had_cookies and is_turned_away):
            return response
        response.close()
        await self.wait_for_turn(lease, request.url)
        return None

    async def wait_for_turn(self, lease: Lease, url: str) -> None:
        """Give up this turn, and wait for one at the URL's host."""
        turn = self._waiting[lease] = asyncio.get_running_loop().create_future()
        self._frontier.turns.request(lease, url)
        self._wake()
        try:
            await turn
        finally:
            del self._waiting[lease]

    def deny_turn(self, lease: Lease) -> None:
        """For a page's resource, which then fails while the page goes on."""
        if (turn := self._waiting.get(lease)) and not turn.done():
            turn.set_exception(NoTurnError())

    async def cookies_at(self, url: str) -> list[tuple[str, bool]]:
        """Each name=value that a request would carry, and whether scripts may see it."""
        if await self._downgrades.is_one(split(url)[0]):
            return []
        await self._cookies.load(url)
        return self._cookies.pairs(url)

    def resume(self, lease: Lease) -> None:
        """The turn that the lease was waiting for has come."""
        if (turn := self._waiting.get(lease)) and not turn.done():
            turn.set_result(None)

    async def _send(self, lease: Lease, request: Request) -> Response:
        """One request, repeated for as long as a proxy or a kept connection may be what failed."""
        job, tried = lease.work if isinstance(lease.work, Job) else None, list[Proxy]()
        stale_connections = challenges = 0
        origin = split(request.url)[0]
        lease.target.login.is_downgrade = await self._downgrades.is_one(origin)
        if lease.target.login.is_downgrade:
            request = request._replace(is_anonymous=True)
        while True:
            await self._cookies.load(request.url)
            host, proxies = lease.target.host, self._proxies
            folder = self._folder if self._folder and self._folder.contains(request.url) else None
            proxy = None if folder else proxies.choose(host, request.url, tried, self._now())
            self._frontier.pacer.begin_request(lease)
            if folder:
                response = await asyncio.to_thread(answer_from, folder, request)
            elif self._shared:
                response = await self._exchange_in_shared_turn(self._shared, lease, request, proxy)
            else:
                response = await self._exchange(lease, request, proxy)
            if response.status and response.status < 300:
                self._downgrades.note_answer(origin)
            if response.certificate_end not in (None, lease.target.certificate_end):
                lease.target.certificate_end = response.certificate_end
                self._batch.update_origin(lease.target.id, certificate_end=response.certificate_end)
            if response.cause and response.cause.reason is Reason.PRIVATE:  # Nothing was sent.
                self._frontier.pacer.end_request(lease, None, Signal.UNCLEAR, None)
                return response
            failures = job.attempts if job else lease.queue.health.misses
            last_try = request.method == "GET" and failures >= self._settings.current.retries
            stale_connections += response.was_stale
            again = response.was_stale and stale_connections <= _MOST_STALE
            if proxy and not again:
                again = proxies.try_another(proxy, host, tried, response, last_try, self._now())
            if request.form is not None and not (response.cause and response.cause.reason in UNREACHED):
                again = False  # The form may have arrived.
            challenges += response.wants_digest
            if response.wants_digest and challenges == 1:
                again = True
                response.close()
            signal = _signal(response, repeated=job is None or job.attempts > 0 or request.is_probe)
            if again:
                signal = Signal.UNCLEAR
            self._frontier.pacer.end_request(
                lease, self._attempt(lease, job, request, response), signal, response.retry_after
            )
            if response.lacks_issuer and origin not in self._client.intermediates:
                again = await self._fetch_intermediates(lease, request, proxy)
                if not again and lease.target.origin != origin:  # What follows is about its own host.
                    await self.wait_for_turn(lease, request.url)
            if not again:
                return response
            await self.wait_for_turn(lease, request.url)

    async def _fetch_intermediates(self, lease: Lease, request: Request, proxy: Proxy | None) -> bool:
        """Fetch the certificates between the server's own and a root, as a browser does. Returns whether any came."""
        origin, chain = split(request.url)[0], b""
        certificates = [await self._client.certificate_of(request, proxy.address if proxy else None) or b""]
        while (
            not chain
            and len(certificates) <= _MOST_INTERMEDIATES
            and (url := resolve(issuer_url(certificates[-1]) or ""))
        ):
            await self.wait_for_turn(lease, url)
            asked = Request(url, _LARGEST_CERTIFICATE, trusted=request.trusted, is_probe=True, is_anonymous=True)
            with closing(await self._send(lease, asked)) as response:
                certificates.append(response.body.read() if response.body else b"")
            roots = tls_context(self._settings.current.ca_file, False, b"").get_ca_certs(binary_form=True)
            chain = proven_intermediates(origin_host(origin), certificates, roots)
        self._client.intermediates[origin] = chain
        return bool(chain)

    async def _exchange_in_shared_turn(
        self, shared: SharedHosts, lease: Lease, request: Request, proxy: Proxy | None
    ) -> Response:
        host = lease.target.host
        async with shared.turn(host.name, delay_for(self._settings.current, host.pace).seconds):
            if known := shared.recall(request):  # Another engine has fetched it meanwhile.
                return known
            lease.started = self._now()
            shared.note(host.name, request, response := await self._exchange(lease, request, proxy))
        return response

    async def _exchange(self, lease: Lease, request: Request, proxy: Proxy | None) -> Response:
        try:
            return await self._client.send(request, proxy.address if proxy else None)
        except asyncio.CancelledError:
            if isinstance(lease.work, ResourceRequest):  # Its page was done first. The request counts all the same.
                cut = Response(cause=Cause(Reason.CUT, "the page no longer needed it"))
                self._frontier.pacer.end_request(lease, self._attempt(lease, None, request, cut), Signal.UNCLEAR, None)
            raise

    def _attempt(self, lease: Lease, job: Job | None, request: Request, response: Response) -> Attempt:
        url_id, seconds = job.id if job and not request.is_probe else None, self._now() - lease.started
        outcome = (response.status, str(response.cause) if response.cause else None)
        return Attempt(lease.target.host.id, url_id, request.method, lease.started, seconds, *outcome, lease.delay)

    def apply(self, result: CommitResult) -> None:
        if result.claimed:  # Whoever had these hosts before may have been given cookies.
            self._cookies.forget()

    def apply_control(self, control: Control, old_settings: Settings) -> None:
        self._cookies.any_stored |= control.has_cookies
        if control.changed:
            self._cookies.forget()  # A command may have brought some.
            self._downgrades.apply_settings(self._settings.current)
            if self._settings.current.proxy != old_settings.proxy:
                self._proxies = Proxies(self._settings.current.proxy, self._batch)

    async def close(self) -> None:
        await self._client.close()


def _leads_back(response: Response, link: Link) -> bool:
    """Whether a redirect returns to the link's page, or home, as one does once a choice is noted."""
    target = resolve(response.location or "", link.url) or ""
    return target != link.url and target.partition("?")[0] in (link.url.partition("?")[0], split(link.url)[0] + "/")


def _signal(response: Response, *, repeated: bool) -> Signal:
    """What the response shows of the host's load."""
    if response.status == 429:
        return Signal.STRAINED_AGAIN if repeated else Signal.TOO_FAST
    if response.status == 503 or (response.cause and response.cause.reason is Reason.TIMEOUT):
        return Signal.STRAINED_AGAIN if repeated else Signal.STRAINED
    return Signal.UNCLEAR if response.cause or (response.status or 0) >= 500 else Signal.FINE
