"""Where a preview will live. Its canonicals, sitemaps and links name that address, and mean its own pages."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple, Self

from pickytui.model.urls import WEB, host_of, split, without_scheme, without_www
from pickytui.rules.addresses import is_private_host
from pickytui.rules.scope import folder_of

_PAGE_ENDING = re.compile(r"(?:/index)?\.x?html?$|/$")


def _place(url: str) -> str:
    """Without what a site's addresses differ in by accident."""
    return without_scheme(url).removeprefix("www.")


class Production(NamedTuple):
    """Two addresses that end with a slash, and hold the same pages."""

    live: str
    preview: str

    @classmethod
    def from_stored(cls, stored: str | None) -> Self | None:
        return cls(*stored.split()) if stored else None

    def stored(self) -> str:
        return " ".join(self)

    def on_preview(self, url: str) -> str:
        """Any URL that is not on the live site stays as it is."""
        live = _place(self.live)
        if live[:-1] not in url or not url.startswith(WEB):
            return url
        place = _place(url)
        return self.preview + place[len(live) :] if f"{place}/".startswith(live) else url

    def on_live(self, url: str) -> str:
        return self.live + url[len(self.preview) :] if url.startswith(self.preview) else url

    def __str__(self) -> str:
        return f"this is a preview of {self.live}, so links to that address are looked up at {self.preview}"


def is_elsewhere(url: str, own: str) -> bool:
    """Whether a URL may be on the live site of the preview at `own`. No public site previews a private one."""
    if not url.startswith(WEB) or without_www(host_of(url)) == without_www(host_of(own)):
        return False
    return is_private_host(host_of(own)) or not is_private_host(host_of(url))


def _folder(url: str) -> str:
    origin, path = split(url)
    return origin + folder_of(path)


def _segments(url: str) -> list[str]:
    origin, path = split(url)
    return [origin, *_PAGE_ENDING.sub("", path.partition("?")[0]).split("/")[1:]]


def _base(segments: list[str]) -> str:
    return "/".join(segments) + "/"


def _common_folder(urls: Sequence[str]) -> str:
    """With fewer than three slashes if they are on several origins."""
    columns = zip(*(url.partition("?")[0].split("/")[:-1] for url in urls), strict=False)
    return _base([column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)])


def as_given(base_url: str, seed: str) -> Production | None:
    """None if the seed is on the live site itself."""
    origin, path = split(live := _folder(base_url.partition("?")[0].rstrip("/") + "/"))
    if _place(origin) == _place(split(seed)[0]):
        return None
    has_same_path = f"{split(seed)[1]}/".startswith(path)
    return Production(live, split(seed)[0] + path if has_same_path else _folder(seed))


def by_canonical(url: str, canonical: str, start: str, links: Sequence[str]) -> Production | None:
    """What the canonical of a page shows. The preview reaches up to the folder of `start`, and no further."""
    ours, theirs, top = _segments(url), _segments(canonical), _folder(start)
    while not top.startswith(_base(ours)):
        if len(ours) == 1 or len(theirs) == 1 or ours.pop() != theirs.pop():
            return None
    own_path = _base(ours + theirs[len(ours) :])
    if len(theirs) > len(ours) and any(link.startswith(own_path) for link in links):
        theirs = theirs[: len(ours)]  # As where / names /en/ as its canonical, and the preview has /en/ too.
    return Production(_base(theirs), _base(ours))


def widened(production: Production, url: str, canonical: str) -> Production | None:
    """For a page outside the preview so far, whose canonical shows that it belongs to it."""
    found = by_canonical(url, canonical, _common_folder([url, production.preview]), ())
    return found if found and found.on_preview(production.live) == production.preview else None


def by_sitemap(url: str, entries: Sequence[str], is_known: Callable[[list[str]], bool]) -> Production | None:
    """What a sitemap shows that lists only another site. `is_known` says whether the crawl has met any such URL."""
    live = _common_folder(entries)
    if live.count("/") < 3:
        return None
    (origin, path), (live_origin, live_path) = split(url), split(live)
    folder = path.rpartition("/")[0] + "/"
    if live_path.startswith(folder) and is_known([origin + split(entry)[1] for entry in entries[:200]]):
        return Production(live_origin + folder, origin + folder)
    return Production(live, origin + folder)
