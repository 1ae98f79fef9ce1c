"""The rows of the view Problems and of the summary: what came of the crawl, each with its way on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pickytui.config.presets import job_of
from pickytui.model.reasons import Reason
from pickytui.results.audit.stored import Audit, Fix
from pickytui.results.export.formats import FORMATS
from pickytui.results.status.activity import TROUBLES, Condition
from pickytui.results.status.alerts import advice_words
from pickytui.results.status.coverage import Gap, gaps
from pickytui.results.status.summary import doubtful_kinds, last_new_page
from pickytui.store import queries
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Selection
from pickytui.tui.panes.traps import selection_of
from pickytui.tui.strip import standing_way
from pickytui.tui.ways import ADVICE, EXCLUDE, Way, way_by, way_from
from pickytui.util.text import plural

_TO_PROBLEMS = Way("See the problems", "app.go_to('problems')")
_SEEDS_LOOKED_AT = 200  # Only a seed can fail without a link to it.
_LISTED = 8  # Of families, and of kinds of doubtful links.


class Problem(NamedTuple):
    id: str
    severity: str  # As the audit has them, or "done" for what went well.
    kind: str
    what: str
    selection: Selection
    advice: str = ""
    opens: str = "List them"  # What Enter does, if there is no way on.
    check: str = ""


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + "." * bool(words)


def _of_hosts(open_crawl: OpenCrawl) -> Iterator[Problem]:
    for hosts in open_crawl.troubled:
        way = (
            way_from(hosts.state, open_crawl.status)
            if hosts.state not in (Condition.REFUSED, Condition.FAILED)
            else None
        )
        chosen = Selection(host=hosts.first, way=way) if hosts.hosts == 1 else Selection(hosts=hosts.state, way=way)
        severity, opens = (
            "error" if hosts.state in TROUBLES else "warning",
            "List them" if chosen.hosts else "See the host",
        )
        yield Problem(hosts.state, severity, "host", str(hosts), chosen, ADVICE[hosts.state], opens)


def _of_gap(open_crawl: OpenCrawl, gap: Gap) -> Problem:
    way = way_by(gap.remedy.step, gap.remedy.setting)
    chosen = Selection(text=gap.what, urls=open_crawl.crawl.urls(gap.where), way=way)
    advice = f"On the command line: {gap.remedy.words}." if way else _sentence(gap.remedy.words)
    return Problem(f"{gap.where} {gap.remedy.step}", "warning", "not read", gap.what, chosen, advice)


def _of_traps(open_crawl: OpenCrawl) -> Iterator[Problem]:
    holding = [one for one in queries.traps(open_crawl.crawl.db).first(_LISTED + 1) if one.urls and not one.released]
    for trap in holding[:_LISTED]:
        advice = f"Its pages kept bringing nothing new: {trap.yield_words}. One of them is {trap.example}"
        what = f"{plural(trap.urls, 'URL')} held like {trap.pattern}"
        yield Problem(f"trap {trap.id}", "notice", "trap", what, selection_of(open_crawl, trap), advice)
    if rest := holding[_LISTED:] and open_crawl.status.held_urls - sum(trap.urls for trap in holding[:_LISTED]):
        chosen = Selection(way=Way("See all traps", "app.go_to('traps')"))
        yield Problem("traps", "notice", "trap", f"{plural(rest, 'URL')} held in other families", chosen)


def _of_doubts(open_crawl: OpenCrawl) -> Iterator[Problem]:
    doubted = open_crawl.crawl.urls(f"reason:{Reason.DOUBTFUL}")
    for kind, count, url in doubtful_kinds(open_crawl.crawl, _LISTED):
        what = f"{plural(count, 'link')} like {kind} left alone in doubt"
        chosen = replace(
            Selection.of_url(url), text=what, urls=doubted.filtered(f'reason:"{kind}"'), way=way_by("allow")
        )
        advice = f"They may act under your login. Follow them only if they just read, as {url} must."
        yield Problem(f"doubt {kind}", "warning", "not read", what, chosen, advice)


def unread_problems(open_crawl: OpenCrawl) -> Iterator[Problem]:
    """Hosts in trouble, what went unread, and what is held."""
    crawl, status = open_crawl.crawl, open_crawl.status
    yield from _of_hosts(open_crawl)
    if status.settings.locked:
        yield Problem("locked", "error", "login", "the login must be given again", Selection(way=way_by("log in")))
    if advice := open_crawl.advice:
        about = (
            f"{advice.pattern} matches them, and {advice.share:.0%} of the queue. You are shown first what would go."
        )
        yield Problem("advice", "warning", "queue", advice_words(advice), Selection(way=EXCLUDE), about)
    on_held_hosts = sum(hosts.queued for hosts in open_crawl.troubled)
    for gap in gaps(crawl, status):
        is_said = gap.where == "visit:queued" and (status.alive or on_held_hosts >= status.queued)
        if not (is_said or gap.remedy.step in ("release", "allow")):
            yield _of_gap(open_crawl, gap)
    yield from _of_doubts(open_crawl)
    yield from _of_traps(open_crawl)


def fix_problems(open_crawl: OpenCrawl, audit: Audit) -> Iterator[Problem]:
    """The audit's fixes, and then what it could not check."""
    for fix in audit.fixes():
        yield _of_fix(open_crawl, audit, fix)
    for gap in audit.gaps if audit.pages else ():
        chosen = Selection(text=gap.what, way=Way("Change settings", "steer('settings')") if gap.remedy.words else None)
        yield Problem(gap.what, "notice", "not checked", gap.what, chosen, _sentence(gap.remedy.words), "")


