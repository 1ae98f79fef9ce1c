"""Storing what lies beside pages: the parts of large files, and an archive's other exchanges."""

from pickytui.model.batch import Batch
from pickytui.store.backends.database import Database
from pickytui.store.schema import EarlierPage, Exchange, FilePart, Page, describe

_OF_EXCHANGE = ", ".join(field.column_name for field in describe(Exchange).fields[1:])


def drop_unused_parts(db: Database, url_id: int, *, but_for: int | None) -> None:
    """Those of a file that has been replaced, or whose result was never stored."""
    used = {but_for}.union(
        *(db.column(one.select(one.digest).where(one.url_id == url_id)) for one in (Page, EarlierPage))
    )
    db.execute(FilePart.delete().where(FilePart.url_id == url_id, ~db.among(FilePart.digest, list(filter(None, used)))))


def write_parts_and_exchanges(db: Database, batch: Batch) -> None:
    for part in batch.file_parts:
        if not part.number:
            drop_unused_parts(db, part.url_id, but_for=part.digest)
    db.write_rows(
        "INSERT INTO file_part (url_id, digest, number, data) VALUES {} ON CONFLICT DO NOTHING", batch.file_parts
    )
    db.write_rows("INSERT INTO exchange_use (url_id, key) VALUES {} ON CONFLICT DO NOTHING", batch.exchange_uses)
    for one in batch.exchanges:
        latest = Exchange.select(Exchange.digest).where(Exchange.key == one.key).order_by(Exchange.id.desc()).limit(1)
        if db.value(latest) != one.digest:
            db.write_rows(f"INSERT INTO exchange ({_OF_EXCHANGE}) VALUES {{}}", [one])
