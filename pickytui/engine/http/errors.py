"""Naming what went wrong with a request. No library's text is passed on, since it may hold a password."""

import asyncio
import errno
import os
import re
import socket
import ssl
import traceback
from collections.abc import Iterator
from pathlib import Path

import aiohttp
from aiohttp.http import HttpProcessingError

from pickytui.config.credentials import ProxyAddress
from pickytui.engine.http.body import BadBodyError
from pickytui.engine.http.connections import MAX_HEADER_BYTES, MAX_HEADERS, DroppedError, PrivateAddressError
from pickytui.model.reasons import Cause, Reason
from pickytui.util.text import printable

_ISSUER_UNKNOWN = (20, 21)  # OpenSSL's codes. It cannot tell the two causes apart.


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _error_numbers(error: BaseException) -> list[int]:
    """Where a name's addresses fail in different ways, their errors are only joined as text."""
    causes = [cause for cause in _chain(error) if isinstance(cause, OSError)]
    joined = [int(number) for cause in causes for number in re.findall(r"\[Errno (\d+)\]", str(cause))]
    return [cause.errno for cause in causes if cause.errno] + sorted(joined, key=lambda n: n != errno.ECONNREFUSED)


def is_refusal(error: BaseException) -> bool:
    """Whether the machine said that nothing listens on the port."""
    return isinstance(error, aiohttp.ClientConnectorError) and errno.ECONNREFUSED in _error_numbers(error)


def is_permanent(error: BaseException) -> bool:
    return any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _chain(error))


def lacks_issuer(error: BaseException) -> bool:
    return any(getattr(cause, "verify_code", None) in _ISSUER_UNKNOWN for cause in _chain(error))


def _os_words(error: BaseException) -> str:
    numbers = _error_numbers(error)
    return os.strerror(numbers[0]).lower() if numbers and numbers[0] > 0 else "no answer"


def _tls(error: BaseException) -> Cause | None:
    for cause in reversed(list(_chain(error))):
        if isinstance(cause, ssl.SSLCertVerificationError) and cause.verify_code in _ISSUER_UNKNOWN:
            words = "the server may have left out its intermediate certificate, or its authority is unknown"
            return Cause(Reason.TLS, f"bad certificate ({words}); see --ca-file and --insecure")
        if isinstance(cause, ssl.SSLCertVerificationError):
            words = printable(cause.verify_message or "not valid", 200).rstrip(".")
            return Cause(Reason.TLS, f"bad certificate ({words}); see --ca-file and --insecure")
        if isinstance(cause, ssl.SSLError):
            return Cause(Reason.TLS, (cause.reason or "handshake").lower().replace("_", " "))
    return None


def _of_proxy(error: BaseException, proxy: ProxyAddress) -> Cause | None:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status in (401, 407):
            return Cause(Reason.PROXY, f"{proxy.label} refused the login")
        return Cause(Reason.CONNECT, f"{proxy.label} answered {error.status}")
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientConnectorDNSError):
        return Cause(Reason.PROXY, f"{proxy.label}: {_os_words(error)}")
    if type(error).__module__.startswith(("aiohttp_socks", "python_socks")) or isinstance(
        error, asyncio.IncompleteReadError
    ):
        if getattr(error, "error_code", None) in (3, 4, 5, 6, 0x5B):  # SOCKS replies about the far end.
            return Cause(Reason.CONNECT, f"{proxy.label} could not reach the site")
        login = "auth" in str(error).lower()
        return Cause(Reason.PROXY, proxy.label + (" refused the login" if login else f": {_os_words(error)}"))
    return None


def cause_of(error: BaseException, timeout: float, proxy: ProxyAddress | None) -> Cause:
    if isinstance(error, BadBodyError):
        return error.cause
    if proxy and (cause := _of_proxy(error, proxy)):
        return cause
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error.os_error, PrivateAddressError):
            return Cause(Reason.PRIVATE, error.os_error.strerror or "")
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return Cause(Reason.DNS, error.host)
        return _tls(error) or Cause(Reason.CONNECT, _os_words(error))
    if isinstance(error, TimeoutError):
        return Cause(Reason.TIMEOUT, f"--timeout {timeout:g}s")
    if isinstance(error, socket.gaierror):
        return Cause(Reason.DNS)
    if isinstance(error, ssl.SSLCertVerificationError):
        return _tls(error) or Cause(Reason.TLS)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Cause(Reason.CUT, "the connection ended before the body did")
    if isinstance(error, DroppedError | aiohttp.ClientConnectionError | OSError):
        return Cause(Reason.DISCONNECTED)
    if isinstance(error, aiohttp.ClientError | HttpProcessingError):
        # Such errors carry a made-up status of 400, which must not be used. Only their words tell of the limits.
        if any(words in str(error).lower() for words in ("more than", "too many headers")):
            return Cause(Reason.PROTOCOL, f"over {MAX_HEADERS} headers, or one over {MAX_HEADER_BYTES >> 10} KiB")
        return Cause(Reason.PROTOCOL)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Cause(Reason.INTERNAL, f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}")
