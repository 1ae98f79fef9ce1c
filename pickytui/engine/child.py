"""The engine as a process of its own, as the dashboard starts it. It outlives the terminal."""

import asyncio
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

from pickytui.engine.readers import Readers
from pickytui.engine.startup import take_over_process
from pickytui.errors import PickyError
from pickytui.hooks.file import HookFile
from pickytui.store.crawl import Crawl


async def _run(crawl: Crawl, hooks: HookFile | None, readers: Readers, tied: bool) -> None:
    from pickytui.engine.runner import Engine

    engine = Engine(crawl.file, patient=True, readers=readers, deliver=hooks.deliver if hooks else None)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, engine.interrupt)
    if tied:  # Standard input closes when the parent dies, however it does.
        asyncio.get_running_loop().add_reader(sys.stdin, engine.interrupt)
    await engine.run()


def main() -> int:
    try:
        path, hook_file, tied = sys.argv[1:]
        crawl = Crawl(path)
        with crawl.file.claimed():
            hooks = HookFile(Path(hook_file)) if hook_file else None
            crawl.use_hooks(hooks.hooks.name if hooks else None, hooks.hooks.parsers if hooks else ())
            with closing(take_over_process(with_hooks=bool(hooks))) as readers:
                asyncio.run(_run(crawl, hooks, readers, bool(tied)))
            crawl.close()
    except Exception as error:
        with suppress(OSError):  # Whoever started it may be gone.
            print(error if isinstance(error, PickyError) else f"internal error: {error!r}", file=sys.stderr)
        return 1
    return 0
