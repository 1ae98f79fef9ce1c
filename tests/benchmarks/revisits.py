"""The policy of a watch on a simulated clock, beside uniform revisits: python -m tests.benchmarks.revisits"""

import heapq
import random
from bisect import bisect_right
from statistics import mean

from pickytui.rules.schedule import Seen, are_hints, hinted, next_visit

EVERY, DAYS, WARM_UP, PAGES, SECTIONS, SEEDS = 3.0, 120, 15, 1000, 5, 3  # Times are in days.
HOME, SITEMAP, FIRST_PAGE = 0, SECTIONS + 1, SECTIONS + 2
#: What a site has: a sitemap's dates that are true, false or absent, and so many new pages a day.
SITES = {
    "A sitemap with dates": ("true", 2),
    "A sitemap whose dates are always new": ("false", 2),
    "New pages on its home page and sections": (None, 2),
    "No hints": (None, 0),
}


def moments(chance, rate, now):
    while rate and (now := now + chance.expovariate(rate)) < DAYS:
        yield now


class Site:
    """Pages change at random, every 0.1 to 1,000 days. A new one changes its section and the home page."""

    def __init__(self, seed, dates, new_a_day):
        chance, self.dates = random.Random(seed), dates
        self.born = [0.0] * (FIRST_PAGE + PAGES) + list(moments(chance, new_a_day, 0))
        self.changes = [list(moments(chance, 10 ** chance.uniform(-3, 1), born)) for born in self.born]
        self.listed = {HOME: range(FIRST_PAGE + PAGES, len(self.born))}
        self.listed |= {1 + number: self.listed[HOME][number::SECTIONS] for number in range(SECTIONS)}
        for hub, pages in self.listed.items():
            self.changes[hub] = [self.born[page] for page in pages]
        self.listed[SITEMAP] = self.listed[HOME]
        self.first = [page for page in range(FIRST_PAGE + PAGES) if page != SITEMAP or dates]

    def version(self, page, now):
        return bisect_right(self.changes[page], now)

    def new_on(self, page, now, known):
        return [one for one in self.listed.get(page, ()) if self.born[one] <= now and one not in known]


def watched(site):
    """Each page's visits."""
    visits, plans, dated = {page: [] for page in site.first}, {}, {}
    due = [(0.0, page) for page in site.first]
    while (now := due[0][0]) < DAYS:
        page = heapq.heappop(due)[1]
        if page in plans and plans[page].due != now:
            continue
        news = site.new_on(page, now, visits)
        for one in news:
            visits[one] = []
            heapq.heappush(due, (now, one))
        if page == SITEMAP:
            dates = {one: site.version(one, now) if site.dates == "true" else now for one in plans if one != SITEMAP}
            newer = [one for one, date in dates.items() if date > dated.get(one, date)]
            for one in newer if are_hints(len(newer), len(dates)) else ():
                plans[one] = hinted(plans[one], now)
                news.append(one)
                heapq.heappush(due, (plans[one].due, one))
            dated = dates
        has_changed = bool(visits[page]) and site.version(page, now) > site.version(page, visits[page][-1])
        seen = Seen(page == SITEMAP, page == HOME, bool(news), has_changed)
        plans[page] = next_visit(page, plans.get(page), seen, EVERY, now + 1e-9)
        visits[page].append(now)
        heapq.heappush(due, (plans[page].due, page))
    return visits


def uniform(site, requests):
    """Round and round the known pages, in a fixed order. A new page is fetched at once, as one of the requests."""
    visits, order = {page: [0.0] for page in site.first}, random.Random(0).sample(site.first, len(site.first))
    left, place, new = requests - len(order), 0, []
    for now in (DAYS * number / left for number in range(left)):
        page = new.pop() if new else order[place := (place + 1) % len(order)]
        visits[page].append(now)
        for one in site.new_on(page, now, visits):
            visits[one] = []
            new.append(one)
            order.append(one)
    return visits


def measured(site, visits):
    """The share of fresh pages, and the hours until a change and a new page are seen."""
    fresh, changes, births = [], [], []
    for page in (page for page in range(len(site.born)) if page != SITEMAP):
        times, born = visits.get(page, []), site.born[page]
        for now in (day + 0.37 for day in range(WARM_UP, DAYS) if day >= born):
            seen = bisect_right(times, now)
            fresh.append(bool(seen) and site.version(page, times[seen - 1]) == site.version(page, now))
        waits = [
            times[after] - at
            for at in site.changes[page]
            if at > WARM_UP and (after := bisect_right(times, at)) < len(times)
        ]
        changes += waits
        births += [times[0] - born] if born > WARM_UP and times else []
    return sum(fresh) / len(fresh), 24 * mean(changes), 24 * mean(births or [0])


def main():
    print("| Site | Requests a page a day | Fresh | Hours until a change is seen | Until a new page is |")
    for name, kind in SITES.items():
        rows = []
        for seed in range(SEEDS):
            ours = watched(site := Site(seed, *kind))
            requests = sum(map(len, ours.values()))
            pairs = zip(measured(site, ours), measured(site, uniform(site, requests)), strict=True)
            rows.append([requests / len(ours) / DAYS, *(value for pair in pairs for value in pair)])
        print(
            "| {} | {:.2f} | {:.1%} ({:.1%}) | {:.1f} ({:.1f}) | {:.1f} ({:.1f}) |".format(
                name, *map(mean, zip(*rows, strict=True))
            )
        )


if __name__ == "__main__":
    main()
