"""What has changed, and how fresh a watched host is."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from peewee import SQL, Case, fn

from pickytui.config.settings import Settings
from pickytui.model.changes import ERROR, Change, Edit
from pickytui.model.compression import unpack
from pickytui.model.filters import moment_of
from pickytui.model.values import State, UrlFlag
from pickytui.rules.politeness import Pace, delay_for
from pickytui.store import schema
from pickytui.store.backends.database import Database, parameter
from pickytui.store.queries.conditions import contains, equals
from pickytui.store.queries.listing import Listing
from pickytui.store.schema import IS_QUEUED, ZERO, Control, Host, Origin, Page, Url, Visit, literal
from pickytui.util.text import plural
from pickytui.util.units import show_seconds

_table = schema.Change
_COLUMNS = [
    _table.id,
    Url.url,
    _table.at,
    _table.kind,
    _table.named,
    _table.edits,
    _table.is_minor,
    _table.url_id,
    _table.before_at,
    _table.is_private,
]
OF_PAGES = _table.kind != literal(ERROR)


class Versions(NamedTuple):
    """A change in full."""

    values: dict[str, list[Any]]  # Before and after.
    old_lines: list[str]
    new_lines: list[str]


class Freshness(NamedTuple):
    id: int
    host: str
    pages: int
    fresh: int  # Asked for within --every.
    due: float | None
    round_takes: float


def _change(row: Any) -> Change:
    id_, url, at, kind, fields, edits, is_minor, *rest = row
    return Change(
        id_, url, at, kind, json.loads(fields), list(map(Edit._make, json.loads(edits))), bool(is_minor), *rest
    )


def history(db: Database) -> Listing[Change]:
    """Every change that is kept, the oldest first."""
    tests = {
        "text": contains(db, Url.url, _table.edits, _table.kind, _table.named),
        "url": contains(db, Url.url),
        "change": equals(_table.kind),
        "since": lambda value: _table.at >= moment_of(value, db.now()),
    }
    orders = {"time": _table.id, "url": Url.url, "change": _table.kind}
    return Listing(
        db, _table.select().join(Url, on=Url.id == _table.url_id), _COLUMNS, _table.id, _change, orders, tests
    )


def history_of(db: Database, url_ids: list[int], since: float = 0) -> Iterator[Change]:
    yield from history(db).where(db.among(_table.url_id, url_ids), _table.at >= since, OF_PAGES)


def newest_change(db: Database) -> int:
    return db.value(schema.Change.select(fn.max(schema.Change.id))) or 0


def changes_after(db: Database, change_id: int, limit: int = 1000) -> list[Change]:
    return history(db).where(_table.id > change_id).first(limit)


def changed_since(db: Database, moment: float) -> Any:
    """The condition on a URL."""
    return Url.id.in_(_table.select(_table.url_id).where(_table.at >= moment, OF_PAGES))


def copies_of_changed(db: Database, moment: float) -> list[int]:
    """The ids of the URLs whose page has the bytes that another had before it changed."""
    before = _table.select(_table.old_digest).where(_table.at >= moment)
    return db.column(Page.select(Page.url_id).where(Page.digest.in_(before), Page.duplicate_of.is_null()))


def versions(db: Database, change: Change) -> Versions:
    pairs, texts = db.row(_table.select(_table.pairs, _table.texts).where(_table.id == change.id)) or ("{}", None)
    return Versions(json.loads(pairs), *json.loads(unpack(texts) or "[[], []]"))


def recrawl_began(db: Database) -> float:
    return float(db.value(Control.select(Control.recrawl_at)) or 0)


def timeline(db: Database, steps: int) -> tuple[float, list[int]]:
    """When the oldest change was, and the number in each of so many equal steps from then to now."""
    first = db.value(_table.select(fn.min(_table.at)))
    counts = [0] * steps
    if first is None:
        return db.now(), counts
    span = max(db.now() - first, 1)
    place = ((_table.at - parameter(first)) * parameter(100 * steps / span)).cast("INTEGER") / literal(100)
    for step, count in db.rows(_table.select(place, fn.count(SQL("*"))).group_by(SQL("1"))):
        counts[min(int(step), steps - 1)] += count
    return first, counts


def is_left_behind(db: Database) -> Any:
    """The condition on a URL that nothing links to any more, and that is gone or has a query, such as a token."""
    is_unlinked = (Url.inlinks == ZERO) & (Url.flags.bin_and(literal(UrlFlag.SEED | UrlFlag.SITEMAP)) == ZERO)
    return is_unlinked & ((Url.state == literal(State.FAILED)) | (db.position(Url.url, parameter("?")) > ZERO))


def freshness(db: Database, settings: Settings, host_id: int | None = None) -> list[Freshness]:
    """Of one host, or of the first thousand."""
    hosts = (
        Host.select(Host.id).where(Host.id == host_id)
        if host_id
        else Host.select(Host.id).order_by(Host.id).limit(1000)
    )
    is_fresh = Case(None, [(Url.tried_at >= parameter(db.now() - settings.every), literal(1))], ZERO)
    is_visited = Visit.due.is_null(False) | IS_QUEUED  # Otherwise a rule has since ruled it out.
    counts = (fn.count(SQL("*")), fn.sum(is_fresh), fn.min(Visit.due))
    query = (
        Host.select(Host.id, Host.name, *counts, Host.crawl_delay, Host.own_delay, Host.latencies)
        .join(Origin, on=Origin.host_id == Host.id)
        .join(Visit, on=Visit.origin_id == Origin.id)
        .join(Url, on=Url.id == Visit.id)
        .where(Host.id.in_(hosts), is_visited, ~is_left_behind(db))
        .group_by(Host.id)
    )
    found = []
    for id_, name, pages, fresh, due, crawl_delay, own_delay, latencies in db.rows(query):
        delay = delay_for(settings, Pace(crawl_delay, own_delay)).seconds * (1.5 if settings.jitter else 1)
        taken = [float(ms) / 1000 for ms in (latencies or "0").split()]
        each = (delay + sum(taken) / len(taken)) / (1 if delay else settings.per_host)
        found.append(Freshness(id_, name, pages, int(fresh), due, pages * each))
    return found


def slow_round(db: Database, settings: Settings, host_id: int) -> tuple[str, str] | None:
    """The host's name and the words for it, if it is too large to be asked as often as wanted."""
    return next(
        ((host.host, words) for host in freshness(db, settings, host_id) if (words := too_slow(host, settings))), None
    )


def too_slow(host: Freshness, settings: Settings) -> str | None:
    if host.round_takes <= settings.every:
        return None
    takes, wanted = show_seconds(host.round_takes), show_seconds(settings.every)
    return f"at its delay, a round of its {plural(host.pages, 'page')} takes {takes}, and not {wanted}"
