"""The lines above and below every screen: the crawl's state and totals, the views, and the keys."""

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from pickytui.results.status.activity import TROUBLES, Condition
from pickytui.tui.cells import Cell, fit, line, lines
from pickytui.tui.keys import KEYED
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.views import VIEWS, tabs_of, view_of
from pickytui.util.units import show_bytes, show_seconds, sparkline

_RATE_SECONDS = 5
_ROOMY = 110
_BY_KEY = {action.shown: action for action in KEYED}
_BADGES: dict[str, str] = {
    **dict.fromkeys((Condition.RUNNING, Condition.WATCHING), "$success"),
    **dict.fromkeys((Condition.WAITING, Condition.PAUSED, Condition.AT_LIMIT), "$warning"),
    **dict.fromkeys(TROUBLES, "$error"),
    Condition.FINISHED: "$primary",
}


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


def badge(text: str, colour: str) -> Content:
    return Content.styled(f" {text} ", f"bold auto on {colour}")


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"action": action}))  # Not "@click", which would restyle it as a link.


def tab(key: str, name: str, action: str, current: bool) -> Content:
    content = Content.styled(f"[{key}{name}]", "bold $text-accent") if current else line((key, "accent"), (name, "dim"))
    return clickable(content, action)


def _spread(left: Content, right: Content, width: int) -> Content:
    return left + " " * max(width - left.cell_length - right.cell_length, 1) + right


def _state_badge(open_crawl: OpenCrawl) -> Content:
    if open_crawl.starting:
        return badge("STARTING", "$panel")
    state = Condition.FAILED if open_crawl.engine_error else open_crawl.standing.state
    return badge(state.upper(), "$error" if open_crawl.status.died else _BADGES.get(state, "$panel"))


class TopBar(StableText):
    def tick(self, open_crawl: OpenCrawl, tab_name: str, *, with_tabs: bool) -> None:
        width = self.size.width or self.app.size.width - 2
        rows = [self._totals(open_crawl, width), *self._views(open_crawl, tab_name, width, with_tabs)]
        if self.size.height != len(rows):
            self.styles.height = len(rows)
        self.show(lines(rows))

    def _totals(self, open_crawl: OpenCrawl, width: int) -> Content:
        status = open_crawl.status
        counts: list[Cell] = [
            *((f"{status.fetched:,}", "strong"), (" done  ", "dim"), (f"{status.queued:,}", "strong")),
            *((" queued  ", "dim"), (f"{status.failed:,}", "bad" if status.failed else "strong")),
            (" error" if status.failed == 1 else " errors", "dim"),
        ]
        if width >= _ROOMY:
            counts += ["  ", (f"{status.skipped:,}", "strong"), (" skipped  ", "dim"), show_bytes(status.bytes)]
        if left := open_crawl.seconds_left:
            counts.append((f"  ETA {show_seconds(max(round(left), 1)):<3}", "dim"))
        badges = _state_badge(open_crawl)
        if open_crawl.frozen:
            badges += " " + badge("FROZEN", "$accent")
        name = "demo" if open_crawl.temporary else status.name
        room = width - line(*counts).cell_length - badges.cell_length - 3
        brand = "pickytui " if room >= len(name) + 9 and width >= _ROOMY else ""
        title = line((brand, "accent"), (fit(name, max(min(room, len(name)), 0)), "strong"), " ")
        return _spread(title + badges, line(*counts), width)

    def _views(self, open_crawl: OpenCrawl, tab_name: str, width: int, with_tabs: bool) -> list[Content]:
        """The view's own tabs stand beside the views, or below them where they do not fit."""
        view = view_of(tab_name)
        views = Content(" ").join(tab(f"{one.key} ", one.name, one.action, one.slug == view) for one in VIEWS)
        names = tabs_of(view, has_workers=open_crawl.has_workers) if with_tabs else {}
        tabs = [tab("", title, f"app.go_to('{name}')", name == tab_name) for name, title in names.items()]
        rows = [views]
        if tabs and views.cell_length + sum(one.cell_length + 1 for one in tabs) + 3 <= width:
            rows = [views + line((" │ ", "dim")) + Content(" ").join(tabs)]
        elif tabs:
            is_far = tab_name in list(names)[-3:] and sum(one.cell_length + 1 for one in tabs) > width
            rows.append(Content(" ").join(tabs[3:] if is_far else tabs))
        rate = open_crawl.rate(_RATE_SECONDS)
        speed = f"{rate:,.{1 if rate < 100 else 0}f}/s "
        room = min(width - rows[0].cell_length - len(speed) - 3, width // 5)
        if open_crawl.status.alive and room >= 0:
            spark = sparkline(list(open_crawl.rates[-room:])) if room > 2 else ""
            rows[0] = _spread(rows[0], line((speed, "strong"), (spark, "good")), width)
        return rows


def _hint(key: str, label: str) -> Content:
    return line((key, "accent"), (f" {label}", "dim"))


def key_hints(hints: str) -> Content:
    return Content("  ").join(_hint(*hint.split(" ", 1)) for hint in hints.split(", "))


class KeyBar(StableText):
    """As many hints as fit, in the order given. The menu, help and quit always do."""

    def offer(self, open_crawl: OpenCrawl, hints: list[str], width: int) -> None:
        shown = []
        for key, label in (hint.split(" ", 1) for hint in [*hints, "m menu", "? help", "q quit"]):
            if (action := _BY_KEY.get(key)) is None:
                shown.append(_hint(key, label))
            elif key := open_crawl.preferences.key_for(action):
                shown.append(clickable(_hint(key, label), action.action))
        while len(shown) > 3 and sum(hint.cell_length + 2 for hint in shown) - 2 > width:
            del shown[-4]
        self.show(Content("  ").join(shown))
