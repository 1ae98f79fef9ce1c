"""Judging the text of a link that was found before the user gave a login, when the parser had no reason to."""

from typing import Any

from cachetools import LRUCache

from pickytui.model.links import unpack_links
from pickytui.model.urls import url_key
from pickytui.model.values import Job, UrlFlag
from pickytui.rules.actions import leads_elsewhere, text_acts
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Content, Page

_PAGES_REMEMBERED = 2000


@prepared
def _links_at(_db: Database, url_id: int) -> Any:
    return Page.select(Content.links).join(Content, on=Content.id == Page.id).where(Page.url_id == url_id)


class LinkTexts:
    def __init__(self, db: Database) -> None:
        self._db, self._acting = db, LRUCache[int, set[int]](_PAGES_REMEMBERED)  # URL keys, by the linking URL's id.

    def label(self, job: Job) -> None:
        """Flag a job if the page that led to it did so with a command."""
        if job.referrer_id is None or job.flags & UrlFlag.SCRIPTED:  # Then the parser has judged it.
            return
        if job.referrer_id not in self._acting:
            links = unpack_links(self._db.value(_links_at(self._db, job.referrer_id)))
            self._acting[job.referrer_id] = {
                url_key(url)
                for url, href, text, _ in links.anchors()
                if leads_elsewhere(url, href) and text_acts(text, url)
            }
        if job.key in self._acting[job.referrer_id]:
            job.flags |= UrlFlag.ACTS_BY_TEXT