def _of_fix(open_crawl: OpenCrawl, audit: Audit, fix: Fix) -> Problem:
    subject = open_crawl.short(fix.subject) if fix.subject else ""
    example = f"{'on' if fix.pages == 1 else 'as on'} {open_crawl.short(fix.example)}"
    what = f"{subject}: {fix.detail}" if subject else f"{fix.detail}, {example}"
    chosen = replace(Selection.of_url(fix.example), text=fix.subject, fix=(audit, fix))
    opens = f"Mend {'the template' if fix.in_template else plural(fix.pages, 'page')}"
    return Problem(f"fix {fix.id}", fix.severity, fix.check, what, chosen, f"{fix.why} {fix.advice}", opens, fix.check)


def outcome_rows(open_crawl: OpenCrawl) -> Iterator[Problem]:
    """How the crawl stands, its counts, and what to do next."""
    crawl, status, state = open_crawl.crawl, open_crawl.status, open_crawl.standing.state

    def row(severity: str, what: str, where: str, way: Way | None = None) -> Problem:
        return Problem(f"{severity} {where}", severity, "", what, Selection(text=what, urls=crawl.urls(where), way=way))

    if way := standing_way(open_crawl):
        severity = "error" if state in TROUBLES else "warning"
        yield Problem(
            "standing",
            severity,
            "",
            f"The crawl {'has' if state is Condition.FAILED else 'is'} {state}",
            Selection(way=way),
        )
    if status.fetched:
        export = Way(f"Export them{FORMATS[job_of(status.settings.stored()).export].manner}", "export")
        yield row("done", f"{plural(status.fetched, 'URL')} fetched", "state:fetched", export)
    else:
        yield Problem("none", "error", "", "No page was fetched", Selection(), opens="")
    if status.failed:
        broken = Way("See the links to them", "app.go_to('report broken')")
        is_linked = any(one.inlinks for one in crawl.urls("state:failed").first(_SEEDS_LOOKED_AT))
        yield row("error", f"{plural(status.failed, 'URL')} failed", "state:failed", broken if is_linked else None)
    if status.fetched and status.settings.check_assets:
        yield Problem("fixes", "notice", "", "What there is to fix", Selection(way=_TO_PROBLEMS))
    if status.skipped:
        yield row("notice", f"{plural(status.skipped, 'URL')} skipped, each with its reason", "state:skipped")
    if words := last_new_page(status):
        yield row("notice", _sentence(words)[:-1], "state:fetched")
    if state is Condition.FINISHED:
        is_whole = not (gaps(crawl, status) or open_crawl.troubled)
        what = "All that is in scope was read" if is_whole else "Not all was read; the problems say what"
        way = Way("Recrawl for changes", "steer('recrawl')") if is_whole else _TO_PROBLEMS
        yield Problem("end", "done" if is_whole else "warning", "", what, Selection(way=way))
