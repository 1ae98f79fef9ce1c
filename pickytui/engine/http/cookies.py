"""Cookies: one jar for each registered domain, so that no site can set or see another's."""

import math
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aiohttp import CookieJar
from cachetools import LRUCache
from yarl import URL

from pickytui.model.batch import Batch
from pickytui.model.urls import domain_of, hash64, host_of, split
from pickytui.model.values import Cookie
from pickytui.rules.addresses import is_loopback
from pickytui.rules.politeness import http_date

_JARS_KEPT = 2000
_LONGEST = 8192
_TRIES_OF_A_CHOICE = 3
_COOKIES_A_SITE = 300
_LONGEST_HEADER = 32 << 10


class _Pair(NamedTuple):
    path_length: int
    text: str  # name=value
    is_for_scripts: bool


@dataclass
class _Aside:
    url: str
    headers: Sequence[str]
    tries: int = 0


class _Jar:
    """aiohttp's jar decides which cookies a URL gets, but is given only a token for each.

    Given the cookies themselves, it would unquote values, drop long ones, and send only one of each name.
    """

    def __init__(self) -> None:
        self._jar = CookieJar(unsafe=True)  # By default it drops the cookies of IP addresses.
        self._pairs = LRUCache[str, _Pair](_COOKIES_A_SITE)  # By token.

    def add(self, cookie: Cookie, now: float) -> None:
        name, _, value = cookie.header.partition(";")[0].partition("=")
        given = _attributes(cookie.header)
        token = f"c{hash64(cookie.slot.encode()):x}"
        path = cookie.slot.partition(" ")[2].removesuffix(f" {name.strip()}").replace(" ", "%20")
        attributes = [
            f"Path={path}",
            *(["Secure"] if "secure" in given and not is_loopback(host_of(cookie.url)) else []),
        ]
        if re.fullmatch(r"[\w.:\[\]-]+", domain := given.get("domain", "")):
            attributes.append(f"Domain={domain.lower()}")
        if (expiry := _expiry(given, cookie.set_at)) is not None:
            attributes.append(f"Max-Age={max(math.ceil(expiry - now), 0)}")
        self._pairs[token] = _Pair(len(path), f"{name.strip()}={value.strip()}", "httponly" not in given)
        self._jar.update_cookies_from_headers(["; ".join([f"{token}=1", *attributes])], URL(cookie.url, encoded=True))

    def pairs(self, url: str) -> list[_Pair]:
        """Longer paths go first, as RFC 6265 says."""
        tokens = self._jar.filter_cookies(URL(url, encoded=True))
        return sorted(
            (self._pairs[token] for token in tokens if token in self._pairs), key=lambda one: -one.path_length
        )

    def header(self, url: str) -> str:
        header = "; ".join(pair.text for pair in self.pairs(url))
        return header if len(header) <= _LONGEST_HEADER else header[:_LONGEST_HEADER].rpartition("; ")[0]


def _attributes(header: str) -> dict[str, str]:
    parts = (part.partition("=") for part in header.split(";")[1:])
    return {key.strip().lower(): text.strip() for key, _, text in parts}


def deletes(header: str, now: float) -> bool:
    """Whether a Set-Cookie header only takes its cookie away."""
    return (expiry := _expiry(_attributes(header), now)) is not None and expiry <= now


def _expiry(attributes: dict[str, str], set_at: float) -> float | None:
    if re.fullmatch(r"-?\d{1,15}", age := attributes.get("max-age", "")):
        return set_at + int(age)
    return http_date(attributes.get("expires", ""))


class Cookies:
    """New cookies join the batch. `read_stored` gives a site's older ones."""

    def __init__(
        self, read_stored: Callable[[str], Awaitable[list[Cookie]]], batch: Batch, now: Callable[[], float]
    ) -> None:
        self._read_stored, self._batch, self._now = read_stored, batch, now
        self._jars = LRUCache[str, _Jar](_JARS_KEPT)
        self._aside = LRUCache[str, _Aside](_JARS_KEPT)
        self.any_stored = False  # Until there is one, no request needs to wait for the store.

    def forget(self) -> None:
        self._jars.clear()

    async def load(self, url: str) -> None:
        """Call this right before `header`."""
        if not self.any_stored or (site := _site_of(url)) in self._jars:
            return
        unsaved = self._batch.cookies  # A commit may take these while we wait, and too late for our read.
        cookies = [*await self._read_stored(site), *unsaved, *self._batch.cookies]
        jar = self._jars[site] = _Jar()
        for cookie in cookies:
            if cookie.site == site:
                jar.add(cookie, self._now())

    def header(self, url: str) -> str:
        jar = self._jars.get(_site_of(url)) if self.any_stored else None
        return "" if jar is None else jar.header(url)

    def pairs(self, url: str) -> list[tuple[str, bool]]:
        jar = self._jars.get(_site_of(url)) if self.any_stored else None
        return [] if jar is None else [(pair.text, pair.is_for_scripts) for pair in jar.pairs(url)]

    def set_aside(self, url: str, headers: Sequence[str]) -> None:
        """Remember a site's first choice, in case it turns out to show nothing without one."""
        if headers and all(map(str.isprintable, headers)):
            self._aside.setdefault(_site_of(url), _Aside(url, headers))

    def try_aside(self, url: str) -> str | None:
        """A Cookie header with what was set aside. A site is given that only a few times."""
        if not self._aside or (aside := self._aside.get(_site_of(url))) is None or aside.tries >= _TRIES_OF_A_CHOICE:
            return None
        aside.tries += 1
        is_own = split(url)[0] == split(aside.url)[0]
        return "; ".join(header.partition(";")[0] for header in aside.headers) if is_own else None

    def take_aside(self, url: str) -> None:
        if aside := self._aside.get(_site_of(url)):
            aside.tries = _TRIES_OF_A_CHOICE
            self.take(aside.url, aside.headers)

    def take(self, url: str, headers: Sequence[str]) -> None:
        """Take a response's Set-Cookie headers."""
        if headers and not self.any_stored:
            self.any_stored, self._jars[_site_of(url)] = True, _Jar()
        jar = self._jars.get(_site_of(url))
        for header in (header.replace("\t", " ") for header in headers):
            if len(header) <= _LONGEST and header.isprintable() and "=" in header.partition(";")[0]:
                self._batch.cookies.append(cookie := Cookie.of(url, header, self._now()))
                if jar is not None:  # Otherwise `load` finds the cookie.
                    jar.add(cookie, cookie.set_at)


def _site_of(url: str) -> str:
    return domain_of(host_of(url))
