"""Which URLs belong to a crawl, given its seeds."""

import re
from collections.abc import Callable, Iterable

from pickytui.model.urls import domain_of, origin_host, split, without_www

_REMEMBERED = 50_000


def folder_of(path: str) -> str:
    """The folder that a seed stands for: /docs and /docs/index.html both mean /docs/."""
    path = path.partition("?")[0]
    folder, _, name = path.rpartition("/")
    is_file = "." in name and name.rpartition(".")[2].isalpha()
    return folder + "/" if is_file or not name else path + "/"


def usual_sitemaps(origin: str, seeds: Iterable[str], named: list[str]) -> list[str]:
    """Where to look, beside those that robots.txt has `named`. A site under a path cannot name its own there."""
    folders = [] if named else [origin + "/"]
    for seed in (seed for seed in seeds if seed.startswith(origin + "/")):
        folder = folder_of(split(seed)[1])
        top = folder[: folder.find("/", 1) + 1]
        if folder != "/" and not re.search(r"\.(?:xml|gz|txt|rss|atom|json)$", seed):
            folders += [origin + one for one in (top, folder) if not any(url.startswith(origin + one) for url in named)]
    return [folder + "sitemap.xml" for folder in dict.fromkeys(folders)]


def site_key(host: str) -> str:
    """Sorts the hosts of a domain together: docs.example.com is "com.example.docs."."""
    return ".".join(reversed(host.split("."))) + "."


#: Gives the seeds whose site keys lie in a range.
Seeds = Callable[[str, str], Iterable[str]]


class Scope:
    """Seeds are looked up when their site is first met, so there may be any number of them."""

    def __init__(self, kind: str, www: bool, seeds: Seeds) -> None:
        self.kind, self._www, self._seeds = kind, www, seeds
        self._known = dict[str, set[str]]()  # The seeds' folders, by site.

    def _site(self, origin: str) -> str:
        host = origin_host(origin)
        return domain_of(host) if self.kind == "domain" else without_www(host) if self._www else host

    def _folders(self, origin: str) -> set[str]:
        if (folders := self._known.get(site := self._site(origin))) is None:
            self._make_room()
            folders = self._known[site] = set()
            keys = [site_key(site), site_key(f"www.{site}")]
            ranges = [(keys[0], keys[0] + "~")] if self.kind == "domain" else [(key, key) for key in keys]
            for seed in (seed for low, high in ranges for seed in self._seeds(low, high)):
                self._add(seed)
                if "/" in folders:
                    break
        return folders

    def _make_room(self) -> None:
        if len(self._known) > _REMEMBERED:
            self._known.clear()

    def remember(self, seeds: Iterable[str]) -> None:
        """Call this when seeds have been stored."""
        self._make_room()
        for seed in seeds:
            self._add(seed)

    def _add(self, seed: str) -> None:
        origin, path = split(seed)
        if self.kind == "prefix":  # Other seeds of the site may have other folders, so they are looked up.
            self._known.get(self._site(origin), set()).add(folder_of(path))
        elif self.kind != "all":
            self._known.setdefault(self._site(origin), set()).add("/")

    def reaches(self, origin: str) -> bool:
        """Whether any part of the origin is in scope."""
        return self.kind == "all" or bool(self._folders(origin))

    def contains(self, origin: str, path: str) -> bool:
        if self.kind == "all":
            return True
        folders = self._folders(origin)
        if not folders or "/" in folders:
            return bool(folders)
        path = path.partition("?")[0] + "/"
        return any(path[: cut + 1] in folders for cut, character in enumerate(path) if character == "/")
