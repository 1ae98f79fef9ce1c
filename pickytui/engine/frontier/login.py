"""Keeping track of a login: when to log in, and telling a session that has ended from a page that is off limits."""

from enum import Enum

from pickytui.config.settings import Settings
from pickytui.engine.context import Context
from pickytui.engine.frontier.health import Health
from pickytui.engine.frontier.queues import Lease, OriginQueue
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import host_of, origin_host
from pickytui.model.values import ParsedPage, Result, State
from pickytui.rules.login import Denial, LoginScope, denial_in, page_shape

#: Where no probe can tell, after this many denials in a row the session is taken to have ended.
_MOST_DENIALS = 5
_LOST = "the login no longer works, or never did; give new cookies or a new login, or exclude what it may not see"


class _Form(Enum):
    """How the login of --login stands."""

    NEEDED = "needed"
    UNDER_WAY = "under way"
    DONE = "done"
    REFUSED = "refused"


class LoginTracker:
    def __init__(self, context: Context, health: Health) -> None:
        self._settings, self._batch, self._now = context
        self._health = health
        self._scope = LoginScope(context.settings.current)
        self._form, self._refusal = _Form.NEEDED, Cause(Reason.LOGIN)
        self._logged_in_at = 0.0
        self._password_is_right = self._got_further = False  # As far as the latest login has shown.
        self._retried: set[int] = set()  # The URLs for whose sake it has logged in again.
        self._unreached: set[int] = set()  # The origins that are held since the login does not work there.
        self._waiting: list[OriginQueue] = []  # For the login that is under way.
        self._login_pages: set[tuple[str, ...]] = set()

    def control_changed(self, old: Settings) -> None:
        new = self._settings.current
        self._scope = LoginScope(new)
        if new.login:
            self._login_pages.add(page_shape(new.login))
        if (new.login, new.login_as) != (old.login, old.login_as) and self._form is not _Form.UNDER_WAY:
            self._form = _Form.NEEDED

    def describe(self, queue: OriginQueue) -> None:
        queue.login.is_carried = self._scope.carries_login(queue.origin)
        queue.login.uses_form = self._scope.uses_form(queue.origin)

    def released(self, queue: OriginQueue) -> None:
        """The user has ended a hold, and so asks for another try."""
        queue.login.denied.clear()
        if self._form is _Form.REFUSED:
            self._form = _Form.NEEDED
        elif queue.id in self._unreached:
            self._unreached.remove(queue.id)
            self._need_login()

    # Logging in

    def may_fetch(self, queue: OriginQueue) -> bool:
        return not queue.login.uses_form or self._form is _Form.DONE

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

    def logged_in(self, queue: OriginQueue, *, is_sure: bool) -> None:
        self._form, self._logged_in_at = _Form.DONE, self._now()
        self._password_is_right, self._got_further = is_sure, False
        self._batch.log("login", queue.origin, "logged in", self._now())

    def refused(self, queue: OriginQueue, cause: Cause) -> None:
        """A refused login is not tried again, since a few wrong passwords may lock the account."""
        self._form, self._refusal = _Form.REFUSED, cause
        self._health.hold_until_released(queue, cause)

    def end_login(self) -> list[OriginQueue]:
        """Returns the queues that were waiting for it."""
        if self._form is _Form.UNDER_WAY:
            self._form = _Form.NEEDED
        waiting, self._waiting = self._waiting, []
        return waiting

    # Answers

    def denial_in(self, queue: OriginQueue, result: Result) -> Denial | None:
        if queue.login.is_downgrade or not (queue.login.is_carried and queue.in_scope):
            return None
        denial = denial_in(result, self._login_pages, expects_logout=queue.login.member_url is not None)
        may_have_been_refused = queue.login.uses_form and not self._password_is_right and result.status == 403
        return denial._replace(is_clear=True) if denial and may_have_been_refused else denial

    def probe_for_denial(self, queue: OriginQueue, result: Result) -> str | None:
        """A page to ask for again, if the result looks as if the login had ended. Set `lease.is_logged_in`."""
        return (
            queue.login.member_url or next(iter(queue.health.good_urls), None)
            if self.denial_in(queue, result)
            else None
        )

    def settle(self, lease: Lease, result: Result) -> bool:
        """Judge an answer, after any probe. Returns False if the URL is to go back to its queue."""
        queue, job = lease.queue, result.job
        denial = self.denial_in(queue, result)
        if denial and denial.is_clear and job.hops:  # The page that was asked for is the one that led here.
            self._batch.denied_redirects.append(job.id)
            self._login_pages.add(page_shape(job.url))
        if denial is None or (not denial.is_clear and lease.is_logged_in is not False):
            self._served(queue, result)
            return True
        if queue.login.uses_form and result.at - result.seconds < self._logged_in_at:
            return False  # It set out before the latest login.
        has_seen_nothing = not queue.health.good_urls and queue.login.member_url is None
        if lease.is_logged_in is False or has_seen_nothing:
            self._lost(
                queue, f"{job.url}: {denial.sign}", was_logged_in=not (has_seen_nothing or queue.login.member_url)
            )
            if denial.is_clear and job.hops:
                _deny(result, State.SKIPPED, denial.sign)
            return result.state is State.SKIPPED
        if lease.is_logged_in is None and job.id not in self._retried:
            if queue.login.uses_form and self._password_is_right and self._got_further:
                self._retried.add(job.id)
                self._need_login()
                return False
            queue.login.denied.append(job.id)
            if len(queue.login.denied) >= _MOST_DENIALS:
                self._batch.requeue += queue.login.denied
                self._health.hold_until_released(queue, Cause(Reason.LOGIN, f"{_LOST} ({job.url}: {denial.sign})"))
                return False
        self._got_further = True
        detail = f"{denial.sign}, although the login works" if lease.is_logged_in else denial.sign
        _deny(
            result, State.SKIPPED if job.hops else State.FAILED, detail
        )  # After a redirect, this is only the login page.
        return True

    def _served(self, queue: OriginQueue, result: Result) -> None:
        if not (queue.login.is_carried and result.parsed):
            return
        queue.login.denied.clear()
        self._got_further = True
        if result.page.offers_logout:
            self._password_is_right = True
            if queue.login.member_url is None:
                queue.login.member_url = result.job.url
                self._batch.update_origin(queue.id, member_url=queue.login.member_url)

    def _lost(self, queue: OriginQueue, evidence: str, *, was_logged_in: bool) -> None:
        """The password is sent again only if it has been seen to work, and the crawl has got further since."""
        if not queue.login.uses_form:
            self._health.hold_until_released(queue, Cause(Reason.LOGIN, f"{_LOST} ({evidence})"))
        elif self._got_further and (was_logged_in or self._password_is_right):
            self._need_login()
        elif self._form is _Form.DONE and self._password_is_right and self._is_unreached(queue):
            self._unreached.add(queue.id)
            detail = f"the login of --login does not work on this host; crawl it with a login of its own ({evidence})"
            self._health.hold_until_released(queue, Cause(Reason.LOGIN, detail))
        elif self._form is _Form.DONE:
            detail = f"pages still ask for a login after logging in; check the password of --login-as ({evidence})"
            self.refused(queue, Cause(Reason.LOGIN, detail))

    def _is_unreached(self, queue: OriginQueue) -> bool:
        """The session's cookie may be for the login page's host alone. That says nothing against the password."""
        is_elsewhere = origin_host(queue.origin) != host_of(self._settings.current.login or "")
        return is_elsewhere and queue.login.member_url is None

    def _need_login(self) -> None:
        if self._form is _Form.DONE:
            self._form = _Form.NEEDED


def _deny(result: Result, state: State, detail: str) -> None:
    result.state, result.cause, result.location = state, Cause(Reason.LOGIN, detail), None
    result.parsed, result.page = False, ParsedPage()
