"""Handing out connections, new or kept. This is the one place that reaches into aiohttp's protocol objects."""

import ssl
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

import aiohttp

from pickytui.engine.http.lenient_headers import HeadRepairer
from pickytui.errors import LostError
from pickytui.util.processes import descriptor_share

_on_kept_connection = ContextVar[HeadRepairer | None]("on_kept_connection", default=None)
_certificate_end = ContextVar[float | None]("certificate_end", default=None)
_SHORT_IDLE = 4  # Seconds.
_MOST_LONG_IDLE = 300  # Each takes about 300 KB if it has TLS.
_open = WeakSet[Any]()  # The protocols of this whole process.


#: While this is set, a connection is made only to raise `PeerCertificateError`, and nothing is sent on it.
wants_only_certificate = ContextVar("wants_only_certificate", default=False)


class PeerCertificateError(Exception):
    """Its argument is the server's certificate, in DER."""


def was_kept_and_silent() -> bool:
    """Whether this task's latest request went out on a kept connection, and heard nothing."""
    repairer = _on_kept_connection.get()
    return repairer is not None and repairer.heard_at is None


def certificate_end() -> float | None:
    """When the certificate expires, if this task's latest request made a new connection and checked one."""
    return _certificate_end.get()


def _last_response(protocol: Any) -> HeadRepairer | None:
    return protocol.data_received if isinstance(protocol.data_received, HeadRepairer) else None


def _has_expired(last: HeadRepairer | None) -> bool:
    """A little early, so that the request does not cross the server's goodbye."""
    if last is None or last.keep_alive is None or last.heard_at is None:
        return False
    return time.monotonic() - last.heard_at >= last.keep_alive - min(1, last.keep_alive / 2)


class Connector(aiohttp.TCPConnector):
    may_send: Callable[[], bool]
    _swept_at = 0.0

    async def connect(self, *arguments: Any, **options: Any) -> Any:
        _on_kept_connection.set(None)
        _certificate_end.set(None)
        connection: Any = await super().connect(*arguments, **options)
        if wants_only_certificate.get():
            certificate = connection.transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
            connection.close()
            raise PeerCertificateError(certificate)
        while _has_expired(last := _last_response(connection.protocol)):
            connection.close()
            connection = await super().connect(*arguments, **options)
        if not self.may_send():  # The last moment: the process may have been frozen since the turn began.
            connection.close()
            raise LostError("this worker was silent for so long that its hosts may be another's")
        protocol = connection.protocol
        # aiohttp offers no other way to see bytes before its parser does.
        protocol.data_received = HeadRepairer(type(protocol).data_received.__get__(protocol), protocol.force_close)
        if last:
            _on_kept_connection.set(protocol.data_received)
        else:
            self._close_long_idle()
            _limit_kept_connections(protocol)
            if protocol.transport and (certificate := protocol.transport.get_extra_info("peercert")):
                _certificate_end.set(ssl.cert_time_to_seconds(certificate["notAfter"]))
        return connection

    def _close_long_idle(self) -> None:
        """A wide crawl leaves many connections that it will not use again."""
        if (now := time.monotonic()) < self._swept_at + 1:
            return
        self._swept_at = now
        kept = [one for of_host in self._conns.values() for one in of_host if one[0].is_connected()]
        idle = sorted((one for one in kept if one[1] < now - _SHORT_IDLE), key=lambda one: -one[1])
        for protocol, _ in idle[min(_MOST_LONG_IDLE, descriptor_share() // 2) :]:
            protocol.close()


def _limit_kept_connections(new: Any) -> None:
    """aiohttp sets no limit to those that it keeps, and each takes a file descriptor."""
    most = descriptor_share()
    if len(_open) >= most:
        _open.difference_update([protocol for protocol in _open if not protocol.is_connected()])
    if len(_open) >= most:
        new.force_close()
    else:
        _open.add(new)
