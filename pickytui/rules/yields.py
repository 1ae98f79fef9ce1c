"""What each family of a host has yielded, and so which links go first, which are held, and which are tried again.

A family has a balance. A try that pays adds to it, and one that is wasted takes from it.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pickytui.rules.families import SERIES, Family, Lead, Part, Relation
from pickytui.rules.novelty import Gain

#: A priority is a multiple of this, by the URL's query and its families' debts, plus its depth.
TIER = 1 << 20
#: A family is held at this debt, and counts as proven at this credit.
PATIENCE = 4
_PAYING = (Gain.NEW, Gain.DISTINCT)
_COST_OF_SERIES = 0.04
_PAID_FOR_MORE_CREDIT = 4
MOST_TIERS = 3  # For the number of a link's parameters.
_FREE_VALUES = 6  # So many values of a parameter get a try of their own, whatever the others brought.
_CHECKED_EVERY, _MOST_UNCHECKED = 8, 256
_SERIES_CHECKED_EVERY = 24  # Most sites have numbered pages. A series may waste 100 tries, so these few hardly count.
_WIDENING, _WIDENING_FOR_JUNK = 1.6, 4
_MOST_BROKEN_PROMISES = 8
MOST_FAMILIES = 1000
_COUNT = re.compile(r"(?<![\w.:/#-])\d{1,6}(?![\w.:/-])")


@dataclass(slots=True)
class Yield:
    """One family's record. The fields before `run` are stored."""

    id: int
    pattern: str
    example: str = ""
    is_held: bool = False
    released: bool = False  # By the user, and so for good.
    tries: int = 0
    wasted: int = 0
    balance: float = 0
    tried_values: int = 0  # Of a parameter.
    passed: int = 0  # Members met since it was held.
    samples: int = 0  # Those of them that were let through.
    promised: int = 0  # The largest count in the text of a link that was let through for it, and brought nothing.
    broken_promises: int = 0
    is_junk: bool = False  # Its latest wasted try left little hope, so it is sampled rarely.
    run: int = 0  # Tries in a row that paid.
    unchecked: int = 0

    @property
    def paid(self) -> int:
        return self.tries - self.wasted

    @property
    def holds(self) -> bool:
        return bool(self.is_held and not self.released)

    @property
    def is_proven(self) -> bool:
        return self.balance >= PATIENCE or bool(self.released)

    def gain(self, url: str, *, is_new: bool) -> None:
        """What is only distinct makes up for one wasted try, and earns next to no credit.

        So does a first try, since the words of a template are new once.
        """
        self.tries, self.run, self.example = self.tries + 1, self.run + 1, self.example or url
        if is_new and (self.tries > 1 or self.is_held):
            self.balance = min(self.balance + PATIENCE + 1, PATIENCE + self.paid // _PAID_FOR_MORE_CREDIT)
        else:
            self.balance = max(min(self.balance + 1, 1), self.balance)
        if self.is_held and self.balance > 0:
            self.is_held, self.passed, self.samples = False, 0, 0

    def lose(self, amount: float, url: str, *, is_junk: bool, promise: int) -> None:
        self.tries, self.wasted, self.example, self.is_junk = self.tries + 1, self.wasted + 1, url, is_junk
        self.run = 0
        self.broken_promises += self.is_held and promise > self.promised
        self.promised = max(self.promised, promise)
        self.balance = max(round(self.balance - amount, 3), -PATIENCE)

    def is_due_a_sample(self) -> bool:
        """Count a member. Ever more of them lie between one sample and the next."""
        self.passed += 1
        is_due = self.passed >= 2 * (_WIDENING_FOR_JUNK if self.is_junk else _WIDENING) ** self.samples
        self.samples += is_due
        return bool(is_due)

    def believes(self, promise: int) -> bool:
        return promise > self.promised and self.broken_promises < _MOST_BROKEN_PROMISES


def promise_in(link_text: str, url: str) -> int:
    """The count in a text such as "9 reviews". A number that the address has too only names the page."""
    named = set(re.findall(r"\d+", url))
    return max((int(count) for count in _COUNT.findall(link_text[:100]) if count not in named), default=0)


def first_priority(url: str, depth: int) -> int:
    """Plain addresses go first, and then those with few parameters. A seed goes before all."""
    return depth + TIER * min(url.count("&") + 1, MOST_TIERS) if "?" in url and depth else depth


def _trial_run(lead: Lead) -> int:
    """How many tries in a row must pay to end a trial. All files of the first revision do, and that says little."""
    return 100 if lead.relation is Relation.REVISION and not lead.number else _CHECKED_EVERY


def _cost(lead: Lead, part: Part, gain: Gain) -> float:
    """What a wasted try takes from the balance. A calendar may be empty for months, and then go on."""
    if lead.relation is Relation.PATH_SERIES or (part.is_path and not part.is_own):
        return _COST_OF_SERIES
    if lead.relation is Relation.SERIES:
        return _COST_OF_SERIES if len(lead.parts) == 1 else 0.1
    if lead.relation is Relation.OTHER and gain is not Gain.JUNK:
        return 0.5
    return 0.25 if lead.relation is Relation.TRANSLATION else 1


def _is_junk(lead: Lead, gain: Gain) -> bool:
    """Whether the rest of its family will hardly be better. One tab or record may be empty, and the next not."""
    if len(lead.parts) > 1 or lead.is_order or lead.relation is Relation.REVISION:
        return True
    return gain is Gain.JUNK and (lead.relation is Relation.VIEW or lead.parts[0].is_path)


class Ledger:
    """The families of one host. Past a thousand, the one that has been tried least is forgotten."""

    def __init__(self, stored: Iterable[Yield] = (), *, may_hold: bool = True) -> None:
        self._may_hold = may_hold
        self.records = {record.id: record for record in stored}
        self.changed: dict[int, Yield] = {}  # Those to store.
        self.has_debts = any(record.balance < 0 for record in self.records.values())

    def of(self, family: Family) -> Yield:
        return self.records.get(family.key) or Yield(*family)

    def keep(self, record: Yield, *, store: bool = True) -> None:
        if record.id not in self.records and len(self.records) >= MOST_FAMILIES:
            spare = sorted((one for one in self.records.values() if not one.is_held), key=lambda one: one.tries)
            for one in spare[: MOST_FAMILIES // 4] or [next(iter(self.records.values()))]:
                del self.records[one.id]
        self.records[record.id] = record
        if store:
            self.changed[record.id] = record

    # Before a request

    def _record_for(self, part: Part) -> Yield:
        """A value that has paid goes by its own record, whatever its parameter's other values did."""
        value = part.of_value and self.records.get(part.of_value.key)
        record = self.of(part.family)
        return value if value and not record.released and (value.paid or value.is_held or value.released) else record

    def _has_free_try(self, part: Part) -> bool:
        is_untried = part.of_value is not None and part.of_value.key not in self.records
        return is_untried and self.of(part.family).tried_values < _FREE_VALUES

    def holders(self, lead: Lead) -> list[Part]:
        """The parts of a link that hold it."""
        held = [part for part in lead.parts if self._record_for(part).holds]
        if lead.relation is Relation.NEXT_PAGE:  # It is held only with its list.
            return [part for part in held if not part.is_own]
        is_free = any(map(self._has_free_try, lead.parts)) and not any(part.is_path for part in held)
        return [] if is_free else held

    def holder(self, part: Part) -> Yield:
        """The record under which to hold a link. A value that has been tried is then sampled apart from the others."""
        value = part.of_value and self.records.get(part.of_value.key)
        record = value if value and value.tries else self.of(part.family)
        if not record.is_held:
            record.is_held, record.balance = True, -PATIENCE
        self.keep(record)
        return record

    def priority(self, lead: Lead, url: str, depth: int) -> int:
        debt = max((-self._record_for(part).balance for part in lead.parts), default=0)
        return first_priority(url, depth) + TIER * MOST_TIERS * max(math.ceil(debt), 0)

    def on_trial(self, lead: Lead) -> int | None:
        """The family whose members should go one at a time, since each answer may settle it."""
        if lead.relation in (*SERIES, Relation.NEXT_PAGE):
            return None
        weakest = min(map(self._record_for, lead.parts), key=lambda record: record.run)
        return weakest.id if weakest.run < _trial_run(lead) else None

    def is_trusted(self, lead: Lead) -> bool:
        return all(record.run >= _trial_run(lead) and record.is_proven for record in map(self._record_for, lead.parts))

    def pays_well(self, lead: Lead) -> bool:
        return all(self._record_for(part).balance > PATIENCE for part in lead.parts)

    def gain_by(self, link: Lead, source: Lead) -> Gain:
        """What a page gains by a new link. That is nothing if it leads to more of the same, or to what never paid."""
        records = [self._record_for(part) for part in link.parts]
        if not {part.family for part in link.parts}.isdisjoint(part.family for part in source.parts):
            return Gain.NOTHING
        is_good_path = not link.name and all(one.balance > 1 or (one.tries < 2 and not one.wasted) for one in records)
        if is_good_path or (self.pays_well(link) and Relation.VIEW not in (link.relation, source.relation)):
            return Gain.NEW
        is_list = source.relation in (*SERIES, Relation.NEXT_PAGE)
        return Gain.DISTINCT if is_list and all(record.balance > 0 for record in records) else Gain.NOTHING

    # After it

    def is_worth_judging(self, lead: Lead, url: str) -> bool:
        """A family that has proved itself is checked ever more rarely, and so is a path until it has wasted one."""
        record = self.of(lead.parts[0].family)
        if "?" not in url and lead.relation is Relation.NEAR and record.id not in self.records:
            self.keep(record, store=False)  # Most shapes of path never come again.
            return False
        is_trusted = self.is_trusted(lead) or (
            lead.relation is Relation.PATH_SERIES and (record.run or not record.wasted)
        )
        shortest = _SERIES_CHECKED_EVERY if lead.relation is Relation.PATH_SERIES else _CHECKED_EVERY
        interval = min(max(shortest, record.run**2 // 4), _MOST_UNCHECKED) if is_trusted else 1
        record.unchecked = (record.unchecked + 1) % interval
        self.keep(record, store=False)
        return not record.unchecked

    def judge_next(self, lead: Lead) -> None:
        """This try said nothing of its family, so the next one is not passed over."""
        self.of(lead.parts[0].family).unchecked = -1

    def needs_whole_site(self, lead: Lead, url: str) -> bool:
        """Reading a site's pages is dear, so a plain address is compared only with those that have been read."""
        records = list(map(self._record_for, lead.parts))
        if "?" not in url:
            return lead.relation is Relation.REVISION and any(record.wasted for record in records)
        return any(record.tries for record in records) and not self.is_trusted(lead)

    def add(self, lead: Lead, url: str, gain: Gain, promise: int = 0) -> Yield | None:
        """Count a try. Returns the family that gets the blame, if it was wasted."""
        free = [part for part in lead.parts if self._has_free_try(part)]
        blamed = [] if gain in _PAYING else self._blamed(lead)
        for part in lead.parts:
            record, value = self.of(part.family), part.of_value and self.of(part.of_value)
            record.tried_values += bool(value and value.id not in self.records)
            if part in blamed:
                for one in filter(None, (record, value)):
                    one.lose(_cost(lead, part, gain), url, is_junk=_is_junk(lead, gain), promise=promise)
                    one.is_held = one.is_held or (self._may_hold and one.balance <= -PATIENCE and not one.released)
                    self.keep(one)
                self.has_debts = True
            elif self._earns(part, gain, free):
                for one in filter(None, (record, value)):
                    one.gain(url, is_new=gain is Gain.NEW)
                    self.keep(one, store=one is record or one.tries > 1)
            elif value:
                self.keep(value, store=False)  # It has had its free try.
        return self.of(blamed[0].family) if blamed else None

    def _earns(self, part: Part, gain: Gain, free: list[Part]) -> bool:
        """A part that only came along with the one that was tried gets no credit."""
        if free and part not in free and self.of(part.family).is_held:
            return False
        return gain is Gain.NEW or (gain is Gain.DISTINCT and part.is_own)

    def _blamed(self, lead: Lead) -> list[Part]:
        """Those that have never paid, the link's own before those that it inherits. Else the one that pays least."""
        barren = [part for part in lead.parts if not self._record_for(part).paid]
        return [part for part in barren if part.is_own] or barren or [min(lead.parts, key=self._share)]

    def _share(self, part: Part) -> tuple[bool, float]:
        record = self._record_for(part)
        return record.is_proven, record.paid / record.tries
