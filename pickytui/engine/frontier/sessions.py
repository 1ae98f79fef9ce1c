"""Keeping track of a login: when to log in, and telling a session that has ended from a page that is off limits."""

from collections.abc import Callable
from enum import Enum

from pickytui.config.settings import Settings, SettingsHolder
from pickytui.engine.frontier.health import Health
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.model.batch import Batch
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import Job, ParsedPage, Result, State
from pickytui.rules.actions import is_login_url
from pickytui.rules.sessions import LoginScope

#: After this many URLs in a row were denied, the session is taken to have ended.
_MOST_DENIALS = 5
_LOST = "the login no longer works, or never did; give new cookies or a new login, or exclude what it may not see"


class _Form(Enum):
    """How the login of --login stands."""

    NEEDED = "needed"
    UNDER_WAY = "under way"
    DONE = "done"
    REFUSED = "refused"


class Sessions:
    def __init__(self, settings: SettingsHolder, health: Health, batch: Batch, now: Callable[[], float]) -> None:
        self._settings, self._health, self._batch, self._now = settings, health, batch, now
        self._scope = LoginScope(settings.current)
        self._form, self._refusal = _Form.NEEDED, Cause(Reason.LOGIN)
        self._logged_in_at = 0.0
        self._first_after_login: int | None = None  # The id of that URL.
        self._waiting: list[OriginQueue] = []  # For the login that is under way.
        self._login_pages: set[str] = set()  # Learnt from redirects that ended at a login form.

    def control_changed(self, old: Settings) -> None:
        new = self._settings.current
        self._scope = LoginScope(new)
        if (new.login, new.login_as) != (old.login, old.login_as) and self._form is not _Form.UNDER_WAY:
            self._form = _Form.NEEDED

    def describe(self, queue: OriginQueue) -> None:
        queue.carries_login = self._scope.carries_login(queue.origin)
        queue.uses_login_form = self._scope.uses_form(queue.origin)

    def released(self, queue: OriginQueue) -> None:
        """The user has ended a hold, and so asks for another try."""
        queue.denied.clear()
        queue.denials = 0
        if self._form is _Form.REFUSED:
            self._form = _Form.NEEDED

    # Logging in

    def may_fetch(self, queue: OriginQueue, job: Job) -> bool:
        if queue.uses_login_form and self._form is _Form.DONE and self._first_after_login is None:
            self._first_after_login = job.id
        return not queue.uses_login_form or self._form is _Form.DONE

    def begin_login(self, queue: OriginQueue) -> bool:
        """For a queue that may not fetch. Returns whether it is to log in; otherwise it has been set aside."""
        if self._form is _Form.REFUSED:
            self._health.hold_until_released(queue, self._refusal)
            return False
        queue.suspended = True
        if self._form is _Form.UNDER_WAY:
            self._waiting.append(queue)
            return False
        self._form = _Form.UNDER_WAY
        return True

    def logged_in(self, queue: OriginQueue) -> None:
        self._form, self._logged_in_at, self._first_after_login = _Form.DONE, self._now(), None
        self._batch.log("login", queue.origin, "logged in", self._now())

    def refused(self, queue: OriginQueue, cause: Cause) -> None:
        """It is not tried again, since a few wrong passwords may lock the account."""
        self._form, self._refusal = _Form.REFUSED, cause
        self._health.hold_until_released(queue, cause)

    def end_login(self) -> list[OriginQueue]:
        """Returns the queues that were waiting for it."""
        if self._form is _Form.UNDER_WAY:
            self._form = _Form.NEEDED
        waiting, self._waiting = self._waiting, []
        return waiting

    # Answers

    def _sign_of_denial(self, result: Result) -> str | None:
        job, settings = result.job, self._settings.current
        if result.cause and result.cause.reason is Reason.LOGIN:
            return result.cause.detail
        if result.status == 401:
            return "it answered 401"
        target = result.location
        if target is None or not target.startswith(WEB) or is_login_url(job.url):
            return None
        is_known = url_key(target) == url_key(settings.login or "") or _page_of(target) in self._login_pages
        return "it redirects to a login page" if is_known or is_login_url(target) else None

    def settle(self, lease: Lease, result: Result) -> bool:
        """Judge an answer to a request that carried a login. Returns False if the URL is to go back to its queue."""
        queue, job, now = lease.queue, result.job, self._now()
        if (sign := self._sign_of_denial(result)) is None:
            if result.parsed:
                queue.denials = 0
                queue.denied.discard(job.id)
            if result.page.offers_logout:
                queue.logged_in_at = lease.started
            return True
        if job.hops and result.cause and result.cause.reason is Reason.LOGIN:  # This is the login page itself.
            self._login_pages.add(_page_of(job.url))
            self._batch.login_pages.append(job.id)
            return True
        is_off_limits = job.id in queue.denied and self._is_still_logged_in(queue, job)
        if is_off_limits and queue.denials < _MOST_DENIALS:
            queue.denials += 1
            _fail(result, State.FAILED, f"{sign}, although the login works")
            return True
        if queue.uses_login_form:
            return self._log_in_again(lease, job, is_off_limits)
        if job.id in queue.denied or queue.denials + 1 >= _MOST_DENIALS:
            self._health.hold_until_released(queue, Cause(Reason.LOGIN, f"{_LOST} ({job.url}: {sign})"))
            return False
        queue.denied.add(job.id)  # It is asked again after all other URLs, which may show that the login still works.
        queue.denials, queue.denied_at = queue.denials + 1, now
        _fail(result, State.QUEUED, sign)
        return True

    def _is_still_logged_in(self, queue: OriginQueue, job: Job) -> bool:
        if queue.uses_login_form:
            return job.id == self._first_after_login
        return queue.logged_in_at >= queue.denied_at

    def _log_in_again(self, lease: Lease, job: Job, gives_up: bool) -> bool:
        if gives_up:
            self.refused(lease.queue, Cause(Reason.LOGIN, "pages still ask for a login right after logging in"))
        elif self._form is _Form.DONE and lease.started >= self._logged_in_at:  # Or else it set out before the latest.
            self._form = _Form.NEEDED
        lease.queue.denied.add(job.id)
        return False


def _page_of(url: str) -> str:
    """A login page is reached with many queries. Where one script serves all pages, the query is all that differs."""
    path = split(url)[1].partition("?")[0]
    return url if path.endswith("/index.php") or path == "/" else url.partition("?")[0]


def _fail(result: Result, state: State, detail: str) -> None:
    result.state, result.cause, result.location = state, Cause(Reason.LOGIN, detail), None
    result.parsed, result.page = False, ParsedPage()
