"""Excluding URLs like the selected one, with a count of what would go."""

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.config.globs import glob_warning
from pickytui.errors import PickyError
from pickytui.store import queries
from pickytui.tui.cells import fit, line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.text import plural


class ExcludeDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "propose(1)"), Binding("up", "propose(-1)")]
    heading = "Exclude URLs that match"
    hint = "↑↓ other patterns · enter exclude · esc cancel"

    def __init__(self, open_crawl: OpenCrawl, patterns: list[str], evidence: str = "") -> None:
        super().__init__(open_crawl)
        self._evidence = evidence
        self._patterns, self._chosen = patterns, 0
        self._input = Input(patterns[0], "a regular expression", select_on_focus=False, compact=True)
        self._preview = Static(id="preview")
        self._counting = False

    def body(self) -> Iterable[Widget]:
        evidence = [Static(line(self._evidence))] if self._evidence else []
        return *evidence, self._input, self._preview

    def action_propose(self, step: int) -> None:
        self._chosen = (self._chosen + step) % len(self._patterns)
        self._input.value = self._patterns[self._chosen]
        self._input.action_end()

    def on_input_changed(self) -> None:
        self._preview.update(line(("Counting…", "dim")))
        if not self._counting:
            self._counting = True
            self.run_worker(self._count())

    async def _count(self) -> None:
        """One count at a time; the last one is for what the field holds now."""
        pattern = None
        while pattern != self._input.value:
            pattern = self._input.value
            try:
                count, examples = await self.open_crawl.run_long(
                    partial(queries.would_exclude, self.open_crawl.crawl.db, pattern)
                )
            except PickyError as error:
                self._preview.update("")
                self.complain(str(error))
                continue
            self.complain(glob_warning(pattern))
            total = f" of {plural(self.open_crawl.status.queued, 'queued URL')}; u brings them back."
            width = max(self._preview.size.width - 2, 20)
            shown = [line(("  " + fit(url, width, keep_end=True), "dim")) for url in examples]
            self._preview.update(lines([line("Would remove ", (f"{count:,}", "strong"), total), *shown]))
        self._counting = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value:
            self.apply(lambda: self.open_crawl.crawl.exclude(event.value))
