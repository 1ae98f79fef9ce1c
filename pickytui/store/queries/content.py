"""What pages hold."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peewee import Case, Value, fn

from pickytui.model.changes import Version
from pickytui.model.compression import unpack, unpack_shown_text, unpack_text
from pickytui.model.links import label_of, needs_no_page, unpack_ids, unpack_links
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Reason
from pickytui.model.values import Outline, Rendering
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.rows import Anchor, UrlRow
from pickytui.store.schema import ZERO, Content, FilePart, Page, Url, literal

#: A page's body, but only if unpacking its text needs that. A frame of its own begins with "(".
BODY_FOR_TEXT = Case(None, [(fn.substr(Content.text, literal(1), literal(1)) != Value(b"(", False), Content.body)])
_PAGES_AT_ONCE = 100


def _of_one_page(*columns: Any) -> Any:
    return prepared(lambda _db, page_id: Content.select(*columns).where(Content.id == page_id))


_headers, _body, _links, _served = map(_of_one_page, (Content.headers, Content.body, Content.links, Content.served))
_request_headers, _text = _of_one_page(Content.request_headers), _of_one_page(Content.text, BODY_FOR_TEXT)
_items, _headers_and_body = _of_one_page(Content.item_lines), _of_one_page(Content.headers, Content.body)


def _of_pages(db: Database, column: Any, rows: Iterable[UrlRow]) -> list[Any]:
    ids = [row.page_id for row in rows if row.page_id]
    return db.rows(Content.select(Content.id, column).where(db.among(Content.id, ids), column.is_null(False)))


def headers(db: Database, row: UrlRow) -> str:
    return db.value(_headers(db, row.page_id)) or ""


def text(db: Database, row: UrlRow) -> str:
    return unpack_text(*db.row(_text(db, row.page_id)) or (None, None))


def shown_text(db: Database, row: UrlRow) -> str:
    return unpack_shown_text(*db.row(_text(db, row.page_id)) or (None, None))


def outline(db: Database, row: UrlRow) -> Outline | None:
    stored = db.value(Content.select(Content.outline).where(Content.id == row.page_id))
    return Outline(*json.loads(stored)) if stored else None


def request_headers(db: Database, row: UrlRow) -> str | None:
    return db.value(_request_headers(db, row.page_id))  # type: ignore[no-any-return]


def body(db: Database, row: UrlRow) -> bytes | None:
    """None unless the crawl kept bodies."""
    packed = db.value(_body(db, row.page_id))
    return None if packed is None else unpack(packed)


class StoredBody(NamedTuple):
    headers: str
    packed: bytes | None

    @property
    def charset(self) -> str | None:
        named = re.findall(r"(?im)^content-type:.*charset\s*=\s*[\"']?([\w.:-]+)", self.headers)
        return named[-1] if named else None

    @property
    def link_header(self) -> str:
        return ",".join(re.findall(r"(?im)^link: (.*)", self.headers))


def stored_body(db: Database, row: UrlRow) -> StoredBody:
    """Empty if a recrawl has replaced the page since the row was read."""
    found = db.row(_headers_and_body(db, row.page_id)) or (None, None)
    return StoredBody(found[0] or "", found[1])


@prepared
def _version(_db: Database, url_id: int) -> Any:
    values = (Page.title, Page.canonical, Page.noindex, Content.columns)
    packed = (Content.links, Content.text, Content.body)
    pages = Page.select(Url.url, Page.content_type, Content.headers, Page.digest, *values, *packed)
    pages = pages.join(Content, on=Content.id == Page.id).switch(Page).join(Url, on=Url.id == Page.url_id)
    return pages.where(Page.url_id == url_id)


def stored_version(db: Database, url_id: int) -> Version | None:
    if (row := db.row(_version(db, url_id))) is None:
        return None
    url, content_type, stored_headers, digest, title, canonical, noindex, columns, *packed = row
    values = {"title": title, "canonical": canonical, "noindex": bool(noindex)} | json.loads(columns or "{}")
    return Version(url, content_type or "", StoredBody(stored_headers or "", None).charset, digest, values, *packed)


def ids_with_bodies(db: Database, rows: Iterable[UrlRow]) -> set[int | None]:
    """The `page_id` of each row that has a stored body."""
    ids = [row.page_id for row in rows if row.page_id]
    return set(db.column(Content.select(Content.id).where(db.among(Content.id, ids), Content.body.is_null(False))))


def headers_of(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, str]:
    return dict(_of_pages(db, Content.headers, rows))


def metas_of(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, str]:
    """Without the pages that were fetched in format 1."""
    return dict(_of_pages(db, Content.metas, rows))


def directives(db: Database, name: str) -> Iterator[tuple[int, str, str]]:
    """The id, the headers and the meta tags of each page that is noindex, or that names this crawler in those."""
    names_it = db.position(fn.lower(Content.headers.concat(Content.metas)), name) > 0
    pages = Page.select(Page.id, Content.headers, Content.metas).join(Content, on=Content.id == Page.id)
    pages = pages.where(Content.metas.is_null(False), (Page.noindex != ZERO) | names_it).order_by(Page.id).limit(1000)
    last = 0
    while rows := db.rows(pages.where(Page.id > last)):
        yield from ((id_, headers or "", metas) for id_, headers, metas in rows)
        last = rows[-1][0]


def renderings_of(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, Rendering]:
    """By `page_id`, for the pages that --render was on for."""
    found = _of_pages(db, Content.rendering, rows)
    return {id_: Rendering(**json.loads(rendering)) for id_, rendering in found}


def served_body(db: Database, row: UrlRow) -> bytes | None:
    """As the server sent it, also if the page was rendered."""
    served = db.value(_served(db, row.page_id))
    return body(db, row) if served is None else unpack(served)


def items_of(db: Database, row: UrlRow) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (db.value(_items(db, row.page_id)) or "").splitlines()]


def has_noindex_pages(db: Database) -> bool:
    return db.exists(Page.select().where(Page.noindex != ZERO))


def has_bodies(db: Database) -> bool:
    return db.exists(FilePart.select()) or db.exists(Content.select().where(Content.body.is_null(False)))


def links_from(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, list[str]]:
    """The distinct links of each page, by its `page_id`."""
    return {id_: unpack_links(links).urls for id_, links in _of_pages(db, Content.links, rows)}


def columns_of(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, dict[str, Any]]:
    """What --extract took from each page, by its `page_id`."""
    return {id_: json.loads(columns) for id_, columns in _of_pages(db, Content.columns, rows)}


def lacks_column(db: Database, name: str) -> bool:
    """Whether a page whose body is stored was parsed before this column of --extract was asked for."""
    has_it = db.position(fn.coalesce(Content.columns, ""), json.dumps(name) + ":") > 0
    pages = Page.select().join(Content, on=Content.id == Page.id)
    return db.exists(
        pages.where(Page.content_type.in_(HTML_TYPES), Page.status == 200, ~has_it, Content.body.is_null(False))
    )


def anchors(db: Database, row: UrlRow) -> list[Anchor]:
    """Each distinct link and fragment, with the first text that it has."""
    found = dict[tuple[str, str], Anchor]()
    for url, href, words, kind in unpack_links(db.value(_links(db, row.page_id))).anchors():
        if (target := (url, href.partition("#")[2].strip())) not in found or not found[target].text:
            label = label_of(words, kind).strip()[:200]
            found[target] = Anchor(url, target[1][:200], label, kind, needs_no_page(url, href, words, kind))
    return list(found.values())


def fragment_names(db: Database, rows: list[UrlRow]) -> Iterator[list[str] | None]:
    """What a #fragment can name in each page. None where that is not known."""
    for start in range(0, len(rows), _PAGES_AT_ONCE):
        part = rows[start : start + _PAGES_AT_ONCE]
        packed = dict(_of_pages(db, Content.links, part))
        yield from (
            unpack_ids(packed.get(row.page_id)) if row.reason in (None, Reason.TESTED) else None for row in part
        )
