"""Which hosts are in memory when workers share a crawl: only those that this one has claimed."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from pickytui.engine.frontier import loader
from pickytui.engine.frontier.loader import HostLoader
from pickytui.engine.frontier.queues import Gate, Host
from pickytui.model.batch import Batch, CommitResult
from pickytui.model.queue import HostQuery, LoadedHosts, OriginRow

_RELOAD_EVERY = 1.0
_CLOCK_SKEW = 0.05  # Each worker reads the database's clock a little late, and a host's last owner timed its request.
_SURVEY_SHARE = 10  # After a survey that took 10 ms, there is none for 100 ms.
_LONGEST_BETWEEN_SURVEYS = 2.0


class SharedHostLoader(HostLoader):
    """Surveys how the work is spread, and then claims or releases hosts until it has its share."""

    _survey_at = _reload_at = 0.0
    _saw_work = True

    @property
    def has_more(self) -> bool:
        return self._saw_work

    @property
    def wants_found_hosts(self) -> bool:
        """An order that chooses among hosts must have a new one as soon as it is found."""
        settings = self._settings.current
        return (
            settings.chooses_hosts
            and settings.share_delay == "host"
            and len(self._scheduler.hosts) < loader.FEWEST_HOSTS
        )

    def tick(self) -> None:
        self._is_due = self._is_due or self._now() >= self._survey_at

    def control_changed(self) -> None:
        self._reload_at, self._is_due = 0, True

    def committed(self, batch: Batch, result: CommitResult) -> None:
        super().committed(batch, result)
        if batch.results:  # New hosts are claimed, and the end is seen, without waiting for a tick.
            self.tick()
            if self._settings.current.chooses_hosts and not self._in_flight.running:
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
        hosts, share = self._scheduler.hosts, math.ceil(survey.runnable / max(survey.workers, 1))
        working = self._groups(host for host in hosts.values() if host.id not in survey.idle)
        others_wait = survey.unowned > survey.workers
        served = [
            host for group in working for host in group if others_wait and host.turns >= loader.TURNS_BEFORE_LEAVING
        ]
        for host in chain(*self._spare(working, share), served, (hosts[id_] for id_ in survey.idle & hosts.keys())):
            host.leaving = host.leaving or not any(queue.waiting or queue.suspended for queue in host.queues)
        for host in self._at_rest(host for host in hosts.values() if host.leaving):
            self._scheduler.remove(host)
            self._batch.release_hosts.append(host.id)
        staying = [host for host in hosts.values() if not host.leaving and host.id not in survey.idle]
        room = min(self._capacity() - len(staying), loader.FEWEST_HOSTS, survey.unowned)
        wanted = max(share - len(self._groups(staying)), 0)
        if self._settings.current.share_delay == "host":
            self._batch.claim_hosts = max(min(room, wanted), 0)
        else:  # Further hosts of our own groups are ours to take, whatever our share.
            self._batch.claim_hosts = max(room, 0)
            self._batch.claim_groups = wanted if room > 0 else 0

    def _groups(self, hosts: Iterable[Host]) -> list[list[Host]]:
        """Hosts that share a delay come and go together."""
        by_gate: dict[Gate, list[Host]] = {}
        for host in hosts:
            if host.gate and not host.leaving:
                by_gate.setdefault(host.gate, []).append(host)
        return list(by_gate.values())

    def _spare(self, groups: list[list[Host]], share: int) -> list[list[Host]]:
        """The groups beyond our share, from the languages that we have most of, so that we keep a choice."""
        seen = Counter[str | None]()

        def place_in_language(group: list[Host]) -> int:
            seen[group[0].language] += 1
            return seen[group[0].language]

        return sorted(groups, key=place_in_language)[share:] if len(groups) > share else []
