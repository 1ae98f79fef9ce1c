"""Giving stored pages a column that was asked for later."""

import json
from collections.abc import Mapping

from pickytui.store.backends.database import Database
from pickytui.store.schema import Content


def store_columns(db: Database, found: Mapping[int | None, Mapping[str, str | None]]) -> None:
    """`found` is by page id. A page keeps its other columns."""
    with db.transaction():
        stored = db.rows(Content.select(Content.id, Content.columns).where(db.among(Content.id, list(found))))
        for id_, old in stored:
            merged = json.dumps({**json.loads(old or "{}"), **found[id_]})
            db.execute(Content.update(columns=merged).where(Content.id == id_))
