"""Where links end, and what is wrong there."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from pickytui.content.links import MASKED_EMAIL
from pickytui.model.filters import number_range
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import EXCUSED, UNREACHED, UNVERIFIED, Reason
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import UrlFlag
from pickytui.results.network import silent_hosts
from pickytui.rules.fragments import is_of_a_forge, spellings_of
from pickytui.rules.mail_links import mail_trouble
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow

T = TypeVar("T")
_REMEMBERED = 8000
_LINKS_A_BATCH = 5000
_LINKS_A_PAGE = 20  # What a page itself counts for, so that pages without links also fill a batch.
_NAMES_REMEMBERED = 6_000_000
_MOST_NAMES = 1_000_000  # Of one page.
PAGE_FOR_FILE = "an HTML page came in its place"
_LOCATION_WITH_FRAGMENT = re.compile(r"^location:.*#", re.I | re.M)


class Target(NamedTuple):
    redirects: list[UrlRow]
    row: UrlRow  # Where they end.
    trouble: str | None  # Why the link is broken.
    keeps_fragment: bool  # No redirect on the way brings a fragment of its own.


class PageLinks(NamedTuple):
    urls: list[str]
    keys: Sequence[int]  # Those of `Targets.here`.
    fragments: list[tuple[int, str, str]]  # A place among `urls`, a fragment, and the link's text.
    files: Collection[int]  # The places of the links for which a page will not do.


class _Suspects(NamedTuple):
    """Those of a page's links whose targets must be looked at."""

    links: PageLinks
    notable: list[int]
    doubtful: list[tuple[int, str, str]]


class Fault(NamedTuple):
    place: int  # Among the page's URLs.
    target: Target
    fragment: str = ""  # If it is only this that the target lacks.
    text: str = ""  # Of the link with that fragment.


def _is_html(row: UrlRow) -> bool:
    return row.status == 200 and row.content_type in HTML_TYPES


def _contains(ordered: Sequence[int], value: int) -> bool:
    place = bisect_left(ordered, value)
    return place < len(ordered) and ordered[place] == value


