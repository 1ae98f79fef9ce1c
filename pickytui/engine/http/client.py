"""One request: no redirects, no hidden retries, bounded in time and in decoded bytes."""

import asyncio
import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote_from_bytes

import aiohttp
from cachetools import LRUCache
from yarl import URL

from pickytui.config.credentials import SAY_NOTHING_OF_THE_USER, Logins, ProxyAddress
from pickytui.config.settings import SettingsHolder
from pickytui.content import sitemap
from pickytui.content.feeds import is_feed
from pickytui.engine.http import body as bodies
from pickytui.engine.http.body import BadBodyError, Chunks
from pickytui.engine.http.connections import Sessions, route_options
from pickytui.engine.http.connector import (
    PeerCertificateError,
    certificate_end,
    wants_only_certificate,
    was_kept_and_silent,
)
from pickytui.engine.http.cookies import Cookies, deletes
from pickytui.engine.http.digest import Digest, DigestExchange
from pickytui.engine.http.errors import cause_of, is_permanent, is_refusal, lacks_issuer
from pickytui.errors import PickyError
from pickytui.model.body import Body
from pickytui.model.media import VAGUE_TYPES, is_generic, is_text_type, sniff, suffix_of, type_of_suffix
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import origin_host, resolve, split
from pickytui.rules.addresses import is_private_host
from pickytui.rules.choices import Link, is_choice
from pickytui.rules.politeness import parse_retry_after
from pickytui.util.text import printable

REDIRECTS = (301, 302, 303, 307, 308)

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([\w.+-]{1,80}/[\w.+-]{1,120})")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]{1,40})")
_is_secret = lru_cache(500)(re.compile(r"(?i)cookie|token|authorization|authentication|api-?key|secret|session").search)
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?!svg|\?xml)")
_PRINTABLE = bytes(range(32, 127))
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
_ERROR_PAGE_TAKES = 1.0
_MOST_STORED = 256 << 10  # Of one answer's headers. Browsers refuse more.
_DRAINED = 64 << 10  # A short body that is not wanted is still read, to keep the connection.


class Request(NamedTuple):
    url: str
    limit: int
    method: str = "GET"
    referrer: str | None = None
    trusted: bool = False
    wants: Callable[[str], bool] = lambda _media_type: True
    file_limit: Callable[[str], int | None] = lambda _media_type: None  # For a type that does not go by `limit`.
    maybe_sitemap: bool = False
    validators: dict[str, str] | None = None
    form: bytes | None = None  # For a POST. It is URL-encoded, unless `headers` say otherwise.
    headers: Mapping[str, str] = {}  # Those that a page's script chose.
    reads_any_body: bool = False  # Whatever the status.
    reads_error_page: bool = False
    keeps_errors: bool = False  # An error page is read whole, and whatever its type.
    doubts_html: bool = False  # A browser shows an image that is sent as HTML, so the bytes decide.
    is_probe: bool = False  # It is no try of the lease's own URL.
    is_anonymous: bool = False  # It carries no login and no cookie.
    link: Link | None = None  # Set if a page led here, and not the user. It may then make no lasting choice.


@dataclass(slots=True)
class Response:
    """`cause` is set when the exchange broke. A status such as 500 is an answer like any other."""

    status: int | None = None
    cause: Cause | None = None
    refused: bool = False  # Nothing listens on the port.
    permanent: bool = False  # Trying again soon cannot help.
    lacks_issuer: bool = False  # The certificate may need an intermediate one that was left out.
    request_headers: str | None = None  # As they went out, without secrets.
    headers: str | None = None  # Whole, but for secrets.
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
    made_choice: bool = False  # It gave a cookie that was set aside.
    private: bool = False
    body: Body | None = None  # None when it was not wanted.
    error_page: Body | None = None  # The beginning of the HTML that came with an error status.
    challenge: str | None = None  # The header that marks the answer as a bot challenge.
    links: str = ""  # The Link headers.
    referrer_policy: str = ""
    is_file: bool = False  # Its body went by the limit for files.
    is_from_cache: bool = False
    is_from_folder: bool = False
    certificate_end: float | None = None
    was_stale: bool = False  # It went out on a kept connection, which closed without a byte.
    wants_digest: bool = False  # It is a challenge, which the next request will answer.
    sitemap: bool = False
    feed: bool = False

    def close(self) -> None:
        for body in (self.body, self.error_page):
            if body:
                body.close()


