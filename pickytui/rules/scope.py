"""Which URLs belong to a crawl, given its seeds."""

from pickytui.urls import domain_of, origin_host, split, without_www


def _folder(path: str) -> str:
    """The folder that a seed stands for: /docs and /docs/index.html both mean /docs/."""
    path = path.partition("?")[0]
    folder, _, name = path.rpartition("/")
    is_file = "." in name and name.rpartition(".")[2].isalpha()
    return folder + "/" if is_file or not name else path + "/"


class Scope:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._folders: dict[str, set[str]] = {}

    def _site(self, origin: str) -> str:
        host = origin_host(origin)
        return domain_of(host) if self.kind == "domain" else without_www(host)

    def add(self, seed: str) -> None:
        if self.kind != "all":
            origin, path = split(seed)
            folder = _folder(path) if self.kind == "prefix" else "/"
            self._folders.setdefault(self._site(origin), set()).add(folder)

    def reaches(self, origin: str) -> bool:
        """Whether any part of the origin is in scope."""
        return self.kind == "all" or self._site(origin) in self._folders

    def holds(self, origin: str, path: str) -> bool:
        if self.kind == "all":
            return True
        folders = self._folders.get(self._site(origin))
        if folders is None or "/" in folders:
            return folders is not None
        path = path.partition("?")[0] + "/"
        return any(path[: cut + 1] in folders for cut, character in enumerate(path) if character == "/")
