"""Keeping an engine going through the loss of its database. Each time a new one starts, with nothing of the old."""

import asyncio
from collections.abc import Callable
from typing import Any

from pickytui.engine.engine import Engine
from pickytui.errors import LostError
from pickytui.model.values import Ending
from pickytui.store.backends.database import Database

_RETRY_AFTER = 0.5


class Restarter:
    """Runs one engine after another, with the options of `Engine`."""

    def __init__(self, db: Database, log: Callable[[str], None] = lambda _words: None, **options: Any) -> None:
        self._db, self._log, self._options = db, log, options
        self._engine: Engine | None = None
        self._interrupted = False

    def interrupt(self) -> None:
        self._interrupted = True
        if self._engine:
            self._engine.interrupt()

    async def run(self) -> Ending:
        while not self._interrupted:
            try:
                self._engine = Engine(self._db, **self._options)
                return await self._engine.run()
            except LostError as error:
                if self._engine:
                    self._log(f"{error}; {'waiting to join again' if self._db.is_shared else 'starting afresh'}")
                self._engine = None
                self._db.close()
                await asyncio.sleep(_RETRY_AFTER)
        return Ending.INTERRUPTED