class HttpClient:
    def __init__(
        self,
        settings: SettingsHolder,
        cookies: Cookies | None,
        now: Callable[[], float],
        may_send: Callable[[], bool] = lambda: True,
    ) -> None:
        self._settings, self._cookies, self._now = settings, cookies, now
        self._sessions = Sessions(may_send)
        self._logins = lru_cache(1)(Logins)
        self.intermediates = LRUCache[str, bytes](1000)  # By origin, the certificates that it leaves out.
        self._digests = lru_cache(1000)(lambda _origin, account: Digest(account))

    async def close(self) -> None:
        await self._sessions.close()

    async def send(self, request: Request, proxy: ProxyAddress | None) -> Response:
        settings, response = self._settings.current, Response()
        origin = split(request.url)[0]
        host = origin_host(origin)
        guarded = not (request.trusted or settings.allow_private)
        if guarded and is_private_host(host):  # A resolver is never asked about an address.
            return Response(cause=Cause(Reason.PRIVATE, host))
        https = origin.startswith("https")
        logins = self._logins(settings.header, settings.auth)
        own, digest = logins.headers_for(origin), None
        if request.is_anonymous:
            own = {name: value for name, value in own.items() if name in SAY_NOTHING_OF_THE_USER}
        elif own and (account := logins.account_for(origin)):
            digest = DigestExchange(self._digests(origin, account))
        try:
            async with (
                asyncio.timeout(settings.timeout) as deadline,
                self._sessions.get(guarded=guarded, proxy=proxy, https=https).request(
                    request.method,
                    _as_written(request.url),
                    headers=self._request_headers(request, own),
                    data=request.form,
                    middlewares=digest.middlewares if digest else None,
                    **route_options(settings, proxy, https=https, intermediates=self.intermediates.get(origin, b"")),
                ) as reply,
            ):
                if proxy and _refuses_login(reply):
                    return Response(cause=Cause(Reason.PROXY, f"{proxy.label} refused the login"))
                response.wants_digest = digest is not None and digest.was_challenged
                response.request_headers = _as_stored(reply.request_info.headers, own.keys() - SAY_NOTHING_OF_THE_USER)
                self._read_headers(reply, request, response)
                response.certificate_end = certificate_end() if https else None
                private_names = self._sessions.open_resolver.private_names
                response.private = not guarded and (is_private_host(host) or host in private_names)
                patiently = partial(
                    bodies.earning_time, deadline, settings.timeout, has_length=bool(reply.content_length)
                )
                await _read_body(reply, request, response, patiently)
        except PickyError:
            raise
        except Exception as error:  # Whatever goes wrong here is trouble with one URL, even a bug of ours.
            cause = cause_of(error, settings.timeout, proxy)
            is_whole = response.status is not None and not 200 <= response.status < 300  # Its body is of no use.
            if cause.reason is Reason.INTERNAL or not is_whole:
                response.cause, response.refused, response.permanent = cause, is_refusal(error), is_permanent(error)
            response.lacks_issuer = lacks_issuer(error)
            response.was_stale = cause.reason is Reason.DISCONNECTED and was_kept_and_silent()
        return response

    async def certificate_of(self, request: Request, proxy: ProxyAddress | None) -> bytes | None:
        """The server's own, unchecked, in DER. No request is sent."""
        settings = self._settings.current
        session = self._sessions.get(guarded=not (request.trusted or settings.allow_private), proxy=proxy, https=True)
        options = route_options(replace(settings, insecure=True), proxy, https=True)
        token = wants_only_certificate.set(True)
        try:
            async with asyncio.timeout(settings.timeout):
                await session.head(split(request.url)[0], **options)
        except PeerCertificateError as found:
            return bytes(found.args[0])
        except (aiohttp.ClientError, OSError):
            pass
        finally:
            wants_only_certificate.reset(token)
        return None

    def _request_headers(self, request: Request, own: dict[str, str]) -> dict[str, str]:
        settings = self._settings.current
        headers = {"User-Agent": settings.agent, "Accept": _ACCEPT, "Accept-Encoding": bodies.ACCEPT_ENCODING}
        headers |= request.validators or {}
        if request.is_probe:
            headers["Cache-Control"] = "no-cache"
        if request.form is not None:
            headers |= {
                "Content-Type": "application/x-www-form-urlencoded",
                "Origin": split(request.referrer or request.url)[0],
            }
        if request.referrer:
            headers["Referer"] = request.referrer
        headers |= request.headers
        headers |= own
        if self._cookies and not request.is_anonymous and (cookies := self._cookies.header(request.url)):
            headers["Cookie"] = f"{headers['Cookie']}; {cookies}" if "Cookie" in headers else cookies
        return headers

    def _read_headers(self, reply: aiohttp.ClientResponse, request: Request, response: Response) -> None:
        headers, response.status = reply.headers, reply.status
        response.all_headers = headers
        response.headers = _as_stored(headers)
        declared = ",".join(headers.getall("Content-Type", ())).lower()
        response.media_type = (_MEDIA_TYPE.findall(declared) or [None])[-1]
        if is_generic(response.media_type) and "Content-Disposition" in headers:
            response.media_type = _type_by_name(headers["Content-Disposition"]) or response.media_type
        response.referrer_policy = printable(",".join(headers.getall("Referrer-Policy", ())), 200)
        response.charset = (_CHARSET.findall(declared) or [None])[-1]
        if reply.status in REDIRECTS:
            response.location = _raw(reply, b"location")
        if "Link" in headers:
            response.links = printable(",".join(headers.getall("Link")), 16_000)
        for name in _CHALLENGE_HEADERS:
            if headers.get(name, "").strip().lower() in ("challenge", "captcha"):
                response.challenge = f"{name}: {headers[name].strip()}"
        response.is_from_cache = headers.get("Age", "0").strip() != "0"
        if "Refresh" in headers:
            response.refresh = _raw(reply, b"refresh")
        response.etag, response.modified = _plain(headers.get("ETag")), _plain(headers.get("Last-Modified"))
        response.robots_tags = tuple(map(printable, headers.getall("X-Robots-Tag", ())))
        if reply.status >= 300 and "Retry-After" in headers:
            response.retry_after = parse_retry_after(headers["Retry-After"], headers.get("Date", ""), self._now())
        if self._cookies and "Set-Cookie" in headers and not request.is_anonymous:  # It would replace the session.
            link, target = request.link, resolve(response.location, request.url) if response.location else None
            lasting = (one for one in headers.getall("Set-Cookie") if not deletes(one, self._now()))
            choices = [one for one in lasting if link and is_choice(one, link, target)]
            kept = [one for one in headers.getall("Set-Cookie") if one not in choices]
            self._cookies.set_aside(request.url, choices)
            response.set_cookie, response.made_choice = bool(kept), bool(choices)
            self._cookies.take(request.url, kept)


