"""The store as the engine sees it: load hosts, next URLs, poll control, commit.

Values go in and values come out; nothing here calls the engine. Use a `Writer` from one thread only.
"""

import os
import time
from typing import NamedTuple

from peewee import fn

from pickytui.model.batch import Batch, CommitResult, Control
from pickytui.model.changes import Change, Version
from pickytui.model.queue import HostQuery, LoadedHosts, NextUrls, UrlQuery
from pickytui.model.values import Cookie, Ending, Result, Wanted
from pickytui.rules.login import Schemes
from pickytui.rules.robots import MAX_AGE
from pickytui.store.backends.database import Database, SharedDatabase
from pickytui.store.migrations import require_current
from pickytui.store.queries.changes import changes_after
from pickytui.store.queries.content import stored_version
from pickytui.store.schema import Notice, Request, Totals
from pickytui.store.search.index import index_some
from pickytui.store.writer import events, queue, runs
from pickytui.store.writer.archive import write_parts_and_exchanges
from pickytui.store.writer.cluster.workers import HEARTBEAT_EVERY, Membership
from pickytui.store.writer.control import ControlReader
from pickytui.store.writer.cookies import load_cookies, save_cookies
from pickytui.store.writer.families import FamilyWriter
from pickytui.store.writer.link_texts import LinkTexts
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.origins import OriginWriter
from pickytui.store.writer.parallel import write_in_parallel
from pickytui.store.writer.results import ResultWriter
from pickytui.store.writer.schemes import schemes_of
from pickytui.store.writer.url_updates import review_step
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch import changes
from pickytui.store.writer.watch.rounds import WatchRounds
from pickytui.store.writer.watch.visits import VisitWriter

_INDEXING_TAKES = 0.03
_REVIEW_TAKES = 0.015
_REVIEW_SHARE = 0.1
_IDLE_AFTER = 0.5
_PRUNED_EVERY = 500  # Events.
_FEWEST_KEPT = 2000  # In a watch: of events and of requests. It keeps five for each page, if that is more.


class _Written(NamedTuple):
    claimed: list[int]
    amended: dict[int, Result]


