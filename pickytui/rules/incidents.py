"""Telling an event of the site from changes of its pages.

Pages of an origin that give one doubtful answer make an incident. While it stands, their captures stay. It is declared
if it takes in most of the site, and otherwise believed. A declared one is believed only if it lasts.
"""

from dataclasses import dataclass
from enum import StrEnum

from pickytui.config.settings import Settings
from pickytui.rules.doubts import Loss

WITNESSES = 3
_LEAD = 10  # With so many more pages that answer otherwise, the site is well, and nothing need wait.
#: Fewer pages are an event only if no page is well. Sites delete a few pages every day, and seldom forbid any.
_MANY: dict[str, int] = {Loss.MISSING: 5, Loss.REPLACED: 3, Loss.ODD: 2, Loss.FAULT: 2}
_SEVERAL = 3
_ROUNDS, _MOST_ROUNDS, _HOUR, _LONG = 3, 10, 3600, 3 * 86_400


class Stage(StrEnum):
    OPEN = "open"
    ASKED = "asked"  # A few other pages of the site are being asked for, as witnesses.
    DECLARED = "declared"  # The site is in trouble, and the user has been told.
    BELIEVED = "believed"  # Its pages are being asked for again, and the same answer is then taken as true.


class Step(StrEnum):
    ASK = "ask"
    DECLARE = "declare"
    BELIEVE = "believe"


@dataclass(slots=True)
class Incident:
    id: int
    origin_id: int
    signature: int
    words: str
    loss: str
    stage: str
    began_at: float
    round_at: float  # When its latest round began.
    pages: int = 0
    others: int = 0  # Pages that have answered otherwise since it began, or since witnesses were asked.
    pages_before: int = 0  # Its pages when witnesses were asked.
    recovered: int = 0
    rounds: int = 1

    @property
    def is_undecided(self) -> bool:
        return self.stage in (Stage.OPEN, Stage.ASKED)

    @property
    def is_outweighed(self) -> bool:
        return self.others >= self.pages + _LEAD

    @property
    def is_over(self) -> bool:
        return self.recovered >= WITNESSES

    @property
    def needs_second_look(self) -> bool:
        """Short trouble that has since ended looks like any loss, unless that is one or two missing pages.

        There is no third look, or a page that answers otherwise each time would be asked for ever.
        """
        return self.rounds == 1 and (self.pages >= _SEVERAL or self.loss != Loss.MISSING)

    def next_step(self, pages_that_are_well: int, *, is_watch: bool) -> Step:
        """Once the origin has no visit left to make. The count need go no further than `pages`."""
        pages, others, is_many = self.pages, self.others, self.pages >= _MANY[self.loss]
        is_telling = pages > 1 or (pages == 1 and self.loss == Loss.ODD)  # A site's only page may well be rewritten.
        if is_telling and (not pages_that_are_well or (is_many and pages > pages_that_are_well)):
            return Step.DECLARE
        if self.stage == Stage.ASKED:
            is_shared = pages > 1 and pages - self.pages_before > others and (is_many or not others)
            return Step.DECLARE if is_shared else Step.BELIEVE
        # A watch visits a few pages at a time, so a single one may be the first sign.
        may_be_event = is_watch or pages >= _SEVERAL or self.loss == Loss.ODD
        return Step.ASK if pages and pages_that_are_well and others <= pages and may_be_event else Step.BELIEVE

    def note_repeat(self, settings: Settings, recrawl_at: float | None, now: float) -> bool:
        """One of its pages has given the same answer again. Returns whether it has now lasted."""
        if now >= self.round_at + settings.every if settings.watch else (recrawl_at or 0) > self.round_at:
            self.rounds, self.round_at = self.rounds + 1, now
        return self.has_lasted(settings, now)

    def has_lasted(self, settings: Settings, now: float) -> bool:
        return self.rounds >= rounds_to_last(settings) or (self.rounds > 1 and now - self.began_at >= _LONG)


def rounds_to_last(settings: Settings) -> int:
    """A watch with short rounds waits for more of them."""
    return int(max(_ROUNDS, min(_MOST_ROUNDS, _HOUR / settings.every))) if settings.watch else _ROUNDS