class Targets:
    def __init__(self, crawl: Crawl, accept: Collection[str]) -> None:
        self._db, self._accepted = crawl.db, [number_range("status", one) for one in accept]
        self._known = LRUCache[str, Target](_REMEMBERED)
        self._down = queries.held_origins(crawl.db, UNREACHED)
        self.production = queries.production(crawl.db)
        self._own_scope = queries.load_rules(crawl.db).scope if silent_hosts(crawl) else None  # If the network is down.
        self._embedded_pages: set[int] = set()  # The keys of the pages that another loads as a file.
        self._names: dict[int, Sequence[int] | None] = {}  # By a URL's key, the hashes of its page's ids, sorted.
        self._names_kept = 0
        self.notable: set[int] = set()  # The keys of the URLs that a link should not lead to as it stands.
        self.unread_fragments = 0  # The links with one whose target was tested, but not read.

    def note(self, row: UrlRow) -> bool:
        """Call this for every URL before `faults`. Returns whether the URL is notable."""
        if row.flags & UrlFlag.EMBEDDED and _is_html(row):
            self._embedded_pages.add(url_key(row.url))
        if is_notable := bool(row.redirect_to or row.reason in UNVERIFIED or self.trouble(row)):
            self.notable.add(url_key(row.url))
        return is_notable

    def here(self, url: str) -> str:
        """Where a link is looked up. On a preview, that is not on the live site."""
        return self.production.on_preview(url) if self.production else url

    def faults(self, pages: Iterable[tuple[T, PageLinks]]) -> Iterator[tuple[T, list[Fault]]]:
        """For each page: its links that lead to a notable URL, and then those whose fragment is missing.

        The targets of several pages are read together, since a query costs more than a row.
        """
        batch, size = list[tuple[T, _Suspects]](), 0
        for page, links in pages:
            batch.append((page, self._suspects(links)))
            if (size := size + len(links.urls) + len(links.fragments) + _LINKS_A_PAGE) > _LINKS_A_BATCH:
                yield from self._faults_of_batch(batch)
                batch, size = [], 0
        yield from self._faults_of_batch(batch)

    def _suspects(self, links: PageLinks) -> _Suspects:
        keys, embedded = links.keys, self._embedded_pages
        notable = [place for place, key in enumerate(keys) if key in self.notable]
        notable += [place for place in links.files if keys[place] in embedded and keys[place] not in self.notable]
        return _Suspects(links, notable, [one for one in links.fragments if not self._is_known(keys[one[0]], one[1])])

    def _faults_of_batch(self, batch: list[tuple[T, _Suspects]]) -> Iterator[tuple[T, list[Fault]]]:
        with_fragment = {one.links.urls[place] for _, one in batch for place, _, _ in one.doubtful}
        targets = self.of(with_fragment | {one.links.urls[place] for _, one in batch for place in one.notable})
        self._read_names([targets[url].row for url in with_fragment if url in targets])
        for page, suspects in batch:
            yield page, list(self._faults_among(suspects, targets))

    def _faults_among(self, suspects: _Suspects, targets: dict[str, Target]) -> Iterator[Fault]:
        urls, keys, _, files = suspects.links
        for place in suspects.notable:
            if target := targets.get(urls[place]):
                is_page = place in files and _is_html(target.row) and not target.trouble
                yield Fault(place, target._replace(trouble=PAGE_FOR_FILE) if is_page else target)
        for place, fragment, text in suspects.doubtful:
            if self._is_known(keys[place], fragment):  # Its page's ids have been read since.
                continue
            if (target := targets.get(urls[place])) and self._lacks(target, fragment):
                yield Fault(place, target, fragment, text)

    def _read_names(self, rows: list[UrlRow]) -> None:
        if self._names_kept > _NAMES_REMEMBERED:
            self._names, self._names_kept = {}, 0
        unread = {key: row for row in rows if (key := url_key(row.url)) not in self._names}
        for key, found in zip(unread, queries.fragment_names(self._db, list(unread.values())), strict=True):
            self._names[key] = None if found is None else array("q", sorted(map(hash, found[:_MOST_NAMES])))
            self._names_kept += len(found or ()) + 25
            if self._names_kept > 2 * _NAMES_REMEMBERED:
                break  # `_lacks` reads the rest, one by one.

    def _is_known(self, key: int, fragment: str) -> bool:
        names = self._names.get(key)
        return names is not None and _contains(names, hash(fragment))

    def of(self, urls: set[str]) -> dict[str, Target]:
        """Without those that the crawl has not met."""
        targets = {url: target for url in urls if (target := self._known.get(url))}
        wanted = {url: self.here(url) for url in urls - targets.keys()}
        rows = queries.rows_at(self._db, set(wanted.values())) if wanted else {}
        for url in (url for url in wanted if wanted[url] in rows):
            chain = self._chain(rows[wanted[url]])
            last = next((place for place, hop in enumerate(chain) if not hop.redirect_to), len(chain) - 1)
            redirects, end = chain[:last], chain[last]
            if end.redirect_to and end.state == "fetched" and self.here(end.redirect_to) != end.redirect_to:
                end = end._replace(state="failed", reason=Reason.LOOP, detail=None)
            keeps = not any(map(self._brings_fragment, redirects))
            targets[url] = self._known[url] = Target(redirects, end, self.trouble(end), keeps)
        return targets

    def _chain(self, row: UrlRow) -> list[UrlRow]:
        """A preview's redirects may name the live site too."""
        chain = queries.redirects_from(self._db, row)
        while chain[-1].reason == Reason.PRODUCTION:
            twin = queries.rows_at(self._db, [url := self.here(chain[-1].url)]).get(url)
            if twin is None:
                break
            if twin in chain:
                return chain[:-1]
            chain[-1:] = queries.redirects_from(self._db, twin)
        return [hop.as_last_tried() for hop in chain]

    def _brings_fragment(self, hop: UrlRow) -> bool:
        if hop.is_refresh:
            return any(anchor.fragment for anchor in queries.anchors(self._db, hop)[:1])
        return bool(_LOCATION_WITH_FRAGMENT.search(queries.headers(self._db, hop)))

    def at(self, url: str) -> Target | None:
        return self.of({url}).get(url)

    def is_accepted(self, row: UrlRow) -> bool:
        return any(low <= (row.status or 0) <= high for low, high in self._accepted)

    def trouble(self, row: UrlRow) -> str | None:
        row = row.as_last_tried()
        if row.url.startswith("mailto:"):
            return mail_trouble(row.url)
        if self._own_scope and row.url.startswith(WEB) and not self._own_scope.reaches(split(row.url)[0]):
            return None
        if row.state == "failed" or row.reason in (Reason.INVALID, Reason.REDIRECTS):
            is_excused = row.reason in EXCUSED or row.url.endswith(MASKED_EMAIL) or self.is_accepted(row)
            return None if is_excused else str(row.cause)
        return self._down.get(split(row.url)[0]) if row.state == "queued" and row.url.startswith(WEB) else None

    def _lacks(self, target: Target, fragment: str) -> bool:
        row, spellings = target.row, spellings_of(fragment)
        if not (spellings and target.keeps_fragment and row.page_id):
            return False
        if (key := url_key(row.url)) not in self._names:
            self._read_names([row])
        if (names := self._names[key]) is None and row.reason == Reason.TESTED:
            self.unread_fragments += row.content_type in HTML_TYPES
        if row.reason == Reason.TESTED and is_of_a_forge(fragment):
            return False
        return names is not None and not any(_contains(names, hash(spelling)) for spelling in spellings)
