"""What every command does around its own writes: tell the engine, log itself, and keep the way back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pickytui.store.backends.database import Database
from pickytui.store.commands.steps import Step, remember
from pickytui.store.schema import Control
from pickytui.store.writer import events
from pickytui.store.writer.url_updates import review_step
from pickytui.store.writer.urls import UrlWriter

_REVIEW_STEPS_BESIDE_ENGINE = 3
_REVIEWED_AT_ONCE = 2000


@dataclass
class Command:
    message: str = ""  # Left empty when there was nothing to change.
    inverse: list[Step] = field(default_factory=list)


@dataclass
class Series:
    """A command that takes several transactions, so that none is long. One `undo` takes back all of them."""

    undo_id: int | None = None


@contextmanager
def running_command(db: Database, *, review: bool = True, series: Series | None = None) -> Iterator[Command]:
    command = Command()
    with db.transaction():
        yield command
        _tell_engines(db)
        if command.message:
            events.note(db, "command", "", command.message)
        if command.inverse:
            series = series or Series()
            series.undo_id = remember(db, command.message, command.inverse, series.undo_id)
    if review:
        review_urls(db)


def review_urls(db: Database) -> None:
    """Apply changed rules to what is stored. A running engine does the rest of a long review itself."""
    steps = 0
    while db.value(Control.select(Control.review_after)) is not None:
        if steps >= _REVIEW_STEPS_BESIDE_ENGINE and db.is_running():
            return
        steps += 1
        with db.transaction():
            urls = UrlWriter(db)
            review_step(urls, _REVIEWED_AT_ONCE)
            urls.flush()
            _tell_engines(db)


def _tell_engines(db: Database) -> None:
    db.execute(Control.update(revision=Control.revision + 1))
