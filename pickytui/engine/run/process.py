"""Setting up a process whose only job is to run an engine. A library must do none of this to its host."""

import gc
import sys
from typing import NamedTuple

from pickytui.content.pool import MOST_PARSERS, ParserPool
from pickytui.engine.writer_process import WriterProcess
from pickytui.store.crawl import Crawl
from pickytui.util.processes import allow_many_sockets, keep_what_is_loaded, usable_cores

_SWITCH_INTERVAL = 0.001
_MANY_HOSTS, FEW_PAGES = 50, 200


def tune_process() -> None:
    allow_many_sockets()
    # The loop gives up the interpreter at every socket call. By default a busy thread then keeps it for 5 ms.
    sys.setswitchinterval(_SWITCH_INTERVAL)


class Helpers(NamedTuple):
    """The processes that work for an engine."""

    parsers: ParserPool
    writer: WriterProcess | None = None

    def close(self) -> None:
        self.parsers.close()
        if self.writer:
            self.writer.close()


def may_be_fast(crawl: Crawl) -> bool:
    """For a crawl that is short, or that its delays keep slow, further processes would only take memory."""
    status = crawl.status()
    if status.settings.max_pages is not None and status.settings.max_pages < status.done + FEW_PAGES:
        return False
    return status.settings.per_host > 1 or status.settings.scope == "all" or status.hosts >= _MANY_HOSTS


def take_over_process(*, is_fast: bool, is_short: bool = False) -> Helpers:
    """The helpers start while aiohttp loads. A short crawl would be over before a second parser had paid."""
    has_cores = usable_cores() > 1
    parsers = ParserPool(expect_many_pages=is_fast, most=1 if is_short else MOST_PARSERS)
    helpers = Helpers(parsers, WriterProcess() if is_fast and has_cores else None)
    tune_process()
    if "aiohttp" not in sys.modules:
        gc.disable()
        import pickytui.engine.engine  # noqa: F401

        keep_what_is_loaded()
    return helpers
