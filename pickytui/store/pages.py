"""Storing the latest answer for a URL, and telling how it differs from the one before."""

import json
from collections import Counter
from typing import NamedTuple

from pickytui.model.packing import unpack_links
from pickytui.model.values import Result, State, UrlFlag
from pickytui.store.intake import Intake
from pickytui.store.links import LinkWriter

_NOT_FINAL = (408, 425, 429)


class _Old(NamedTuple):
    id: int
    status: int | None
    digest: int | None
    title: str | None
    redirect_to: str | None
    text: bytes | None
    links: bytes | None

    @property
    def was_there(self) -> bool:
        return self.status is not None

    @property
    def urls(self) -> list[str]:
        return unpack_links(self.links).urls


def redirect_of(result: Result) -> str | None:
    return result.page.links[0] if result.location and result.page.links else None


def _change(old: _Old | None, result: Result) -> str | None:
    if result.state is not State.FETCHED:
        return "gone" if old and old.was_there and result.state is State.FAILED else None
    if old is None or not old.was_there:
        return "new"
    reading = result.page
    if old.redirect_to != redirect_of(result):
        return "changed"
    if reading.digest is not None and reading.digest == old.digest:
        return None
    # Markup changes on every visit to many sites, so a page is judged by what it says and links to.
    said_the_same = (old.title, old.text, old.urls) == (reading.title, reading.packed_text, reading.links)
    return None if said_the_same and (old.redirect_to or "html" in (result.content_type or "")) else "changed"


class PageWriter:
    def __init__(self, intake: Intake) -> None:
        self._intake, self._file = intake, intake.file
        self.links = LinkWriter(intake)
        self._bytes: Counter[int] = Counter()
        self._olds: dict[int, _Old] = {}
        self.recrawling, self._page_id = False, 0

    def look_ahead(self, url_ids: list[int]) -> None:
        """Call this in each transaction, with the URLs whose pages it may store."""
        sql = """SELECT url_id, id, status, digest, title, redirect_to, text, links FROM page JOIN content USING (id)
            WHERE url_id IN (SELECT value FROM json_each(?))"""
        self._olds = {row[0]: _Old._make(row[1:]) for row in self._file.rows(sql, list(url_ids))}
        self._page_id = self._file.value("SELECT max(id) FROM page") or 0

    def keep(self, result: Result) -> bool:
        """Whether the stored page stands: the server says it has not changed, or failed without saying it is gone."""
        if not result.job.marks & UrlFlag.REVISIT:
            return False
        status = result.status or 0
        if result.state is State.FETCHED and status == 304:
            result.status = old.status if (old := self._olds.get(result.job.id)) else status
            return True
        return result.state is State.FAILED and (not 400 <= status < 500 or status in _NOT_FINAL)

    def store(self, result: Result, host_id: int, target_ids: list[int]) -> None:
        job, reading, file = result.job, result.page, self._file
        page_id = self._page_id = self._page_id + 1  # An id is never used twice; search relies on that.
        recipe = 0 if result.cause else self._intake.parse_fingerprint  # What was cut short is fetched whole next time.
        old = self._olds.pop(job.id, None)
        if self.recrawling and (change := _change(old, result)):
            file.run("UPDATE url SET change = ? WHERE id = ?", change, job.id)
        if old:
            self._drop(old, job.id)
        file.run(
            """INSERT INTO page (id, url_id, status, content_type, size, seconds, title, language, redirect_to,
                canonical, noindex, nofollow, saved_as, recipe, digest, duplicate_of)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
                (SELECT url_id FROM page WHERE digest = ? ORDER BY id LIMIT 1))""",
            *(page_id, job.id, result.status if result.state is State.FETCHED else None, result.content_type),
            *(result.size, result.seconds, reading.title, reading.language, redirect_of(result), reading.canonical),
            *(int(reading.noindex), int(reading.nofollow), result.saved_as, recipe),
            *(reading.digest, reading.digest),
        )
        file.run(
            """INSERT INTO content (id, etag, modified, columns, headers, links, text, body)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            *(page_id, result.etag, result.modified, reading.columns and json.dumps(reading.columns)),
            *(result.headers, reading.packed_links, reading.packed_text, reading.packed_body),
        )
        self._bytes[host_id] += result.size
        self.links.add(page_id, job.id, target_ids)

    def _drop(self, old: _Old, url_id: int) -> None:
        self.links.remove(old.id, url_id, self.links.targets_of(old.links))
        self._file.run("DELETE FROM page WHERE id = ?", old.id)
        self._file.run("DELETE FROM content WHERE id = ?", old.id)
        if old.digest is not None:  # Its copies now follow the first of themselves.
            first = self._file.value("SELECT url_id FROM page WHERE digest = ? ORDER BY id LIMIT 1", old.digest)
            sql = "UPDATE page SET duplicate_of = nullif(?, url_id) WHERE digest = ? AND duplicate_of = ?"
            self._file.run(sql, first, old.digest, url_id)

    def flush(self) -> None:
        if self.links.is_due:
            self.links.write()
        if self._bytes:
            sql = "UPDATE host SET bytes = bytes + ? WHERE id = ?"
            self._file.run_many(sql, [(size, host) for host, size in self._bytes.items()])
            self._file.run("UPDATE totals SET bytes = bytes + ?", self._bytes.total())
            self._bytes.clear()
