"""A folder to read offline: each page and file under a safe name, with the links between them rewritten."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote

from pickytui.content.derived.offline import offline_copy, offline_picture
from pickytui.content.document import Question
from pickytui.model.filenames import file_name
from pickytui.model.media import HTML_TYPES, is_text_type, suffix_for
from pickytui.model.reasons import Cause
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.results.export.folders import filling_in_step
from pickytui.results.export.selection import Selection
from pickytui.results.parser_client import Asked
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable_block

_MOST_REDIRECTS = 10
_MOST_SEEDS_LISTED = 1000
_SUFFIXES = {**dict.fromkeys(HTML_TYPES, "html"), "text/css": "css"}


def _name(row: UrlRow) -> str:
    kind = row.content_type or ""
    suffix = "js" if "javascript" in kind else _SUFFIXES.get(kind) or suffix_for(kind, split(row.url)[1])
    return file_name(row.url, suffix).as_posix()


def _possible_names(row: UrlRow) -> set[str]:
    """Of a URL that is gone, the type is no longer known."""
    by_address = suffix_for("", split(row.url)[1])
    return {_name(row), *(file_name(row.url, suffix).as_posix() for suffix in ("html", by_address))}


def _page(title: str, body: str) -> bytes:
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>{escape(title)}</title>\n{body}\n'.encode()


class _Mirror:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._db, self._extractor = selection, selection.crawl.db, selection.extractor
        self._strip_params = selection.crawl.settings().strip_param

    def _latest_pages(self, rows: list[UrlRow]) -> list[UrlRow]:
        """Where a site has withdrawn a page that an archive has kept, that capture stands in its place."""
        withdrawn = [row for row in rows if row.state != State.FETCHED and row.page_id]
        earlier = queries.earlier_pages(self._db, withdrawn) if withdrawn else {}
        return [next((one for one in reversed(earlier.get(row.id, ())) if one.has_page), row) for row in rows]

    def _included(self, rows: list[UrlRow]) -> set[int]:
        """The ids of those that get a file."""
        selection = self._selection
        listed = queries.with_ids(self._db, selection.urls.of_all_time(), [row.id for row in rows if row.has_page])
        pages = self._latest_pages(listed)
        if purpose := selection.options.purpose:
            pages = [row for row, reserved in selection.reservations.of(pages) if purpose not in reserved]
        stored = queries.ids_with_bodies(self._db, pages)
        return {row.id for row in pages if row.page_id in stored or row.content_type in HTML_TYPES}

    def targets(self, urls: list[str]) -> dict[str, UrlRow]:
        """The page that each URL leads to in the end, if that gets a file."""
        rows = queries.rows_at(self._db, [url for url in urls if url.startswith(WEB)])
        for _ in range(_MOST_REDIRECTS):
            if further := queries.rows_at(self._db, {row.redirect_to for row in rows.values() if row.redirect_to}):
                rows = {url: further.get(row.redirect_to or "", row) for url, row in rows.items()}
        rows = dict(zip(rows, self._latest_pages(list(rows.values())), strict=True))
        included = self._included(list(rows.values()))
        return {url: row for url, row in rows.items() if row.id in included}

    def _question(self, row: UrlRow) -> Asked:
        if row.content_type not in _SUFFIXES or (stored := self._extractor.stored(row)) is None:
            return None
        targets = self.targets(queries.links_from(self._db, [row]).get(row.page_id, []))
        files = {url_key(url): "../" + quote(_name(target)) for url, target in targets.items()}
        return Question(offline_copy, stored[0]._replace(strip_params=self._strip_params), (files,)), stored[1]

    def files(self) -> Iterator[tuple[UrlRow, bytes]]:
        rows = self._selection.rows_of(self._selection.urls, self._latest_pages)
        shortfalls, asked = self._extractor.shortfalls, ((row, self._question(row)) for row in rows if row.has_page)
        for row, copy in self._selection.parsers.answers(asked):
            if isinstance(copy, Cause):
                shortfalls.note_too_hard(row.url, copy)
            elif copy is None and (copy := queries.body(self._db, row)) is None:
                shortfalls.without_body += is_text_type(row.content_type or "")
            if isinstance(copy, bytes):
                yield row, offline_picture(copy) if row.content_type == "image/svg+xml" else copy
            elif row.content_type in HTML_TYPES:
                text = escape(printable_block(self._selection.crawl.text(row)))
                yield row, _page(row.title or row.url, f'<pre style="white-space: pre-wrap">{text}</pre>')


def write_mirror(selection: Selection, folder: Path) -> int:
    mirror, count = _Mirror(selection), 0
    starts: list[UrlRow] = []
    with filling_in_step(selection, folder, "mirror", _possible_names) as (staging, left):
        for row, data in mirror.files():
            path = staging / _name(row)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
            count += 1
            if not starts or (row.flags & UrlFlag.SEED and len(starts) < _MOST_SEEDS_LISTED):
                starts.append(row)
        links = "".join(f'<li><a href="{quote(_name(row))}">{escape(row.title or row.url)}</a>\n' for row in starts)
        left += selection.urls if selection.urls.since else ()
        if not (selection.urls.since and (folder.expanduser() / "index.html").exists()):
            (staging / "index.html").write_bytes(_page(selection.crawl.db.stem, f"<ul>\n{links}</ul>"))
    return count
