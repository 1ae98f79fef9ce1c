"""Commands on the whole crawl."""

from pickytui.config.sealed import ask_for_locked
from pickytui.model.values import Wanted
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands.steps import apply_step, take_back
from pickytui.store.commands.transaction import running_command
from pickytui.store.schema import Control


def _want(db: Database, wanted: Wanted, message: str) -> str:
    """The tables that this writes are the same in every format, so it reaches an older engine too."""
    with running_command(db, review=False) as command:
        if (old := db.value(Control.select(Control.wanted))) != wanted:
            apply_step(db, ("wanted", wanted.value))
            command.message = message
            if Wanted.STOP not in (old, wanted):
                command.inverse = [("wanted", old)]
    return message


def pause(db: Database) -> str:
    return _want(db, Wanted.PAUSE, "paused")


def resume(db: Database) -> str:
    return _want(db, Wanted.RUN, "resumed")


def stop(db: Database) -> str:
    """A stop also reaches the workers that a cluster has yet to start."""
    return _want(db, Wanted.STOP, "stopping")


def undo(db: Database) -> str:
    with running_command(db) as command:
        if label := take_back(db):
            command.message = f"undid: {label}"
            if (settings := queries.settings(db)).locked:
                command.message += f"; {ask_for_locked(settings)}"
    return command.message or "nothing to undo"
