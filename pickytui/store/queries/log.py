"""What happened, in order: events and requests."""

from typing import Any

from peewee import JOIN, SQL, fn

from pickytui.model import values
from pickytui.model.filters import number_range
from pickytui.model.values import Attempt
from pickytui.store.backends.database import Database
from pickytui.store.queries.conditions import between, contains, host_in
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import RequestRow
from pickytui.store.schema import ZERO, Event, Page, Request, Url, literal

_RATE_LOOKS_BACK = 100_000  # Requests.


def _starts_with_status(value: str) -> Any:
    """A message about a page starts with "200 " or "HTTP 404 "."""
    low, high = (f"{min(max(bound, 0), 999):03} " for bound in number_range("status", value))
    return fn.substr(fn.replace(Event.message, "HTTP ", "").concat(" "), 1, 4).between(low, high)


def events(db: Database, *kinds: str) -> Listing[values.Event]:
    """The log, oldest first: all of it, or some kinds of event."""
    columns = [getattr(Event, name) for name in values.Event._fields]
    orders = {"time": Event.id, "kind": Event.kind, "subject": Event.subject, "message": Event.message}
    tests = {
        "text": contains(db, Event.subject, Event.message, Event.kind),
        "host": contains(db, host_in(db, Event.subject)),
        "url": contains(db, Event.subject),
        "status": _starts_with_status,
        "reason": contains(db, Event.message, Event.kind),
    }
    listing = Listing(db, Event.select(), columns, Event.id, values.Event._make, orders, tests)
    # A walk by id ends early, where the index on kind would have it all sorted.
    return listing.where(db.among(db.unindexed(Event.kind), list(kinds))) if kinds else listing


def requests(db: Database) -> Listing[Attempt]:
    """Every request, in the order in which they ended."""
    columns = [getattr(Request, name) for name in Attempt._fields]
    return Listing(db, Request.select(), columns, Request.id, Attempt._make, {"time": Request.id}, {})


def answers(db: Database) -> Listing[RequestRow]:
    """The requests for URLs of the crawl, the latest first."""
    query = (
        Request.select()
        .join(Url, on=Url.id == db.unindexed(Request.url_id))
        .join(Page, JOIN.LEFT_OUTER, on=Page.url_id == Url.id)
    )
    columns = [Url.url, Request.started + Request.seconds, Request.seconds, Request.status, Request.trouble, Page.title]
    tests = {
        "text": contains(db, Url.url, Page.title, Request.trouble, Request.status.cast("TEXT")),
        "url": contains(db, Url.url),
        "host": contains(db, host_in(db, Url.url)),
        "status": between("status", Request.status),
    }
    return Listing(db, query, columns, Request.id, RequestRow._make, {"time": Request.id}, tests, descending=True)


def attempts(db: Database, url_id: int) -> list[Attempt]:
    return list(requests(db).where(Request.url_id == url_id))


def recent_rates(db: Database, now: float, seconds: int) -> list[int]:
    """Requests that ended in each of the last whole seconds, oldest first."""
    rates, start = [0] * seconds, int(now) - seconds
    ended = Request.started + Request.seconds
    last_before = Request.select(Request.id).where(ended < start - 1).order_by(Request.id.desc()).limit(1)
    newest = Request.select(fn.max(Request.id))
    after = db.greatest(fn.coalesce(last_before, ZERO), fn.coalesce(newest, ZERO) - literal(_RATE_LOOKS_BACK))
    second = ended.cast("BIGINT")
    for moment, count in db.rows(Request.select(second, fn.count(SQL("*"))).where(Request.id > after).group_by(second)):
        if 0 <= moment - start < seconds:
            rates[moment - start] = count
    return rates