class Writer:
    """With `detailed_log` it is one of a server's many: it logs more, prunes nothing, and takes less memory."""

    def __init__(self, db: Database, *, detailed_log: bool = False, engine_pid: int | None = None) -> None:
        self._db, self._detailed_log = db, detailed_log
        db.use_cache(2000 if detailed_log else 32_000)
        self._worker = Membership(db, engine_pid or os.getpid()) if isinstance(db, SharedDatabase) else None
        self._urls = UrlWriter(db, MAX_AGE)
        self._links = LinkWriter(self._urls)
        self._families, self._texts = FamilyWriter(self._urls), LinkTexts(db)
        self._visits, self._rounds = VisitWriter(self._urls), WatchRounds(self._urls)
        self._origins = OriginWriter(self._urls, self._visits)
        self._results = ResultWriter(self._urls, self._links, self._families, self._visits, detailed_log=detailed_log)
        self._control = ControlReader(
            self._urls, self._origins, self._visits, self._results, self._rounds, self._worker
        )
        self._unpruned = events.KEPT
        self._review_at = self._crawled_at = 0.0

    # Reading

    def load_hosts(self, query: HostQuery) -> LoadedHosts:
        loaded = queue.load_hosts(self._db, query)
        if self._worker and query.survey_limit:
            return loaded._replace(survey=self._worker.survey(self._urls.rules.settings, query.survey_limit))
        return loaded

    def next_urls(self, queries: list[UrlQuery]) -> list[NextUrls]:
        return [queue.next_urls(self._db, self._urls.rules, self._families, self._texts, query) for query in queries]

    def robots_file(self, origin_id: int) -> bytes:
        return queue.robots_file(self._db, origin_id)[0] or b""

    def schemes(self, origin: str) -> Schemes:
        return schemes_of(self._db, origin)

    def cookies(self, site: str) -> list[Cookie]:
        return load_cookies(self._db, site)

    def stored_version(self, url_id: int) -> Version | None:
        return stored_version(self._db, url_id)

    def changes_after(self, change_id: int) -> list[Change]:
        return changes_after(self._db, change_id)

    def notice(self, notice_id: int) -> str | None:
        body: str | None = self._db.value(Notice.select(Notice.body).where(Notice.id == notice_id))
        return body

    def poll_control(self, *, with_remaining: bool = False) -> Control:
        return self._control.poll(with_remaining=with_remaining)

    # Writing

    def commit(self, batch: Batch) -> CommitResult:
        """Store a batch, whole or not at all. After a failure, only a batch that ends with an error may follow."""
        if batch.ending and batch.ending[0] is Ending.ERROR:
            self._end_with_error(batch.ending[1])
            return CommitResult(Control(), {}, set(), set(), [])
        db, worker, written = self._db, self._worker, None
        if isinstance(db, SharedDatabase) and worker and worker.has_company and batch.results:
            written = write_in_parallel(db, worker, self._control, self._results, batch, lambda: self._write(batch))
        if written is None:
            with db.transaction():
                written = self._write(batch)
        if batch.index_pages:
            index_some(self._db, _INDEXING_TAKES)
        if batch.ending:
            db.checkpoint()
        return self._commit_result(batch, written.claimed)._replace(amended=written.amended)

    def _write(self, batch: Batch) -> _Written:
        """Under the write lock."""
        if self._worker:
            self._worker.check()
        if batch.starting:
            require_current(self._db)
        control, is_reviewing = self._control.read()
        if batch.starting:
            self._begin()
        self._urls.events[:0] = batch.events
        self._origins.write(batch)
        write_parts_and_exchanges(self._db, batch)
        amended = self._results.write(batch, control.recrawl_at)
        self._write_records(batch)
        self._visits.write(is_running=control.wanted is Wanted.RUN and not batch.ending)
        self._rounds.begin_if_due()
        self._write_notices(batch)
        if is_reviewing:
            self._review(is_crawling=bool(batch.attempts))
        claimed = self._exchange_hosts(batch)
        self._families.forget(claimed)
        self._links.write_if_due()
        self._beat(batch, control)
        self._flush_and_prune()
        if batch.ending:
            self._end(*batch.ending)
        if batch.clock_was is not None:
            self._hand_over_to_new_clock(batch.clock_was)
        return _Written(claimed, amended)

    def _review(self, *, is_crawling: bool) -> None:
        """While requests go out, it takes only a small share of the time."""
        started = time.monotonic()
        if is_crawling:
            self._crawled_at = started
        if started < self._review_at and started < self._crawled_at + _IDLE_AFTER:
            return
        while review_step(self._urls) and time.monotonic() < started + _REVIEW_TAKES:
            pass
        self._review_at = started + (time.monotonic() - started) / _REVIEW_SHARE

    def _write_records(self, batch: Batch) -> None:
        db = self._db
        if batch.cookies:
            save_cookies(db, batch.cookies)
        db.write_rows(
            "INSERT INTO request (host_id, url_id, method, started, seconds, status, trouble, delay) VALUES {}",
            batch.attempts,
        )
        db.write_rows(
            """UPDATE host SET crawl_delay = CAST(column1 AS DOUBLE PRECISION), strain = column2, last_end = column3,
                stretch = column4, not_before = column5, shared_due = column6, address = column7, proxy = column8,
                language = column9, latencies = coalesce(column10, latencies)
            FROM (VALUES {}) AS learnt WHERE id = column11""",
            batch.hosts,
        )

    def _write_notices(self, batch: Batch) -> None:
        db, settings = self._db, self._urls.rules.settings
        if batch.delivered:
            db.execute(Notice.delete().where(db.among(Notice.id, batch.delivered)))
        if settings.notify and (batch.closes_notice or changes.notice_due_at(db, settings) <= db.now()):
            changes.make_notice(db, settings)

    def _exchange_hosts(self, batch: Batch) -> list[int]:
        borrow = [self._urls.origin_ids(origin)[0] for origin in batch.borrow or ()]
        found = list(self._urls.woken) if batch.claim_found else []
        return self._worker.exchange_hosts(batch, borrow, found, self._urls.rules.settings) if self._worker else borrow

    def _beat(self, batch: Batch, control: Control) -> None:
        if batch.heartbeat:
            runs.beat(self._db, batch.heartbeat, control.recrawl_at, may_rest=self._detailed_log)
            if self._worker:
                pages = sum(result.requested for result in batch.results)
                self._worker.beat(batch.heartbeat, pages, self._urls.rules.settings.max_pages)

    def _flush_and_prune(self) -> None:
        self._unpruned += len(self._urls.events)
        self._urls.flush()
        if self._urls.rules.settings.watch and self._unpruned >= _PRUNED_EVERY:
            db, self._unpruned = self._db, 0
            kept = max(_FEWEST_KEPT, 5 * db.value(Totals.select(Totals.done)))
            db.execute(Request.delete().where(Request.id < Request.select(fn.max(Request.id) - kept)))
            events.prune(db, kept if self._detailed_log else min(kept, events.KEPT))
        elif self._unpruned >= events.KEPT // 4 and not self._detailed_log:  # A listener may be any distance behind.
            self._unpruned = 0
            events.prune(self._db)

    def _commit_result(self, batch: Batch, claimed: list[int]) -> CommitResult:
        db, urls = self._db, self._urls
        woken, outdated, urls.woken, urls.outdated = urls.woken, urls.outdated, set(), set()
        host_ids = {host.id for host in batch.hosts}.union(queue.hosts_of(db, woken | outdated))
        result = CommitResult(self.poll_control(), queue.host_counts(db, host_ids), woken, outdated, claimed)
        if batch.starting:
            result = result._replace(elapsed=runs.elapsed(db))
        if worker := self._worker:
            return result._replace(
                page_allowance=worker.page_allowance, send_until=worker.send_until, heartbeat_every=HEARTBEAT_EVERY
            )
        return result

    # The run

    def _is_alone(self) -> bool:
        return self._worker is None or self._worker.is_alone()

    def _begin(self) -> None:
        if self._worker:
            self._worker.join()
        if self._is_alone():
            runs.begin(self._db, shares_delays=self._urls.rules.settings.share_delay != "host")
            self._links.catch_up()

    def _end(self, ending: Ending, message: str) -> None:
        self._links.write()
        if self._worker:
            self._worker.leave()
            if self._urls.rules.settings.share_delay != "host":
                runs.restart_delays(self._db, self._db.now())
        if self._is_alone():
            runs.end(self._db, ending, message)

    def _hand_over_to_new_clock(self, clock_was: float) -> None:
        self._links.write()
        runs.restart_waits(self._db, clock_was)
        if self._worker:
            self._worker.leave()

    def _end_with_error(self, message: str) -> None:
        """A worker does not leave: it is found dead, and so its hosts wait a full delay."""
        with self._db.transaction():
            if self._worker:
                self._worker.check()
            if self._is_alone():
                runs.end(self._db, Ending.ERROR, message)
