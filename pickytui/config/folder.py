"""A built site in a folder, with the addresses that a static host would give its files."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar, cast
from urllib.parse import quote, unquote

from pickytui.config.redirect_rules import Rule, read_rules
from pickytui.errors import UsageError, os_words
from pickytui.model.urls import WEB, host_of, parse_seed, resolve, split, url_key, without_www
from pickytui.util.text import read_bytes

#: Stands for the site while the user has not said where it will be. No name under .invalid exists.
NO_ADDRESS = "https://site.invalid"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEXES = ("index.html", "index.htm", "index.xhtml")
CAUGHT = "no such file; only the catch-all rule of _redirects answers"
T = TypeVar("T")
_RULES = "_redirects"
_SAFE = "/!$&'*+,=:@~"


def without_stand_in(value: T) -> T:
    """A text without the address that only stands for the site. Any other value stays."""
    return cast(T, value.replace(NO_ADDRESS, "")) if isinstance(value, str) else value


class StaticSite:
    """Only the files that were listed at the start are served, so no address can lead out of the folder."""

    def __init__(self, root: Path, base_url: str | None) -> None:
        self.root = root
        self._real_root = Path(os.path.realpath(root))
        self.leaving: set[str] = set()  # The names of symbolic links that lead out of it.
        self._linked: dict[str, str] = {}  # The links to its own folders, each with that folder. All end with a slash.
        try:
            self._names = {unicodedata.normalize("NFC", name): name for name in self._walk(root, "")}
        except OSError as error:
            raise UsageError(f"cannot read {error.filename or root}: {os_words(error)}") from None
        self.move_to(base_url or NO_ADDRESS)

    def move_to(self, base_url: str) -> None:
        self.base = parse_seed(base_url).url.partition("?")[0].rstrip("/") + "/"
        self._host, self._path = without_www(host_of(self.base)), unquote(split(self.base)[1])
        self._rules = read_rules(self.root / _RULES, host_of(self.base)) if _RULES in self._names else []

    def _walk(self, folder: Path, prefix: str) -> Iterator[str]:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            real = Path(os.path.realpath(entry)) if entry.is_symlink() else None
            if real and not real.is_relative_to(self._real_root):
                self.leaving.add(prefix + entry.name)
            elif real and os.path.isdir(entry):
                own = "".join(f"{part}/" for part in real.relative_to(self._real_root).parts)
                self._linked[unicodedata.normalize("NFC", f"{prefix}{entry.name}/")] = unicodedata.normalize("NFC", own)
            elif os.path.isdir(entry) and entry.name != ".git":
                yield from self._walk(Path(entry), f"{prefix}{entry.name}/")
            elif os.path.isfile(entry):
                yield prefix + entry.name

    def names(self) -> Iterable[str]:
        return self._names.values()

    def pages(self) -> list[str]:
        """The URL of each HTML file."""
        return [self.url_of(name) for name in self._names.values() if name.lower().endswith(PAGE_SUFFIXES)]

    def sitemaps(self) -> list[str]:
        """The names of those at its root."""
        return [name for name in self._names.values() if re.fullmatch(r"[\w-]*sitemap[\w-]*\.xml", name)]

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
        return None if (path := self.path_in(url)) is None else self.name_for(path)

    def name_for(self, path: str) -> str | None:
        folder = ""
        for part in filter(None, unicodedata.normalize("NFC", path).split("/")):
            folder = self._linked.get(f"{folder}{part}/", f"{folder}{part}/")
        files = () if path.endswith("/") else (folder[:-1], f"{folder[:-1]}.html")
        candidates = (*files, *(folder + index for index in _INDEXES))
        return next((self._names[one] for one in candidates if one in self._names), None)

    def rule_at(self, url: str) -> tuple[Rule, str] | None:
        """The rule of `_redirects` that answers for a URL, with the URL that it leads to."""
        if not (self._rules and self.contains(url)):
            return None
        path, has_file = unquote(split(url)[1].partition("?")[0]), self.name_at(url) is not None
        for rule in self._rules:
            if (rule.is_forced or not has_file) and (target := rule.target_for(path)):
                # A host does not send /a to /a/ for ever, nor a file to itself.
                is_itself = has_file and self.name_at(resolve(target, url) or "") == self.name_at(url)
                return None if is_itself else (rule, resolve(target, url) or url)
        return None

    def is_caught(self, url: str) -> bool:
        """Whether only a rule for all unknown paths answers for a URL."""
        return (found := self.rule_at(url)) is not None and found[0].catches_all

    def is_alias(self, url: str) -> bool:
        """Whether a URL that is answered with a redirect is only another address of a file."""
        if found := self.rule_at(url):
            return found[0].status == 200
        return (name := self.name_at(url)) is not None and not self.is_own_url(url, name)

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
