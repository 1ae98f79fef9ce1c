"""Storing what hooks gave with the URLs that they followed, and keeping that current in a recrawl."""

from collections.abc import Mapping

from pickytui.config.key import seal
from pickytui.model import values
from pickytui.model.values import Job, State, UrlFlag
from pickytui.rules.login import may_hold_secret
from pickytui.store.backends.database import Database
from pickytui.store.schema import IS_POST, IS_QUEUED, WAS_REQUESTED, Content, Control, Errand, Page, Url
from pickytui.store.writer.url_updates import requeue, revisit
from pickytui.store.writer.urls import UrlWriter

_WRITE = """INSERT INTO errand (id, parent_id, meta, body, body_type, is_sealed, given_at) VALUES {}
    ON CONFLICT (id) DO UPDATE SET meta = excluded.meta, body = excluded.body, given_at = excluded.given_at
    WHERE errand.parent_id = excluded.parent_id"""


def write_errands(urls: UrlWriter, errands: Mapping[int, values.Errand], parent_id: int | None) -> None:
    """Call this before their URLs are added. A page that a plain link has led to already is fetched again."""
    db, known, rows, now = urls.db, urls.look_up(errands), [], urls.db.now()
    errands = {key: one for key, one in errands.items() if not (key in known and known[key].flags & UrlFlag.SEED)}
    if old := {key: known[key] for key in errands if key in known}:
        queued = Url.select(Url.origin_id).where(db.among(Url.key, list(old)), IS_QUEUED).distinct()
        urls.outdated.update(db.column(queued))
        first_given = db.among(Url.id, [one.id for one in old.values() if not one.flags & UrlFlag.HAS_ERRAND])
        requeue(urls, first_given & ~IS_QUEUED & (Url.state != State.SKIPPED.value))
        _renew(urls, {key: errands[key] for key in old}, parent_id)
    for key, (meta, body, body_type) in sorted(errands.items()):
        is_sealed = may_hold_secret(body or "")
        rows.append(
            (key, parent_id, meta, seal([body or ""])[0] if is_sealed else body, body_type, int(is_sealed), now)
        )
    db.write_rows(_WRITE, rows)


def _renew(urls: UrlWriter, errands: Mapping[int, values.Errand], parent_id: int | None) -> None:
    """Once in each recrawl, a POST goes out again, and a page whose meta has changed is read again."""
    db = urls.db
    if (began := db.value(Control.select(Control.recrawl_at))) is None:
        return
    stored = Errand.select(Errand.id, Errand.parent_id, Errand.meta, IS_POST).join(Url, on=Url.key == Errand.id)
    due = [
        key
        for key, parent, meta, is_post in db.rows(
            stored.where(db.among(Errand.id, list(errands)), Errand.given_at < began)
        )
        if is_post or (parent == parent_id and meta != errands[key].meta)
    ]
    db.execute(Errand.delete().where(db.among(Errand.id, due)))
    revisit(urls, db.among(Url.key, due) & WAS_REQUESTED & ~IS_QUEUED)


def has_old_meta(db: Database, job: Job) -> bool:
    """Whether a recrawl has given the URL another meta while it was on its way."""
    if job.errand is None or job.is_post:
        return False
    return bool(job.errand.meta != db.value(Errand.select(Errand.meta).where(Errand.id == job.key)))


def retire_posts(db: Database, parent_id: int, began: float) -> None:
    """Drop the items of the POSTs that a page no longer asks for in this recrawl, and of those that they led to."""
    parents, seen = [parent_id], {parent_id}
    while parents:
        posts = Errand.select(Url.id).join(Url, on=Url.key == Errand.id)
        posts = posts.where(db.among(Errand.parent_id, parents), Errand.given_at < began, IS_POST)
        if parents := [id_ for id_ in db.column(posts) if id_ not in seen]:
            seen.update(parents)
            pages = Page.select(Page.id).where(db.among(Page.url_id, parents))
            db.execute(Content.update(item_lines=None).where(Content.id.in_(pages)))
