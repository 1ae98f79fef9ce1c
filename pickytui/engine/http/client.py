"""One request: no redirects, no hidden retries, bounded in time and in decoded bytes."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote_from_bytes

import aiohttp
from yarl import URL

from pickytui.config.credentials import Logins, ProxyAddress
from pickytui.config.settings import Settings
from pickytui.content import sitemap
from pickytui.engine.http import body as bodies
from pickytui.engine.http.body import BadBodyError
from pickytui.engine.http.connections import Sessions, tls_context
from pickytui.engine.http.cookies import Cookies
from pickytui.engine.http.errors import cause_of, is_refusal
from pickytui.errors import PickyError
from pickytui.model.body import Body
from pickytui.model.media import VAGUE_TYPES, sniff
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import origin_host, split
from pickytui.rules.addresses import is_private_host
from pickytui.rules.politeness import parse_retry_after
from pickytui.util.text import printable

REDIRECTS = (301, 302, 303, 307, 308)

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([\w.+-]{1,80}/[\w.+-]{1,120})")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]{1,40})")
_is_secret = lru_cache(500)(re.compile(r"(?i)cookie|token|authorization|authentication|api-?key|secret|session").search)
_PRINTABLE = bytes(range(32, 127))
_DRAINED = 64 << 10  # A short body that is not wanted is still read, to keep the connection.


class Request(NamedTuple):
    url: str
    limit: int
    method: str = "GET"
    referrer: str | None = None
    trusted: bool = False
    wants: Callable[[str], bool] = lambda _media_type: True
    maybe_sitemap: bool = False
    validators: dict[str, str] | None = None


@dataclass(slots=True)
class Response:
    """`cause` is set when the exchange broke. A status such as 500 is an answer like any other."""

    status: int | None = None
    cause: Cause | None = None
    refused: bool = False
    headers: str | None = None  # As they are stored, without secrets.
    all_headers: Mapping[str, str] | None = None
    media_type: str | None = None
    charset: str | None = None
    location: str | None = None
    refresh: str | None = None
    robots_tags: tuple[str, ...] = ()
    etag: str | None = None
    modified: str | None = None
    retry_after: float | None = None
    set_cookie: bool = False
    private: bool = False
    body: Body | None = None  # None when it was not wanted.
    sitemap: bool = False


class HttpClient:
    def __init__(
        self,
        settings: Settings,
        cookies: Cookies | None,
        now: Callable[[], float],
        may_send: Callable[[], bool] = lambda: True,
    ) -> None:
        self._cookies, self._now = cookies, now
        self._sessions = Sessions(may_send)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._logins = Logins(settings.header, settings.auth)
        self._headers = {
            "User-Agent": settings.agent,
            "Accept": _ACCEPT,
            "Accept-Encoding": bodies.ACCEPT_ENCODING,
        }

    async def close(self) -> None:
        await self._sessions.close()

    async def fetch(self, ask: Request, proxy: ProxyAddress | None) -> Response:
        settings, answer = self._settings, Response()
        origin = split(ask.url)[0]
        host = origin_host(origin)
        guarded = not (ask.trusted or settings.allow_private)
        if guarded and is_private_host(host):  # A resolver is never asked about an address.
            return Response(cause=Cause(Reason.PRIVATE, host))
        https = origin.startswith("https")
        secure = https or (proxy is not None and proxy.scheme == "https")
        try:
            async with (
                asyncio.timeout(settings.timeout),
                self._sessions.get(guarded=guarded, proxy=proxy, https=https).request(
                    ask.method,
                    URL(ask.url, encoded=True),  # Otherwise yarl rewrites escapes.
                    headers=self._request_headers(ask, origin),
                    allow_redirects=False,
                    proxy=proxy.url if proxy and proxy.scheme.startswith("http") else None,
                    ssl=tls_context(settings.ca_file) if secure and not settings.insecure else False,
                ) as response,
            ):
                if proxy and _refuses_login(response):
                    return Response(cause=Cause(Reason.PROXY, f"{proxy.label} refused the login"))
                self._read_headers(response, ask, answer)
                private_names = self._sessions.open_resolver.private_names
                answer.private = not guarded and (is_private_host(host) or host in private_names)
                await _read_body(response, ask, answer)
        except PickyError:
            raise
        except Exception as error:  # Whatever a server provokes in the libraries is trouble with one URL.
            if answer.status is None or 200 <= answer.status < 300:
                answer.cause, answer.refused = cause_of(error, settings.timeout, proxy), is_refusal(error)
        return answer

    def _request_headers(self, ask: Request, origin: str) -> dict[str, str]:
        headers = self._headers | (ask.validators or {})
        # RFC 9110 forbids naming an HTTPS page to a plain HTTP one.
        if ask.referrer and not (ask.referrer.startswith("https") and not origin.startswith("https")):
            headers["Referer"] = ask.referrer
        headers |= self._logins.headers_for(origin)
        if self._cookies and (cookies := self._cookies.header(ask.url, self._now())):
            headers["Cookie"] = f"{headers['Cookie']}; {cookies}" if "Cookie" in headers else cookies
        return headers

    def _read_headers(self, response: aiohttp.ClientResponse, ask: Request, answer: Response) -> None:
        headers, answer.status = response.headers, response.status
        answer.all_headers = headers
        answer.headers = (
            "\n".join(
                f"{name}: {'***' if _is_secret(name) else printable(value, 2000)}" for name, value in headers.items()
            )[:16_000]
            .encode(errors="replace")
            .decode()
        )
        declared = ",".join(headers.getall("Content-Type", ())).lower()
        answer.media_type = (_MEDIA_TYPE.findall(declared) or [None])[-1]
        answer.charset = (_CHARSET.findall(declared) or [None])[-1]
        if response.status in REDIRECTS:
            answer.location = _raw(response, b"location")
        if "Refresh" in headers:
            answer.refresh = _raw(response, b"refresh")
        answer.etag, answer.modified = _plain(headers.get("ETag")), _plain(headers.get("Last-Modified"))
        answer.robots_tags = tuple(map(printable, headers.getall("X-Robots-Tag", ())))
        if response.status >= 300 and "Retry-After" in headers:
            answer.retry_after = parse_retry_after(headers["Retry-After"], headers.get("Date", ""), self._now())
        if self._cookies and "Set-Cookie" in headers:
            answer.set_cookie = True
            self._cookies.take(ask.url, headers.getall("Set-Cookie"), self._now())


def _plain(value: str | None) -> str | None:
    """A header's value, if it is fit to be sent back."""
    return value if value and len(value) < 1000 and value.isascii() and value.isprintable() else None


