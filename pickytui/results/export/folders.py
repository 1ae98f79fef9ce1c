"""Exporting into a folder that an earlier export has filled. A list there says which files are ours to delete."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

from pickytui.results.export.selection import Selection
from pickytui.results.output import filling
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural

LIST_OF_FILES = ".pickytui-export.json"
#: For each format and first seed, the files that were written, each with its digest.
_Lists = dict[str, dict[str, str]]
_Names = Callable[[UrlRow], Iterable[str]]


@contextmanager
def filling_in_step(
    selection: Selection, folder: Path, format_: str, names_of: _Names, hashed_names_of: _Names | None = None
) -> Iterator[tuple[Path, list[UrlRow]]]:
    """Like `filling`. Afterwards, what an earlier export wrote and this one did not is gone.

    With --since, only the files of the rows that are added to the list go. `names_of` gives the names that a URL's file
    may have. Unless all of those hold a hash of the URL, `hashed_names_of` gives the ones that do.
    """
    folder, left = folder.expanduser(), list[UrlRow]()
    key = " ".join([format_, *selection.crawl.seeds(1)])
    with filling(folder) as staging:
        lists = _read_lists(folder)
        before = lists[key] if key in lists else _unlisted(selection, folder, hashed_names_of or names_of, lists)
        yield staging, left
        written = {file.relative_to(staging).as_posix(): _digest(file) for file in staging.rglob("*") if file.is_file()}
        outdated = {name for row in left for name in names_of(row)} if selection.urls.since else before.keys()
        outdated = (outdated & before.keys()) - written.keys()
        others = {name for other, names in lists.items() if other != key for name in names}
        if edited := sum(not _delete(folder, name, before[name]) for name in outdated - others):
            selection.notes.append(f"kept {plural(edited, 'outdated file')} that someone has changed")
        lists[key] = {name: digest for name, digest in before.items() if name not in outdated} | written
        (staging / LIST_OF_FILES).write_text(json.dumps(lists, indent=0, sort_keys=True))


def _read_lists(folder: Path) -> _Lists:
    with suppress(FileNotFoundError, ValueError, AttributeError):
        found = json.loads((folder / LIST_OF_FILES).read_bytes())
        return {key: dict(names.items()) for key, names in found.items()}
    return {}


def _unlisted(selection: Selection, folder: Path, names_of: _Names, lists: _Lists) -> dict[str, str]:
    """Where the list is missing, a file is known by its name, which holds a hash of its URL. So are saved ones."""
    present = {file.relative_to(folder).as_posix() for file in folder.glob("[!.]*/*")}.difference(*lists.values())
    rows = (row for row in (selection.crawl.urls() if present else ()) if row.page_id and not row.saved_as)
    return {name: _digest(folder / name) for row in rows for name in names_of(row) if name in present}


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest()[:16]


def _delete(folder: Path, name: str, digest: str) -> bool:
    """Returns False if the file is no longer as it was written. The list may have come from anywhere."""
    file = folder / name
    if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
        return True
    if _digest(file) != digest:
        return False
    file.unlink()
    with suppress(OSError):  # At the first folder that is not empty.
        for above in Path(name).parents[:-1]:
            (folder / above).rmdir()
    return True
