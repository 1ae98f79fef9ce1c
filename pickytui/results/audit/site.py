"""What the checks know of the site as a whole, from one pass over its URLs."""

from array import array
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from pickytui.config.folder import NO_ADDRESS, StaticSite
from pickytui.config.settings import Settings
from pickytui.content.derived.facts import Facts
from pickytui.content.sitemap import is_sitemap
from pickytui.model.checks import read_limits
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, host_of, origin_host, split, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.results.directives import Noindex
from pickytui.results.link_targets import Target, Targets
from pickytui.rules.addresses import is_loopback, is_private_host
from pickytui.rules.directives import SEARCH_ENGINE
from pickytui.rules.robots import Robots
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow


class Found(NamedTuple):
    """A finding. Those of one check that agree in `cause` and `variant` are mended by one edit."""

    check: str
    url_id: int
    detail: str
    cause: str | None = None  # The subject of that edit.
    subject: str | None = None  # Its own, if that is not the cause's.
    variant: str = ""
    in_frame: bool = False


def is_page(row: UrlRow) -> bool:
    return row.state == State.FETCHED and row.status == 200 and row.content_type in HTML_TYPES and not row.redirect_to


def last_part(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


class Site:
    """With a `folder`, all of a file's addresses are one page, and its home page is the only seed."""

    def __init__(self, crawl: Crawl, settings: Settings, folder: StaticSite | None) -> None:
        self.crawl, self.settings, self.folder = crawl, settings, folder
        self.limits, self.targets = read_limits(settings.audit_limit), Targets(crawl, settings.accept)
        self.scope = queries.load_rules(crawl.db).scope
        self.redirects: dict[int, int] = {}  # By key, as is the next.
        self._aliases: dict[int, int] = {}  # Those that are only a file's other addresses.
        self.broken_names = Counter[int]()  # The URLs that were not found, by a hash of their last part.
        self.sitemaps: list[UrlRow] = []
        self.pages_by_host = Counter[int | None]()
        self.counts = Counter[str]()  # Of what a check could not judge.
        self._robots = lru_cache(200)(self._read_robots)
        self._is_local = lru_cache(1000)(self._is_local_origin)
        self.is_disallowed = lru_cache(20_000)(self._is_disallowed)
        production = self.targets.production
        seeds = [folder.base] if folder else crawl.seeds()
        self._origins = {split(url)[0] for url in seeds}
        homes = [production.live] if production else [url for url in seeds if not url.startswith(NO_ADDRESS)]
        self._is_public = any(not is_private_host(host_of(url)) for url in homes)

    @cached_property
    def noindex(self) -> Noindex:
        return Noindex(self.crawl)

    def is_local(self, row: UrlRow) -> bool:
        """Whether a link leads to its author's own machine. Where the site's address is not known, only by name."""
        return row.url.startswith(WEB) and self._is_local(split(row.url)[0], row.reason == Reason.EXCLUDED)

    def _is_local_origin(self, origin: str, is_excluded: bool) -> bool:
        if not is_loopback(host := origin_host(origin)):
            return False
        is_own = (self.scope.reaches(origin) and not is_excluded) or origin in self._origins
        return not is_own and (self._is_public or host == "localhost")

    def with_own_keys(self, facts: Facts) -> Facts:
        """On a preview, a link to the live site has the key of the page that it is looked up at."""
        if self.targets.production:
            own = {key: url_key(self.targets.here(url)) for url, key in zip(facts.urls, facts.keys, strict=True)}
            linked = {own[key] for key in facts.keys if key not in facts.relations}
            facts.keys = array("q", map(own.__getitem__, facts.keys))
            facts.in_frame = frozenset(map(own.__getitem__, facts.in_frame))
            facts.relations = frozenset(own.values()) - linked
        return facts

    def note(self, row: UrlRow) -> None:
        if row.redirect_to:
            self.redirects[url_key(row.url)] = url_key(self.targets.here(row.redirect_to))
            if self._is_alias(row):
                self._aliases[url_key(row.url)] = url_key(row.redirect_to)
        if row.status == 404:
            self.broken_names[hash(last_part(row.url))] += 1
        if self.targets.note(row) or self.meant_by(row) or self.is_local(row):
            self.targets.notable.add(url_key(row.url))
            self.pages_by_host[row.host_id] += is_page(row)  # Its latest visit has failed.
        elif is_page(row):
            self.pages_by_host[row.host_id] += 1
        elif self._is_sitemap(row):
            self.sitemaps.append(row)
        elif row.reason == Reason.SCOPE:
            self.counts["outside links"] += 1
        elif row.reason == Reason.ROBOTS and not row.flags & UrlFlag.SITEMAP:
            self.counts["disallowed"] += 1

    def meant_by(self, row: UrlRow) -> str | None:
        return self.folder.meant_by(row.url) if self.folder and row.reason == Reason.SCOPE else None

    def has_content(self, row: UrlRow, facts: Facts) -> bool:
        """False for a page that only redirects, a file that proves who owns the site, or a folder's error page."""
        is_error_page = self.folder and (self.folder.name_at(row.url) or "").endswith(("404.html", "404/index.html"))
        return self.is_indexable(row) and not (is_error_page or (facts.markup and facts.markup.is_stub))

    def _is_sitemap(self, row: UrlRow) -> bool:
        if row.state != State.FETCHED or not row.flags & (UrlFlag.SITEMAP | UrlFlag.SEED) or row.flags & UrlFlag.TDMREP:
            return False
        if row.flags & UrlFlag.SITEMAP:
            return True
        body = queries.body(self.crawl.db, row)
        return is_sitemap(body[:4096]) if body else "sitemap" in row.url.lower()

    def seeds(self) -> Iterator[tuple[str, Target]]:
        for urls in [[self.folder.base]] if self.folder else queries.all_seeds(self.crawl.db).batches():
            for url in urls:
                target = self.targets.at(url)
                if target and target.row.reason == Reason.NO_HTTPS:
                    target = self.targets.at("http" + url.removeprefix("https"))
                if target:
                    yield url, target

    def hops(self, target: Target) -> list[UrlRow]:
        """The redirects on the way. A host may well serve a file at each of its addresses, so those are none."""
        return [hop for hop in target.redirects if not self._is_alias(hop)]

    def _is_alias(self, hop: UrlRow) -> bool:
        return self.folder is not None and not hop.is_refresh and self.folder.is_alias(hop.url)

    def key_of(self, url: str) -> int:
        key = url_key(self.targets.here(url))
        return self._aliases.get(key, key)

    def is_inside(self, url: str) -> bool:
        return url.startswith(WEB) and self.scope.reaches(split(url)[0])

    def is_indexable(self, row: UrlRow) -> bool:
        return row.status == 200 and not self.noindex.holds_for(row) and self.is_canonical(row)

    def is_canonical(self, row: UrlRow) -> bool:
        return not row.canonical or row.canonical == row.url or self.key_of(row.canonical) == url_key(row.url)

    def why_not_indexable(self, url: str, *, robots_count: bool = True) -> str | None:
        """None if it is, or if that is not known."""
        if (target := self.targets.at(url)) is None:
            return None
        if target.trouble:
            return f"fails: {target.trouble}"
        if self.hops(target):
            return f"redirects to {target.row.url}"
        if self.noindex.holds_for(target.row):
            return "is noindex"
        if robots_count and self.is_disallowed(target.row.url):
            return "is disallowed by robots.txt"
        if is_page(target.row) and not self.is_canonical(target.row):
            return f"names another canonical: {target.row.canonical}"
        return None

    def _read_robots(self, origin: str) -> Robots:
        is_folders = self.folder and self.folder.contains(origin + "/")
        return Robots(
            self.folder.robots() if self.folder and is_folders else queries.robots_body(self.crawl.db, origin),
            SEARCH_ENGINE,
        )

    def _is_disallowed(self, url: str) -> bool:
        return url.startswith(WEB) and not self._robots(split(url)[0]).check(url).allowed
