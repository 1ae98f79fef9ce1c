"""Storing the latest answer for a URL."""

import json
import re
from dataclasses import asdict
from typing import Any

from peewee import Select, fn

from pickytui.config.settings import USUAL_LARGEST_PAGE
from pickytui.model.urls import split
from pickytui.model.values import Result, State
from pickytui.rules.captures import Stored, is_distinct, redirect_of
from pickytui.rules.directives import robots_directives
from pickytui.rules.robots import robots_names
from pickytui.store.backends.database import Database, parameter, prepared
from pickytui.store.queries.links import newest_page_id
from pickytui.store.schema import ZERO, Content, EarlierPage, Page, Url, describe
from pickytui.store.writer.archive import drop_unused_parts
from pickytui.store.writer.discovery import Added
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.urls import UrlWriter

_DIRECTIVE = re.compile(r"^(x-robots-tag|content-signal|content-usage|tdm-reservation): (.*)", re.I | re.M)

_TIMED = "UPDATE page SET seconds = column2 FROM (VALUES {}) AS timed WHERE id = column1"
_KEPT_COLUMNS = [field.name for field in describe(Page).fields]


@prepared
def _stored(db: Database, url_ids: list[int]) -> Any:
    pages = Page.select(
        *(Url.id, Url.state, Url.reason, Url.status, Url.fetched_at, Url.faulty, Url.incident_id),
        *(Page.id, Page.status, Page.content_type, Page.size, Page.digest, Page.duplicate_of, Page.redirect_to),
        *(Page.noindex, Page.nofollow, Page.canonical, Page.parse_fingerprint, Page.captured_at, Page.is_private),
        *(Content.links, Content.metas, Content.rendering, fn.coalesce(fn.length(Content.text), ZERO) > ZERO),
    )
    pages = pages.join(Content, on=Content.id == Page.id).switch(Page).join(Url, on=Url.id == Page.url_id)
    return pages.where(db.among(Page.url_id, url_ids))


@prepared
def _keep_as_earlier(_db: Database, page_id: int, reason: str | None) -> Any:
    page = Page.select(*(getattr(Page, name) for name in _KEPT_COLUMNS), parameter(reason)).where(Page.id == page_id)
    return EarlierPage.insert_from(page, [getattr(EarlierPage, name) for name in (*_KEPT_COLUMNS, "reason")])


@prepared
def _refresh(_db: Database, page_id: int, etag: str, modified: str, request_headers: str, headers: str) -> Any:
    fresh = Content.update(etag=etag, modified=modified, request_headers=request_headers, headers=headers)
    return fresh.where(Content.id == page_id)


@prepared
def _first_copies(db: Database, digests: list[int]) -> Any:
    listed, first = db.listed(digests), Page.alias()
    url_id = first.select(first.url_id).where(first.digest == listed.c.value).order_by(first.id).limit(1)
    return Select([listed], [listed.c.value, url_id]).where(fn.EXISTS(url_id))


@prepared
def _delete_page(_db: Database, page_id: int) -> Any:
    return Page.delete().where(Page.id == page_id)


@prepared
def _delete_content(_db: Database, page_id: int) -> Any:
    return Content.delete().where(Content.id == page_id)


@prepared
def _follow_first_copy(_db: Database, digest: int, url_id: int) -> Any:
    copy = Page.alias()
    first = copy.select(copy.url_id).where(copy.digest == digest).order_by(copy.id).limit(1)
    return Page.update(duplicate_of=fn.nullif(first, Page.url_id)).where(
        Page.digest == digest, Page.duplicate_of == url_id
    )


def _rendering_of(result: Result) -> str | None:
    return json.dumps(asdict(result.rendering)) if result.rendering else None


