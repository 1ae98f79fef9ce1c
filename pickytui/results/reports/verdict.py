"""What the HTML report opens with: how the site stands, the fixes that matter most, and what has changed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pickytui.model.checks import CHECKS
from pickytui.results.audit.stored import Fix
from pickytui.results.crawl_diff import Comparison
from pickytui.store.crawl import Crawl
from pickytui.util.progress import Progress
from pickytui.util.text import plural

_FIRST_FIXES = 10
_OF_ONE_CHECK = 3
_PAGES_NAMED = 10


class Verdict(NamedTuple):
    tone: str
    headline: str
    words: str


def verdict_on(fixes: Sequence[Fix], pages: int, *, is_whole: bool) -> Verdict:
    counts = Counter(fix.severity for fix in fixes)
    checked = f"{plural(pages, 'page')} {'was' if pages == 1 else 'were'} checked."
    words = checked + " Part of the site was not seen, so there may be more to fix." * (not is_whole)
    if not pages:
        return Verdict("error", "The site could not be seen", "No page was read, so nothing can be said of it.")
    if errors := counts["error"]:
        return Verdict("error", f"{plural(errors, 'error')} to fix", words)
    if warnings := counts["warning"]:
        return Verdict("warning", f"No errors, and {plural(warnings, 'thing')} to improve", words)
    return Verdict("good", "The site is sound", words) if is_whole else Verdict("warning", "No errors so far", words)


def first_places(fixes: Sequence[Fix]) -> list[int]:
    """The places of those that matter most, among fixes that come worst first.

    Fifty broken links must not hide a site that is noindex, so within a severity every check gets its turn.
    """
    seen, turns = Counter[str](), []
    for place, fix in enumerate(fixes):
        turns.append((fix.order[0], fix.check != "site-noindex", seen[fix.check] // _OF_ONE_CHECK, place))
        seen[fix.check] += 1
    return [place for *_, place in sorted(turns)[:_FIRST_FIXES]]


class Change(NamedTuple):
    since: float | None
    counts: Counter[str]  # Of pages, by their change.
    examples: dict[str, list[str]]
    findings: list[tuple[str, int, int]]  # A check's title, with the numbers that are new and that are gone.


def change_since(earlier: Crawl, crawl: Crawl, progress: Progress) -> Change:
    comparison, examples = Comparison(earlier, crawl, progress), dict[str, list[str]]()
    for row in comparison.differences():
        if len(named := examples.setdefault(row["change"], [])) < _PAGES_NAMED:
            named.append(row["url"])
    gained, lost = comparison.findings_changed()
    findings = [(check.title, gained[name], lost[name]) for name, check in CHECKS.items() if gained[name] or lost[name]]
    seeds = earlier.urls("state:fetched").first(1)
    return Change(seeds[0].fetched_at if seeds else None, comparison.changes, examples, findings)
