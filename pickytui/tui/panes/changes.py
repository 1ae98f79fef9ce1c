"""What has changed, and how fresh each watched host is."""

from dataclasses import replace

from pickytui.model.changes import Change
from pickytui.store import queries
from pickytui.store.queries.changes import Freshness, freshness, history, too_slow
from pickytui.store.queries.listing import Listing
from pickytui.tui.cells import Cell, Column, Tone, count
from pickytui.tui.panes.pane import Pane, Selection, UrlLists
from pickytui.tui.window import ListSource
from pickytui.util.units import show_countdown, show_seconds

_TONES: dict[str, Tone] = {"new": "good", "changed": "warn", "gone": "bad", "error": "bad"}


class ChangesPane(Pane[Change]):
    empty = "No change has been seen. Press m, and choose Watch, or Recrawl to ask once."
    is_long = True

    def heading(self) -> str:
        return "Changes, the newest first"

    def source(self) -> Listing[Change]:
        return history(self.open_crawl.crawl.db).sorted_by("time", descending=True)

    def exported(self) -> UrlLists:
        changed = self.open_crawl.crawl.urls("since:1970-01-02")
        listed = [("the changed pages that are listed", queries.urls_at(changed.db, self.listed_urls()))]
        return listed if self.filter and self.listed_urls() else [("changed pages", changed)]

    def select(self, row: Change) -> Selection:
        return replace(Selection.of_url(row.url), is_change=True)

    def columns(self) -> list[Column[Change]]:
        def ago(change: Change) -> Cell:
            return show_seconds(max(round(self.open_crawl.now - change.at), 1)), "dim"

        def now_says(change: Change) -> Cell:
            return next((edit.added for edit in change.edits if edit.added), ""), "dim"

        return [
            Column("AGO", ago, 5, 0, "time", right=True),
            Column("CHANGE", lambda one: (one.change, "dim" if one.is_minor else _TONES[one.change]), 7, 0, "change"),
            Column("URL", lambda change: self.open_crawl.short(change.url), 12, 3, "url", keep_end=True),
            Column("FIELDS", lambda change: " ".join(change.fields), 10, 1),
            Column("NOW SAYS", now_says, 12, 3, needs=100),
        ]


class FreshnessPane(Pane[Freshness]):
    empty = "No host is watched."

    def heading(self) -> str:
        settings = self.open_crawl.status.settings
        return f"Watched every {show_seconds(settings.every)}" if settings.watch else "Freshness"

    def source(self) -> ListSource[Freshness]:
        return ListSource(lambda: freshness(self.open_crawl.crawl.db, self.open_crawl.status.settings))

    def select(self, row: Freshness) -> Selection:
        return Selection(host=row.host)

    def _next(self, host: Freshness) -> Cell:
        if not (self.open_crawl.status.settings.watch and self.open_crawl.status.state == "running"):
            return "not watching", "dim"
        left = (host.due or 0) - self.open_crawl.now
        return f"in {show_countdown(left)}" if left > 0 else "due"

    def _round(self, host: Freshness) -> Cell:
        is_slow = too_slow(host, self.open_crawl.status.settings)
        return show_seconds(host.round_takes) + (", too slow" if is_slow else ""), "warn" if is_slow else "dim"

    def columns(self) -> list[Column[Freshness]]:
        return [
            Column("HOST", lambda host: host.host, 12, 2, "host"),
            Column("URLS", lambda host: count(host.pages), 6, 0, "pages", right=True),
            Column(
                "FRESH",
                lambda host: (f"{100 * host.fresh // host.pages}%", "good" if host.fresh == host.pages else "warn"),
                6,
                right=True,
            ),
            Column("NEXT VISIT", self._next, 12),
            Column("A ROUND TAKES", self._round, 14, 1),
        ]
