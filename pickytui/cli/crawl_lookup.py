"""Finding and opening the crawl that a command is for."""

import os
from argparse import Namespace
from pathlib import Path

from pickytui.cli.arguments import Parser
from pickytui.cli.terminal import progress_line
from pickytui.errors import UsageError
from pickytui.model.urls import looks_like_address
from pickytui.store.backends.database import Address, is_database_url
from pickytui.store.backends.sqlite import crawls_in, is_crawl
from pickytui.store.crawl import Crawl


def _names_crawl(word: str) -> bool:
    """For a word that could also be a URL or a phrase."""
    is_file_name = word.lower().endswith((".sqlite", ".sqlite3")) and not looks_like_address(word)
    return is_database_url(word) or is_file_name or is_crawl(Path(os.path.expanduser(word)))


def with_crawl_as_flag(parser: Parser, arguments: list[str], places: list[int]) -> list[str]:
    """Turn the argument that names a crawl into --db. `places` are those of the arguments that could."""
    own = [one for one in parser.arguments if not one.option_strings]
    needed = sum(one.nargs in (None, "+") for one in own)
    named = [place for place in places if not own or _names_crawl(arguments[place])] if len(places) > needed else []
    has_spare_word = len(places) > len(own) and all(one.nargs in (None, "?") for one in own)
    if has_spare_word and not named and is_crawl(Path(f"{arguments[places[0]]}.sqlite")):
        named = places[:1]
    flags = [word.partition("=")[0] for word in arguments if word.startswith("--")]
    if any(flag not in parser.flags for flag in flags):  # Its value would pass for a crawl.
        return arguments
    if not named or (own and any(word.partition("=")[0] == "--db" for word in arguments)):
        return arguments
    if not own and (named[1:] or any(word.partition("=")[0] == "--db" for word in arguments)):
        raise UsageError(f"give one crawl; see {parser.prog} --help")
    word = arguments[named[0]]
    if not os.path.exists(word) and not is_database_url(word) and is_crawl(Path(f"{word}.sqlite")):
        word += ".sqlite"  # As in: pickytui status example.com
    return [f"--db={word}" if place == named[0] else one for place, one in enumerate(arguments)]


def the_only_crawl() -> Path:
    found = crawls_in(Path())
    if not found:
        raise UsageError("there is no crawl in this folder; name its file, or start one with: pickytui URL")
    if len(found) > 1:
        raise UsageError(f"this folder has several crawls; name one: {', '.join(map(str, found))}")
    return found[0]


def open_at(address: Address, *, create: bool = False) -> Crawl:
    """Open a crawl, and show how far it is if that takes a long upgrade."""
    with progress_line(to_file=True) as progress:
        return Crawl(address, create=create, progress=progress)


def open_crawl(options: Namespace) -> Crawl:
    return open_at(the_only_crawl() if options.db is None else options.db)
