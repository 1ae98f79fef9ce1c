"""Cookies: one jar for each registered domain, so that no site can set or see another's."""

import re
from collections.abc import Awaitable, Callable, Sequence

from aiohttp import CookieJar
from cachetools import LRUCache
from yarl import URL

from pickytui.model.batch import Batch
from pickytui.model.urls import domain_of, host_of
from pickytui.model.values import Cookie

_JARS_KEPT = 2000
_LONGEST = 8192
_ATTRIBUTE = re.compile(r"\s*(?:(?:domain|path|expires|max-age)\s*=[^\"]*|secure\s*)$", re.I)
_MAX_AGE = re.compile(r"(;\s*max-age\s*=\s*)(\d{1,15})", re.I)


def _give(jar: CookieJar, header: str, url: str) -> None:
    """The jar would unquote the value, and a browser returns it as it came. So the jar gets it in hex."""
    pair, *rest = header.split(";")
    name, _, value = pair.partition("=")
    known = [part for part in rest if _ATTRIBUTE.match(part)]  # It would take any other for a further cookie.
    jar.update_cookies_from_headers(
        [";".join([f"{name}={value.strip().encode().hex()}", *known])], URL(url, encoded=True)
    )


def _header(jar: CookieJar, url: URL) -> str:
    return "; ".join(
        f"{name}={bytes.fromhex(morsel.value).decode()}" for name, morsel in jar.filter_cookies(url).items()
    )


def _aged(cookie: Cookie, now: float) -> str:
    """The header as the server would send it now: Max-Age counts from when it was set."""
    return _MAX_AGE.sub(lambda age: f"{age[1]}{int(int(age[2]) - (now - cookie.set_at))}", cookie.header)


class Cookies:
    """New cookies join the batch. `read_stored` gives a site's older ones."""

    def __init__(
        self, read_stored: Callable[[str], Awaitable[list[Cookie]]], batch: Batch, now: Callable[[], float]
    ) -> None:
        self._read_stored, self._batch, self._now = read_stored, batch, now
        self._jars = LRUCache[str, CookieJar](_JARS_KEPT)
        self.any_stored = False  # Until there is one, no request needs to wait for the store.

    def forget(self) -> None:
        self._jars.clear()

    async def load(self, url: str) -> None:
        """Call this right before `header`."""
        if not self.any_stored or (site := _site_of(url)) in self._jars:
            return
        unsaved = self._batch.cookies  # A commit may take these while we wait, and too late for our read.
        cookies = [*await self._read_stored(site), *unsaved, *self._batch.cookies]
        jar = self._jars[site] = _new_jar()
        for cookie in cookies:
            if cookie.site == site:
                _give(jar, _aged(cookie, self._now()), cookie.url)

    def header(self, url: str) -> str:
        jar = self._jars.get(_site_of(url)) if self.any_stored else None
        return "" if jar is None else _header(jar, URL(url, encoded=True))

    def take(self, url: str, headers: Sequence[str]) -> None:
        """Take a response's Set-Cookie headers."""
        if not self.any_stored:
            self.any_stored, self._jars[_site_of(url)] = True, _new_jar()
        jar = self._jars.get(_site_of(url))
        for header in (header.replace("\t", " ") for header in headers):
            if len(header) <= _LONGEST and header.isprintable() and "=" in header.partition(";")[0]:
                self._batch.cookies.append(Cookie.of(url, header, self._now()))
                if jar is not None:  # Otherwise `load` finds the cookie.
                    _give(jar, header, url)


def _site_of(url: str) -> str:
    return domain_of(host_of(url))


def _new_jar() -> CookieJar:
    return CookieJar(unsafe=True)  # By default it drops the cookies of IP addresses.
