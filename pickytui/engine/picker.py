"""What a lane does with its turn: a robots.txt, a retry that is due, or its next URL."""

from collections.abc import Callable

from pickytui.engine.budget import Budget
from pickytui.engine.frontier import Frontier
from pickytui.engine.health import sample_position
from pickytui.engine.hosts import Lane, RobotsErrand
from pickytui.engine.robots import RobotsDesk
from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import Job, Result, State, UrlFlag
from pickytui.store.backlog import Backlog
from pickytui.store.intake import Intake

_BUFFERED = 20_000  # Jobs held in memory, over all lanes.
_REFUSALS_AT_ONCE = 100


class Picker:
    def __init__(
        self,
        frontier: Frontier,
        backlog: Backlog,
        intake: Intake,
        budget: Budget,
        robots: RobotsDesk,
        record: Callable[[Lane, Result], None],
    ) -> None:
        self._frontier, self._backlog, self._intake = frontier, backlog, intake
        self._budget, self._robots, self._record = budget, robots, record
        self.hungry = False  # A lane ran dry while its results, and so its new links, were uncommitted.
        self.over_budget: set[Lane] = set()

    def __call__(self, lane: Lane, now: float) -> Job | RobotsErrand | None:
        if lane.errands:
            errand, lane.errands = lane.errands[0], lane.errands[1:]
            return errand
        if lane.awaits_robots:
            return None
        if lane.robots_at and self._frontier.settings.sitemaps and not lane.mapped:
            self._robots.queue_sitemaps(lane)
        for _ in range(_REFUSALS_AT_ONCE):
            job = self._retry(lane, now) or self._fresh(lane)
            if job is None:
                self.hungry = self.hungry or bool(lane.out)
                return None
            cause = self._refusal(lane, job)
            if cause is None and not self._robots.judge(lane, job, now):
                if not job.attempts:
                    lane.jobs.append(job)
                return self._robots.prepare(lane, job, now)
            if cause is None and job.verdict and not job.verdict.allowed:
                cause = Cause(Reason.ROBOTS, str(job.verdict))
            lane.out.append(job.id)
            if cause is None:
                job.only_test = self._intake.rules.only_tests(job.url, job.marks)
                if job.marks & UrlFlag.REVISIT:
                    job.validators = self._backlog.validators(job.id, self._intake.parse_fingerprint)
                self._budget.reserve(lane.host, job)
                return job
            self._record(lane, Result(job, State.SKIPPED, cause, requested=False))
        self._frontier.wake(lane)
        return None

    def _refusal(self, lane: Lane, job: Job) -> Cause | None:
        rules = self._intake.rules
        if lane.private and not (job.marks & UrlFlag.TRUSTED or rules.settings.allow_private):
            return Cause(Reason.PRIVATE, lane.private)
        return rules.refusal(job.url, job.depth, job.hops, job.marks, job.family)

    def _retry(self, lane: Lane, now: float) -> Job | None:
        if lane.host.retrying <= lane.host.retries_out:
            return None
        if lane.failing > 1 and self._affords(lane, retry=False) and self._backlog.fresh(lane.id, lane.out, 1):
            return None  # Whether the host is down is learnt from other URLs, not by spending these.
        job = self._backlog.next_retry(lane.id, lane.out)
        if job is None or not self._affords(lane, retry=True):
            return None
        if job.not_before > now:
            self._frontier.wake_at(lane, job.not_before)
            return None
        return job

    def _fresh(self, lane: Lane) -> Job | None:
        if not self._affords(lane, retry=False):
            return None
        position = sample_position(lane)
        if position is not None and not (lane.jobs and lane.jobs[-1].asked_type):
            skip = int(max(self._backlog.count_fresh(lane.id, 2000) - len(lane.out) - 1, 0) * position)
            lane.jobs = self._backlog.fresh(lane.id, lane.out, 1, skip)
        elif not lane.jobs:
            most = 1 if self._frontier.settings.order == "links" else 64  # That order changes with every page.
            size = max(1, min(_BUFFERED // len(self._frontier.lanes), most))
            lane.jobs = self._backlog.fresh(lane.id, lane.out, size)[::-1]
        return lane.jobs.pop() if lane.jobs else None

    def _affords(self, lane: Lane, *, retry: bool) -> bool:
        if self._budget.allows(lane.host, retry=retry):
            return True
        if self._budget.is_limited or lane.host.fresh_out or lane.host.retrying:
            self.over_budget.add(lane)  # A reserved place may yet come free.
        return False

    def put_back(self, lane: Lane, job: Job) -> None:
        """The turn settled nothing, so the job goes first in the next."""
        self.done_with(lane, job, reserved=True)
        if not job.attempts:
            lane.jobs.append(job)

    def done_with(self, lane: Lane, job: Job, *, reserved: bool) -> None:
        lane.out.remove(job.id)
        if reserved:
            self._budget.reserve(lane.host, job, -1)
