"""Following stored redirects, and storing what `rules/redirects.py` makes of a new one."""

from dataclasses import replace
from typing import Any

from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import url_key
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.redirects import Hop, Redirect, judge_redirect
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.links import sources_of
from pickytui.store.schema import IS_QUEUED, ZERO, Page, Url, literal
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.url_updates import ask_again, improve
from pickytui.store.writer.urls import UrlWriter

_GATE_TAKES = 0.2


@prepared
def _hop(_db: Database, key: int) -> Any:
    hops = Url.select(Url.id, Url.url, Url.flags, Url.attempts, Page.redirect_to).join(Page, on=Page.url_id == Url.id)
    return hops.where(Url.key == key, ~IS_QUEUED, Page.redirect_to.is_null(False))


@prepared
def _gate_among(db: Database, keys: list[int]) -> Any:
    return Url.select(Url.id).where(db.among(Url.key, keys), Url.flags.bin_and(literal(UrlFlag.GATE)) != ZERO)


def _chain(urls: UrlWriter, start: str, end: int) -> tuple[list[Hop], bool]:
    """The stored redirects that lead on from `start`, and whether they reach the key `end`."""
    hops: list[Hop] = []
    while len(hops) <= urls.rules.settings.max_redirects + 1:
        if (key := url_key(start)) == end:
            return hops, True
        row = urls.db.row(_hop(urls.db, key))
        if row is None or row in hops:
            break
        hops.append(Hop._make(row))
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
    gate = db.value(_gate_among(db, [url_key(url) for url in (target, *(hop.redirect_to for hop in hops))]))
    verdict = judge_redirect(result, hops, comes_back=comes_back, is_gate_ahead=bool(gate))
    if result.set_cookie:
        improve(urls, [(job.key, job.depth, UrlFlag.SETS_COOKIE)])
    if verdict is Redirect.MEETS_GATE:
        result = replace(result, state=State.QUEUED, retry_at=result.at + _GATE_TAKES)
        ask_again(urls, (Url.id == gate) & ~IS_QUEUED & (Url.fetched_at < result.at - result.seconds))
    elif verdict is Redirect.TO_ITSELF:
        result = replace(result, state=State.QUEUED)
    elif verdict is Redirect.GATE:
        improve(urls, [(job.key, job.depth, UrlFlag.GATE)])
        links.write()
        turned_away = db.among(Page.url_id, [hops[0].id, *sources_of(db, job.id)]) & Page.redirect_to.is_null(False)
        first_time = (Url.id == hops[0].id) | (Url.attempts == 1)
        ask_again(urls, Url.id.in_(Page.select(Page.url_id).where(turned_away)) & first_time)
    elif verdict is Redirect.LOOP:
        loop = " → ".join([job.url, *(hop.url for hop in hops), job.url])[:1000]
        result = replace(result, state=State.FAILED, cause=Cause(Reason.LOOP, loop))
        failed = Url.update(
            state=State.FAILED.value, reason=Reason.LOOP.value, detail=loop, error=Reason.LOOP.value, error_detail=loop
        )
        db.execute(failed.where(db.among(Url.id, [hop.id for hop in hops])))
    return result
