"""Connections: DNS with the guard against private addresses, TLS, and the sessions that pool them."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from pickytui.config.credentials import ProxyAddress
from pickytui.config.settings import Settings
from pickytui.engine.http.connector import Connector
from pickytui.errors import UsageError
from pickytui.model.urls import is_address
from pickytui.rules.addresses import is_local_name, is_private

MAX_HEADER_BYTES = 64 << 10
MAX_HEADERS = 256
_LEGACY_SERVER_CONNECT = 4  # ssl.OP_LEGACY_SERVER_CONNECT, which Python 3.11 lacks.
_KEEP_ALIVE = 65  # Seconds. It outlasts a delay of 30 s, which --jitter may double.


class PrivateAddressError(OSError):
    """The name leads only to addresses that this request may not reach."""


class DroppedError(aiohttp.ClientConnectionError):
    """aiohttp silently sends a GET again when its connection drops; under this name it does not."""


async def look_up(host: str) -> list[str]:
    """A name's addresses. Each lookup has a daemon thread, so a slow one blocks neither others nor exit."""
    if is_local_name(host.removesuffix(".")):
        return ["127.0.0.1", "::1"]
    loop = asyncio.get_running_loop()
    future: asyncio.Future[list[str]] = loop.create_future()

    def deliver(outcome: list[str] | OSError) -> None:
        if future.done():
            return
        if isinstance(outcome, OSError):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)

    def ask() -> None:
        outcome: list[str] | OSError
        try:
            outcome = [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError) as error:
            outcome = error if isinstance(error, OSError) else socket.gaierror(socket.EAI_NONAME, "bad name")
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(deliver, outcome)

    threading.Thread(target=ask, daemon=True).start()
    return await future


async def address_of(host: str, timeout: float) -> str:
    """The address by which a host shares its delay. A name that has none shares with nobody."""
    if not is_address(host):
        with suppress(OSError, TimeoutError):
            async with asyncio.timeout(timeout):
                return min(await look_up(host), key=lambda address: (":" in address, address))
    return host.strip("[]")


class Resolver(AbstractResolver):
    """A guarded resolver gives public addresses only. Connections use what it gives, so DNS cannot rebind."""

    def __init__(self, *, guarded: bool) -> None:
        self._guarded = guarded
        self.private_names: set[str] = set()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        addresses = await look_up(host)
        public = [address for address in addresses if not is_private(address)]
        if self._guarded and not public:
            raise PrivateAddressError(0, f"{host} is {addresses[0]}")
        (self.private_names.discard if public else self.private_names.add)(host.removesuffix("."))
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in dict.fromkeys(public if self._guarded else addresses)
        ]

    async def close(self) -> None:
        """Nothing is held open."""


@lru_cache(16)
def tls_context(ca_file: str | None, insecure: bool, intermediates: bytes = b"") -> ssl.SSLContext:
    import certifi

    if insecure:
        return _insecure_context()
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # Python on macOS may know no system certificates.
    context.set_alpn_protocols(["http/1.1"])
    if ca_file:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # On since Python 3.13. Most home-made authorities fail it.
        try:
            context.load_verify_locations(ca_file)
        except OSError:
            raise UsageError(f"cannot read certificates from {ca_file}; give --ca-file again") from None
    if intermediates:
        context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN  # So they count only if they lead to a trusted root.
        with suppress(ssl.SSLError):
            context.load_verify_locations(cadata=intermediates)
    return context


def _insecure_context() -> ssl.SSLContext:
    """A context that also speaks to old servers, with the suites and versions that Python leaves out."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:!eNULL:@SECLEVEL=0")
    context.set_alpn_protocols(["http/1.1"])
    return context


def route_options(
    settings: Settings, proxy: ProxyAddress | None, *, https: bool, intermediates: bytes = b""
) -> dict[str, Any]:
    """The arguments of a request that say how it travels."""
    is_secure = https or (proxy is not None and proxy.scheme == "https")
    return {
        "allow_redirects": False,
        "proxy": proxy.url if proxy and proxy.scheme.startswith("http") else None,
        "ssl": tls_context(settings.ca_file, settings.insecure, intermediates) if is_secure else False,
    }


async def never_resend(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
        raise DroppedError from error


class Sessions:
    """Guarded and unguarded requests never share a connection or a DNS cache."""

    def __init__(self, may_send: Callable[[], bool]) -> None:
        self._may_send = may_send
        self.open_resolver = Resolver(guarded=False)
        self._sessions: dict[tuple[ProxyAddress | None, bool, bool], aiohttp.ClientSession] = {}

    def get(self, *, guarded: bool, proxy: ProxyAddress | None, https: bool) -> aiohttp.ClientSession:
        socks = proxy if proxy and proxy.scheme.startswith("socks") else None
        guarded = guarded and proxy is None  # The user named the proxy, so it may be private.
        # Some HTTP proxies relay a second request on a connection as it is, with the proxy's password in it.
        single_use = proxy is not None and not (socks or https)
        if (key := (socks, guarded, single_use)) not in self._sessions:
            reuse = {"force_close": True} if single_use else {"keepalive_timeout": _KEEP_ALIVE}
            options: dict[str, Any] = {"limit": 0, **reuse}
            if socks:
                connector = _socks_connector(socks, options)
            else:
                resolver = Resolver(guarded=True) if guarded else self.open_resolver
                connector = Connector(resolver=resolver, ttl_dns_cache=300, **options)
            connector.may_send = self._may_send
            self._sessions[key] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=None),
                middlewares=(never_resend,),
                auto_decompress=False,
                read_bufsize=128 << 10,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
        return self._sessions[key]

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions.values()))


def _socks_connector(proxy: ProxyAddress, options: dict[str, Any]) -> Connector:
    from aiohttp_socks import ProxyConnector, ProxyType

    class Socks(Connector, ProxyConnector):
        pass

    kind = ProxyType.SOCKS5 if proxy.scheme.startswith("socks5") else ProxyType.SOCKS4
    # Names are left to the proxy, except by plain SOCKS4, which cannot carry them.
    remote_dns = proxy.scheme != "socks4"
    return Socks(proxy.host, proxy.port, kind, proxy.user, proxy.password, remote_dns, **options)
