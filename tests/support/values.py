"""Jobs and results for the tests of rules, with only the fields that a case is about."""

from dataclasses import replace

from pickytui.model.reasons import status_cause
from pickytui.model.values import Job, ParsedPage, Result, State

SITE = "http://a.test"
_JOB = Job(1, 1, SITE + "/", 1, 1, None, 0, 0, 0, 0, None, 0, 0, None, None, None)


def job(path="/page", **fields):
    return replace(_JOB, url=path if "://" in path else SITE + path, **fields)


def answer(status=200, of=None, cause=None, page=None, **fields):
    """With a status from 400 on, or a cause, it has failed."""
    cause = cause or (status_cause(status) if status >= 400 else None)
    state = State.FAILED if cause else State.FETCHED
    return Result(of or job(), state, cause, status=status, page=ParsedPage(**page or {}), **fields)
