"""Starting a recrawl. From then on it is a crawl like any other, and resumes like one."""

from peewee import SQL, fn

from pickytui.model.values import Ending, UrlFlag
from pickytui.rules.doubts import BELIEVED_BY_USER
from pickytui.rules.incidents import Stage
from pickytui.rules.robots import MAX_AGE
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands.transaction import running_command
from pickytui.store.queries.host_rows import is_full
from pickytui.store.schema import (
    IS_POST,
    IS_QUEUED,
    WAS_REQUESTED,
    ZERO,
    Control,
    Host,
    Incident,
    Origin,
    Run,
    Totals,
    Url,
)
from pickytui.store.writer.url_updates import AS_REVISIT, revisit
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch.rounds import begin_round
from pickytui.util.text import plural

#: A host that stays down must not keep a nightly recrawl from starting afresh.
_WAITS_FOR_HELD = 6 * 3600


def recrawl(db: Database, older_than: float) -> str:
    with running_command(db) as command:
        if not _is_unfinished(db):
            command.message = f"queued {plural(_begin(db, older_than), 'URL')} for another visit"
    return command.message or "the last recrawl is unfinished, so that goes on"


def _is_unfinished(db: Database) -> bool:
    began, ending, queued = db.row(
        Control.select(Control.recrawl_at, Run.ending, Totals.queued).from_(Control, Run, Totals)
    )
    if began is None or not queued:
        return False
    if ending == Ending.HELD:
        return bool(db.now() - began < _WAITS_FOR_HELD)
    if ending == Ending.LIMIT:
        revisits = Url.select().where(IS_QUEUED, Url.flags.bin_and(UrlFlag.REVISIT) != ZERO)
        return not _is_at_limit(db) and db.exists(revisits)
    return True


def _is_at_limit(db: Database) -> bool:
    settings = queries.settings(db)
    used = db.row(Totals.select(Totals.done, Totals.bytes, Run.elapsed).from_(Totals, Run))
    limits = (settings.max_pages, settings.max_bytes, settings.max_time)
    if any(most is not None and amount >= most for amount, most in zip(used, limits, strict=True)):
        return True
    has_room = ~fn.coalesce(is_full(settings.max_pages_per_host), SQL("FALSE"))
    return not db.exists(Host.select().where(Host.queued > ZERO, has_room))


def _begin(db: Database, older_than: float) -> int:
    """Returns how many URLs were queued. A POST waits until a hook asks for it again. The limits count from here."""
    now = db.now()
    db.execute(Control.update(recrawl_at=now))
    db.execute(Url.update(change=None).where(Url.change.is_null(False)))
    db.execute(Origin.update(mapped=False, robots_at=now - MAX_AGE).where(Origin.robots_at > ZERO))
    db.execute(Totals.update(bytes=0))
    db.execute(Host.update(bytes=0))
    db.execute(Run.update(elapsed=0))
    db.execute(Run.update(ending=Ending.STOPPED.value).where(Run.ending.is_null(False)))
    is_due = WAS_REQUESTED & (fn.coalesce(Url.fetched_at, ZERO) <= now - older_than) if older_than else WAS_REQUESTED
    count = db.changed(Url.update(**AS_REVISIT).where(is_due, Url.origin_id.is_null(False), ~IS_POST))
    begin_round(UrlWriter(db), older_than)
    return count


def believe(db: Database, host: str | None = None) -> str:
    """Believe incidents, and also single pages that were blank or half-rendered."""
    of_host = Url.host_id == queries.host(db, host).id if host else Url.host_id.is_null(False)
    with running_command(db) as command:
        incidents = db.column(Url.select(Url.incident_id).where(Url.incident_id.is_null(False), of_host).distinct())
        db.execute(Incident.update(stage=Stage.BELIEVED.value).where(db.among(Incident.id, incidents)))
        db.execute(Url.update(faulty=BELIEVED_BY_USER).where(of_host, Url.faulty > ZERO))
        if count := revisit(UrlWriter(db), of_host & (Url.incident_id.is_null(False) | (Url.faulty > ZERO))):
            command.message = f"queued {plural(count, 'URL')} again; what they answer then is taken as true"
    return command.message or "no answer is in doubt"
