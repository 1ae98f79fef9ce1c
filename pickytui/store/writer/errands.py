"""Storing what hooks gave with the URLs that they followed."""

from collections.abc import Mapping

from pickytui.config.key import seal
from pickytui.model.values import Errand, State, UrlFlag
from pickytui.rules.login import may_hold_secret
from pickytui.store.schema import IS_QUEUED, Url
from pickytui.store.writer.url_updates import requeue
from pickytui.store.writer.urls import UrlWriter

_WRITE = """INSERT INTO errand (id, parent_id, meta, body, body_type, is_sealed) VALUES {} ON CONFLICT (id) DO UPDATE
    SET meta = excluded.meta, body = excluded.body WHERE errand.parent_id = excluded.parent_id"""


def write_errands(urls: UrlWriter, errands: Mapping[int, Errand], parent_id: int | None) -> None:
    """Call this before their URLs are added. A page that a plain link has led to already is fetched again."""
    db, known, rows = urls.db, urls.look_up(errands), []
    errands = {key: one for key, one in errands.items() if not (key in known and known[key].flags & UrlFlag.SEED)}
    for key, (meta, body, body_type) in sorted(errands.items()):
        is_sealed = may_hold_secret(body or "")
        rows.append((key, parent_id, meta, seal([body or ""])[0] if is_sealed else body, body_type, int(is_sealed)))
    db.write_rows(_WRITE, rows)
    if old := [known[key] for key in errands if key in known]:
        queued = Url.select(Url.origin_id).where(db.among(Url.id, [one.id for one in old]), IS_QUEUED).distinct()
        urls.outdated.update(db.column(queued))
        first_given = db.among(Url.id, [one.id for one in old if not one.flags & UrlFlag.HAS_ERRAND])
        requeue(urls, first_given & ~IS_QUEUED & (Url.state != State.SKIPPED.value))
