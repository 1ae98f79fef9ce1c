"""The event log."""

from pickytui.model.urls import WEB, origin_host
from pickytui.model.values import Event
from pickytui.store import queries
from pickytui.store.queries.listing import Listing
from pickytui.tui.cells import Column, Tone
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.util.units import show_clock

_TONES: dict[str, Tone] = {
    **dict.fromkeys(("error", "held", "incident", "disallowed"), "bad"),
    **dict.fromkeys(("trap", "proxy", "scope", "worker"), "warn"),
    **dict.fromkeys(("command", "status", "done", "robots"), "accent"),
    **dict.fromkeys(("saved", "allowed"), "good"),
}


class LogPane(Pane[Event]):
    hints = "/ filter, enter open, w why"
    is_long = True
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