def _as_stored(headers: Mapping[str, str], private: Container[str] = ()) -> str:
    """A line for each header. Secrets are masked: those that their names give away, and the `private` ones."""
    lines = [
        f"{name}: {'***' if _is_secret(name) or (private and name.title() in private) else value}"
        for name, value in headers.items()
    ]
    return "\n".join(line if line.isprintable() else printable(_with_bytes_escaped(line)) for line in lines)[
        :_MOST_STORED
    ]


def _with_bytes_escaped(line: str) -> str:
    """aiohttp gives a byte that is no UTF-8 as a surrogate, which cannot be stored."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", line)


def _as_written(url: str) -> URL:
    """Left to itself, yarl rewrites escapes, and drops a "?" that nothing follows."""
    parsed = URL(url, encoded=True)
    return (
        parsed.with_path(parsed.raw_path + "?", encoded=True)
        if url.endswith("?") and not parsed.raw_query_string
        else parsed
    )


def _type_by_name(disposition: str) -> str | None:
    """The type of a download, by the name that the server suggests. That never makes a page of it."""
    message = Message()
    message["Content-Disposition"] = printable(disposition, 1000)
    media_type = type_of_suffix(suffix_of(message.get_filename("")))
    return media_type if media_type and not is_text_type(media_type) else None


def _plain(value: str | None) -> str | None:
    """A header's value, if it is fit to be sent back."""
    return value if value and len(value) < 1000 and value.isascii() and value.isprintable() else None


