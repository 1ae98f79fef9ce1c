"""Logging in with --login: fetch the form, fill it in, and see whether that worked."""

import re
from contextlib import closing
from typing import NamedTuple

from pickytui.config.settings import SettingsHolder
from pickytui.content.form_bodies import filled
from pickytui.content.pool import ParserPool
from pickytui.engine.downloader import Downloader
from pickytui.engine.frontier.frontier import Frontier
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.http.client import Request, Response
from pickytui.engine.probes import LARGEST_PAGE, read_page
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.model.urls import WEB, domain_of, host_of, resolve, split
from pickytui.model.values import LoginForm, ParsedPage
from pickytui.rules.actions import is_login_url
from pickytui.rules.referrers import referer
from pickytui.rules.retries import TRY_LATER

_MOST_REDIRECTS = 10
_SAYS_WRONG = re.compile(r"wrong|incorrect|invalid|failed|not (?:valid|recogni[sz]ed)|falsch|ungültig|incorrecto", re.I)
_SHORT = 600


class _Arrival(NamedTuple):
    """Where a request ended, after its redirects."""

    url: str
    response: Response
    page: ParsedPage
    got_cookie_and_redirect: bool


class _LoginError(Exception):
    def __init__(self, cause: Cause, *, may_pass: bool = False) -> None:
        self.cause, self.may_pass = cause, may_pass


def _refused(detail: str) -> _LoginError:
    return _LoginError(Cause(Reason.LOGIN, detail))


class FormLogin:
    def __init__(
        self, settings: SettingsHolder, frontier: Frontier, downloader: Downloader, parsers: ParserPool
    ) -> None:
        self._settings, self._frontier, self._downloader, self._parsers = settings, frontier, downloader, parsers

    async def log_in(self, lease: Lease) -> None:
        """Every request takes a turn. The frontier is told how it went."""
        try:
            is_sure = await self._log_in(lease)
        except _LoginError as error:
            if error.may_pass:
                self._frontier.health.missed(lease, error.cause, "the login page", permanent=False)
            else:
                self._frontier.login.refused(lease.queue, error.cause)
        else:
            self._frontier.login.logged_in(lease.queue, is_sure=is_sure)

    async def _log_in(self, lease: Lease) -> bool:
        """Returns whether the login has surely worked, and has not merely shown no sign of failing."""
        login_page = self._settings.current.login or ""
        if split(login_page)[0] != lease.target.origin:
            await self._downloader.wait_for_turn(lease, login_page)
        asked = await self._follow(lease, Request(login_page, LARGEST_PAGE, trusted=True, reads_error_page=True))
        if (form := asked.page.login_form) is None:
            was_sent_on = asked.url != login_page and asked.response.status == 200 and not is_login_url(asked.url)
            if asked.page.offers_logout or (was_sent_on and not (asked.page.offers_login or asked.page.shortfall)):
                return True  # The session of an earlier run still holds.
            status = asked.response.status or 0
            why = str(status_cause(status)) if status >= 400 else "it has no login form that works without JavaScript"
            raise _refused(f"cannot log in at {login_page}: {why}")
        if not _may_receive_password(form.action, login_page):
            receiver = split(form.action)[0] if form.action.startswith(WEB) else "a script"
            raise _refused(f"the login form would send the password to {receiver}, so it was not sent")
        await self._downloader.wait_for_turn(lease, form.action)
        content_type, body = filled(form, self._settings.current.login_as or "")
        referrer = referer(asked.url, form.action, 0, whole_if_public=False)
        sent = Request(form.action, LARGEST_PAGE, form.method, referrer, asked.response.private, reads_error_page=True)
        if form.method == "GET":
            sent = sent._replace(url=f"{form.action.partition('?')[0]}?{body.decode()}")
        else:
            sent = sent._replace(form=body, headers={"Content-Type": content_type})
        answered = await self._follow(lease, sent, has_sent_password=True)
        if not answered.page.offers_logout and _is_refusal(answered, form):
            raise _refused("the site refused the login; check the user and the password of --login-as")
        return answered.page.offers_logout or answered.got_cookie_and_redirect

    async def _follow(self, lease: Lease, request: Request, *, has_sent_password: bool = False) -> _Arrival:
        got_cookie = False
        for _ in range(_MOST_REDIRECTS + 1):
            with closing(await self._downloader.get(lease, request)) as response:
                page = await read_page(self._parsers, request.url, response)
            status = response.status or 0
            if response.challenge or (page.stand_in and page.stand_in.reason is Reason.CHALLENGE):
                raise _refused("the login page answers with a bot challenge; log in with a browser, and give --cookies")
            if response.cause or status >= 500 or status in TRY_LATER:
                # Once the password has gone out, it may have been counted as a wrong one.
                raise _LoginError(response.cause or status_cause(status), may_pass=not has_sent_password)
            target = resolve(response.location, request.url) if response.location else None
            if target is None or not target.startswith(WEB):
                return _Arrival(request.url, response, page, got_cookie)
            got_cookie = got_cookie or response.set_cookie
            posts_again = status in (307, 308) and _may_receive_password(target, self._settings.current.login or "")
            request = request._replace(url=target, trusted=response.private)
            if not posts_again:
                request = request._replace(method="GET", form=None, headers={})
            await self._downloader.wait_for_turn(lease, target)
        raise _refused("the login redirects without end")


def _is_refusal(arrival: _Arrival, form: LoginForm) -> bool:
    page, status = arrival.page, arrival.response.status or 0
    if page.login_form or page.offers_login or status in (401, 403) or (status >= 400 and arrival.url == form.action):
        return True
    text = page.text
    return len(text) < _SHORT and bool(_SAYS_WRONG.search(text))


def _may_receive_password(url: str, login_page: str) -> bool:
    """A password goes only to the login page's own site, and over no plainer connection than that page's."""
    if not url.startswith("https://" if login_page.startswith("https:") else WEB):
        return False
    return domain_of(host_of(url)) == domain_of(host_of(login_page))
