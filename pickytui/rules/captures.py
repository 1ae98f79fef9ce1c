"""What a visit does to what is known of a URL. A failure changes nothing; only the site's own answer does."""

from typing import NamedTuple

from pickytui.model.reasons import BROKEN_OFF, Reason
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.changes import Answer, is_gone

_TURNED_AWAY = (Reason.LOGIN, Reason.UNVERIFIED)
_ALIVE_UNREAD = (Reason.TESTED, Reason.TYPE)


class Stored(NamedTuple):
    """What is known of a URL before a visit: its row, and from `page_id` on, what came with its latest answer."""

    state: str
    reason: str | None
    status: int | None
    fetched_at: float | None
    faulty: int
    incident_id: int | None
    page_id: int
    page_status: int | None  # None unless it was fetched.
    content_type: str | None
    size: int
    digest: int | None
    duplicate_of: int | None
    redirect_to: str | None
    noindex: bool
    nofollow: bool
    canonical: str | None
    parse_fingerprint: int
    captured_at: float | None
    is_private: bool
    links: bytes | None
    metas: str | None
    rendering: str | None  # A `Rendering`, as JSON.
    has_text: bool

    @property
    def is_capture(self) -> bool:
        return self.state == State.FETCHED

    @property
    def is_alive(self) -> bool:
        """Whether the URL was fetched, or at least found to be there."""
        return self.is_capture or self.reason in _ALIVE_UNREAD

    @property
    def answer(self) -> Answer:
        return Answer(
            self.is_capture, self.status, self.reason, self.redirect_to, self.content_type, bool(self.noindex)
        )


def redirect_of(result: Result) -> str | None:
    return result.page.links[0] if result.location and result.page.links else None


def reason_of(result: Result) -> Reason | None:
    return result.cause.reason if result.cause else None


def answer_of(result: Result) -> Answer:
    is_fetched, target = result.state is State.FETCHED, redirect_of(result)
    return Answer(is_fetched, result.status, reason_of(result), target, result.content_type, result.page.noindex)


def has_failed(result: Result) -> bool:
    return result.state is State.FAILED or reason_of(result) in _TURNED_AWAY


def is_broken(result: Result) -> bool:
    """Whether a visitor would have got no page either, as opposed to this crawler being turned away or at fault."""
    reason = reason_of(result)
    is_of_server = reason in BROKEN_OFF or reason in (Reason.STATUS, Reason.BAD_REDIRECT)
    return result.state is State.FAILED and is_of_server and result.status != 429


def is_only_an_attempt(result: Result, old: Stored | None, *, in_scope: bool) -> bool:
    """Whether a result leaves what is known as it is. Of a link to another site, the latest test is all that counts."""
    if result.state is State.QUEUED:
        return True
    reason = reason_of(result)
    if old is None or not has_failed(result) or reason is Reason.LOOP or is_gone(result.status, reason):
        return False
    return old.is_capture or is_gone(old.status, old.reason) or (old.is_alive and in_scope)


def is_distinct(result: Result, old: Stored) -> bool:
    """Whether a new answer is another capture than the stored one."""
    before = (old.page_status, old.digest, old.size, old.redirect_to)
    status = result.status if result.state is State.FETCHED else None
    return before != (status, result.page.digest, result.size, redirect_of(result))


def is_same_loop(result: Result, old: Stored) -> bool:
    """Each hop of a loop is a plain redirect until the last one has been asked."""
    return old.reason == Reason.LOOP and old.redirect_to == redirect_of(result)


def is_list(result: Result) -> bool:
    """A sitemap or a feed is no page, so its changes are minor."""
    return bool(result.page.lists or result.job.flags & UrlFlag.SITEMAP)


def is_hidden_view(result: Result, old: Stored | None) -> bool:
    """A wiki's lists of revisions are noindex, and change with every edit."""
    was_hidden = old.noindex if old and old.is_capture else result.parsed
    return bool((result.page.noindex or not result.parsed) and was_hidden and "?" in result.job.url)
