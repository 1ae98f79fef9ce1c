"""A folder to read offline: each page and file in its place, with the links between them rewritten."""

import posixpath
from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from pickytui.content.derived.offline import offline_copy, offline_picture
from pickytui.content.document import Question, Source
from pickytui.model.compression import pack
from pickytui.model.media import HTML_TYPES, is_script, is_text_type, suffix_for, suffix_of
from pickytui.model.reasons import Cause
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.results.export.folders import filling_in_step
from pickytui.results.export.left_out import is_cut, left_out
from pickytui.results.export.mirror_names import MirrorNames, flat_name, own_name
from pickytui.results.export.selection import Selection
from pickytui.results.parser_client import Asked
from pickytui.rules.files import LARGEST_SCRIPT
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable_block

_MOST_REDIRECTS = 10
_MOST_LISTED = 1000


def _flat_names(row: UrlRow) -> set[str]:
    """Of a URL that is gone, the type is no longer known."""
    return {flat_name(row, suffix) for suffix in (None, "html", suffix_for("", split(row.url)[1]))}


def _link(name: str, folder: str) -> str:
    """It begins with a dot, as the address of a module must."""
    path = quote(posixpath.relpath(f"/{name}", f"/{folder}"))
    return path if path.startswith("../") else f"./{path}"


def _page(title: str, body: str) -> bytes:
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>{escape(title)}</title>\n{body}\n'.encode()


class _Mirror:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._db, self._extractor = selection, selection.crawl.db, selection.extractor
        self._strip_params = selection.crawl.settings().strip_param
        self.names = MirrorNames()
        for batch in selection.crawl.urls().batches():  # All, so that a name does not depend on the filter.
            for row in self._latest_pages(batch):
                if row.has_page:
                    self.names.claim(row)

    def possible_names(self, row: UrlRow) -> set[str]:
        if row.has_page:
            return {self.names.of(row), *_flat_names(row)}
        own = (own_name(row, suffix) for suffix in (None, "html", suffix_of(row.url) or None))
        return _flat_names(row).union(name for name in own if not self.names.is_taken(name))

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
        whole = (
            row for row in pages if not is_cut(row) and (row.page_id in stored or queries.has_parts(self._db, row))
        )
        return {row.id for row in whole} | {row.id for row in pages if row.content_type in HTML_TYPES}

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
        kind = row.content_type or ""
        if not (kind in (*HTML_TYPES, "text/css") or is_script(kind)):
            return None
        stored = self._extractor.stored(row)
        if stored is None and (row.size or 0) <= LARGEST_SCRIPT and (pieces := queries.body_in_pieces(self._db, row)):
            stored = Source(row.url, kind), pack(b"".join(pieces))
        if stored is None:
            return None
        targets = self.targets(queries.links_from(self._db, [row]).get(row.page_id, []))
        name = self.names.of(row)
        files = {url_key(url): _link(self.names.of(target), posixpath.dirname(name)) for url, target in targets.items()}
        rendering = queries.renderings_of(self._db, [row]).get(row.page_id)
        source = stored[0]._replace(strip_params=self._strip_params, rendered=bool(rendering and rendering.rendered))
        return Question(offline_copy, source, (files, "../" * name.count("/"))), stored[1]

    def files(self) -> Iterator[tuple[UrlRow, Iterable[bytes]]]:
        rows = self._selection.rows_of(self._selection.urls, self._latest_pages)
        whole = (row for row in rows if row.has_page and (row.content_type in HTML_TYPES or not is_cut(row)))
        shortfalls = self._extractor.shortfalls
        for row, copy in self._selection.parsers.answers((row, self._question(row)) for row in whole):
            if isinstance(copy, Cause):
                shortfalls.note_too_hard(row.url, copy)
            if isinstance(copy, bytes):
                yield row, [copy]
            elif row.content_type in HTML_TYPES:
                shortfalls.without_body += copy is None
                text = escape(printable_block(self._selection.crawl.text(row)))
                yield row, [_page(row.title or row.url, f'<pre style="white-space: pre-wrap">{text}</pre>')]
            elif (pieces := queries.body_in_pieces(self._db, row)) is not None:
                yield row, [offline_picture(b"".join(pieces))] if row.content_type == "image/svg+xml" else pieces
            else:
                shortfalls.without_body += is_text_type(row.content_type or "")


def _front_page(selection: Selection, starts: list[tuple[UrlRow, str]]) -> bytes:
    links = "".join(f'<li><a href="{quote(name)}">{escape(row.title or row.url)}</a>\n' for row, name in starts)
    lacking = islice(left_out(selection.crawl), _MOST_LISTED) if selection.crawl.settings().archive else ()
    listed = "".join(f"<li>{escape(one['url'])}: {escape(one['reason'])}\n" for one in lacking)
    return _page(
        selection.crawl.db.stem, f"<ul>\n{links}</ul>" + (listed and f"<h2>Left out</h2>\n<ul>\n{listed}</ul>")
    )


def write_mirror(selection: Selection, folder: Path) -> int:
    mirror, count = _Mirror(selection), 0
    starts: list[tuple[UrlRow, str]] = []
    with filling_in_step(selection, folder, "mirror", mirror.possible_names, _flat_names) as (staging, left):
        for row, pieces in mirror.files():
            path = staging / (name := mirror.names.of(row))
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.writelines(pieces)
            count += 1
            if not starts or (row.flags & UrlFlag.SEED and len(starts) < _MOST_LISTED):
                starts.append((row, name))
        left += selection.urls if selection.urls.since else ()
        if not (selection.urls.since and (folder.expanduser() / "index.html").exists()):
            (staging / "index.html").write_bytes(_front_page(selection, starts))
    return count
