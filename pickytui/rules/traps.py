"""Noticing a family of URLs that keeps producing itself while its pages bring no new words."""

from collections import OrderedDict
from dataclasses import dataclass, field

from pickytui.model.values import Job, UrlFlag
from pickytui.rules.families import Family, family_of, growing_family, is_combination

#: A family is held after this many of its own pages in a row brought nothing new.
PATIENCE = 100

_REMEMBERED = 300_000  # Fingerprints, over all families.
_PER_FAMILY = 50_000
_OVERHEAD = 10
_LEADS_ON = 3


@dataclass(slots=True)
class _Record:
    barren: int = 0
    seen: set[int] = field(default_factory=set)


class TrapDetector:
    def __init__(self) -> None:
        self._records: OrderedDict[int, _Record] = OrderedDict()
        self._size = 0

    def _record(self, family: int) -> _Record:
        if family not in self._records:
            self._records[family] = _Record()
            self._size += _OVERHEAD
        self._records.move_to_end(family)
        while self._size > _REMEMBERED:
            self._size -= len(self._records.popitem(last=False)[1].seen) + _OVERHEAD
        return self._records[family]

    def is_fresh(self, job: Job, fingerprints: frozenset[int]) -> bool:
        """Whether the page says something that its family has not. That also clears the page it came from."""
        fresh = True
        if job.family is not None:
            record = self._record(job.family)
            before = len(record.seen)
            fresh = not fingerprints <= record.seen
            record.seen = set(fingerprints) if before > _PER_FAMILY else record.seen
            record.seen |= fingerprints
            self._size += len(record.seen) - before
        for family in (job.family, job.parent_family) if fresh else ():
            if family is not None and family in self._records:
                self._records[family].barren = 0
        return fresh

    def note_barren(self, job: Job, queued: list[str]) -> Family | None:
        """Count a page that said nothing new and queued these URLs. Returns its family once that is a trap."""
        if job.family is None or job.marks & UrlFlag.VOUCHED:
            return None
        record = self._record(job.family)
        record.barren = 0 if _leads_on(job, queued) else record.barren + 1
        if record.barren < PATIENCE:
            return None
        growing = growing_family(job.url)
        return growing if growing.key == job.family else family_of(job.url)


def _leads_on(job: Job, queued: list[str]) -> bool:
    """Whether this is a page of a list: it may say nothing itself, but it brings URLs of another kind."""
    if len(queued) < _LEADS_ON or is_combination(job.url, job.family):
        return False
    others = [url for url in queued if (family_of(url) or (None,))[0] != job.family]
    return sum(not is_combination(url, None) for url in others) >= _LEADS_ON
