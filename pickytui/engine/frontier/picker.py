"""What a queue does with its turn, and keeping its next URLs at hand so that it need not wait for the store."""

from itertools import islice

from pickytui.engine.context import Context
from pickytui.engine.frontier.in_flight import InFlight
from pickytui.engine.frontier.limits import Limits
from pickytui.engine.frontier.login import LoginTracker
from pickytui.engine.frontier.queues import Lease, LoginRequest, OriginQueue, RobotsRequest
from pickytui.engine.frontier.scheduler import Scheduler
from pickytui.model.queue import NextUrls, UrlQuery
from pickytui.model.values import Job, Result, State
from pickytui.rules import robots
from pickytui.rules.admission import private_refusal
from pickytui.rules.politeness import delay_for
from pickytui.rules.yields import TIER

_URLS_IN_MEMORY = 20_000
_URLS_A_QUEUE = 192
_URLS_AT_FIRST = 12  # And one more for each turn, so that little is read that the crawl never comes to.
_QUEUES_A_READ = 300
_MANY_REFUSED = 50
_REST_A_REFUSAL = 0.005
_TURNS_A_ROBOTS_FILE = 10


class Picker:
    def __init__(
        self, context: Context, scheduler: Scheduler, limits: Limits, in_flight: InFlight, login: LoginTracker
    ) -> None:
        self._settings, self._batch, self._now = context
        self._scheduler, self._limits, self._in_flight, self._login = scheduler, limits, in_flight, login
        self.starved = False  # A queue was due and had nothing, while its results, and so its links, were uncommitted.
        self.over_limit: dict[OriginQueue, None] = {}  # Turned away by a limit that may yet give room. In order.
        self._behind_browser: dict[OriginQueue, None] = {}
        self.to_read: dict[int, None] = {}  # The queues whose URLs are to be read from the store. In order.

    def pick(self, queue: OriginQueue) -> Lease | None:
        """A lease that wants another turn; or else a retry that is due or the next URL, robots.txt permitting."""
        if queue.waiting:
            lease, queue.waiting = queue.waiting[0], queue.waiting[1:]
            return lease
        if not self._limits.allows_rendering(queue.host):
            self._behind_browser[queue] = None
            return None
        refused = 0
        while job := self._next_retry(queue) or self._next_fresh(queue):
            refusal = private_refusal(self._settings.current, queue.private, job.flags) or job.refusal
            if refusal is None and self._needs_robots(queue):
                queue.front.put_first(job)
                queue.suspended, queue.robots.is_used = True, False
                return Lease(queue, RobotsRequest(job), queue.origin + "/robots.txt", queue)
            if refusal is None and not self._login.may_fetch(queue):
                queue.front.put_first(job)
                if self._login.begin_login(queue):
                    return Lease(queue, LoginRequest(job), self._settings.current.login or "", queue)
                self._scheduler.wake(queue)
                return None
            if refusal is None and job.on_trial and self._in_flight.has_sample(job):
                queue.front.put_first(job)  # The sample before it may settle whether its family is held.
                self.starved = True
                return None
            self._in_flight.add(job)
            if refusal is None:
                queue.robots.is_used = True
                return Lease(queue, job, job.url, queue, generation=queue.front.generation)
            self._in_flight.unsaved_hosts.add(queue.host)
            self._batch.results.append(Result(job, State.SKIPPED, refusal, requested=False))
            refused += 1
        if refused >= _MANY_REFUSED and len(self._scheduler.hosts) > 1:  # Storing them must not hold up the others.
            queue.health.rest_until = self._now() + refused * _REST_A_REFUSAL
        elif self._in_flight.ids(queue) and queue.id not in self.to_read:
            self.starved = True
        return None

    def put_back(self, lease: Lease, job: Job) -> None:
        if lease.is_outdated:
            lease.queue.front.has_more = True
            self.read_again(lease.queue)
        else:
            lease.queue.front.put_first(job)

    def _needs_robots(self, queue: OriginQueue) -> bool:
        settings = self._settings.current
        if settings.ignore_robots:
            return (
                settings.asks_sites_for_files and not queue.robots.fetched_at
            )  # It is still where the sitemaps are named.
        most = robots.MAX_AGE
        if settings.watch and queue.robots.is_used:  # In each round, unless that would take many of the host's turns.
            most = min(most, max(settings.every, _TURNS_A_ROBOTS_FILE * delay_for(settings, queue.host.pace).seconds))
        return self._now() - queue.robots.fetched_at >= most

    def _next_retry(self, queue: OriginQueue) -> Job | None:
        if not queue.front.retries:
            return None
        if (
            queue.health.failing > 1
            and (queue.front.fresh or queue.front.has_more)
            and self._is_allowed(queue, retry=False)
        ):
            return None  # Whether the host is down is learnt from other URLs, not by spending these.
        if not self._is_allowed(queue, retry=True):
            return None
        if (due := queue.front.retries[-1].not_before) > self._now():
            self._scheduler.wake_at(queue, due)
            return None
        if len(queue.front.retries) == 1:
            self.read_again(queue)
        return queue.front.retries.pop()

    def _next_fresh(self, queue: OriginQueue) -> Job | None:
        if queue.front.read_at != queue.health.sample_position:
            queue.front.fresh, queue.front.has_more = [], True
        job = queue.front.fresh.pop() if queue.front.fresh and self._is_allowed(queue, retry=False) else None
        self._read_if_low(queue)
        return job

    def _is_allowed(self, queue: OriginQueue, *, retry: bool) -> bool:
        if self._limits.allows_page(queue.host, retry=retry):
            return True
        if not self._limits.is_full(queue.host):
            self.over_limit[queue] = None
        return False

    def wake_those_within_limits(self) -> None:
        """A URL that was skipped or put back has given up its place under a limit."""
        limits = self._limits
        for queue in list(self.over_limit):
            host = queue.host
            may_retry = bool(queue.front.retries) and limits.allows_page(host, retry=True)
            if may_retry or limits.allows_page(host, retry=False):
                del self.over_limit[queue]
                self._scheduler.wake(queue)
            elif limits.is_full(host):
                del self.over_limit[queue]

    def wake_those_behind_browser(self) -> None:
        """A few at a time, since there may be thousands. The frontier's tick brings the others."""
        allowed = (queue for queue in self._behind_browser if self._limits.allows_rendering(queue.host))
        for queue in list(islice(allowed, self._limits.slots())):
            del self._behind_browser[queue]
            self._scheduler.wake(queue)

    @property
    def awaits_browser(self) -> bool:
        return bool(self._behind_browser)

    # Reading URLs from the store

    def _buffer_size(self, queue: OriginQueue) -> int:
        if self._settings.current.order == "links" or queue.health.sample_position is not None:
            return 1  # The next URL depends on what this one brings.
        most = min(_URLS_IN_MEMORY // len(self._scheduler.queues), _URLS_A_QUEUE)
        return max(1, min(most, _URLS_AT_FIRST * self._settings.current.per_host + queue.host.turns))

    def _read_if_low(self, queue: OriginQueue) -> None:
        if queue.front.has_more and len(queue.front.fresh) <= self._buffer_size(queue) // 3:
            self.read_again(queue)

    def read_again(self, queue: OriginQueue) -> None:
        self.to_read[queue.id] = None

    def has_grown(self, queue: OriginQueue) -> None:
        """The store has more for this queue. That may go before what is at hand."""
        queue.front.has_more = True
        is_at_queries = bool(queue.front.fresh) and queue.front.fresh[-1].priority >= TIER
        if queue.host.counts.retrying or is_at_queries or self._settings.current.order == "links":
            self.read_again(queue)
        self._read_if_low(queue)

    def discard(self, queue: OriginQueue) -> None:
        """What is at hand may no longer be queued, or allowed."""
        queue.front.discard()
        self.read_again(queue)

    def queries(self) -> list[UrlQuery]:
        queries = []
        for id_ in list(islice(self.to_read, _QUEUES_A_READ)):
            queue = self._scheduler.queues.get(id_)
            if queue is None or not queue.host.counts.queued:
                del self.to_read[id_]
                continue
            in_flight, size = list(self._in_flight.ids(queue)), self._buffer_size(queue)
            with_retries = queue.host.counts.retrying > 0
            queries.append(UrlQuery(id_, queue.origin, in_flight, size, with_retries, queue.health.sample_position))
        return queries

    def fill(self, answer: NextUrls) -> None:
        """No commit may come between the query and this."""
        queue = self._scheduler.queues[answer.query.origin_id]
        queue.in_scope = answer.in_scope
        if queue.front.fill(answer, self._in_flight.ids(queue)):
            del self.to_read[queue.id]
        self._scheduler.wake(queue)
