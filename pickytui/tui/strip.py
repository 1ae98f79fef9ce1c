"""The strip above the panes: why the crawl does not go on, and what else needs the user."""

from collections.abc import Iterator

from textual.content import Content

from pickytui.model.values import Ending
from pickytui.results.status.activity import TROUBLES, Condition
from pickytui.results.status.alerts import advice_words
from pickytui.results.status.summary import STALLED
from pickytui.tui.bars import StableText, badge, clickable
from pickytui.tui.cells import fit, line, lines
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.ways import EXCLUDE, RESUME, Way, way_by, way_from
from pickytui.util.units import show_countdown

_NEEDS_SHOWN = 3
_LONGEST_CAUSE = 150


def standing_way(open_crawl: OpenCrawl) -> Way | None:
    status, state = open_crawl.status, open_crawl.standing.state
    if open_crawl.starting:
        return None
    if open_crawl.engine_error or status.ending is Ending.ERROR or state is Condition.STOPPED:
        return RESUME
    if state is Condition.FAILED and open_crawl.has_incident:
        return way_by("believe")
    return way_from(state, status) or (RESUME if status.paused else None)


def _standing_words(open_crawl: OpenCrawl) -> str:
    if error := open_crawl.engine_error:
        return f"Failed: {error}"
    words = str(open_crawl.standing) + "; nothing is lost" * open_crawl.status.died
    return words[0].upper() + words[1:]


def pressing_needs(open_crawl: OpenCrawl) -> Iterator[tuple[str, Way | None]]:
    """What needs the user besides how the crawl stands, each with its way on."""
    status, state = open_crawl.status, open_crawl.standing.state
    meets_strangers = status.settings.scope == "all"
    if hosts := [one for one in open_crawl.troubled if one.state is not state and (one.queued or not meets_strangers)]:
        counts = "hosts: " + ", ".join(f"{one.number} {one.state}" for one in hosts)
        yield counts if hosts[1:] else str(hosts[0]), way_from(hosts[0].state, status) if hosts[0].queued else None
    if state is not Condition.LOGGED_OUT:
        yield from ((need.words, way_by(need.step)) for need in open_crawl.needs)
    if open_crawl.advice:
        yield advice_words(open_crawl.advice), EXCLUDE


class Strip(StableText):
    def tick(self, open_crawl: OpenCrawl, tab_name: str) -> None:
        settings, parts = open_crawl.status.settings, []
        if settings.ignore_robots:
            parts.append(badge("ROBOTS.TXT IGNORED", "$error"))
        if settings.insecure:
            parts.append(badge("CERTIFICATES UNCHECKED", "$error"))
        if not open_crawl.starting and (standing := self._standing(open_crawl, tab_name)):
            parts.append(standing)
        needs = [words for words, _ in pressing_needs(open_crawl)] if tab_name == "live" else []
        shown = [*filter(None, [Content(" ").join(parts)]), *map(self._need, needs[:_NEEDS_SHOWN])]
        self.display = bool(shown)
        self.show(lines(shown))

    def _standing(self, open_crawl: OpenCrawl, tab_name: str) -> Content | None:
        status, (state, cause, until) = open_crawl.status, open_crawl.standing
        if status.is_stalled:
            return line((f"{STALLED.capitalize()}.", "warn"))
        if cause or open_crawl.engine_error:
            words, way = _standing_words(open_crawl), standing_way(open_crawl)
            left = (until or 0) - open_crawl.now
            wait = f" Next try in {show_countdown(left)}." if left > 0 and status.alive else ""
            is_bad = state in TROUBLES or status.died or open_crawl.engine_error
            offer = f" Press {'p' if way is RESUME else 'm'} to {way.label.lower()}." if way else ""
            said = fit(words, min(len(words), _LONGEST_CAUSE)).rstrip()
            shown = line((f"{said}.{wait}", "bad" if is_bad else "warn"), (offer, "strong"))
            return clickable(shown, way.action) if way else shown
        if tab_name == "live" and state is Condition.FINISHED:
            return line(("Finished. Press → for the summary.", "good"))
        if tab_name == "live" and status.settings.watch and open_crawl.has_changes:
            return line(("The watch has seen changes. Press 4 to see them.", "good"))
        return None

    def _need(self, words: str) -> Content:
        offer = " Press 3."
        said = fit(words, max(min(len(words), self.app.size.width - len(offer) - 5), 10))
        return clickable(
            line((f"! {said}{'' if said.endswith('…') else '.'}", "warn"), (offer, "strong")), "app.go_to('problems')"
        )
