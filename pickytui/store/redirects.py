"""Redirects that come back on themselves: a loop, or a gate that only wanted to set a cookie."""

from typing import NamedTuple

from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import url_key
from pickytui.model.values import Result, State, UrlFlag
from pickytui.store.intake import Intake
from pickytui.store.links import LinkWriter, sources_of

#: However many cookies it sets, a URL that keeps redirecting back is asked this often at most.
_PASSES = 3
_GATE_TAKES = 0.2


class _Hop(NamedTuple):
    id: int
    url: str
    marks: int
    attempts: int
    redirect_to: str


def _chain(intake: Intake, start: str, end: int) -> tuple[list[_Hop], bool]:
    """The stored redirects that lead on from `start`, and whether they reach the key `end`."""
    hops: list[_Hop] = []
    while len(hops) <= intake.rules.settings.max_redirects + 1:
        if (key := url_key(start)) == end:
            return hops, True
        rows = intake.file.rows(
            """SELECT url.id, url, marks, attempts, redirect_to FROM url JOIN page ON url_id = url.id
            WHERE key = ? AND state != 'queued' AND redirect_to IS NOT NULL""",
            key,
        )
        if not rows or rows[0] in hops:
            break
        hops.append(_Hop(*rows[0]))
        start = hops[-1].redirect_to
    return hops, False


def untangle(intake: Intake, links: LinkWriter, result: Result) -> None:
    """Before a redirect is stored: change the result if it must be asked again, or closes a loop."""
    job, target = result.job, result.page.links[0]
    hops, closed = _chain(intake, target, job.key)
    may_repeat = job.attempts + 1 < _PASSES
    if result.set_cookie:
        intake.improve([(job.key, job.depth, UrlFlag.SETS_COOKIE)])
    if not closed:
        # It meets a gate whose cookie it did not have yet, or has no longer. Then the gate is asked again first.
        sql = "SELECT id FROM url WHERE key IN (SELECT value FROM json_each(?)) AND marks & ? != 0"
        ahead = list(map(url_key, [target, *(hop.redirect_to for hop in hops)]))
        if may_repeat and (gate := intake.file.value(sql, ahead, UrlFlag.GATE)):
            result.state, result.retry_at = State.QUEUED, result.at + _GATE_TAKES
            intake.requeue(
                "id = ? AND state != 'queued' AND fetched_at < ?", gate, result.at - result.seconds, afresh=False
            )
    elif not hops and may_repeat and (result.set_cookie or result.location != (job.fetch_as or job.url)):
        result.state = State.QUEUED  # To itself, with a cookie, a session id or another spelling.
    elif hops and hops[0].attempts <= _PASSES and _sets_cookie(result, hops):
        intake.improve([(job.key, job.depth, UrlFlag.GATE)])
        links.write()
        turned_away = [hops[0].id, *sources_of(intake.file, job.id)]
        intake.requeue(
            """id IN (SELECT url_id FROM page WHERE url_id IN (SELECT value FROM json_each(?))
                AND redirect_to IS NOT NULL) AND (id = ? OR attempts = 1)""",
            list(turned_away),
            hops[0].id,
            afresh=False,
        )
    else:
        loop = " → ".join([job.url, *(hop.url for hop in hops), job.url])
        result.state, result.cause = State.FAILED, Cause(Reason.LOOP, loop[:1000])
        sql = "UPDATE url SET state = 'failed', reason = ?, detail = ? WHERE id = ?"
        intake.file.run_many(sql, [(Reason.LOOP.value, loop[:1000], hop.id) for hop in hops])


def _sets_cookie(result: Result, hops: list[_Hop]) -> bool:
    return result.set_cookie or any(hop.marks & UrlFlag.SETS_COOKIE for hop in hops)
