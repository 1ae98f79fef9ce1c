"""Judging a page against its site. The site's stored pages are read only when that is first needed."""

import re
from collections import deque
from typing import Any, NamedTuple

from cachetools import LRUCache

from pickytui.model.compression import unpack, unpack_text
from pickytui.model.links import unpack_links
from pickytui.model.media import HTML_TYPES
from pickytui.model.values import Result
from pickytui.rules.families import Lead
from pickytui.rules.novelty import Gain, Reading, Sample, SiteWords, read
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.content import BODY_FOR_TEXT
from pickytui.store.schema import Content, Page, Url

_IMAGE = re.compile(rb"""<img\b[^<>]{0,500}?\ssrc=["']?([^"'\s<>]+)""", re.I)
_REMEMBERED = 400_000  # Hashes, over all hosts.
_MOST_UNREAD = 1000
_READ_AT_ONCE = 200
_URLS_SEARCHED = 5000


@prepared
def _pages_at(db: Database, url_ids: list[int]) -> Any:
    pages = Page.select(Page.noindex, Page.language, Page.title, Content.text, BODY_FOR_TEXT)
    return pages.join(Content, on=Content.id == Page.id).where(db.among(Page.url_id, url_ids))


@prepared
def _first_pages(_db: Database, host_id: int) -> Any:
    first = Url.select(Url.id).where(Url.host_id == host_id).order_by(Url.id).limit(_URLS_SEARCHED)
    return Page.select(Page.url_id).where(Page.url_id.in_(first)).order_by(Page.id)


class _Site:
    def __init__(self) -> None:
        self.words = SiteWords()
        self.unread: deque[int] | None = None  # The URL ids of its latest pages. None until they are asked for.


class StoredPage(NamedTuple):
    noindex: bool
    language: str | None
    reading: Reading


class SiteJudge:
    """It reads no more stored pages than the crawl fetches, so hosts that are forgotten and met again cost little."""

    def __init__(self, db: Database) -> None:
        self._db, self._allowance = db, _MOST_UNREAD
        self._sites = LRUCache[int, _Site](_REMEMBERED, lambda site: len(site.words.seen) + _MOST_UNREAD)
        self._linking = LRUCache[int | None, StoredPage](16)

    def pass_over(self, result: Result) -> None:
        """Note a page that is stored without being judged."""
        self._allowance = min(self._allowance + 1, _MOST_UNREAD)
        self._linking.pop(result.job.id, None)
        if (site := self._sites.get(result.job.host_id)) and site.unread is not None:
            site.unread.append(result.job.id)

    def linking_page(self, url_id: int | None) -> StoredPage:
        if url_id not in self._linking:
            found = self._stored([url_id] if url_id else [])
            self._linking[url_id] = found[0] if found else StoredPage(True, None, read(None, ""))
        return self._linking[url_id]

    def judge(self, result: Result, lead: Lead, *, needs_whole_site: bool) -> Gain:
        job, page = result.job, result.page
        site = self._sites.pop(job.host_id, None) or _Site()
        if needs_whole_site:
            self._catch_up(site, job.host_id, job.id)

        def link_texts() -> str:
            return " ".join(unpack_links(page.packed_links).texts)

        def images() -> list[bytes]:
            return _IMAGE.findall(unpack(page.packed_body))

        reading, linking = read(page.title, page.text), self.linking_page(job.referrer_id).reading
        is_html = result.content_type in HTML_TYPES
        gain = site.words.judge(Sample(job.url, lead, reading, linking, link_texts if is_html else None, images))
        self._sites[job.host_id] = site  # Put back, so that the cache weighs it again.
        return gain

    def meets_name(self, host_id: int, lead: Lead) -> bool:
        site = self._sites.pop(host_id, None) or _Site()
        is_first, self._sites[host_id] = site.words.meets_name(lead), site
        return is_first

    def _catch_up(self, site: _Site, host_id: int, but_id: int) -> None:
        if not (count := min(self._allowance, _READ_AT_ONCE)):
            return
        if site.unread is None:
            ids = self._db.column(_first_pages(self._db, host_id))
            site.unread = deque((id_ for id_ in ids if id_ != but_id), _MOST_UNREAD)
        ids = [site.unread.pop() for _ in range(min(count, len(site.unread)))]
        self._allowance -= len(ids)
        for page in self._stored(ids):
            site.words.add(page.reading)

    def _stored(self, url_ids: list[int]) -> list[StoredPage]:
        rows = self._db.rows(_pages_at(self._db, url_ids)) if url_ids else []
        return [StoredPage(no, language, read(title, unpack_text(*packed))) for no, language, title, *packed in rows]
