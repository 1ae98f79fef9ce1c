"""Writing a URL's row after its turn: the attempt, and what is known now if the site gave its answer."""

from typing import Any

from peewee import Case

from pickytui.model.reasons import Cause
from pickytui.model.values import Result, State
from pickytui.rules.captures import has_failed
from pickytui.store.backends.database import Database, parameter, prepared
from pickytui.store.schema import IS_QUEUED, WAS_REQUESTED, ZERO, Url, literal

# Both stores call the values of a row column1, column2 and so on.
# The casts are for PostgreSQL, which takes a null in VALUES for text.
_ANSWERED = """UPDATE url SET queued = 0, not_before = 0, failures = 0, faulty = 0, incident_id = NULL,
        attempts = column2, tried_at = column3, fetched_at = column3, rule = column4,
        fetch_as = coalesce(column5, fetch_as),
        state = column6, reason = column7, detail = column8, status = CAST(column9 AS BIGINT),
        error = CASE WHEN column10 = 1 THEN column7 END, error_detail = CASE WHEN column10 = 1 THEN column8 END,
        error_status = CASE WHEN column10 = 1 THEN CAST(column9 AS BIGINT) END
    FROM (VALUES {}) AS result WHERE id = column1"""
_ATTEMPTED = """UPDATE url SET attempts = column2, tried_at = column3, rule = column4,
        fetch_as = coalesce(column5, fetch_as),
        queued = column6, not_before = column7, error = column8, error_detail = column9,
        error_status = CAST(column10 AS BIGINT), failures = failures + column11,
        incident_id = coalesce(CAST(column12 AS BIGINT), incident_id)
    FROM (VALUES {}) AS result WHERE id = column1"""


def _common(result: Result) -> tuple[object, ...]:
    job = result.job
    rule = str(job.verdict) if job.verdict and job.verdict.line else None
    redirects_to_itself = result.state is State.QUEUED and result.page.keys == [job.key]
    return job.id, job.attempts + 1, float(result.at), rule, result.location if redirects_to_itself else None


def _columns(cause: Cause | None) -> tuple[str | None, str | None]:
    return (cause.reason.value, cause.detail) if cause else (None, None)


def write_answer(db: Database, result: Result, status: int | None) -> None:
    known = (result.state.value, *_columns(result.cause), status)
    db.write_rows(_ANSWERED, [(*_common(result), *known, int(has_failed(result)))])


def write_attempt(
    db: Database, result: Result, error: Cause | None, *, is_broken: bool = False, incident_id: int | None = None
) -> None:
    """`is_broken` says that a visitor who followed a link to it would have got nothing."""
    place = (int(result.state is State.QUEUED), float(result.retry_at))
    failure = (*_columns(error), result.status if error else None, int(is_broken), incident_id)
    db.write_rows(_ATTEMPTED, [(*_common(result), *place, *failure)])


@prepared
def _refuse(_db: Database, url_id: int, reason: str, detail: str, now: float) -> Any:
    def either(if_requested: Any, otherwise: Any) -> Any:
        return Case(None, [(WAS_REQUESTED, if_requested)], otherwise)

    refused = Url.update(
        queued=ZERO,
        state=either(Url.state, literal(State.SKIPPED)),
        reason=either(Url.reason, parameter(reason)),
        detail=either(Url.detail, parameter(detail)),
        tried_at=either(parameter(now), Url.tried_at),
        error=either(parameter(reason), None),
        error_detail=either(parameter(detail), None),
        error_status=None,
    )
    return refused.where(Url.id == url_id, IS_QUEUED)


def write_refusal(db: Database, url_id: int, cause: Cause) -> None:
    """For a URL that has been requested before, this is only a visit that failed."""
    db.execute(_refuse(db, url_id, cause.reason.value, cause.detail, db.now()))
