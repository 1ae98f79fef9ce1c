"""Noticing a family of URLs that keeps producing itself while its pages bring no new words."""

from dataclasses import dataclass, field

from cachetools import LRUCache

from pickytui.model.values import Job, UrlFlag
from pickytui.rules.families import Family, family_of, growing_family, is_combination

#: A family is held after this many of its own pages in a row brought nothing new.
MOST_REPEATS = 100

_REMEMBERED = 300_000  # Fingerprints, over all families.
_PER_FAMILY = 50_000
_OVERHEAD = 10
_LEADS_ON = 3


@dataclass(slots=True)
class _Record:
    repeats: int = 0  # Pages in a row that said nothing new.
    seen: set[int] = field(default_factory=set)


class TrapDetector:
    def __init__(self) -> None:
        self._records = LRUCache[int, _Record](_REMEMBERED, lambda record: len(record.seen) + _OVERHEAD)

    def is_novel(self, job: Job, fingerprints: frozenset[int]) -> bool:
        """Whether the page says something that its family has not. That also clears the page it came from."""
        novel = True
        if job.family is not None:
            record = self._records.pop(job.family, None) or _Record()
            novel = not fingerprints <= record.seen
            if len(record.seen) > _PER_FAMILY:
                record.seen.clear()
            record.seen |= fingerprints
            self._records[job.family] = record  # Put back, so that the cache weighs it again.
        for family in (job.family, job.parent_family) if novel else ():
            if family is not None and family in self._records:
                self._records[family].repeats = 0
        return novel

    def note_repeat(self, job: Job, queued: list[str]) -> Family | None:
        """Count a page that said nothing new and queued these URLs. Returns its family once that is a trap."""
        if job.family is None or job.flags & UrlFlag.VOUCHED:
            return None
        record = self._records.setdefault(job.family, _Record())
        record.repeats = 0 if _leads_on(job, queued) else record.repeats + 1
        if record.repeats < MOST_REPEATS:
            return None
        growing = growing_family(job.url)
        return growing if growing.key == job.family else family_of(job.url)


def _leads_on(job: Job, queued: list[str]) -> bool:
    """Whether this is a page of a list: it may say nothing itself, but it brings URLs of another kind."""
    if len(queued) < _LEADS_ON or is_combination(job.url, job.family):
        return False
    others = [url for url in queued if (family := family_of(url)) is None or family.key != job.family]
    return sum(not is_combination(url, None) for url in others) >= _LEADS_ON
