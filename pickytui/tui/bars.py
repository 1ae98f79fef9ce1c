"""The lines above and below every screen: the crawl's state and totals, what needs attention, and the keys."""

import re

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from pickytui.model.values import Ending
from pickytui.results.status.alerts import Need
from pickytui.results.status.summary import STALLED
from pickytui.tui.cells import Cell, fit, line, lines
from pickytui.tui.keys import ACTIONS, SCREENS
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.text import plural, printable
from pickytui.util.units import show_bytes, show_seconds, sparkline

_RATE_SECONDS = 5
_ROOMY = 100
_BY_KEY = {action.shown: action.action for action in ACTIONS}
_REMEDIES = {
    "login": ("l", "log in"),
    "held": ("R", "try now"),
    "incident": ("R", "try again"),
    "javascript": ("J", "run it"),
    "crowding": ("X", "exclude it"),
}
_BADGES = {"running": "$success", "paused": "$warning", "died": "$error", "failed": "$error", "finished": "$primary"}


class StableText(Static):
    """Text that is drawn again only when it differs."""

    _shown: Content | None = None

    def show(self, content: Content) -> None:
        if self._shown is None or not content.is_same(self._shown):
            relayout = self._shown is None or self.styles.height is None or self.styles.height.is_auto
            self._shown = content
            self.update(content, layout=relayout)

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.screen.run_action(action)


def _badge(text: str, colour: str) -> Content:
    return Content.styled(f" {text} ", f"bold auto on {colour}")


def _clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"action": action}))  # Not "@click", which would restyle it as a link.


def tab(key: str, name: str, action: str, current: bool) -> Content:
    content = Content.styled(f"[{key}{name}]", "bold $text-accent") if current else line((key, "accent"), (name, "dim"))
    return _clickable(content, action)


def _spread(left: Content, right: Content, width: int) -> Content:
    return left + " " * max(width - left.cell_length - right.cell_length, 1) + right


def engine_state(open_crawl: OpenCrawl) -> str:
    status = open_crawl.status
    if open_crawl.starting:
        return "starting"
    if status.state == "stopped" and (open_crawl.engine_error or status.ending is Ending.ERROR):
        return "failed"
    return "died" if status.died else status.state


class TopBar(StableText):
    def tick(self, open_crawl: OpenCrawl, screen_name: str) -> None:
        width = self.size.width or self.app.size.width - 2
        self.show(lines([self._totals(open_crawl, width), self._screen_tabs(open_crawl, screen_name, width)]))

    def _totals(self, open_crawl: OpenCrawl, width: int) -> Content:
        status, state = open_crawl.status, engine_state(open_crawl)
        counts: list[Cell] = [
            *((f"{status.fetched:,}", "strong"), (" done  ", "dim"), (f"{status.queued:,}", "strong")),
            *((" queued  ", "dim"), (f"{status.failed:,}", "bad" if status.failed else "strong")),
            (" error" if status.failed == 1 else " errors", "dim"),
        ]
        if width >= 110:
            counts += ["  ", (f"{status.skipped:,}", "strong"), (" skipped  ", "dim"), show_bytes(status.bytes)]
        if width < _ROOMY + 20 and state == "running":  # The tabs fill the line below.
            counts.append((f"  {self._rate(open_crawl):,.1f}/s" if width < _ROOMY - 10 else "", "dim"))
            counts.append((self._eta(open_crawl), "dim"))
        badges = _badge(state.upper(), _BADGES.get(state, "$panel"))
        if open_crawl.frozen:
            badges += " " + _badge("FROZEN", "$accent")
        name = "demo" if open_crawl.temporary else status.name
        room = width - line(*counts).cell_length - badges.cell_length - 3
        brand = "pickytui " if room >= len(name) + 9 else ""
        title = line((brand, "accent"), (fit(name, max(min(room, len(name)), 0)), "strong"), " ")
        return _spread(title + badges, line(*counts), width)

    def _screen_tabs(self, open_crawl: OpenCrawl, screen_name: str, width: int) -> Content:
        gap = Content("  " if width >= 135 else " ")
        screens = [
            one for one in SCREENS if one.name != "Workers" or open_crawl.crawl.db.is_shared or screen_name == "workers"
        ]
        between = " " if width >= _ROOMY + 10 else ""
        tabs = gap.join(
            tab(one.key + between, one.name, one.action, f"'{screen_name}'" in one.action) for one in screens
        )
        rate, eta = self._rate(open_crawl), self._eta(open_crawl).ljust(10) if width >= _ROOMY + 20 else ""
        speed = f"{rate:,.{1 if rate < 100 else 0}f}/s "
        room = min(width - tabs.cell_length - len(speed) - len(eta) - 2, len(open_crawl.rates))
        spark = sparkline(list(open_crawl.rates[-room:])) if room > 2 else ""
        return tabs if room < -1 else _spread(tabs, line((speed, "strong"), (spark, "good"), (eta, "dim")), width)

    def _rate(self, open_crawl: OpenCrawl) -> float:
        return sum(open_crawl.rates[-_RATE_SECONDS:]) / min(max(open_crawl.status.elapsed, 1), _RATE_SECONDS)

    def _eta(self, open_crawl: OpenCrawl) -> str:
        status, rate = open_crawl.status, self._rate(open_crawl)
        left = max(status.remaining / rate if rate else 0, open_crawl.longest_queue)
        return f"  ETA {show_seconds(max(round(left), 1))}" if status.state == "running" and left else ""


