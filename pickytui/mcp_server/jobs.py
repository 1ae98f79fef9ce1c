"""The crawls that a model has started. Each has a thread and a temporary file of its own."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pickytui.api.fetch import run_engine
from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.results.status.coverage import unread
from pickytui.results.status.summary import seed_trouble, totals_line
from pickytui.store.crawl import Crawl

_LONGEST = 3600.0
_ENDING_TAKES = 10.0


class CrawlJob:
    def __init__(self, path: Path, plan: Plan, engine_options: Mapping[str, Any]) -> None:
        self.path, self.url, self._trouble = path, plan.seeds[0].url, ""
        with Crawl(path, create=True) as crawl:
            plan.apply(crawl)
        self._thread = threading.Thread(target=self._run, args=[engine_options], daemon=True)
        self._thread.start()

    def _run(self, engine_options: Mapping[str, Any]) -> None:
        try:
            with Crawl(self.path) as crawl:
                self._trouble = seed_trouble(crawl, run_engine(crawl, _LONGEST, **engine_options)) or ""
        except Exception as error:
            self._trouble = str(error) if isinstance(error, PickyError) else f"internal error: {error!r}"

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def standing(self) -> str:
        is_running = self.is_running
        with Crawl(self.path) as crawl:
            status = crawl.status()
            gaps = [] if is_running else [f"not read: {str(gap).partition('; ')[0]}" for gap in unread(crawl, status)]
        head = f"{self.url}: {'running' if is_running else status.message}: {totals_line(status)}"
        return "\n  ".join(filter(None, [head, self._trouble, *gaps]))

    def stop(self) -> None:
        for _ in range(int(_ENDING_TAKES * 5)):  # An engine that is only starting forgets a stop.
            if self.is_running:
                with suppress(PickyError), Crawl(self.path) as crawl:
                    crawl.stop()
                self.wait(0.2)
