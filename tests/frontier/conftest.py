"""A frontier on its own: the clock is moved by hand, and the store is a list."""

from dataclasses import replace

import pytest

from pickytui.config.settings import Settings, SettingsHolder
from pickytui.engine.frontier.frontier import Frontier
from pickytui.model.batch import Batch, CommitResult, Control
from pickytui.model.queue import Counts, LoadedHosts, NextUrls, OriginRow, Remaining
from pickytui.model.reasons import status_cause
from pickytui.model.values import Attempt, Job, Result, State, Wanted
from pickytui.rules.politeness import Signal

START = 1_000_000.0


class FakeClock:
    time = START

    def now(self):
        return self.time

    def uptime(self):
        return self.time

    def catch_up(self):
        return False


class Bench:
    """Plays the engine's part. `hosts` gives each host's number of URLs; a host's id is also its origin's."""

    def __init__(self, hosts, row=None, **settings):
        self.clock, self.holder, self.wanted = FakeClock(), SettingsHolder(), Wanted.RUN
        self.frontier = Frontier(self.holder, self.clock, Batch())
        self.rows = {
            id_: OriginRow(id_, f"http://{name}", id_, name, robots_at=START)._replace(**row or {})
            for id_, name in enumerate(hosts, 1)
        }
        self.queued, self.done, self.batches = {}, [], []
        for id_, (name, count) in enumerate(hosts.items(), 1):
            for number in range(count):
                key = len(self.queued) + 1
                url = f"http://{name}/{number}"
                self.queued[key] = Job(key, key, url, id_, id_, None, 0, 0, 0, 0, None, 0, 0, None, None, None)
        self.command(**settings)

    def _jobs(self, host_id):
        return [job for job in self.queued.values() if host_id in (None, job.host_id)]

    def _counts(self, host_id=None):
        jobs, done = self._jobs(host_id), [job for job in self.done if host_id in (None, job.host_id)]
        return Counts(len(jobs), len(done), sum(job.attempts > 0 for job in jobs))

    def command(self, **settings):
        self.sync(self.holder.current.changed(settings))

    def sync(self, settings: Settings | None = None):
        """Commit, and give the frontier all that it asks for."""
        frontier, old = self.frontier, self.holder.current
        self.batches.append(batch := frontier.take_batch())
        for result in batch.results:
            if result.state is State.QUEUED:
                self.queued[result.job.id] = replace(
                    result.job, attempts=result.job.attempts + 1, not_before=result.retry_at
                )
            else:
                del self.queued[result.job.id]
                self.done += [result.job] if result.requested else []
        for id_, values in batch.origins.items():
            self.rows[id_] = self.rows[id_]._replace(**{k: v for k, v in values.items() if k in OriginRow._fields})
        for host in batch.hosts:
            self.rows[host.id] = self.rows[host.id]._replace(last_end=host.last_end)
        self.holder.current = settings or old
        control = Control(self.wanted, self._counts(), settings and settings.stored())
        borrowed = [row.id for row in self.rows.values() if row.name in (batch.borrow or ())]
        frontier.apply(
            batch, CommitResult(control, {id_: self._counts(id_) for id_ in self.rows}, set(), set(), borrowed)
        )
        frontier.apply_control(control, old)
        self.read()

    def read(self):
        if query := self.frontier.reader.host_query():
            scanned = [id_ for id_ in self.rows if id_ > query.scan_after and self._jobs(id_)][: query.scan_limit]
            rows = [self._row(id_) for id_ in (*query.host_ids, *scanned)]
            self.frontier.reader.add_hosts(query, LoadedHosts(rows, [], scanned))
        self.frontier.reader.add_urls(self.answers())

    def _row(self, id_):
        queued, done, retrying, _ = self._counts(id_)
        return self.rows[id_]._replace(queued=queued, done=done, retrying=retrying)

    def answers(self):
        answers = []
        for query in self.frontier.reader.url_queries():
            jobs = [replace(job) for job in self._jobs(query.origin_id) if job.id not in query.in_flight]
            fresh = [job for job in jobs if not job.attempts]
            skip = int(max(len(fresh) - 1, 0) * (query.position or 0))
            retries = sorted((job for job in jobs if job.attempts), key=lambda job: job.not_before)
            answers.append(NextUrls(query, fresh[skip : skip + query.limit], retries))
        return answers

    def request(self, lease, status=200, retry_after=None):
        self.frontier.pacer.begin_request(lease)
        attempt = Attempt(lease.target.host.id, None, "GET", self.clock.time, 0, status, None, lease.delay)
        self.frontier.pacer.end_request(lease, attempt, Signal.FINE, retry_after)

    def finish(self, lease, status=200, retry_after=None):
        self.request(lease, status, retry_after)
        state, cause = (State.FETCHED, None) if status < 400 else (State.FAILED, status_cause(status))
        self.frontier.release(lease, Result(lease.work, state, cause, at=self.clock.time, status=status))

    def due(self):
        """All the leases that can be had now."""
        return list(iter(self.frontier.acquire, None))

    def run(self, status=lambda url: 200):
        """Crawl until the frontier is drained. Returns each request's URL with the second at which it went out."""
        log = []
        for _ in range(10_000):
            leases = self.due()
            for lease in leases:
                log.append((lease.url.removeprefix("http://"), self.clock.time - START))
                self.finish(lease, status(lease.url))
            self.frontier.tick()
            self.sync()
            if self.frontier.is_drained():
                return log
            due = self.frontier.next_due()
            if due and self.holder.current.max_time:  # A longer step would count as time spent suspended.
                due = min(due, self.clock.time + 1)
            self.clock.time = max(due, self.clock.time) if due else self.clock.time + 1
        raise AssertionError("it never ends")

    def ending(self, full=0):
        return self.frontier.ending(Remaining(len({job.host_id for job in self.queued.values()}), 0, full))


@pytest.fixture
def bench():
    return Bench
