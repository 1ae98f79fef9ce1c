"""Results that await their commit, and the commit that stores them together."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from pickytui.engine.frontier import Frontier
from pickytui.engine.health import Health
from pickytui.engine.hosts import Host, Lane
from pickytui.engine.http.cookies import Cookies
from pickytui.engine.narrator import Narrator
from pickytui.model.values import Attempt, Result, State, UrlFlag
from pickytui.rules.admission import is_only_embedded
from pickytui.rules.families import growing_family
from pickytui.rules.traps import TrapDetector
from pickytui.store.intake import Via
from pickytui.store.ledger import Ledger
from pickytui.store.writer.cookies import save_cookies

_LINKS_AT_ONCE = 1000
_KEPT_BY_REDIRECT = UrlFlag.FOLLOW | UrlFlag.VOUCHED | UrlFlag.SITEMAP | UrlFlag.ANY_HOST


class Entry(NamedTuple):
    lane: Lane
    result: Result
    fresh: bool


class Journal:
    def __init__(
        self, ledger: Ledger, frontier: Frontier, cookies: Cookies, health: Health, now: Callable[[], float]
    ) -> None:
        self._ledger, self._frontier, self._cookies = ledger, frontier, cookies
        self._health, self._now = health, now
        self._traps = TrapDetector()
        self.narrator: Narrator | None = None
        self._entries: list[Entry] = []
        self._attempts: list[Attempt] = []
        self.hosts: set[Host] = set()
        self.since: float | None = None  # When the oldest uncommitted thing happened.

    def touch(self, host: Host, attempt: Attempt | None = None) -> None:
        self.since = self.since or self._now()
        self.hosts.add(host)
        if attempt:
            self._attempts.append(attempt)

    def add(self, lane: Lane, result: Result, fresh: bool = False) -> None:
        self.touch(lane.host)
        self._entries.append(Entry(lane, result, fresh))

    async def add_page(self, lane: Lane, result: Result) -> None:
        """Add a page that was read. Very many links go in ahead, by parts, so that no commit is long."""
        reading = result.page
        lane.host.language = reading.language
        self._frontier.pages_by_language[reading.language or ""] += 1
        fresh = bool(reading.lists) or self._traps.is_fresh(result.job, reading.fingerprints)
        if len(reading.links) > _LINKS_AT_ONCE:
            for start in range(0, len(reading.links), _LINKS_AT_ONCE // 2):
                part = slice(start, start + _LINKS_AT_ONCE // 2)
                with self._ledger.transaction():
                    self._ledger.steered()
                    self._ledger.intake.offer_links(reading, self._via(result, fresh), part)
                self.touch(lane.host)
                await asyncio.sleep(0.005)
        self.add(lane, result, fresh)

    def _via(self, result: Result, fresh: bool) -> Via:
        """How the result's links were found."""
        job, reading = self._ledger.current(result.job), result.page
        trust = UrlFlag.TRUSTED if result.private else 0
        if result.location:
            marks = job.marks & _KEPT_BY_REDIRECT | trust
            if job.marks & UrlFlag.SITEMAP:
                marks |= job.marks & UrlFlag.GUESSED
            marks |= UrlFlag.EMBEDDED if is_only_embedded(job.marks) else 0
            return Via(job.depth, marks, job.id, job.referrer_id, job.hops + 1, first=True)
        marks = UrlFlag.LINKED | trust | (0 if reading.nofollow else UrlFlag.FOLLOW)
        if reading.lists == "sitemaps":
            # An index may list further indexes, so each level counts as a hop towards the redirect limit.
            marks = marks & ~UrlFlag.LINKED | UrlFlag.SITEMAP | UrlFlag.VOUCHED
            return Via(job.depth, marks, job.id, job.id, job.hops + 1)
        held = job.family in self._ledger.intake.rules.held_families
        marks |= UrlFlag.VOUCHED if fresh or not held else 0
        kin = None if reading.lists or (fresh and held) else job.family
        growing = job.url, growing_family(job.url).key
        return Via(job.depth + 1, marks, job.id, job.id, family=kin, growing=growing, language=reading.language)

    def write(self) -> tuple[list[Entry], set[Host]]:
        """Write everything, inside the caller's transaction. Returns it, with the hosts that it touched."""
        ledger, entries, hosts = self._ledger, self._entries, self.hosts
        if entries:
            ledger.look_ahead([entry.result for entry in entries])
        for lane, result, fresh in entries:
            if not result.requested:
                ledger.refuse(result.job, result.cause)
                continue
            queued = ledger.settle(result, lane.host.id, self._via(result, fresh))
            if self.narrator and result.state is State.FETCHED:
                self.narrator.stored(result, queued)
            barren = result.state is State.FETCHED and not (fresh or result.location)
            if barren and self._frontier.settings.traps and (family := self._traps.note_barren(result.job, queued)):
                ledger.hold_family(family, result.job.url)
        if self._health.given_back:
            ledger.give_back(self._health.given_back)
        if self._cookies.unsaved:
            save_cookies(ledger.file, self._cookies.unsaved)
        ledger.save_attempts(self._attempts)
        ledger.save_hosts(map(self._row, hosts))
        self._entries, self._attempts, self.hosts, self.since = [], [], set(), None
        self._cookies.unsaved, self._health.given_back = [], []
        return entries, hosts

    def _row(self, host: Host) -> tuple[object, ...]:
        pace, gate = host.pace, host.gate
        shared = gate is not None and self._frontier.settings.share_delay != "host"
        shared_due = self._frontier.due(gate, gate.lanes[0].host) if gate and shared and gate.lanes else 0
        timing = (pace.crawl_delay, pace.strain, pace.last_end, pace.stretch, pace.not_before, shared_due)
        return *timing, host.address, host.proxy, host.language, host.latencies or None, host.id
