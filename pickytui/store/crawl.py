"""The one object that every front end opens."""

from functools import cached_property
from typing import Any, Self

from pickytui.config.settings import Settings
from pickytui.store import commands, queries
from pickytui.store.backends.database import Address, Database
from pickytui.store.backends.factory import open_database
from pickytui.store.migrations import upgraded
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import Status, UrlRow
from pickytui.store.schema import FORMAT
from pickytui.util.progress import Progress, no_progress


def _is_run_by_older_engine(db: Database) -> bool:
    return db.format() < FORMAT and db.is_running()


class Crawl:
    """A crawl, in a file or in PostgreSQL. An engine need not be running.

    A command returns a sentence that says what it did. `db` is for pickytui's own front ends, which pass it to the
    functions of `store.queries` and `store.commands`.
    """

    def __init__(self, db: Address, *, create: bool = False, progress: Progress = no_progress) -> None:
        """A crawl in an older format is upgraded, and `progress` hears how that goes."""
        self._stored, self._progress = open_database(db, create=create), progress
        try:
            if not _is_run_by_older_engine(self._stored):
                self.db = upgraded(self._stored, progress)
        except BaseException:
            self.close()
            raise

    @cached_property
    def db(self) -> Database:
        """Under an older engine it is a copy. That takes time to make, so `pause` and `stop` do without it."""
        return upgraded(self._stored, self._progress)

    def close(self) -> None:
        """Once no engine runs, the crawl's one file then holds everything."""
        if not (self._stored.is_shared or self._stored.is_running()):
            self._stored.checkpoint()
        self._stored.close()
        vars(self).get("db", self._stored).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Queries

    def status(self) -> Status:
        return queries.status(self.db)

    def settings(self) -> Settings:
        return queries.settings(self.db)

    def seeds(self, limit: int = 1000) -> list[str]:
        """The seeds that the user gave."""
        return queries.all_seeds(self.db).first(limit)

    def is_running(self) -> bool:
        """Whether an engine holds the crawl now, paused or not."""
        return self._stored.is_running()

    def urls(self, where: str = "") -> Listing[UrlRow]:
        """Every URL that the crawl has met, in the order found, narrowed by a filter such as `status:4xx`."""
        return queries.urls(self.db, where)

    def find(self, url: str) -> UrlRow | None:
        """The row of a URL in any spelling. Without a scheme, either scheme will do."""
        return queries.find(self.db, url)

    def text(self, row: UrlRow) -> str:
        return queries.text(self.db, row)

    # Commands

    def pause(self, host: str | None = None) -> str:
        """Start no more requests, to any host or to one."""
        return commands.pause(self._stored) if host is None else commands.pause_host(self.db, host)

    def resume(self, host: str | None = None) -> str:
        """End a pause. For a host this also takes back `drop`, and ends a hold."""
        return commands.resume(self._stored) if host is None else commands.resume_host(self.db, host)

    def stop(self) -> str:
        """Have the engine finish its requests and end."""
        return commands.stop(self._stored) if self.is_running() else "no engine is running"

    def drop(self, host: str) -> str:
        """Skip what a host has queued, and whatever else is found on it."""
        return commands.drop_host(self.db, host)

    def undo(self) -> str:
        """Take back the latest command. Requests that it led to cannot be taken back."""
        return commands.undo(self.db)

    def add(self, *urls: str) -> str:
        """Add seeds, which also widen the scope. If one is not a URL, none is added."""
        return commands.add_urls(self.db, urls)

    def move_to_front(self, url: str) -> str:
        """Make a queued URL its host's next."""
        return commands.move_to_front(self.db, url)

    def exclude(self, pattern: str) -> str:
        """Add to the exclude patterns."""
        return self.set(exclude=[*self.settings().exclude, pattern])

    def set(self, **changes: Any) -> str:
        """Change settings by name. Stored URLs meet changed rules again, so what they now allow comes back."""
        return commands.configure(self.db, changes)

    def set_host(self, host: str, **changes: Any) -> str:
        """Change one host's `delay`, `max_pages` or `render`. None returns it to the crawl's setting."""
        return commands.set_host(self.db, host, changes)

    def retry(self, urls: Listing[UrlRow] | None = None, *, host: str | None = None) -> str:
        """Queue the URLs of a list whose latest visit failed.

        Without a list it takes those of a host or of all, leaves alone what was not found, and ends the holds.
        """
        return commands.retry(self.db, urls, host)

    def believe(self, host: str | None = None) -> str:
        """Take as true what most pages of a host have answered at once, which was taken for trouble with the site."""
        return commands.believe(self.db, host)

    def release_host(self, host: str | None = None) -> str:
        """Try a held host now, or all of them. What Retry-After asked for is still kept."""
        return commands.release_host(self.db, host)

    def release_trap(self, pattern: str) -> str:
        """Crawl a held family after all. It is named by its pattern, or by any URL that it holds."""
        return commands.release_trap(self.db, pattern)

    def allow(self, kind: str) -> str:
        """Follow a kind of link that was skipped in doubt under a login. Name it as `status` does, or by one URL."""
        return commands.allow(self.db, kind)

    def recrawl(self, older_than: float = 0) -> str:
        """Queue again what was fetched at least this many seconds ago. An unfinished recrawl goes on instead."""
        return commands.recrawl(self.db, older_than)
