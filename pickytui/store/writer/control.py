"""Taking up what commands have changed, and telling the engine how the crawl stands."""

import time
from typing import Any

from peewee import fn

from pickytui.model.batch import Control
from pickytui.model.queue import Counts
from pickytui.model.values import Wanted
from pickytui.store import schema
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Derived, Notice, Page, Totals
from pickytui.store.writer import queue
from pickytui.store.writer.cluster.workers import Membership
from pickytui.store.writer.origins import OriginWriter
from pickytui.store.writer.results import ResultWriter
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch import changes
from pickytui.store.writer.watch.rounds import WatchRounds
from pickytui.store.writer.watch.visits import VisitWriter

_LANGUAGES_EVERY = 0.5


@prepared
def _control(_db: Database) -> Any:
    control = schema.Control
    return control.select(
        *(control.revision, control.wanted, control.review_after, control.recrawl_at),
        *(fn.EXISTS(schema.Cookie.select(schema.Cookie.id)), Derived.indexed < Page.select(fn.max(Page.id))),
        *(schema.Change.select(fn.max(schema.Change.id)), Notice.select(fn.min(Notice.id))),
        *(Totals.queued, Totals.done, Totals.retrying, Totals.bytes),
    ).from_(control, Totals, Derived)


class ControlReader:
    def __init__(
        self,
        urls: UrlWriter,
        origins: OriginWriter,
        visits: VisitWriter,
        results: ResultWriter,
        rounds: WatchRounds,
        worker: Membership | None,
    ) -> None:
        self._db, self._urls, self._origins, self._visits, self._worker = urls.db, urls, origins, visits, worker
        self._results, self._rounds = results, rounds
        self.revision = self._reported_revision = -1
        self._reported_order = ""
        self._languages_at = 0.0

    def poll(self, *, with_remaining: bool = False) -> Control:
        control, _ = self.read()
        settings = self._urls.rules.settings
        chore_at = min(self._visits.due_at(), self._rounds.due_at(), changes.notice_due_at(self._db, settings))
        control = control._replace(chore_at=chore_at)
        if self.revision != self._reported_revision:
            needs_languages = settings.order == "language" and self._reported_order != "language"
            languages = queue.pages_by_language(self._db) if needs_languages else None
            control = control._replace(settings=settings.stored(), languages=languages)
            self._reported_revision, self._reported_order = self.revision, settings.order
        elif self._worker and settings.order == "language" and (started := time.monotonic()) > self._languages_at:
            control = control._replace(languages=queue.pages_by_language_of_hosts(self._db))  # Other workers' too.
            self._languages_at = started + max(_LANGUAGES_EVERY, 100 * (time.monotonic() - started))
        if (worker := self._worker) and (settings.watch or settings.notify):
            control = control._replace(announces=worker.is_oldest(), others_are_busy=worker.others_are_busy())
        if with_remaining:
            runnable = self._worker is not None and self._worker.has_runnable_host(settings)
            remaining = queue.remaining_hosts(self._db, settings.max_pages_per_host)
            control = control._replace(remaining=remaining._replace(runnable=runnable))
        return control

    def read(self) -> tuple[Control, bool]:
        """Take up what commands have changed. Also returns whether stored URLs have yet to meet the new rules."""
        row = self._db.row(_control(self._db))
        revision, wanted, review_after, recrawl_at, has_cookies, unindexed, newest_change, next_notice, *totals = row
        if revision != self.revision:
            self.revision = revision
            self._urls.reload()
            self._origins.control_changed()
            self._visits.control_changed()
            self._results.control_changed()
        is_reviewing = review_after is not None
        has_chores = is_reviewing or self._origins.has_chores
        control = Control(
            Wanted(wanted), Counts(*totals), None, recrawl_at, bool(has_cookies), has_chores, bool(unindexed)
        )
        return control._replace(newest_change=newest_change or 0, next_notice=next_notice), is_reviewing
