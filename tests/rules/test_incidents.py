import pytest

from pickytui.config.settings import Settings
from pickytui.rules.doubts import Loss
from pickytui.rules.incidents import Incident, Stage, Step


def incident(loss=Loss.MISSING, stage=Stage.OPEN, **counts):
    return Incident(1, 1, 1, "HTTP 404", loss, stage, began_at=0, round_at=0, **counts)


@pytest.mark.parametrize(
    ("standing", "well", "is_watch", "step"),
    [
        (incident(pages=1), 0, False, Step.BELIEVE),
        (incident(Loss.ODD, pages=1), 0, False, Step.DECLARE),
        (incident(pages=2), 0, False, Step.DECLARE),
        (incident(pages=2), 1, False, Step.BELIEVE),
        (incident(pages=4), 1, False, Step.ASK),
        (incident(Loss.ODD, pages=4), 1, False, Step.DECLARE),
        (incident(pages=6), 5, False, Step.DECLARE),
        (incident(pages=6), 6, False, Step.ASK),
        (incident(pages=6, others=7), 6, False, Step.BELIEVE),
        (incident(pages=1), 1, True, Step.ASK),
        (incident(Loss.ODD, pages=1), 1, False, Step.ASK),
        (incident(pages=0), 0, True, Step.BELIEVE),
        (incident(stage=Stage.ASKED, pages=4, pages_before=1), 4, True, Step.DECLARE),
        (incident(stage=Stage.ASKED, pages=3, pages_before=1, others=1), 3, True, Step.BELIEVE),
        (incident(stage=Stage.ASKED, pages=9, pages_before=7, others=1), 9, False, Step.DECLARE),
        (incident(stage=Stage.ASKED, pages=9, pages_before=8, others=2), 9, False, Step.BELIEVE),
    ],
)
def test_the_next_step(standing, well, is_watch, step):
    assert standing.next_step(well, is_watch=is_watch) is step


@pytest.mark.parametrize(
    ("settings", "gap", "visits"),
    [
        (Settings(), 60, 3),
        (Settings(), 7 * 86_400, 2),
        (Settings(watch=True, every=86_400), 86_400, 3),
        (Settings(watch=True, every=86_400), 3600, 49),  # A seed is asked many times a round.
        (Settings(watch=True, every=60), 60, 10),
    ],
)
def test_how_long_an_event_must_last(settings, gap, visits):
    event = incident(stage=Stage.DECLARED, pages=9)
    lasted = [event.note_repeat(settings, number * gap - 1, number * gap) for number in range(1, visits)]
    assert lasted == [False] * (visits - 2) + [True]
