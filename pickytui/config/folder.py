"""A built site in a folder, with the addresses that a static host would give its files."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from pickytui.errors import UsageError, os_words
from pickytui.model.urls import WEB, host_of, parse_seed, resolve, split, url_key, without_www
from pickytui.util.text import read_bytes

#: Stands for the site while the user has not said where it will be. No name under .invalid exists.
NO_ADDRESS = "https://site.invalid"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEXES = ("index.html", "index.htm", "index.xhtml")
_SAFE = "/!$&'*+,=:@~"


class StaticSite:
    """Only the files that were listed at the start are served, so no address can lead out of the folder."""

    def __init__(self, root: Path, base_url: str | None) -> None:
        self.root = root
        self.base = parse_seed(base_url or NO_ADDRESS).url.partition("?")[0].rstrip("/") + "/"
        self._host, self._path = without_www(host_of(self.base)), unquote(split(self.base)[1])
        self._real_root = Path(os.path.realpath(root))
        self.leaving: set[str] = set()  # The names of symbolic links that lead out of it.
        try:
            self._names = {unicodedata.normalize("NFC", name): name for name in self._walk(root, "", ())}
        except OSError as error:
            raise UsageError(f"cannot read {error.filename or root}: {os_words(error)}") from None

    def _walk(self, folder: Path, prefix: str, above: tuple[str, ...]) -> Iterator[str]:
        if (real := os.path.realpath(folder)) in above:
            return
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(self._real_root):
                self.leaving.add(prefix + entry.name)
            elif os.path.isdir(entry) and entry.name != ".git":
                yield from self._walk(Path(entry), f"{prefix}{entry.name}/", (*above, real))
            elif os.path.isfile(entry):
                yield prefix + entry.name

    def pages(self) -> list[str]:
        """The URL of each HTML file."""
        return [self.url_of(name) for name in self._names.values() if name.lower().endswith(PAGE_SUFFIXES)]

    def files(self) -> Iterator[str]:
        return map(self.url_of, self._names.values())

    def contains(self, url: str) -> bool:
        return self.path_in(url) is not None

    def path_in(self, url: str) -> str | None:
        """The part of a URL's path that lies under the site's address, decoded. None for a URL elsewhere."""
        if not url.startswith(WEB) or without_www(host_of(url)) != self._host:
            return None
        path = unquote(split(url)[1].partition("?")[0], errors="surrogateescape")
        return path[len(self._path) :] if f"{path}/".startswith(self._path) else None

    def name_at(self, url: str) -> str | None:
        """The file that a URL gives, from the root. Case matters, as it does on most hosts."""
        if (path := self.path_in(url)) is None:
            return None
        path = unicodedata.normalize("NFC", "/".join(filter(None, path.split("/"))) + "/" * path.endswith("/"))
        folder = path if not path or path.endswith("/") else f"{path}/"
        candidates = (path, f"{path}.html", *(folder + index for index in _INDEXES))
        return next((self._names[one] for one in candidates if one in self._names), None)

    def meant_by(self, url: str) -> str | None:
        """For a link that lacks the base path, as /about.html does under /docs/: the file's URL, if there is one."""
        if not url.startswith(WEB) or without_www(host_of(url)) != self._host or self.contains(url):
            return None
        name = self.name_at(self.base + path) if (path := split(url)[1][1:].partition("?")[0]) else None
        return name and self.url_of(name)

    def url_of(self, name: str) -> str:
        path = name.removesuffix("index.html") if name.rpartition("/")[2] == "index.html" else name
        return resolve(self.base + quote(path, _SAFE, errors="surrogateescape")) or self.base

    def is_own_url(self, url: str, name: str) -> bool:
        return url_key(url) == url_key(self.url_of(name))

    def robots(self) -> bytes:
        """The folder's robots.txt. It counts only at a host's root."""
        name = self.name_at(self.base + "robots.txt") if self._path == "/" else None
        return read_bytes(self.root / name, 3 << 20) if name else b""
