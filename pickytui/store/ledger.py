"""The engine's writes. Whatever belongs together goes into one transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import Attempt, Ending, Event, Job, Result, State, UrlFlag, Wanted
from pickytui.rules.families import Family
from pickytui.store import redirects, schema
from pickytui.store.backends.database import Database, SharedDatabase
from pickytui.store.crew import Crew
from pickytui.store.intake import Intake, Via
from pickytui.store.pages import PageWriter, redirect_of
from pickytui.store.writer import events

_LONGEST_SEED = 2048  # PostgreSQL indexes little more.


class Ledger:
    def __init__(self, file: Database, cache_kib: int = 32_000) -> None:
        self.file = file
        file.use_cache(cache_kib)
        self.crew = Crew(file) if isinstance(file, SharedDatabase) else None
        self.intake = Intake(file)
        self.revision, self.wanted, self.reviewing = -1, Wanted.RUN, False
        self.recrawl_at: float | None = None
        self.unheeded = False  # A command has come that the engine has yet to act on.
        self._pages = PageWriter(self.intake)
        self._unpruned, self.prunes = events.KEPT, True

    def steered(self) -> None:
        """Read what the user wants. Inside a transaction, this makes its URLs meet the latest rules."""
        sql = "SELECT revision, wanted, review_after, recrawl_at FROM control"
        revision, wanted, review, self.recrawl_at = self.file.rows(sql)[0]
        self._pages.recrawling = self.recrawl_at is not None
        self.wanted, self.reviewing = Wanted(wanted), review is not None
        if revision != self.revision:
            self.revision, self.unheeded = revision, True
            self.intake.forget()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.file.transaction():
            if self.crew:
                self.crew.check()
            yield
            self.intake.end_transaction()
            self._pages.flush()
            events.append(self.file, self.intake.events)
            self._unpruned += len(self.intake.events)
            self.intake.events.clear()
            if self.prunes and self._unpruned >= events.KEPT // 4:
                self._unpruned = 0
                events.prune(self.file)

    def log(self, kind: str, subject: str, message: str, data: Mapping[str, object] | None = None) -> None:
        self.intake.events.append(
            Event(kind, subject, message, self.file.now(), None, json.dumps(data) if data else None)
        )

    # The run

    def begin(self) -> tuple[bool, float, float]:
        """Note a new engine. Returns whether the last one crashed, when it was last seen, and time spent."""
        started, ending, seen_at, elapsed = self.file.rows("SELECT started_at, ending, seen_at, elapsed FROM run")[0]
        if self.crew:
            self.crew.join()
            if not self.crew.is_alone():
                return False, 0, elapsed
        now = self.file.now()
        schema.Run.update(ending=None, message=None, active=None, started_at=now, seen_at=now).execute(self.file.peewee)
        self.file.run("UPDATE origin SET held_until = 0, holds = 0 WHERE held_until > 0")  # A new run tries again.
        self._pages.links.catch_up()
        self.log("status", "", "engine started")
        return started is not None and ending in (None, Ending.ERROR), seen_at or 0, elapsed

    def beat(self, elapsed: float, pages: int, active: Sequence[tuple[str, float]]) -> None:
        elapsed *= not self.unheeded  # The command may have set it back.
        sql = "UPDATE run SET seen_at = ?, elapsed = max(elapsed, ?), active = ?"
        self.file.run(sql, self.file.now(), elapsed, None if self.crew else json.dumps(active))
        if self.crew:
            self.crew.beat(pages, active)

    def end(self, ending: Ending, message: str) -> None:
        if ending is not Ending.ERROR:  # After an error, some of those links may belong to a commit that failed.
            self._pages.links.write()
        if self.crew and ending is not Ending.ERROR:  # Otherwise it is found dead, and its hosts wait a full delay.
            self.crew.leave()
            if self.intake.rules.settings.share_delay != "host":  # The next worker does not know whose turn it was.
                self.postpone_all(self.file.now())
        if self.crew is None or self.crew.is_alone():
            schema.Run.update(ending=ending.value, message=message, active=None).execute(self.file.peewee)
            self.log("done", ending, message)

    def _changed_rules(self) -> None:
        """Other workers must hear of it."""
        if self.crew:
            self.file.run("UPDATE control SET revision = revision + 1")

    def postpone_all(self, now: float) -> None:
        """Count every host's delay from now, since its last request may not have been recorded."""
        self.file.run("UPDATE host SET last_end = ? WHERE queued > 0 OR last_end > ?", now, now - 86_400)

    # URLs

    def look_ahead(self, results: Sequence[Result]) -> None:
        """Call this before settling these, in the same transaction."""
        self._pages.look_ahead([result.job.id for result in results])
        if self.crew:  # Over a network, it is the number of queries that costs.
            self.intake.look_ahead([key for result in results for key in (result.job.key, *result.page.keys)])

    def current(self, job: Job) -> Job:
        """The job with whatever shorter way or new marks its URL has gained since it was handed out."""
        _, job.depth, job.marks, _ = self.intake.recall([job.key])[job.key]
        return job

    def settle(self, result: Result, host_id: int, via: Via) -> list[str]:
        """Store a result with its page and its links. Returns the URLs that it newly queued."""
        job, cause = result.job, result.cause
        if result.location and result.page.links:
            redirects.untangle(self.intake, self._pages.links, result)
            cause = result.cause
        again = result.state is State.QUEUED
        unchanged = result.status == 304 and result.state is State.FETCHED
        kept = again or self._pages.keep(result)
        self.file.run(
            """UPDATE url SET state = ?, reason = ?, detail = ?, status = ?, rule = ?, attempts = attempts + 1,
                not_before = ?, fetch_as = ?, fetched_at = ? WHERE id = ?""",
            result.state.value,
            *((cause.reason.value, cause.detail) if cause else (None, None)),
            result.status,
            str(job.verdict) if job.verdict and job.verdict.line else None,
            result.retry_at,
            result.location if again and result.page.keys == [job.key] else job.fetch_as,
            None if again else result.at,
            job.id,
        )
        if job.verdict and not job.attempts:
            self.log("allowed", job.url, str(job.verdict))
        queued = [] if kept else self._store_page(result, host_id, via)
        if result.state is State.FETCHED:
            self.log(
                "saved",
                job.url,
                "304 not modified" if unchanged else f"{result.status} {result.content_type or ''}".strip(),
            )
        elif cause:
            kind = "skipped" if result.state is State.SKIPPED else "error"
            self.log(kind, job.url, f"{cause}; it will be tried again" if again else str(cause))
        return queued

    def refuse(self, job: Job, cause: Cause | None) -> None:
        assert cause is not None
        sql = "UPDATE url SET state = 'skipped', reason = ?, detail = ? WHERE id = ? AND state = 'queued'"
        self.file.run(sql, cause.reason.value, cause.detail, job.id)
        if cause.reason is Reason.ROBOTS:
            self.log("disallowed", job.url, cause.detail)
        else:
            self.log("skipped", job.url, str(cause))
            # A command or a shorter way may have lifted the refusal since it was made.
            if cause.reason is not Reason.PRIVATE:
                self.intake.rejudge("id = ?", job.id)

    def _store_page(self, result: Result, host_id: int, via: Via) -> list[str]:
        target = redirect_of(result)
        if target and result.job.marks & UrlFlag.SEED and target.startswith(WEB):
            self._follow_seed(result.job, target, via)
        ids, queued = self.intake.offer_links(result.page, via)
        if target and target != result.location:  # Without the session id, the server might only redirect again.
            self.file.run("UPDATE url SET fetch_as = ? WHERE id = ? AND state = 'queued'", result.location, ids[0])
        self._pages.store(result, host_id, ids)
        return queued

    def _follow_seed(self, job: Job, target: str, via: Via) -> None:
        if self.intake.rules.scope.holds(*split(target)):
            self.intake.offer([target], [url_key(target)], via._replace(marks=via.marks | UrlFlag.SEED))
        else:
            if len(target) > _LONGEST_SEED:
                target = split(target)[0][:_LONGEST_SEED] + "/"
            self.intake.add_seeds([target], via)
            self._changed_rules()
            self.log("scope", job.url, f"the seed redirects to {target}, so the scope follows it there")

    def fall_back_to_http(self, origin_id: int) -> bool:
        """Replace seeds that were typed without a scheme, and found no HTTPS, by their http:// form."""
        rows = self.file.rows(
            """UPDATE url SET state = 'skipped', reason = ?
            WHERE origin_id = ? AND state = 'queued' AND attempts = 0 AND marks & ?3 = ?3
            RETURNING url, marks""",
            *(Reason.NO_HTTPS.value, origin_id, UrlFlag.SEED | UrlFlag.GUESSED),
        )
        for url, marks in rows:
            self.intake.add_seeds(["http" + url[5:]], Via(0, marks & UrlFlag.TRUSTED | UrlFlag.LINKED))
            self.log("scope", url, "nothing answers on HTTPS, so plain HTTP is used")
        return bool(rows)

    def fail_queued(self, origin_id: int, cause: Cause, busy: Iterable[int]) -> None:
        """Fail all that an origin has queued, except what is being fetched."""
        sql = """UPDATE url SET state = 'failed', reason = ?, detail = ?, fetched_at = ?
            WHERE origin_id = ? AND state = 'queued' AND id NOT IN (SELECT value FROM json_each(?))
            RETURNING url"""
        for (url,) in self.file.rows(sql, cause.reason.value, cause.detail, self.file.now(), origin_id, list(busy)):
            self.log("error", url, str(cause))
        self.intake.woken.add(origin_id)

    def give_back(self, url_ids: Iterable[int]) -> None:
        """Queue again what failed while its host was going down."""
        where = "state = 'failed' AND id IN (SELECT value FROM json_each(?))"
        self.intake.requeue(where, list(url_ids), afresh=False)

    def hold_family(self, family: Family, example: str) -> None:
        """Hold a family, unless the user has released it before."""
        sql = "INSERT INTO trap (id, pattern, example, held_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        if self.file.changed(sql, family.key, family.pattern, example, self.file.now()):
            self._changed_rules()
            self.intake.rules.held_families[family.key] = family.pattern
            self.log("trap", family.pattern, f"held as a trap: its pages bring nothing new, such as {example}")

    # Hosts

    def save_hosts(self, rows: Iterable[Sequence[object]]) -> None:
        self.file.run_many(
            """UPDATE host SET crawl_delay = ?, strain = ?, last_end = ?, stretch = ?, not_before = ?,
                shared_due = ?, address = ?, proxy = ?, language = ?, latencies = coalesce(?, latencies)
            WHERE id = ?""",
            rows,
        )

    def save_origin(self, origin_id: int, **values: object) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self.file.run(f"UPDATE origin SET {columns} WHERE id = ?", *values.values(), origin_id)

    def save_robots(self, origin_id: int, body: bytes, private: bool) -> None:
        """Keep a robots.txt. If it has changed, what the old one refused gets another chance."""
        old = self.file.value("SELECT body FROM robots_file WHERE id = ?", origin_id)
        self.file.run("DELETE FROM robots_file WHERE id = ?", origin_id)
        self.file.run("INSERT INTO robots_file (id, body, private) VALUES (?, ?, ?)", origin_id, body, private)
        if old not in (None, body):
            self.intake.requeue(
                """host_id = (SELECT host_id FROM origin WHERE id = ?1)
                AND state = 'skipped' AND origin_id = ?1 AND reason = 'robots'""",
                origin_id,
            )

    def save_attempts(self, attempts: Iterable[Attempt]) -> None:
        sql = f"INSERT INTO request ({', '.join(Attempt._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self.file.run_many(sql, attempts)
