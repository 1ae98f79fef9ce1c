"""Links whose address has another token at each visit. Once that is known, one URL stands for all its addresses."""

from dataclasses import replace
from typing import Any, NamedTuple

from pickytui.model.changes import Difference, Edit
from pickytui.model.compression import unpack_text
from pickytui.model.links import LOADED, Links, pack_links, unpack_links
from pickytui.model.urls import url_key
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.captures import Stored, redirect_of
from pickytui.rules.tokens import differ_by_tokens, gist_of, swapped_links, with_links_replaced, without_links
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.content import BODY_FOR_TEXT
from pickytui.store.schema import Content, Page, Url
from pickytui.store.writer.url_updates import improve
from pickytui.store.writer.urls import UrlWriter


class _Lost(NamedTuple):
    key: int
    id: int
    flags: int
    state: str
    replaces_id: int | None
    found_at: float


@prepared
def _lost(db: Database, keys: list[int]) -> Any:
    return Url.select(*(getattr(Url, name) for name in _Lost._fields)).where(db.among(Url.key, keys))


@prepared
def _predecessor(_db: Database, url_id: int) -> Any:
    successor = Url.alias()
    pages = Page.select(Url.url, Page.status, Page.digest, Page.redirect_to, Content.text, BODY_FOR_TEXT)
    pages = pages.join(Content, on=Content.id == Page.id).switch(Page).join(Url, on=Url.id == Page.url_id)
    return pages.where(Page.url_id == successor.select(successor.replaces_id).where(successor.id == url_id))


class Swaps(NamedTuple):
    result: Result  # With the standing URLs in place of their new addresses.
    pinned: dict[int, str]  # The newest address of each of those, by its id.
    open: list[tuple[int, int]]  # The other swaps: the id of the URL that went, and the key of the one that came.


def pin_tokens(urls: UrlWriter, result: Result, old: Stored | None) -> Swaps:
    swaps = Swaps(result, {}, [])
    if not (old and old.links and result.parsed and result.page.packed_links not in (None, old.links)):
        return swaps
    links = unpack_links(result.page.packed_links)
    # An archive needs each file under the very address by which its page loads it.
    loaded = {url for url, _, _, kind in links.anchors() if kind in LOADED} if urls.rules.settings.archive else ()
    old_links = unpack_links(old.links)
    pairs = {url_key(lost): (lost, new) for lost, new in swapped_links(old_links, links) if new not in loaded}
    hrefs_before = set(old_links.hrefs)
    unchanged = {url for url, href, _, _ in links.anchors() if href in hrefs_before} if pairs else set()
    standing: dict[str, str] = {}
    for row in map(_Lost._make, urls.db.rows(_lost(urls.db, list(pairs))) if pairs else ()):
        lost, new = pairs[row.key]
        if _has_token(row, old, is_opaque=differ_by_tokens(lost, new), is_unchanged=new in unchanged):
            improve(urls, [(row.key, result.job.depth + 1, UrlFlag.TOKEN)])
            standing[new], swaps.pinned[row.id] = lost, new
            continue
        swaps.open.append((row.id, url_key(new)))
        if row.flags & UrlFlag.TOKEN:
            urls.db.execute(Url.update(fetch_as=None).where(Url.id == row.id))
            result = replace(result, difference=result.difference or _of_swap(lost, new))
    return swaps._replace(result=_with_standing(result, links, standing) if standing else result)


def _has_token(lost: _Lost, page: Stored, *, is_opaque: bool, is_unchanged: bool) -> bool:
    """Two signs of three must hold: it looks like a token, it differs at each visit, and it leads to the same page."""
    if lost.flags & UrlFlag.TOKEN:
        differs_each_time = not is_unchanged and page.captured_at == page.fetched_at
        return is_opaque + differs_each_time + (lost.state == State.FETCHED) > 1
    is_second_swap = lost.replaces_id is not None and lost.found_at >= (page.fetched_at or 0) - 1
    return is_opaque and is_second_swap and lost.state != State.FETCHED


def _of_swap(lost: str, new: str) -> Difference:
    """For a link that was taken for one with a token, and has since kept its address."""
    return Difference(["links"], [Edit(f"link: {lost}", f"link: {new}", url_key(new))], {"links": ([lost], [new])})


def _with_standing(result: Result, links: Links, standing: dict[str, str]) -> Result:
    page = with_links_replaced(result.page, standing)
    page.packed_links = pack_links(links._replace(urls=[standing.get(url, url) for url in links.urls]))
    difference: Difference | None = result.difference and without_links(
        result.difference, {*standing, *standing.values()}
    )
    return replace(result, page=page, difference=difference)


def note_swaps(urls: UrlWriter, swaps: Swaps) -> None:
    """Call this once the page's links are in."""
    if not (swaps.pinned or swaps.open):  # Any statement would write the gathered rows, and so page by page.
        return
    urls.db.execute_many("UPDATE url SET fetch_as = ? WHERE id = ?", [(new, id_) for id_, new in swaps.pinned.items()])
    urls.db.execute_many(
        "UPDATE url SET replaces_id = ? WHERE key = ? AND id > ? AND replaces_id IS NULL",
        [(lost_id, key, lost_id) for lost_id, key in swaps.open],
    )


def repeats_predecessor(urls: UrlWriter, result: Result) -> bool:
    """For a URL's first answer. If it is that of the URL in whose place it was linked, both only differ in a token."""
    job, page = result.job, result.page
    if result.state is not State.FETCHED or (row := urls.db.row(_predecessor(urls.db, job.id))) is None:
        return False
    url, status, digest, redirect_to, *packed_text = row
    if target := redirect_of(result):
        is_same = target.partition("?")[0] == (redirect_to or "").partition("?")[0]
    elif page.packed_text:
        is_same = gist_of(page.text, job.url, with_numbers=True) == gist_of(
            unpack_text(*packed_text), url, with_numbers=True
        )
    else:
        is_same = page.digest == digest
    if is_same := is_same and status == result.status:
        improve(urls, [(job.key, job.depth, UrlFlag.TOKEN)])
    return is_same
