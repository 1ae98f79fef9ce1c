"""When a watched page is asked for again.

Every page has evenly spaced visits: chasing the pages that change fastest would leave more of a site stale. The gain
lies in hints. So the pages that tell of others are asked more often, for as long as they do tell of some.
"""

import math
from typing import NamedTuple

MOST_BOOST = 24
_MARGIN = 0.95  # So that a visit that is a little late is still in time.
_GOLDEN = (math.sqrt(5) - 1) / 2  # Its multiples spread evenly, however many there are.
_GROWTH = 3
#: After so many rounds without news, a page's visits are halved.
_PATIENCE_OF_SEEDS, _PATIENCE, _PATIENCE_OF_LISTS = 0.25, 2, 7
_MOST_MISLED = 2
_LONG_LIST = 20
CATCHING_UP = 2  # Times its usual rate, a site may be asked when visits are overdue.
_BURST = 3


class Plan(NamedTuple):
    """What is kept of a watched page."""

    due: float
    boost: float = 1  # Its visits in each round.
    news_at: float = 0  # When it last told of something new, or lost half its visits.
    has_told: bool = False  # It ever has.
    misled: int = 0  # The times in a row that a newer date for it proved false.
    is_hinted: bool = False  # A newer date has brought this visit forward.


class Seen(NamedTuple):
    """What a visit showed."""

    is_list: bool = False  # It is a sitemap or a feed.
    is_seed: bool = False
    has_news: bool = False  # It led to a new URL, or gave a newer date for one.
    has_changed: bool = False


def next_visit(page_id: int, old: Plan | None, seen: Seen, every: float, now: float) -> Plan:
    """The whole policy. `old` is None at the first visit, when all that a page links to is new and proves nothing."""
    if old is None:
        plan = Plan(0, MOST_BOOST if seen.is_list or seen.is_seed else 1, now)
    elif seen.has_news:
        boost = MOST_BOOST if seen.is_list else min(old.boost * _GROWTH, MOST_BOOST) if old.has_told else old.boost
        plan = old._replace(boost=boost, news_at=now, has_told=True)
    else:
        patience = _PATIENCE_OF_LISTS if seen.is_list else _PATIENCE if old.has_told else _PATIENCE_OF_SEEDS
        has_faded = now - old.news_at > patience * every and old.boost > 1
        plan = old._replace(boost=max(old.boost / 2, 1), news_at=now) if has_faded else old
    if seen.has_changed:
        plan = plan._replace(misled=0 if plan.is_hinted else max(plan.misled - 1, 0))
    elif plan.is_hinted:
        plan = plan._replace(misled=plan.misled + 1)
    interval = _MARGIN * every / plan.boost
    wait = (page_id * _GOLDEN * interval - now) % interval
    return plan._replace(due=now + (wait or interval), is_hinted=False)


def are_hints(newer: int, dated: int) -> bool:
    """Where most dates of a long list move at once, they only say when the site was built."""
    return dated < _LONG_LIST or newer <= dated / 2


def hinted(old: Plan, now: float) -> Plan:
    """A sitemap or a feed has a newer date for the page."""
    return old._replace(due=min(old.due, now), is_hinted=True) if old.misled < _MOST_MISLED else old


def allowance(paced_to: float, visits_a_round: float, every: float, now: float, most: int) -> tuple[int, float, float]:
    """How many of a site's visits may start now, the time that each uses up, and from when that counts."""
    gap = every / (CATCHING_UP * max(visits_a_round, 1))
    start = max(paced_to, now - max(gap * _BURST, 0.5))  # The engine looks only a few times a second.
    return max(min(int((now - start) / gap), most), 0), gap, start
