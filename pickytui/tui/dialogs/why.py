"""Why: for the selected URL or host, or for any URL that is typed."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from pickytui.errors import PickyError
from pickytui.results.status.activity import activity_of
from pickytui.results.why import explain
from pickytui.store import queries
from pickytui.tui.cells import line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.units import show_seconds

Sections = list[tuple[str, list[str]]]


class WhyDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+f", "app.search", priority=True),
        Binding("down", "scroll(1)"),
        Binding("up", "scroll(-1)"),
        Binding("pagedown", "scroll(10)"),
        Binding("pageup", "scroll(-10)"),
    ]
    heading = "Why"
    hint = "type any URL, then enter · ↑↓ scroll · esc close"

    def __init__(self, open_crawl: OpenCrawl, url: str | None = None, host: str | None = None) -> None:
        super().__init__(open_crawl)
        self._url, self._host = url, host
        self._answer = VerticalScroll(id="answer", can_focus=False)

    def body(self) -> Iterable[Widget]:
        return Input(placeholder="another URL" if self._url or self._host else "a URL", compact=True), self._answer

    def on_mount(self) -> None:
        if self._url or self._host:
            self.run_worker(self._ask(self._url))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.run_worker(self._ask(event.value.strip()), exclusive=True)

    def action_scroll(self, rows: int) -> None:
        self._answer.scroll_relative(y=rows, animate=False)

    def _sections(self, url: str | None) -> Sections:
        crawl, now = self.open_crawl.crawl, self.open_crawl.crawl.db.now()
        if url:
            explanation = explain(crawl, url)
            return [("URL", [explanation.url]), *explanation.sections()]
        host = queries.host(crawl.db, self._host or "")
        activity = activity_of(host, crawl.status(), now)
        delay = f"{show_seconds(activity.delay.seconds)} ({activity.delay.source})"
        return [("Host", [host.name]), ("Verdict", [f"{activity.state}: {activity.sentence(now)}"]), ("Delay", [delay])]

    async def _ask(self, url: str | None) -> None:
        try:
            sections = await self.open_crawl.read(lambda: self._sections(url))
        except PickyError as error:
            self.complain(str(error))
            return
        self.complain(None)
        await self._answer.remove_children()
        await self._answer.mount_all(
            Horizontal(
                Label(label),
                Static(lines(line((text[:2000], "strong" if label in ("Verdict", "Rule") else "")) for text in texts)),
                classes="section",
            )
            for label, texts in sections
        )
