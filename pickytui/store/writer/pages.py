"""Storing the latest answer for a URL."""

import json
import re
from dataclasses import asdict
from typing import Any, NamedTuple

from peewee import Select, fn

from pickytui.model.reasons import STAND_INS
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.directives import robots_directives
from pickytui.rules.retries import TRY_LATER
from pickytui.rules.robots import robots_names
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.links import newest_page_id
from pickytui.store.schema import Content, Page, Url
from pickytui.store.writer.discovery import Added
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.urls import UrlWriter

_DIRECTIVE = re.compile(r"^(x-robots-tag|content-signal|content-usage|tdm-reservation): (.*)", re.I | re.M)


class OldRow(NamedTuple):
    id: int
    status: int | None  # None unless it was fetched.
    digest: int | None
    title: str | None
    redirect_to: str | None
    links: bytes | None
    noindex: bool
    canonical: str | None
    parse_fingerprint: int
    fetched_at: float | None


@prepared
def _old_pages(db: Database, url_ids: list[int]) -> Any:
    columns = (Page.id, Page.status, Page.digest, Page.title, Page.redirect_to, Content.links, Page.noindex)
    pages = Page.select(Page.url_id, *columns, Page.canonical, Page.parse_fingerprint, Url.fetched_at)
    pages = pages.join(Content, on=Content.id == Page.id).switch(Page).join(Url, on=Url.id == Page.url_id)
    return pages.where(db.among(Page.url_id, url_ids))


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


def redirect_of(result: Result) -> str | None:
    return result.page.links[0] if result.location and result.page.links else None


