"""What a headless crawl says while it runs."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from pickytui.cli.terminal import Printer
from pickytui.errors import LostError, StoreError
from pickytui.model.urls import WEB
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural, printable
from pickytui.util.units import progress_bar, show_seconds

_LOGGED = ("error", "held", "host", "scope", "trap", "proxy", "command", "worker", "login", "watch", "incident")
_RATE_MARKS = 20
_REPORT_EVERY = 0.3
_REPORT_WHILE_RESTING = 2
_LAST_REPORT_TAKES = 1


def page_lines(url: str, links: Iterable[str]) -> str:
    return "\n  ".join([url, *[link for link in links if link.startswith(WEB)]]) + "\n"


class Reporter:
    """`with_pages` is for when the pages are fetched in other processes, and have to be read back."""

    def __init__(self, crawl: Crawl, printer: Printer, *, with_pages: bool = False, with_news: bool = True) -> None:
        self._with_news, self._is_resting = with_news, False
        self._crawl, self._printer, self._with_pages = crawl, printer, with_pages
        self._seen = next((key for key, _ in queries.events(crawl.db).before(None, 1)), None)
        self._page_id = next((row.page_id or 0 for row in queries.pages_after(crawl.db, None)), 0)
        self._marks = deque([(time.monotonic(), crawl.status().done)], _RATE_MARKS)

    def report(self) -> None:
        with suppress(LostError):  # Whoever runs the engine says so.
            if self._with_news:
                self._log_news()
            self._print_pages()
            self._show_progress()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Report from a thread, so that reading the store never holds up the engine's loop."""
        done = threading.Event()

        def watch() -> None:
            with suppress(StoreError), self._crawl:  # The engine meets the same trouble, and says so.
                while not done.wait(_REPORT_WHILE_RESTING if self._is_resting else _REPORT_EVERY):
                    self.report()

        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join(_LAST_REPORT_TAKES)

    def _log_news(self) -> None:
        for newest, _ in queries.events(self._crawl.db).before(None, 1):
            for key, event in queries.events(self._crawl.db, *_LOGGED).after(self._seen, 1000):
                self._printer.log(printable(": ".join(filter(None, (event.kind, event.subject, event.message))), 600))
                newest = max(newest, key)
            self._seen = newest

    def _print_pages(self) -> None:
        while (
            self._with_pages
            and self._printer.is_ready()
            and (rows := queries.pages_after(self._crawl.db, self._page_id))
        ):
            links, self._page_id = queries.links_from(self._crawl.db, rows), rows[-1].page_id or 0
            self._printer.out(
                "".join(page_lines(r.url, links.get(r.page_id, ())) for r in rows if r.state == "fetched")
            )

    def _show_progress(self) -> None:
        status, marks = self._crawl.status(), self._marks
        self._is_resting = status.settings.watch and not status.queued
        if self._is_resting:
            words = f"watching {plural(status.done, 'URL')}, every {show_seconds(status.settings.every)}"
            self._printer.progress(words + (", paused" if status.paused else ""))
            return
        marks.append((time.monotonic(), status.done))
        rate = max(status.done - marks[0][1], 0) / (marks[-1][0] - marks[0][0])
        self._printer.progress(
            f"{progress_bar(status.done, status.done + status.remaining)} {status.fetched:,} fetched  "
            f"{status.queued:,} queued  {status.failed:,} failed  {'paused' if status.paused else f'{rate:.1f}/s'}"
        )
