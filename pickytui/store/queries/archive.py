"""Bodies as the servers sent them, whatever their size, and an archive's other exchanges."""

from collections.abc import Iterable
from itertools import count

from pickytui.model import values
from pickytui.model.compression import unpack
from pickytui.store.backends.database import Database
from pickytui.store.queries.content import served_body
from pickytui.store.queries.rows import UrlRow
from pickytui.store.schema import Exchange, ExchangeUse, FilePart, describe


def _part(db: Database, row: UrlRow, number: int) -> bytes | None:
    part = FilePart.select(FilePart.data).where(FilePart.url_id == row.id, FilePart.digest == row.digest)
    data: bytes | None = db.value(part.where(FilePart.number == number))
    return data


def has_parts(db: Database, row: UrlRow) -> bool:
    return row.digest is not None and db.exists(
        FilePart.select().where(FilePart.url_id == row.id, FilePart.digest == row.digest)
    )


def body_in_pieces(db: Database, row: UrlRow) -> Iterable[bytes] | None:
    """None if it is not stored. Each call reads it anew."""
    if (whole := served_body(db, row)) is not None:
        return [whole]
    if not has_parts(db, row):
        return None
    numbers = count()
    return map(unpack, iter(lambda: _part(db, row, next(numbers)), None))


def exchange_ids(db: Database, url_ids: list[int]) -> dict[int, list[int]]:
    """By URL id, those of the exchanges that it used. 0 has those for robots.txt."""
    found: dict[int, list[int]] = {}
    used = ExchangeUse.select(ExchangeUse.url_id, Exchange.id).join(Exchange, on=Exchange.key == ExchangeUse.key)
    for url_id, id_ in sorted(db.rows(used.where(db.among(ExchangeUse.url_id, url_ids)))):
        found.setdefault(url_id, []).append(id_)
    return found


def exchange(db: Database, id_: int) -> values.Exchange:
    return values.Exchange._make(db.row(Exchange.select(*describe(Exchange).fields[1:]).where(Exchange.id == id_)))
