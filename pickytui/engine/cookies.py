"""Cookies: one jar for each registered domain, so that no site can set or see another's."""

import re
from collections import OrderedDict
from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL

from pickytui.model import Cookie
from pickytui.store.backlog import Backlog
from pickytui.urls import domain_of, host_of

_JARS_KEPT = 2000
_LONGEST = 8192
_MAX_AGE = re.compile(r"(;\s*max-age\s*=\s*)(\d{1,15})", re.I)


def _header(jar: CookieJar, url: URL) -> str:
    return "; ".join(f"{name}={morsel.coded_value}" for name, morsel in jar.filter_cookies(url).items())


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
        # By default aiohttp drops the cookies of IP addresses, and quotes values that the server did not.
        jar = self._jars[site] = CookieJar(unsafe=True, quote_cookie=False)
        for cookie in [*self._backlog.cookies(site), *(c for c in self.unsaved if c.site == site)]:
            jar.update_cookies_from_headers([_aged(cookie, now)], URL(cookie.url, encoded=True))
        return jar

    def header(self, url: str, now: float) -> str:
        return _header(self._jar(url, now), URL(url, encoded=True)) if self._any else ""

    def take(self, url: str, headers: Sequence[str], now: float) -> bool:
        """Take a response's Set-Cookie headers. Returns whether they changed anything."""
        self._any = True
        jar, headers = self._jar(url, now), [h for h in headers if len(h) <= _LONGEST and h.isprintable()]
        before = {(m["domain"], m["path"], m.key, m.value) for m in jar}
        jar.update_cookies_from_headers(headers, URL(url, encoded=True))
        self.unsaved += [Cookie.of(url, header, now) for header in headers]
        return before != {(m["domain"], m["path"], m.key, m.value) for m in jar}
