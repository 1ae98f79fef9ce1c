"""Redirects that come back on themselves: a loop, or a cookie gate, which only sets a cookie and sends back."""

from enum import Enum, auto
from typing import NamedTuple

from pickytui.model.values import Result, UrlFlag

_PASSES = 3  # However many cookies it sets, a URL that keeps redirecting back is asked this often at most.


class Hop(NamedTuple):
    id: int
    url: str
    flags: int
    attempts: int
    redirect_to: str


class Redirect(Enum):
    PLAIN = auto()
    MEETS_GATE = auto()  # It lacks that gate's cookie, so the gate is asked again, and then this URL.
    TO_ITSELF = auto()  # With a cookie, a session id or another spelling. It is asked again.
    GATE = auto()  # Those that it has turned away are asked again.
    LOOP = auto()


def judge_redirect(result: Result, hops: list[Hop], *, comes_back: bool, is_gate_ahead: bool) -> Redirect:
    """`hops` are the stored redirects that lead on from its target."""
    job, may_repeat = result.job, result.job.attempts + 1 < _PASSES
    if not comes_back:
        return Redirect.MEETS_GATE if may_repeat and is_gate_ahead else Redirect.PLAIN
    if not hops:
        has_news = result.set_cookie or result.location != (job.fetch_as or job.url)
        return Redirect.TO_ITSELF if may_repeat and has_news else Redirect.LOOP
    sets_cookie = result.set_cookie or any(hop.flags & UrlFlag.SETS_COOKIE for hop in hops)
    return Redirect.GATE if hops[0].attempts <= _PASSES and sets_cookie else Redirect.LOOP
