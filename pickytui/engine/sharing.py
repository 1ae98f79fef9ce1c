"""The roster of a worker that shares its crawl with others. It holds only the hosts that it owns."""

import time
from collections.abc import Callable, Collection

from pickytui.engine.budget import Budget
from pickytui.engine.frontier import Frontier
from pickytui.engine.hosts import Host
from pickytui.engine.roster import FEWEST_HOSTS, MOST_HOSTS, TURNS_A_STAY, Roster
from pickytui.store.backlog import Backlog
from pickytui.store.crew import Crew
from pickytui.store.ledger import Ledger

_RELOAD_EVERY = 1.0


class SharedRoster(Roster):
    def __init__(
        self,
        frontier: Frontier,
        backlog: Backlog,
        budget: Budget,
        ledger: Ledger,
        crew: Crew,
        on_claim: Callable[[], None],
    ) -> None:
        super().__init__(frontier, backlog, budget)
        self._ledger, self._crew, self._on_claim = ledger, crew, on_claim
        self._survey_at = self._reload_at = 0.0
        self._has_work = True

    @property
    def has_more(self) -> bool:
        """Until the last survey saw none, there is no need to ask again."""
        return self._has_work or self._crew.has_work(self._frontier.settings)

    def reload(self) -> None:
        self._frontier.load(self._backlog.origins_of(self._frontier.hosts))
        self._survey_at = 0

    def welcome(self, lane_ids: Collection[int]) -> None:
        self._frontier.load(
            row for row in self._backlog.origins_beside(lane_ids) if row.host_id in self._frontier.hosts
        )

    def borrow(self, host_id: int) -> bool:
        if host_id not in self._frontier.hosts:
            with self._ledger.transaction():
                if not self._crew.ask_for(host_id):
                    return False
        elif self._frontier.hosts[host_id].leaving:
            return False
        return super().borrow(host_id)

    def tend(self, now: float, unsaved: Collection[Host]) -> None:
        if now < self._survey_at:
            return
        frontier, started = self._frontier, time.monotonic()
        if now > self._reload_at:  # Other workers may have queued URLs on our hosts.
            self.reload()
            self._reload_at = now + _RELOAD_EVERY
        survey = self._crew.survey(frontier.settings, MOST_HOSTS)
        self._has_work = bool(survey.runnable)
        share = -(-survey.runnable // max(survey.workers, 1))
        if frontier.settings.share_delay != "host":  # Hosts that wait for one another must be in one process.
            share = survey.runnable * survey.is_eldest
        working = [host for host in frontier.hosts.values() if host.id not in survey.idle and not host.leaving]
        stayed = [host for host in working if host.turns >= TURNS_A_STAY] if survey.unowned > survey.workers else []
        for host in {*working[share:], *stayed, *(frontier.hosts[id_] for id_ in survey.idle & frontier.hosts.keys())}:
            host.leaving = not any(lane.errands or lane.awaits_robots for lane in host.lanes)
        gone = [host for host in frontier.hosts.values() if host.leaving and host.is_at_rest and host not in unsaved]
        staying = sum(not host.leaving and host.id not in survey.idle for host in frontier.hosts.values())
        room = min(min(share, self._most(now)) - staying, FEWEST_HOSTS, survey.unowned)
        if gone or room > 0:
            with self._ledger.transaction():
                self._crew.release([host.id for host in gone])
                claimed = self._crew.claim(frontier.settings, room) if room > 0 else []
            for host in gone:
                frontier.forget(host)
            frontier.load(self._backlog.origins_of(claimed))
            if claimed:
                self._on_claim()
        self._survey_at = now + min(10 * (time.monotonic() - started), 2)
