"""Which requests carry a login, and which answers look as if it had ended."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from pickytui.config.credentials import SAY_NOTHING_OF_THE_USER, Logins
from pickytui.config.sealed import LOGIN_SECRETS
from pickytui.config.settings import Settings
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, domain_of, origin_host, split
from pickytui.model.values import Result
from pickytui.rules.actions import is_login_url

_SHORTEST_SECRET = 6  # A shorter value, such as "en", would be found everywhere.
_SECRET_FIELD = re.compile(
    rb'("\w{0,20}?(?:(?:access|refresh|id|auth|session|csrf)_?token|secret|password|api_?key|jwt)"\s*:\s*'
    rb'|"token"\s*:\s*)"[^"\\]{6,}"',
    re.I,
)


class LoginScope:
    def __init__(self, settings: Settings) -> None:
        self._headers = Logins(settings.header, settings.auth)
        self._form_sites = frozenset(settings.login_sites if settings.login else ())
        self._sites = self._form_sites | frozenset(settings.cookie_sites)
        self._has_any = bool(self._sites or settings.header or settings.auth)
        self._is_locked = not LOGIN_SECRETS.isdisjoint(settings.locked)  # Then any site may be one of its own.

    def carries_login(self, origin: str) -> bool:
        """Cookies that the user gave, --auth, a header, or --login."""
        if self._is_locked or not self._has_any:
            return self._is_locked
        has_header = bool(self._headers.headers_for(origin).keys() - SAY_NOTHING_OF_THE_USER)
        return has_header or (bool(self._sites) and domain_of(origin_host(origin)) in self._sites)

    def uses_form(self, origin: str) -> bool:
        return bool(self._form_sites) and domain_of(origin_host(origin)) in self._form_sites


class Schemes(NamedTuple):
    """What a crawl knows of the host of an HTTP origin, and of its `www.` twin."""

    is_seed: bool  # A seed is on that origin, and does not redirect to HTTPS.
    has_https: bool  # A seed is on HTTPS, or something has been fetched there.


def is_downgrade(origin: str, schemes: Schemes, login_page: str | None, *, has_answered: bool) -> bool:
    """Whether a login must stay off this HTTP origin. Where the user has chosen HTTP, it need not."""
    is_login_pages = login_page is not None and split(login_page)[0] == origin and not has_answered
    return (schemes.has_https or has_answered) and not (schemes.is_seed or is_login_pages)


class Denial(NamedTuple):
    sign: str
    is_clear: bool  # Otherwise the answer stands as it is, unless the session turns out to have ended.


def page_shape(url: str) -> tuple[str, ...]:
    """A login page is reached with ever new values in its query."""
    path, _, query = url.partition("?")
    return path, *sorted({pair.partition("=")[0] for pair in query.split("&")})


def denial_in(result: Result, login_pages: Container[tuple[str, ...]], *, expects_logout: bool) -> Denial | None:
    """`login_pages` has the `page_shape` of those that are known. `expects_logout` says that pages have offered it."""
    if result.cause and result.cause.reason is Reason.LOGIN:
        return Denial(result.cause.detail, True)
    if result.status in (401, 403) and result.cause and result.cause.reason is Reason.STATUS:
        return Denial(f"it answered {result.status}", result.status == 401)
    if is_login_url(result.job.url):
        return None
    if (target := result.location) and target.startswith(WEB):
        if is_login_url(target):
            return Denial("it redirects to a login page", True)
        if page_shape(target) in login_pages or split(target)[1].partition("?")[0] == "/":
            return Denial("it redirects to a login page or the home page", False)
    if expects_logout and result.page.offers_login:
        return Denial("it offers to log in, not to log out", False)
    return None


def without_secrets(data: bytes, secrets: Sequence[str]) -> bytes:
    """With any secrets, also the values of JSON fields that are named like one are masked."""
    for secret in (one for one in secrets if len(one) >= _SHORTEST_SECRET):
        for spelling in {secret, quote(secret, safe=""), unquote(secret)}:
            data = data.replace(spelling.encode(errors="replace"), b"***")
    return _SECRET_FIELD.sub(rb'\1"***"', data) if secrets else data


def may_hold_secret(form_or_json: str) -> bool:
    return bool(re.search(r"(?:pass(?:w(?:or)?d)?|pwd|token|secret|key|auth)\w{0,20}(?:=|\":)", form_or_json, re.I))