class PageWriter:
    def __init__(self, urls: UrlWriter, links: LinkWriter) -> None:
        self._urls, self._links, self._db = urls, links, urls.db
        self._old: dict[int, OldRow] = {}
        self._originals: dict[int, int] = {}  # The URL of the first page with each digest.
        self._ahead: set[int] = set()  # URL ids.
        self._page_id = self._parse_fingerprint = 0
        self.replaced = 0  # Pages, since this was last set to 0.

    def read_old(self, results: list[Result]) -> None:
        """Call this in each transaction, with the results whose pages it may store. Only their owner changes those."""
        url_ids = [result.job.id for result in results]
        self._old = {row[0]: OldRow._make(row[1:]) for row in self._db.rows(_old_pages(self._db, url_ids))}

    def begin(self, results: list[Result]) -> None:
        """Then this, under the write lock."""
        digests = {result.page.digest for result in results if result.page.digest is not None}
        self._originals = dict(self._db.rows(_first_copies(self._db, list(digests))))
        self._page_id = newest_page_id(self._db)
        self._parse_fingerprint = self._urls.rules.settings.parse_fingerprint

    def old_page_stands(self, result: Result) -> bool:
        """On a revisit: the server says that the page has not changed, or gave no page and no 4xx."""
        if not result.job.flags & UrlFlag.REVISIT:
            return False
        if result.cause and result.cause.reason in STAND_INS:
            return result.job.id in self._old
        status = result.status or 0
        is_gone = 400 <= status < 500 and status not in TRY_LATER
        is_same = status == 304 or self._has_same_bytes(result)
        return is_same if result.state is State.FETCHED else result.state is State.FAILED and not is_gone

    def old_page(self, url_id: int) -> OldRow | None:
        return self._old.get(url_id)

    def _has_same_bytes(self, result: Result) -> bool:
        """A watch would otherwise store the same page again and again."""
        old, page = self._old.get(result.job.id), result.page
        if old is None or not self._urls.rules.settings.watch or page.digest is None or result.cause or page.items:
            return False
        before = (old.digest, old.status, bool(old.noindex), old.canonical, old.parse_fingerprint)
        return before == (page.digest, result.status, page.noindex, page.canonical, self._parse_fingerprint)

    def note_kept(self, result: Result) -> bool:
        """Returns whether the headers of a 304 have made the page noindex."""
        if (old := self._old.get(result.job.id)) is None or result.state is not State.FETCHED:
            return False
        if result.status != 304:
            fresh = Content.update(etag=result.etag, modified=result.modified, headers=result.headers)
            self._db.execute(fresh.where(Content.id == old.id))
            return False
        directives = _DIRECTIVE.findall(result.headers or "")
        return bool(directives) and self._update_directives(old, directives)

    def _update_directives(self, old: OldRow, directives: list[tuple[str, str]]) -> bool:
        """The headers of a 304 replace the stored ones of the same names."""
        db, names = self._db, {name.lower() for name, _ in directives}
        stored = db.value(Content.select(Content.headers).where(Content.id == old.id)) or ""
        kept = [line for line in stored.split("\n") if line.partition(":")[0].lower() not in names]
        headers = "\n".join([*kept, *(f"{name}: {value}" for name, value in directives)])
        db.execute(Content.update(headers=headers).where(Content.id == old.id))
        tags = [value for name, value in directives if name.lower() == "x-robots-tag"]
        if robots_directives(tags, [], robots_names(self._urls.rules.settings)) & {"noindex", "none"}:
            db.execute(Page.update(noindex=1).where(Page.id == old.id))
            return not old.noindex
        return False

    def old_status(self, result: Result) -> int | None:
        return old.status if (old := self._old.get(result.job.id)) else result.status

    def store(self, result: Result, targets: Added) -> None:
        job, page, db = result.job, result.page, self._db
        self._page_id += 1  # An id is never used twice; search relies on that.
        old = self._old.pop(job.id, None)
        if old:
            self._delete(old, job.id)
            self.replaced += 1
        status = result.status if result.state is State.FETCHED else None
        # What was cut short is fetched whole next time. So is what the user's code read, since that may have changed.
        # A rendered page may change while its HTML does not.
        is_rendered = result.rendering is not None and result.rendering.rendered
        fingerprint = 0 if result.cause or page.from_hook or page.items or is_rendered else self._parse_fingerprint
        answer = (self._page_id, job.id, status, result.content_type, result.size, result.seconds, redirect_of(result))
        found = (page.title, page.language, page.canonical, int(page.noindex), int(page.nofollow))
        db.write_rows(
            """INSERT INTO page (id, url_id, status, content_type, size, seconds, redirect_to,
                title, language, canonical, noindex, nofollow, saved_as, recipe, digest, duplicate_of) VALUES {}""",
            [(*answer, *found, result.saved_as, fingerprint, page.digest, self._original_of(result))],
        )
        if job.id in self._ahead:
            moving = "UPDATE content SET id = column2 FROM (VALUES {}) AS moved WHERE id = column1"
            db.write_rows(moving, [(-job.id, self._page_id)])
            targets = Added([], [], [])
        else:
            self._write_content(self._page_id, result)
        self._urls.counters.add_bytes(job.host_id, result.size)
        self._links.add(self._page_id, job.id, targets)

    def _write_content(self, id_: int, result: Result) -> None:
        page = result.page
        columns = json.dumps(page.columns) if page.columns else None
        packed = (page.packed_links, page.packed_text, page.packed_body)
        rendering = json.dumps(asdict(result.rendering)) if result.rendering else None
        later = (page.metas, page.items, rendering, result.packed_served)
        self._db.write_rows(
            """INSERT INTO content (id, etag, modified, columns, headers, links, text, body, metas, item_lines,
                rendering, served) VALUES {}""",
            [(id_, result.etag, result.modified, columns, result.headers, *packed, *later)],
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

    def _delete(self, old: OldRow, url_id: int) -> None:
        db = self._db
        self._links.remove(old.id, url_id, self._links.targets_of(old.links))
        db.execute(_delete_page(db, old.id))
        db.execute(_delete_content(db, old.id))
        if old.digest is not None:  # Its copies now follow the first of themselves.
            db.execute(_follow_first_copy(db, old.digest, url_id))
            if self._originals.get(old.digest) == url_id:
                del self._originals[old.digest]
                self._originals.update(db.rows(_first_copies(db, [old.digest])))
