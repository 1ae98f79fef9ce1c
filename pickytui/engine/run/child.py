"""The engine as a process of its own, as the dashboard starts it. It outlives the terminal."""

import asyncio
import json
import os
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from pickytui.engine.run.process import may_be_fast, take_over_process
from pickytui.errors import PickyError
from pickytui.hooks.file import HookFile
from pickytui.model.values import Cluster
from pickytui.store.crawl import Crawl
from pickytui.util.interrupts import on_interrupt, take_over_interrupts


async def _run(crawl: Crawl, hooks: HookFile | None, tied: bool) -> None:
    deliver = HookFile.for_crawl(crawl, hooks)
    with closing(take_over_process(is_fast=may_be_fast(crawl))) as helpers:
        from pickytui.engine.run.restarter import Restarter

        tell = hooks.tell if hooks else None
        engine = Restarter(crawl.db, wait_for_held=True, deliver=deliver, on_changes=tell, **helpers._asdict())
        loop = asyncio.get_running_loop()
        if tied:  # Standard input closes when the parent dies, however it does.
            loop.add_reader(sys.stdin, engine.interrupt)
        with on_interrupt(lambda: loop.call_soon_threadsafe(engine.interrupt)):
            await engine.run()


def main() -> int:
    """The orders come in the environment, where other users cannot read a password as they can in arguments."""
    take_over_interrupts()
    try:
        address, hook_file, tied, cluster = json.loads(os.environ.pop("PICKYTUI_ENGINE"))
        with Crawl(address) as crawl, crawl.db.claimed():
            if cluster:
                from pickytui.engine.run.cluster import run_on

                interrupted, hooks = threading.Event(), hook_file and Path(hook_file)
                with on_interrupt(interrupted.set):
                    run_on(Cluster(*cluster), crawl, hooks, interrupted.is_set, wait_for_held=True)
            else:
                asyncio.run(_run(crawl, HookFile(Path(hook_file)) if hook_file else None, tied))
    except Exception as error:
        with suppress(OSError):  # Whoever started it may be gone.
            print(error if isinstance(error, PickyError) else f"internal error: {error!r}", file=sys.stderr)
        return 1
    return 0
