"""Finding and opening the crawl that a command is for."""

from argparse import Namespace
from pathlib import Path

from pickytui.cli.terminal import progress_line
from pickytui.errors import UsageError
from pickytui.store.backends.database import Address
from pickytui.store.backends.sqlite import crawls_in
from pickytui.store.crawl import Crawl


def the_only_crawl() -> Path:
    found = crawls_in(Path())
    if not found:
        raise UsageError("there is no crawl in this folder; name one with --db, or start one with: pickytui URL")
    if len(found) > 1:
        raise UsageError(f"this folder has several crawls; choose one with --db: {', '.join(map(str, found))}")
    return found[0]


def open_at(address: Address, *, create: bool = False) -> Crawl:
    """Open a crawl, and show how far it is if that takes a long upgrade."""
    with progress_line(to_file=True) as progress:
        return Crawl(address, create=create, progress=progress)


def open_crawl(options: Namespace) -> Crawl:
    return open_at(the_only_crawl() if options.db is None else options.db)
