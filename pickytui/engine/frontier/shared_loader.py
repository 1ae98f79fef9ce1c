"""Which hosts are in memory when workers share a crawl: only those that this one has claimed."""

import math

from pickytui.engine.frontier import loader
from pickytui.engine.frontier.loader import HostLoader
from pickytui.model.batch import Batch, CommitResult
from pickytui.model.queue import HostQuery, LoadedHosts, OriginRow, Survey

_RELOAD_EVERY = 1.0
_CLOCK_SKEW = 0.05  # Each worker reads the database's clock a little late, and a host's last owner timed its request.
_SURVEY_SHARE = 10  # After a survey that took 10 ms, there is none for 100 ms.
_LONGEST_BETWEEN_SURVEYS = 2.0


class SharedHostLoader(HostLoader):
    """It surveys how the work is spread, and then claims or releases hosts until it has its share."""

    _survey_at = _reload_at = 0.0
    _saw_work = True

    @property
    def has_more(self) -> bool:
        return self._saw_work

    def tick(self) -> None:
        self._is_due = self._is_due or self._now() >= self._survey_at

    def control_changed(self) -> None:
        self._reload_at, self._is_due = 0, True

    def committed(self, batch: Batch, result: CommitResult) -> None:
        super().committed(batch, result)
        if batch.results:  # New hosts are claimed, and the end is seen, without waiting for a tick.
            self.tick()
            if self._settings.current.order != "breadth" and not self._in_flight.running:
                self._is_due = True  # The next choice is waiting, and must have the new hosts to choose from.

    def query(self) -> HostQuery:
        if self._is_due and self._now() >= self._reload_at:  # Other workers may have queued URLs on our hosts.
            self._host_ids += self._scheduler.hosts
            self._reload_at = self._now() + _RELOAD_EVERY
        return HostQuery(self._host_ids, list(self._origin_ids), survey_limit=loader.MOST_HOSTS if self._is_due else 0)

    def loaded(self, query: HostQuery, answer: LoadedHosts) -> list[OriginRow]:
        self._answered()
        owned = [row._replace(last_end=row.last_end + _CLOCK_SKEW) if row.last_end else row for row in answer.origins]
        return owned + self._of_loaded_hosts(answer.by_origin)

    def balance(self, answer: LoadedHosts) -> None:
        if (survey := answer.survey) is None:
            return
        self._saw_work = survey.runnable > 0
        self._survey_at = self._now() + min(_SURVEY_SHARE * survey.seconds, _LONGEST_BETWEEN_SURVEYS)
        hosts, share = self._scheduler.hosts, self._share(survey)
        working = [host for host in hosts.values() if host.id not in survey.idle and not host.leaving]
        others_wait = survey.unowned > survey.workers
        served = [host for host in working if others_wait and host.turns >= loader.TURNS_BEFORE_LEAVING]
        for host in (*working[share:], *served, *(hosts[id_] for id_ in survey.idle & hosts.keys())):
            host.leaving = host.leaving or not any(queue.waiting or queue.suspended for queue in host.queues)
        for host in self._at_rest(host for host in hosts.values() if host.leaving):
            self._scheduler.remove(host)
            self._batch.release_hosts.append(host.id)
        staying = sum(not host.leaving and host.id not in survey.idle for host in hosts.values())
        self._batch.claim_hosts = max(
            min(min(share, self._capacity()) - staying, loader.FEWEST_HOSTS, survey.unowned), 0
        )

    def _share(self, survey: Survey) -> int:
        if self._settings.current.share_delay != "host":  # Hosts that wait for one another must be in one process.
            return survey.runnable if survey.is_oldest else 0
        return math.ceil(survey.runnable / max(survey.workers, 1))
