"""What hooks gave with the URLs that they followed."""

from pickytui.config.key import unseal
from pickytui.model import values
from pickytui.model.urls import url_key
from pickytui.store.backends.database import Database
from pickytui.store.queries.rows import UrlRow
from pickytui.store.schema import Errand


def errands(db: Database, keys: list[int]) -> dict[int, values.Errand]:
    """By the URL's key. A POST whose body another key has sealed has none."""
    stored = Errand.select(Errand.id, Errand.meta, Errand.body, Errand.body_type, Errand.is_sealed)
    return {
        key: values.Errand(meta, unseal([body])[0] if is_sealed else body, body_type)
        for key, meta, body, body_type, is_sealed in db.rows(stored.where(db.among(Errand.id, keys)))
    }


def errand_of(db: Database, row: UrlRow) -> values.Errand | None:
    return errands(db, [key := url_key(row.url)]).get(key)
