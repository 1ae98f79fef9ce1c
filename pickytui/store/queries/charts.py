"""A crawl's URLs counted in groups, each with the list of its URLs."""

from itertools import pairwise
from typing import Any, NamedTuple

from peewee import SQL, Case, fn

from pickytui.model.values import State
from pickytui.store.backends.database import Database, parameter
from pickytui.store.queries.failures import outcomes
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.store.queries.url_rows import depths, urls
from pickytui.store.schema import Page, Url, literal
from pickytui.util.units import show_clock, show_seconds

_SECONDS = (0, 0.1, 0.3, 1, 3, 10)
_STEPS = 12
_COUNT = fn.count(SQL("*"))


class Bar(NamedTuple):
    label: str
    size: int
    urls: Listing[UrlRow]


def by_status(db: Database) -> list[Bar]:
    counts: dict[int, int] = {}
    for state, _, status, count in outcomes(db):
        if status or state == State.FAILED:
            counts[status] = counts.get(status, 0) + count
    ended = urls(db)
    unanswered = urls(db, "state:failed").where(Url.status.is_null())
    return [
        Bar(str(status), count, ended.filtered(f"status:{status}")) if status else Bar("none", count, unanswered)
        for status, count in sorted(counts.items(), key=lambda pair: pair[0] or 1000)
    ]


def by_depth(db: Database) -> list[Bar]:
    fetched = urls(db, "state:fetched")
    return [Bar(str(depth), count, fetched.where(Url.depth == depth)) for depth, count in depths(db)]


def by_type(db: Database) -> list[Bar]:
    counted = Page.select(Page.content_type, _COUNT).where(Page.status < 300, Page.content_type.is_null(False))
    rows, every = db.rows(counted.group_by(Page.content_type).order_by(_COUNT.desc()).limit(50)), urls(db)
    return [
        Bar(kind.partition("/")[2] or kind, count, every.where(Page.status < 300, Page.content_type == kind))
        for kind, count in rows
    ]


def _in_ranges(db: Database, column: Any, starts: list[float], labels: list[str]) -> list[Bar]:
    """The last range has no end."""
    place = Case(
        None, [(column < parameter(end), literal(n)) for n, end in enumerate(starts[1:])], literal(len(starts) - 1)
    )
    query = column.model.select(place, _COUNT).where(column.is_null(False)).group_by(SQL("1"))
    counts, every = dict(db.rows(query)), urls(db)
    ranges = pairwise([*starts, 1e18])
    return [
        Bar(label, counts.get(number, 0), every.where(column >= start, column < end))
        for number, (label, (start, end)) in enumerate(zip(labels, ranges, strict=True))
    ]


def by_response_time(db: Database) -> list[Bar]:
    labels = [*(f"<{show_seconds(end)}" for end in _SECONDS[1:]), "more"]
    return _in_ranges(db, Page.seconds, list(_SECONDS), labels)


def over_time(db: Database, steps: int = _STEPS) -> list[Bar]:
    first, last = db.row(Url.select(fn.min(Url.fetched_at), fn.max(Url.fetched_at)))
    if first is None or last is None:
        return []
    steps = max(min(steps, int(last - first)), 2)
    starts = [first + step * max(last - first, 2) / steps for step in range(steps)]
    is_long = last - first > 86_400
    labels = [f"+{show_seconds(start - first)}" if is_long else show_clock(start) for start in starts]
    return _in_ranges(db, Url.fetched_at, starts, labels)
