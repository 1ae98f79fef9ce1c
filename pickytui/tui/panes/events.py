"""The event log, and the part of it that is robots decisions."""

from pickytui.model.urls import WEB, origin_host
from pickytui.model.values import Event
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.tui.cells import Cell, Column, Tone
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_clock

_TONES: dict[str, Tone] = {
    **dict.fromkeys(("error", "held", "incident", "disallowed"), "bad"),
    **dict.fromkeys(("trap", "proxy", "scope", "worker"), "warn"),
    **dict.fromkeys(("command", "status", "done", "robots"), "accent"),
    **dict.fromkeys(("saved", "allowed"), "good"),
}
_SIGNS = {"allowed": "✓", "disallowed": "✗", "robots": "≡"}


class LogPane(Pane[Event]):
    hints = "/ filter, f freeze, enter open, w why, y copy"
    empty = "Everything that the engine does, and every command, appears here."

    def heading(self) -> str:
        return "Event log"

    def source(self) -> Listing[Event]:
        return queries.events(self.open_crawl.crawl.db).sorted_by("time", descending=True)

    def select(self, row: Event) -> Selection:
        if row.subject.startswith(WEB) and row.subject.count("/") == 2:
            return Selection(host=origin_host(row.subject) if row.kind != "proxy" else None, text=row.subject)
        return (
            Selection.of_url(row.subject)
            if ":" in row.subject and row.kind != "worker"
            else Selection(text=row.message)
        )

    def columns(self) -> list[Column[Event]]:
        return [
            Column("TIME", lambda event: (show_clock(event.at), "dim"), 8, 0, "time"),
            Column("EVENT", lambda event: (event.kind, _TONES.get(event.kind, "dim")), 10, 0, "kind"),
            Column("ABOUT", lambda event: self.open_crawl.short(event.subject), 10, 2, "subject", keep_end=True),
            Column("WHAT", lambda event: event.message, 10, 3, "message"),
        ]


class RobotsPane(LogPane):
    hints = "p pause, w why, enter open, / filter, f freeze, z zoom, a add, e export, y copy"
    empty = "Each robots.txt, and each URL that it allows or refuses, appears here with the deciding line."

    def heading(self) -> str:
        return "Robots: IGNORED by --ignore-robots" if self.open_crawl.status.settings.ignore_robots else "Robots"

    def source(self) -> Listing[Event]:
        return queries.events(self.open_crawl.crawl.db, *_SIGNS).sorted_by("time", descending=True)

    def columns(self) -> list[Column[Event]]:
        return [
            Column("", lambda event: (_SIGNS[event.kind], _TONES[event.kind]), 1, 0, "kind"),
            Column("TIME", lambda event: (show_clock(event.at), "dim"), 8, 0, "time", needs=100),
            Column("URL", lambda event: self.open_crawl.short(event.subject), 10, 1, "subject", keep_end=True),
            Column("DECIDED BY", _decision, 10, 1, "message"),
        ]


def _decision(event: Event) -> Cell:
    return event.message, "dim" if event.kind == "allowed" and not event.data else ""
