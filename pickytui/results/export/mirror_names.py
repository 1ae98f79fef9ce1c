"""The files of a mirror. Each has the path that its URL has, wherever that is safe on any file system."""

import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import unquote

from pickytui.model.filenames import file_name
from pickytui.model.media import HTML_TYPES, is_generic, is_script, suffix_for, suffix_of
from pickytui.model.urls import hash64, split, url_key
from pickytui.store.queries.rows import UrlRow

_UNSAFE = re.compile(r"""^[. ]|[. ]$|[<>:"/\\|?*\ufffd]|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|^$""", re.I)
#: The suffixes under which neither a browser nor a file manager runs a file.
_HARMLESS = re.compile(r"(?![smx]?ht|ph[pt]|svg|x[ms]l|[mc]?js$|swf|lnk|url|desktop)[a-z0-9]{1,10}")
_LONGEST_NAME, _LONGEST_PATH = 200, 800  # Bytes.
_SUFFIXES = {**dict.fromkeys(HTML_TYPES, ("html", "htm")), "text/css": ("css",)}


def _suffix(row: UrlRow) -> str:
    """The type decides, so that an image cannot pose as a script."""
    kind, path = row.content_type or "", split(row.url)[1].partition("#")[0]
    fitting = ("js", "mjs", "cjs") if is_script(kind) else _SUFFIXES.get(kind) or (suffix_for(kind, path),)
    is_plain = is_generic(kind) or kind in ("text/plain", "application/json")
    is_fit = suffix_of(path) in fitting or (is_plain and _HARMLESS.fullmatch(suffix_of(path)))
    return suffix_of(path) if is_fit else fitting[0]


def flat_name(row: UrlRow, suffix: str | None = None) -> str:
    """A name that is safe and that no other URL has."""
    return file_name(row.url, suffix or _suffix(row)).as_posix()


def own_name(row: UrlRow, suffix: str | None = None) -> str:
    """With a query or a route, the name gets digits that stand for it."""
    path, *rest = re.split("[?#]", split(row.url)[1], maxsplit=1)
    *folders, name = map(unquote, path[1:].split("/"))
    name, suffix = name or "index", suffix or _suffix(row)
    stem, ending = (name[: -len(suffix) - 1], name[-len(suffix) :]) if suffix_of(name) == suffix else (name, suffix)
    parts = [*folders, f"{stem}-{url_key(row.url) % 16**10:010x}.{ending}" if rest else f"{stem}.{ending}"]
    is_safe = all(
        part.isprintable() and not _UNSAFE.search(part) and len(part.encode()) <= _LONGEST_NAME for part in parts
    )
    if not is_safe or len("/".join(parts).encode()) > _LONGEST_PATH:
        return flat_name(row, suffix)
    return "/".join([file_name(row.url, suffix).parts[0], *parts])


def _key(name: str) -> int:
    """Some file systems take no notice of case, or of how an accent is written."""
    return hash64(unicodedata.normalize("NFC", name).casefold().encode())


class MirrorNames:
    """Where two URLs would share a name, or a file's name is a folder's, the one that was found first keeps it."""

    def __init__(self) -> None:
        self._files: set[int] = set()  # The keys of names, as is the next.
        self._folders: set[int] = set()
        self._displaced: set[int] = set()  # URL ids.

    def claim(self, row: UrlRow) -> None:
        name = own_name(row)
        key, folders = _key(name), [_key(str(folder)) for folder in PurePosixPath(name).parents]
        if key in self._files or key in self._folders or any(folder in self._files for folder in folders):
            self._displaced.add(row.id)
        else:
            self._files.add(key)
            self._folders.update(folders)

    def is_taken(self, name: str) -> bool:
        return _key(name) in self._files

    def of(self, row: UrlRow) -> str:
        return flat_name(row) if row.id in self._displaced else own_name(row)
