"""What pages hold."""

import json
from collections.abc import Iterable
from typing import Any

from pickytui.model.packing import unpack, unpack_links
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.rows import Anchor, UrlRow
from pickytui.store.schema import Content


def _of_one_page(column: Any) -> Any:
    return prepared(lambda _db, page_id: Content.select(column).where(Content.id == page_id))


_headers, _text, _body, _links = map(_of_one_page, (Content.headers, Content.text, Content.body, Content.links))


def _of_pages(db: Database, column: Any, rows: Iterable[UrlRow]) -> list[Any]:
    ids = [row.page_id for row in rows if row.page_id]
    return db.rows(Content.select(Content.id, column).where(db.among(Content.id, ids), column.is_null(False)))


def headers(db: Database, row: UrlRow) -> str:
    return db.value(_headers(db, row.page_id)) or ""


def text(db: Database, row: UrlRow) -> str:
    return unpack(db.value(_text(db, row.page_id))).decode()


def body(db: Database, row: UrlRow) -> bytes | None:
    """None unless the crawl kept bodies."""
    packed = db.value(_body(db, row.page_id))
    return None if packed is None else unpack(packed)


def has_bodies(db: Database) -> bool:
    return db.exists(Content.select().where(Content.body.is_null(False)))


def links_from(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, list[str]]:
    """The distinct links of each page, by its `page_id`."""
    return {id_: unpack_links(links).urls for id_, links in _of_pages(db, Content.links, rows)}


def columns_of(db: Database, rows: Iterable[UrlRow]) -> dict[int | None, dict[str, str | None]]:
    """What --extract took from each page, by its `page_id`."""
    return {id_: json.loads(columns) for id_, columns in _of_pages(db, Content.columns, rows)}


def anchors(db: Database, row: UrlRow) -> list[Anchor]:
    """Each distinct link and fragment, with the first text that it has."""
    texts = dict[tuple[str, str], str]()
    for url, href, words in unpack_links(db.value(_links(db, row.page_id))).anchors():
        if not texts.get(target := (url, href.partition("#")[2].strip())):
            texts[target] = words.strip()[:200]
    return [Anchor(url, fragment[:200], words) for (url, fragment), words in texts.items()]


def fragment_names(db: Database, row: UrlRow) -> list[str] | None:
    """What a #fragment can name in the page. None where that is not known."""
    return None if row.reason else unpack_links(db.value(_links(db, row.page_id))).ids