class Banner(StableText):
    """The strip: what needs the user now, each with the key that deals with it."""

    def tick(self, open_crawl: OpenCrawl, screen_name: str) -> None:
        status, state, parts = open_crawl.status, engine_state(open_crawl), []
        if status.settings.ignore_robots:
            parts.append(_badge("ROBOTS.TXT IGNORED", "$error"))
        if status.settings.insecure:
            parts.append(_badge("CERTIFICATES UNCHECKED", "$error"))
        if status.is_stalled and not open_crawl.starting:
            parts.append(line((f"{STALLED.capitalize()}.", "warn")))
        if state == "died":
            parts.append(line(("The engine died. Nothing is lost: press p to restart it.", "bad")))
        elif state == "failed":
            parts.append(
                line((f"{printable(open_crawl.engine_error or status.message)}. Press p to try again.", "bad"))
            )
        elif state == "stopped" and status.ending is Ending.LIMIT:
            parts.append(line((f"It {status.message}. Press c to raise the limit.", "warn")))
        elif state == "stopped":
            parts.append(line((f"{status.message.capitalize()}. Press p to resume.", "warn")))
        elif state == "finished" and screen_name == "overview":
            held = f" {plural(status.held_urls, 'URL')} held in traps: press 4." if status.held_urls else ""
            gaps = " Not all was read." if open_crawl.unread and not held else ""
            parts.append(line((f"Finished.{gaps} Press o for the summary.{held}", "good")))
        elif status.settings.watch and open_crawl.has_changes and screen_name == "overview":
            parts.append(line(("The watch has seen changes. Press 0 to see them.", "good")))
        shown = [*filter(None, [Content(" ").join(parts)]), *(self._need(need) for need in open_crawl.needs)]
        self.display = bool(shown)
        self.show(lines(shown))

    def _need(self, need: Need) -> Content:
        key, does = _REMEDIES[need.kind]
        remedy = f" Press {key} to {does}."
        words = fit(need.words, max(min(len(need.words), self.app.size.width - len(remedy) - 5), 10))
        return _clickable(line((f"! {words}.", "warn"), (remedy, "strong")), _BY_KEY[key])


def _hint(hint: str) -> Content:
    key, _, label = hint.partition(" ")
    return line((key, "accent"), (f" {label}", "dim"))


def key_hints(hints: str) -> Content:
    return Content("  ").join(map(_hint, hints.split(", ")))


class KeyBar(StableText):
    """As many hints as fit, in the order given. Help and quit always do."""

    def offer(self, hints: str, width: int) -> None:
        every = [*hints.split(", "), "? help", "q quit"]
        shown = [_clickable(_hint(hint), _BY_KEY.get(re.split("/-| ", hint)[0], "")) for hint in every]
        while len(shown) > 2 and sum(hint.cell_length + 2 for hint in shown) - 2 > width:
            del shown[-3]
        self.show(Content("  ").join(shown))
