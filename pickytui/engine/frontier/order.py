"""Which of the hosts that are due goes first, when that is not simply the one that has waited longest."""

import heapq
import itertools
from collections import Counter
from typing import Protocol

from pickytui.engine.frontier.queues import Gate

_OLDEST_EVERY = 5


class Chooser(Protocol):
    def add(self, gate: Gate) -> None:
        """The gate is due. It may be added again, when its work has changed."""

    def pop(self) -> Gate: ...
    def __len__(self) -> int: ...


class ByLinks:
    """The host whose next URL has the most links to it."""

    def __init__(self) -> None:
        self._order = itertools.count()
        self._heap: list[tuple[int, int, Gate]] = []
        self._current: dict[Gate, int] = {}

    def add(self, gate: Gate) -> None:
        priority = queue.front.fresh[-1].priority if (queue := gate.queues[0]).front.fresh else 0
        if self._current.get(gate) != priority:
            self._current[gate] = priority
            heapq.heappush(self._heap, (priority, next(self._order), gate))

    def pop(self) -> Gate:
        while True:
            priority, _, gate = heapq.heappop(self._heap)
            if self._current.get(gate) == priority:
                del self._current[gate]
                return gate

    def __len__(self) -> int:
        return len(self._current)


class ByLanguage:
    """A host of the language that has the fewest pages so far.

    No language gets two turns in a row while another waits, and every fifth turn goes to whoever has waited
    longest. So one rare language cannot take the crawl, and a common one is not starved.
    """

    def __init__(self, pages: Counter[str]) -> None:
        self._pages = pages
        self._waiting: dict[Gate, str] = {}
        self._by_language: dict[str, dict[Gate, None]] = {}
        self._turns, self._last = 0, ""

    def add(self, gate: Gate) -> None:
        if gate not in self._waiting:
            language = self._waiting[gate] = gate.queues[0].host.language or ""
            self._by_language.setdefault(language, {})[gate] = None

    def pop(self) -> Gate:
        self._turns += 1
        if self._turns % _OLDEST_EVERY:
            rarest = min(self._by_language, key=lambda language: (language == self._last, self._pages[language]))
            gate = next(iter(self._by_language[rarest]))
        else:
            gate = next(iter(self._waiting))
        language = self._last = self._waiting.pop(gate)
        del self._by_language[language][gate]
        if not self._by_language[language]:
            del self._by_language[language]
        return gate

    def __len__(self) -> int:
        return len(self._waiting)


def chooser_for(order: str, pages_by_language: Counter[str]) -> Chooser | None:
    if order == "language":
        return ByLanguage(pages_by_language)
    return ByLinks() if order == "links" else None
