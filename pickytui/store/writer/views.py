"""Trying out families of URL that may only be views of other pages. `rules/views.py` has the judgement."""

from typing import Any

from cachetools import LRUCache

from pickytui.model.compression import unpack_text
from pickytui.model.values import Job, Result, State, UrlFlag
from pickytui.rules.admission import Rules
from pickytui.rules.families import Family
from pickytui.rules.views import LinkingPage, Trial, family_on_trial, is_view
from pickytui.store.backends.database import Database, prepared
from pickytui.store.queries.content import BODY_FOR_TEXT
from pickytui.store.schema import Content, Page

_FAMILIES_REMEMBERED = 50_000


@prepared
def _page_at(_db: Database, url_id: int) -> Any:
    pages = Page.select(Page.noindex, Page.language, Content.text, BODY_FOR_TEXT).join(
        Content, on=Content.id == Page.id
    )
    return pages.where(Page.url_id == url_id)


class ViewTrials:
    """Only the verdicts are stored. After a restart, a family that was still on trial starts its samples again."""

    def __init__(self, db: Database) -> None:
        self._db, self._trials = db, LRUCache[int, Trial](_FAMILIES_REMEMBERED)

    def label(self, job: Job, rules: Rules) -> None:
        """Before a job is judged: put it in its family's family if that is held, or note that it is a sample."""
        if job.is_trapped or not rules.settings.traps or (family := family_on_trial(job)) is None:
            return
        if family.key in rules.traps:
            job.family, job.flags = family.key, job.flags | UrlFlag.VIEW
        elif not ((trial := self._trials.get(family.key)) and trial.is_cleared):
            job.on_trial = family.key

    def add_sample(self, result: Result, queued: list[str]) -> Family | None:
        """Count a result that newly queued these URLs. Returns its family once that is to be held."""
        job = result.job
        if job.on_trial is None or result.state is State.QUEUED:
            return None
        trial = self._trials.setdefault(job.on_trial, Trial())
        if trial.is_cleared or not trial.add(job.referrer_id, is_view=self.is_view(result, queued)):
            return None
        self._trials[job.on_trial] = Trial.cleared()  # It is held now, or the user has released it before.
        return family_on_trial(job)

    def is_cleared(self, job: Job) -> bool:
        return job.on_trial is not None and self._trials.get(job.on_trial, Trial()).is_cleared

    def forget(self, family: int) -> None:
        self._trials.pop(family, None)

    def is_view(self, result: Result, queued: list[str]) -> bool:
        row = self._db.row(_page_at(self._db, result.job.referrer_id))
        noindex, language, *packed = row or (True, None, None, None)
        return is_view(result, queued, LinkingPage(noindex, language, unpack_text(*packed)))