class PageWriter:
    def __init__(self, urls: UrlWriter, links: LinkWriter) -> None:
        self._urls, self._links, self._db = urls, links, urls.db
        self._old: dict[int, Stored] = {}
        self._originals: dict[int, int] = {}  # The URL of the first page with each digest.
        self._ahead: set[int] = set()  # URL ids.
        self._page_id = self._parse_fingerprint = 0
        self.replaced = 0  # Pages, since this was last set to 0.

    def read_old(self, results: list[Result]) -> None:
        """Call this in each transaction, with the results whose pages it may store. Only their owner changes those."""
        url_ids = [result.job.id for result in results]
        self._old = {row[0]: Stored._make(row[1:]) for row in self._db.rows(_stored(self._db, url_ids))}

    def begin(self, results: list[Result]) -> None:
        """Call this after `read_old`, under the write lock."""
        digests = {result.page.digest for result in results if result.page.digest is not None}
        self._originals = dict(self._db.rows(_first_copies(self._db, list(digests))))
        self._page_id = newest_page_id(self._db)
        self._parse_fingerprint = self._urls.rules.settings.parse_fingerprint

    def old(self, url_id: int) -> Stored | None:
        return self._old.get(url_id)

    def is_copy(self, result: Result) -> bool:
        """Whether another URL's page has the same bytes."""
        return self._originals.get(result.page.digest or 0, result.job.id) != result.job.id

    def is_confirmed(self, result: Result, old: Stored) -> bool:
        """Whether the stored page still holds: the server says so, or it would be stored just as it is."""
        page = result.page
        if result.state is not State.FETCHED or result.status == 304:
            return result.state is State.FETCHED
        if page.digest is None or not old.is_capture or self._urls.rules.settings.hooks:
            return False
        before = (old.digest, old.status, old.content_type, bool(old.noindex), bool(old.nofollow), old.canonical)
        now = (page.digest, result.status, result.content_type, page.noindex, page.nofollow, page.canonical)
        read_before = (old.parse_fingerprint or None, old.links, old.metas, old.rendering, bool(old.is_private))
        read_now = (self._fingerprint_of(result), page.packed_links, page.metas, _rendering_of(result))
        return before == now and read_before == (*read_now, self._is_private(result))

    def confirm(self, result: Result, old: Stored) -> bool:
        """Returns whether the headers of a 304 have made the page noindex."""
        db = self._db
        if result.status != 304:
            db.execute(_refresh(db, old.page_id, result.etag, result.modified, result.request_headers, result.headers))
            db.write_rows(_TIMED, [(old.page_id, float(result.seconds))])
            return False
        directives = _DIRECTIVE.findall(result.headers or "")
        return bool(directives) and self._update_directives(old, directives)

    def _is_private(self, result: Result) -> bool:
        return self._urls.rules.logins.carries_login(split(result.job.url)[0])

    def _fingerprint_of(self, result: Result) -> int:
        """0 has the page fetched whole next time: it was cut short, or the user's code or a browser has read it."""
        page, is_rendered = result.page, result.rendering is not None and result.rendering.rendered
        return (
            0
            if result.cause or page.from_hook or page.items or page.errands or is_rendered
            else self._parse_fingerprint
        )

    def _update_directives(self, old: Stored, directives: list[tuple[str, str]]) -> bool:
        """The headers of a 304 replace the stored ones of the same names."""
        db, names = self._db, {name.lower() for name, _ in directives}
        stored = db.value(Content.select(Content.headers).where(Content.id == old.page_id)) or ""
        kept = [line for line in stored.split("\n") if line.partition(":")[0].lower() not in names]
        headers = "\n".join([*kept, *(f"{name}: {value}" for name, value in directives)])
        db.execute(Content.update(headers=headers).where(Content.id == old.page_id))
        tags = [value for name, value in directives if name.lower() == "x-robots-tag"]
        if robots_directives(tags, [], robots_names(self._urls.rules.settings)) & {"noindex", "none"}:
            db.execute(Page.update(noindex=1).where(Page.id == old.page_id))
            return not old.noindex
        return False

    def store(self, result: Result, targets: Added, *, is_news: bool = True) -> None:
        """Without `is_news` it differs from the stored page only in tokens, and no archive needs both."""
        job, page, db = result.job, result.page, self._db
        self._page_id += 1  # An id is never used twice; search relies on that.
        captured_at = result.at
        if old := self._old.pop(job.id, None):
            if not is_distinct(result, old):
                captured_at, is_news = old.captured_at or result.at, False
            self._replace(old, job.id, keep=self._urls.rules.settings.archive and old.is_capture and is_news)
            self.replaced += 1
            if old.size > USUAL_LARGEST_PAGE:
                drop_unused_parts(db, job.id, but_for=page.digest)
        status = result.status if result.state is State.FETCHED else None
        answer = (self._page_id, job.id, status, result.content_type, result.size, result.seconds, redirect_of(result))
        found = (page.title, page.language, page.canonical, int(page.noindex), int(page.nofollow))
        kept = (result.saved_as, self._fingerprint_of(result), captured_at, int(self._is_private(result)))
        db.write_rows(
            """INSERT INTO page (id, url_id, status, content_type, size, seconds, redirect_to, title, language,
                canonical, noindex, nofollow, saved_as, recipe, captured_at, is_private, digest, duplicate_of)
                VALUES {}""",
            [(*answer, *found, *kept, page.digest, self._original_of(result))],
        )
        if job.id in self._ahead:
            moving = "UPDATE content SET id = column2 FROM (VALUES {}) AS moved WHERE id = column1"
            db.write_rows(moving, [(-job.id, self._page_id)])
            targets = Added([], [], [])
        else:
            self._write_content(self._page_id, result)
        self._links.add(self._page_id, job.id, targets)

    def _write_content(self, id_: int, result: Result) -> None:
        page = result.page
        columns = json.dumps(page.columns) if page.columns else None
        packed = (page.packed_links, page.packed_text, page.packed_body)
        later = (page.metas, page.items, _rendering_of(result), result.packed_served, result.request_headers)
        self._db.write_rows(
            """INSERT INTO content (id, etag, modified, columns, headers, links, text, body, metas, item_lines,
                rendering, served, request_headers, outline) VALUES {}""",
            [
                (
                    id_,
                    result.etag,
                    result.modified,
                    columns,
                    result.headers,
                    *packed,
                    *later,
                    page.outline and json.dumps(page.outline),
                )
            ],
        )

    def store_ahead(self, result: Result, targets: Added) -> None:
        """The bulk of a page that has no old version. Until `store` gives it its id, it has its URL's, negated."""
        self._ahead.add(result.job.id)
        self._write_content(-result.job.id, result)
        self._links.gather(result.job.id, targets)

    def forget_ahead(self) -> None:
        self._ahead.clear()

    def _original_of(self, result: Result) -> int | None:
        """The earlier URL that has the same bytes, if one has."""
        if result.page.digest is None:
            return None
        first = self._originals.setdefault(result.page.digest, result.job.id)
        return None if first == result.job.id else first

    def _replace(self, old: Stored, url_id: int, *, keep: bool) -> None:
        db = self._db
        self._links.remove(old.page_id, url_id, self._links.targets_of(old.links))
        db.execute(_keep_as_earlier(db, old.page_id, old.reason) if keep else _delete_content(db, old.page_id))
        db.execute(_delete_page(db, old.page_id))
        if old.digest is not None:  # Its copies now follow the first of themselves.
            db.execute(_follow_first_copy(db, old.digest, url_id))
            if self._originals.get(old.digest) == url_id:
                del self._originals[old.digest]
                self._originals.update(db.rows(_first_copies(db, [old.digest])))
