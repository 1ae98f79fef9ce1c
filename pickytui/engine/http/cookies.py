"""Cookies: one jar for each registered domain, so that no site can set or see another's."""

import re
from collections import OrderedDict
from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL

from pickytui.model.urls import domain_of, host_of
from pickytui.model.values import Cookie
from pickytui.store.backlog import Backlog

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
    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._jars: OrderedDict[str, CookieJar] = OrderedDict()
        self._any = backlog.has_cookies()
        self.unsaved: list[Cookie] = []

    def forget(self) -> None:
        """A command may have brought cookies, so read them from the file again."""
        self._jars.clear()
        self._any = self._any or self._backlog.has_cookies()

    def _jar(self, url: str, now: float) -> CookieJar:
        site = domain_of(host_of(url))
        if site in self._jars:
            self._jars.move_to_end(site)
            return self._jars[site]
        if len(self._jars) >= _JARS_KEPT:
            self._jars.popitem(last=False)
        jar = self._jars[site] = CookieJar(unsafe=True)  # By default it drops the cookies of IP addresses.
        for cookie in [*self._backlog.cookies(site), *(c for c in self.unsaved if c.site == site)]:
            _give(jar, _aged(cookie, now), cookie.url)
        return jar

    def header(self, url: str, now: float) -> str:
        return _header(self._jar(url, now), URL(url, encoded=True)) if self._any else ""

    def take(self, url: str, headers: Sequence[str], now: float) -> None:
        """Take a response's Set-Cookie headers."""
        self._any = True
        for header in (header.replace("\t", " ") for header in headers):
            if len(header) <= _LONGEST and header.isprintable() and "=" in header.partition(";")[0]:
                _give(self._jar(url, now), header, url)
                self.unsaved.append(Cookie.of(url, header, now))