def _refuses_login(response: aiohttp.ClientResponse) -> bool:
    """A proxy should say so with 407, but tinyproxy says 401 in its own name."""
    by_proxy = response.status == 401 and response.headers.get("Server", "").startswith("tinyproxy")
    return response.status == 407 or by_proxy


def _raw(response: aiohttp.ClientResponse, name: bytes) -> str | None:
    """A header that holds a URL, with its bytes escaped as they came, whatever their encoding."""
    values = [value for key, value in response.raw_headers if key.lower() == name]
    return quote_from_bytes(values[0].strip(), _PRINTABLE) if values else None


async def _read_body(response: aiohttp.ClientResponse, ask: Request, answer: Response) -> None:
    vague = answer.media_type in VAGUE_TYPES
    wanted = vague or ask.maybe_sitemap or ask.wants(answer.media_type or "")
    if ask.method == "HEAD" or not 200 <= response.status < 300 or not wanted:
        if not response.content.is_eof() and 0 < (response.content_length or 0) <= _DRAINED:
            with suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(0.25):
                    await response.content.read()
        return
    codings = ",".join(response.headers.getall("Content-Encoding", ()))
    chunks, limit = bodies.decoded(aiter(response.content.iter_any()), codings), ask.limit
    if vague or ask.maybe_sitemap:
        head, chunks = await bodies.peek(chunks, 4096)
        packed = head.startswith(bodies.GZIP_MAGIC)
        if ask.maybe_sitemap and sitemap.is_sitemap(bodies.gunzip_head(head) if packed else head):
            answer.sitemap, limit = True, sitemap.MAX_BYTES
            chunks = bodies.decoded(chunks, "gzip" if packed else "")
        else:
            answer.media_type = sniff(head) if vague else answer.media_type
            if not ask.wants(answer.media_type or ""):
                return
    answer.body = Body()
    await bodies.collect(chunks, answer.body, limit)
    if response.status == 206:
        raise BadBodyError(Reason.CUT, "the server sent only a part")
