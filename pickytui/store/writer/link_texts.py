"""Judging a link that was found before the user gave a login, when the parser had no reason to."""

from typing import Any

from cachetools import LRUCache

from pickytui.model.links import unpack_links
from pickytui.model.urls import url_key
from pickytui.model.values import Job, UrlFlag
from pickytui.rules.actions import leads_elsewhere, text_acts
from pickytui.rules.link_structure import judged_anchors, structure_flags
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Content, Page

_PAGES_REMEMBERED = 2000


@prepared
def links_at(_db: Database, url_id: int) -> Any:
    return Page.select(Content.links).join(Content, on=Content.id == Page.id).where(Page.url_id == url_id)


class LinkTexts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._flags = LRUCache[int, dict[int, int]](_PAGES_REMEMBERED)  # By the linking URL's id, and key.

    def label(self, job: Job) -> None:
        """Flag a job if the page that led to it did so with a command, or in a doubtful way."""
        if job.referrer_id is None or job.referrer is None or job.flags & UrlFlag.JUDGED:
            return
        if job.referrer_id not in self._flags:
            anchors = list(unpack_links(self._db.value(links_at(self._db, job.referrer_id))).anchors())
            flags = structure_flags(job.referrer, judged_anchors(anchors))
            for url, href, text, _ in anchors:
                if leads_elsewhere(url, href) and text_acts(text, url):
                    flags[url] = flags.get(url, 0) | UrlFlag.ACTS_BY_TEXT
            self._flags[job.referrer_id] = {url_key(url): found for url, found in flags.items()}
        job.flags |= self._flags[job.referrer_id].get(job.key, 0)