def _refuses_login(reply: aiohttp.ClientResponse) -> bool:
    """A proxy should say so with 407, but tinyproxy says 401 in its own name."""
    by_proxy = reply.status == 401 and reply.headers.get("Server", "").startswith("tinyproxy")
    return reply.status == 407 or by_proxy


def _raw(reply: aiohttp.ClientResponse, name: bytes) -> str | None:
    """A header that holds a URL, with its bytes escaped as they came, whatever their encoding."""
    values = [value for key, value in reply.raw_headers if key.lower() == name]
    return quote_from_bytes(values[0].strip(), _PRINTABLE) if values else None


async def _read_error_page(reply: aiohttp.ClientResponse, request: Request, response: Response) -> None:
    """The status is the answer, so trouble with this body changes nothing."""
    response.error_page = body = Body()
    codings = ",".join(reply.headers.getall("Content-Encoding", ()))
    try:
        chunks = bodies.decoded(aiter(reply.content.iter_any()), codings)
        async with asyncio.timeout(_ERROR_PAGE_TAKES * (5 if request.keeps_errors else 1)):
            await bodies.collect(chunks, body, request.limit if request.keeps_errors else _DRAINED)
    except (TimeoutError, aiohttp.ClientError, BadBodyError):
        body.cut_at = body.size


async def _read_body(
    reply: aiohttp.ClientResponse, request: Request, response: Response, patiently: Callable[[Chunks], Chunks]
) -> None:
    reads_error = request.keeps_errors or (request.reads_error_page and response.media_type == "text/html")
    if reads_error and reply.status >= 400 and request.method != "HEAD":
        await _read_error_page(reply, request, response)
        return
    vague = response.media_type in VAGUE_TYPES
    in_doubt = request.doubts_html and response.media_type == "text/html"
    wanted = vague or in_doubt or request.maybe_sitemap or request.wants(response.media_type or "")
    is_answer = 200 <= reply.status < 300 or (request.reads_any_body and reply.status >= 400)
    if request.method == "HEAD" or not is_answer or not wanted:
        if not reply.content.is_eof() and 0 < (reply.content_length or 0) <= _DRAINED:
            with suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(0.25):
                    await reply.content.read()
        return
    codings = ",".join(reply.headers.getall("Content-Encoding", ()))
    chunks, limit = bodies.decoded(aiter(reply.content.iter_any()), codings), request.limit
    if vague or in_doubt or request.maybe_sitemap:
        head, chunks = await bodies.peek(chunks, 4096)
        vague = vague or (in_doubt and not _MARKUP.match(head))
        packed = head.startswith(bodies.GZIP_MAGIC)
        if request.maybe_sitemap and sitemap.is_sitemap(bodies.gunzip_head(head) if packed else head):
            response.sitemap, limit = True, sitemap.MAX_BYTES
            chunks = bodies.decoded(chunks, "gzip" if packed else "")
        else:
            response.feed = is_feed(head)
            response.media_type = sniff(head) if vague else response.media_type
            if not request.wants(response.media_type or ""):
                return
    response.body = Body()
    if not response.sitemap and (file_limit := request.file_limit(response.media_type or "")):
        response.is_file, limit, chunks = True, file_limit, patiently(chunks)
        if (reply.content_length or 0) > limit > request.limit:  # A part would be of no use.
            response.body.cut_at = limit
            return
    await bodies.collect(chunks, response.body, limit)
    if reply.status == 206:
        raise BadBodyError(Reason.CUT, "the server sent only a part")
