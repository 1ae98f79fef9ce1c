"""Redirects that come back on themselves: a loop, or a cookie gate, which only sets a cookie and sends back."""

from dataclasses import replace
from typing import Any, NamedTuple

from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import url_key
from pickytui.model.values import Result, State, UrlFlag
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.links import sources_of
from pickytui.store.schema import IS_QUEUED, ZERO, Page, Url, literal
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.url_updates import ask_again, improve
from pickytui.store.writer.urls import UrlWriter

#: However many cookies it sets, a URL that keeps redirecting back is asked this often at most.
_PASSES = 3
_GATE_TAKES = 0.2


class _Hop(NamedTuple):
    id: int
    url: str
    flags: int
    attempts: int
    redirect_to: str


@prepared
def _hop(_db: Database, key: int) -> Any:
    hops = Url.select(Url.id, Url.url, Url.flags, Url.attempts, Page.redirect_to).join(Page, on=Page.url_id == Url.id)
    return hops.where(Url.key == key, ~IS_QUEUED, Page.redirect_to.is_null(False))


@prepared
def _gate_among(db: Database, keys: list[int]) -> Any:
    return Url.select(Url.id).where(db.among(Url.key, keys), Url.flags.bin_and(literal(UrlFlag.GATE)) != ZERO)


def _chain(urls: UrlWriter, start: str, end: int) -> tuple[list[_Hop], bool]:
    """The stored redirects that lead on from `start`, and whether they reach the key `end`."""
    hops: list[_Hop] = []
    while len(hops) <= urls.rules.settings.max_redirects + 1:
        if (key := url_key(start)) == end:
            return hops, True
        row = urls.db.row(_hop(urls.db, key))
        if row is None or row in hops:
            break
        hops.append(_Hop._make(row))
        start = hops[-1].redirect_to
    return hops, False


def heads_of_redirects(db: Database, url_ids: list[int]) -> list[int]:
    """The URLs from which redirects lead to these, over any number of hops, and which were linked to or typed."""
    found, level = set[int](), set(url_ids)
    while level:
        sources = [source for url_id in level for source in sources_of(db, url_id)]
        redirects = Page.select(Page.url_id).where(db.among(Page.url_id, sources), Page.redirect_to.is_null(False))
        level = set(db.column(redirects)) - found
        found |= level
    is_head = Url.flags.bin_and(UrlFlag.LINKED) != ZERO
    return db.column(Url.select(Url.id).where(db.among(Url.id, list(found)), is_head))


def check_redirect(urls: UrlWriter, links: LinkWriter, result: Result) -> Result:
    """The result to store for a redirect. It differs if the URL must be asked again, or closes a loop."""
    db, job, target = urls.db, result.job, result.page.links[0]
    hops, comes_back = _chain(urls, target, job.key)
    may_repeat = job.attempts + 1 < _PASSES
    sets_cookie = result.set_cookie or any(hop.flags & UrlFlag.SETS_COOKIE for hop in hops)
    if result.set_cookie:
        improve(urls, [(job.key, job.depth, UrlFlag.SETS_COOKIE)])
    if not comes_back:
        # It may meet a gate whose cookie it did not have yet, or has no longer. Then the gate is asked again first.
        ahead = [url_key(url) for url in (target, *(hop.redirect_to for hop in hops))]
        if may_repeat and (gate := db.value(_gate_among(db, ahead))):
            result = replace(result, state=State.QUEUED, retry_at=result.at + _GATE_TAKES)
            passed_earlier = ~IS_QUEUED & (Url.fetched_at < result.at - result.seconds)
            ask_again(urls, (Url.id == gate) & passed_earlier)
    elif not hops and may_repeat and (result.set_cookie or result.location != (job.fetch_as or job.url)):
        result = replace(result, state=State.QUEUED)  # To itself, with a cookie, a session id or another spelling.
    elif hops and hops[0].attempts <= _PASSES and sets_cookie:
        improve(urls, [(job.key, job.depth, UrlFlag.GATE)])
        links.write()
        turned_away = db.among(Page.url_id, [hops[0].id, *sources_of(db, job.id)]) & Page.redirect_to.is_null(False)
        first_time = (Url.id == hops[0].id) | (Url.attempts == 1)
        ask_again(urls, Url.id.in_(Page.select(Page.url_id).where(turned_away)) & first_time)
    else:
        loop = " → ".join([job.url, *(hop.url for hop in hops), job.url])[:1000]
        result = replace(result, state=State.FAILED, cause=Cause(Reason.LOOP, loop))
        failed = Url.update(
            state=State.FAILED.value, reason=Reason.LOOP.value, detail=loop, error=Reason.LOOP.value, error_detail=loop
        )
        db.execute(failed.where(db.among(Url.id, [hop.id for hop in hops])))
    return result
