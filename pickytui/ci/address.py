"""Where a built folder will live, going by its canonicals, its sitemap, and the paths of its scripts and styles."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

import turbohtml

from pickytui.config.folder import NO_ADDRESS, PAGE_SUFFIXES, StaticSite
from pickytui.content.sitemap import read_sitemap
from pickytui.model.urls import WEB, host_of, resolve, split
from pickytui.rules.addresses import is_loopback
from pickytui.rules.scope import folder_of
from pickytui.util.text import read_bytes

_PAGES_READ = 40
_HEAD = 256 << 10
_ENTRIES_READ = 200


def _splits(url: str) -> Iterator[tuple[str, str]]:
    """Each way to take a URL as an address and a path below it, the shortest address first."""
    origin, path = split(url.partition("?")[0])
    for cut, character in enumerate(path):
        if character == "/":
            yield origin + path[: cut + 1], unquote(path[cut + 1 :])
    if folder_of(path) == f"{path}/":
        yield f"{origin}{path}/", ""


def _base_of(folder: StaticSite, url: str, name: str | None = None) -> str | None:
    """The address under which a URL gives this file, or any file."""
    gives = ((base, folder.name_for(path)) for base, path in _splits(url))
    return next((base for base, found in gives if found and name in (None, found)), None)


def _public(href: str | None) -> str | None:
    """A build for the author's own machine has no address yet, and its links there are faults."""
    url = resolve(href) if href else None
    is_web = url and url.startswith(WEB)
    return (
        url if url and is_web and not (is_loopback(host_of(url)) and not host_of(url).endswith(".localhost")) else None
    )


def _commonest(bases: list[str | None], voters: int) -> str | None:
    """None unless half agree. A reprinted article names another site, and says nothing of this one."""
    votes = Counter(filter(None, bases))
    best = max(votes, key=lambda base: (votes[base], -len(base)), default=None)
    return best if best and 2 * votes[best] >= voters else None


def _sample(folder: StaticSite) -> dict[str, turbohtml.Document]:
    """The home page and others from all over, without those that only redirect."""
    names = sorted((name for name in folder.names() if name.lower().endswith(PAGE_SUFFIXES)), key=len)
    chosen = [*filter(None, [folder.name_for("")]), *names[:: len(names) // _PAGES_READ + 1]]
    trees = {name: turbohtml.parse(read_bytes(folder.root / name, _HEAD), positions=False) for name in chosen}
    return {name: tree for name, tree in trees.items() if not tree.select_one("meta[http-equiv=refresh i]")}


def _by_canonicals(folder: StaticSite, trees: dict[str, turbohtml.Document]) -> str | None:
    links = {name: tree.select_one("link[rel~=canonical i]") for name, tree in trees.items()}
    named = {name: url for name, link in links.items() if link and (url := _public(link.attr("href")))}
    has_home = folder.name_for("") in named
    bases = [_base_of(folder, url, name) for name, url in named.items()]
    base = _commonest(bases, len(named if has_home else trees))
    if base and bases.count(base) == 1 and _links_leave(split(base)[1], trees):
        return split(base)[0] + "/"  # As where the home page names /home as its canonical.
    return base


def _links_leave(path: str, trees: dict[str, turbohtml.Document]) -> bool:
    """Whether the pages have links from the root, and none is under this path."""
    hrefs = [link.url for tree in trees.values() for link in tree.links() if link.url[:1] == "/" != link.url[1:2]]
    return bool(hrefs) and not any(f"{href}/".startswith(path) for href in hrefs)


def _by_sitemaps(folder: StaticSite) -> str | None:
    written = (
        href for name in folder.sitemaps() for href, *_ in read_sitemap(read_bytes(folder.root / name, _HEAD)).links
    )
    bases = [_base_of(folder, url) for url in islice(filter(None, map(_public, written)), _ENTRIES_READ)]
    return _commonest(bases, len(bases))


def _by_assets(folder: StaticSite, trees: dict[str, turbohtml.Document]) -> str | None:
    """Only a path, which every one of them that is found must have."""
    loaded = (one for tree in trees.values() for one in tree.select("script[src], link[rel~=stylesheet i][href]"))
    paths = {path for one in loaded if (path := one.attr("src") or one.attr("href") or "")[:1] == "/" != path[1:2]}
    found = ((url, _base_of(folder, url)) for url in filter(None, (resolve(path, NO_ADDRESS) for path in paths)))
    bases = {base for url, base in found if base and len(base) < len(url.partition("?")[0])}
    return base if len(bases) == 1 and (base := bases.pop()) != f"{NO_ADDRESS}/" else None


def settle_address(folder: StaticSite) -> str | None:
    """Move a folder to the address that its files name. Returns what to tell the user."""
    trees = _sample(folder)
    if base := _by_canonicals(folder, trees):
        evidence = "canonicals"
    elif base := _by_sitemaps(folder):
        evidence = "sitemap"
    elif base := _by_assets(folder, trees):
        evidence = "scripts and styles"
    else:
        return None
    folder.move_to(base)
    return f"the site will live at {base.removeprefix(NO_ADDRESS)}, going by its {evidence}; --base-url overrides that"
