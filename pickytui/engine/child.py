"""The engine as a process of its own, as the dashboard starts it. It outlives the terminal."""

import asyncio
import signal
import sys
from contextlib import suppress

from pickytui.errors import PickyError
from pickytui.store.file import CrawlFile


async def _run(file: CrawlFile) -> None:
    from pickytui.engine.runner import Engine

    engine = Engine(file, patient=True)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, engine.interrupt)
    if "tied" in sys.argv[2:]:  # Standard input closes when the parent dies, however it does.
        asyncio.get_running_loop().add_reader(sys.stdin, engine.interrupt)
    await engine.run()


def main() -> int:
    try:
        file = CrawlFile(sys.argv[1])
        with file.claimed():
            asyncio.run(_run(file))
            file.close()
    except Exception as error:
        with suppress(OSError):  # Whoever started it may be gone.
            print(error if isinstance(error, PickyError) else f"internal error: {error!r}", file=sys.stderr)
        return 1
    return 0
