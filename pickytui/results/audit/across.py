"""The checks of a site's structure and of whole hosts. Each gathers what it needs in `add`, and reports in `end`."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from pickytui.content.derived.facts import Facts
from pickytui.model.links import LinkKind
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, host_of, split, url_key
from pickytui.model.values import UrlFlag
from pickytui.results.audit.graph import UNREACHED, LinkGraph
from pickytui.results.audit.site import Found, Site, is_page
from pickytui.store import queries
from pickytui.store.queries import audits
from pickytui.store.queries.rows import UrlRow

_WORTH_COMPRESSING = 1400  # Bytes; less fits one packet.
_FEWEST_HIDDEN = 3


class Structure:
    """Sitemaps and depth."""

    def __init__(self, site: Site) -> None:
        self._site, self.graph = site, LinkGraph()
        self._pages = array("q")  # For each page: its key, its id, its host's id, and whether it is indexable.

    def add(self, row: UrlRow, facts: Facts) -> None:
        links = array("q", (key for key in facts.keys if key not in facts.relations)) if facts.relations else facts.keys
        self.graph.add(key := url_key(row.url), links)
        self._pages.extend((key, row.id, row.host_id or 0, is_page(row) and self._site.has_content(row, facts)))

    def end(self, *, is_whole: bool) -> Iterator[Found]:
        site, listed, mapped_hosts = self._site, set[int](), set[int | None]()
        for sitemap in site.sitemaps:
            urls = [one.url for one in queries.anchors(site.crawl.db, sitemap) if one.kind != LinkKind.ALTERNATE]
            for start in range(0, len(urls), 1000):
                for url, target in site.targets.of(set(urls[start : start + 1000])).items():
                    first = (target.redirects or [target.row])[0]
                    if not first.flags & UrlFlag.SITEMAP and (key := site.key_of(url)) not in listed:
                        listed.add(key)
                        mapped_hosts.add(first.host_id)
                        if trouble := site.why_not_indexable(url):
                            kind = re.split(":| to ", trouble)[0]
                            yield Found("sitemap-not-indexable", first.id, f"it {trouble}", sitemap.url, url, kind)
        if not self._pages:
            return
        starts = [target.row for _, target in site.seeds() if is_page(target.row)]
        site.counts["no page as seed"] += not starts
        depths, is_linked = self.graph.measure([url_key(row.url) for row in starts], site.redirects)
        for place, depth in enumerate(depths.tolist()):
            key, id_, host_id, is_indexable = self._pages[4 * place : 4 * place + 4]
            if is_indexable and site.limits.deep < depth < UNREACHED:
                yield Found("deep", id_, f"{depth} links from a seed, over {site.limits.deep}")
            if is_indexable and host_id in mapped_hosts and key not in listed:
                yield Found("not-in-sitemap", id_, "no sitemap lists it")
            if is_indexable and is_whole and key in listed and depth and not is_linked[place]:
                yield Found("orphan", id_, "only the sitemap mentions it")


class Hosts:
    """A URL with a query is left out of "most of the site", since wikis and shops hide those on purpose."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._first: dict[str, UrlRow] = {}  # By origin, as is the next.
        self._first_large: dict[str, UrlRow] = {}
        self._counts = Counter[tuple[str, str]]()
        self._hidden: dict[str, int] = {}  # An example for each origin.

    def add(self, row: UrlRow) -> None:
        if not row.url.startswith(WEB) or not (
            is_page(row) or (row.reason == Reason.ROBOTS and row.flags & UrlFlag.LINKED)
        ):
            return
        origin, path = split(row.url)
        if is_page(row):
            self._first.setdefault(origin, row)
            if (row.size or 0) > _WORTH_COMPRESSING:
                self._first_large.setdefault(origin, row)
        if "?" not in path and self._site.is_inside(row.url):
            is_hidden = self._site.noindex.holds_for(row) or self._site.is_disallowed(row.url)
            self._counts[origin, "hidden" if is_hidden else "shown"] += 1
            if is_hidden:
                self._hidden.setdefault(origin, row.id)

    def end(self) -> Iterator[Found]:
        yield from self._site_noindex()
        if not self._site.folder:
            yield from self._headers()
            yield from self._certificates()

    def _site_noindex(self) -> Iterator[Found]:
        site = self._site
        for _, (_, row, *_) in site.seeds():
            if row.url.startswith(WEB) and (site.noindex.holds_for(row) or site.is_disallowed(row.url)):
                self._hidden.pop(split(row.url)[0], None)
                how = "noindex" if site.noindex.holds_for(row) else "disallowed by robots.txt"
                yield Found("site-noindex", row.id, f"the seed is {how}", host_of(row.url))
        for origin, id_ in self._hidden.items():
            hidden, shown = self._counts[origin, "hidden"], self._counts[origin, "shown"]
            if hidden > shown and hidden >= _FEWEST_HIDDEN:
                detail = f"{hidden:,} of {hidden + shown:,} pages are noindex or disallowed"
                yield Found("site-noindex", id_, detail, host_of(origin + "/"))

    def _header_names(self, row: UrlRow) -> dict[str, str]:
        lines = queries.headers(self._site.crawl.db, row).lower().split("\n")
        return dict(line.partition(": ")[::2] for line in lines)

    def _headers(self) -> Iterator[Found]:
        for check, by_origin in (("security-headers", self._first), ("uncompressed", self._first_large)):
            for host, row in {host_of(row.url): row for _, row in sorted(by_origin.items())}.items():  # HTTPS wins.
                headers, lacks = self._header_names(row), list[str]()
                if check == "uncompressed":
                    lacks += ["Content-Encoding"] * (headers.get("content-encoding", "identity") == "identity")
                else:
                    needs_hsts = row.url.startswith("https") and "strict-transport-security" not in headers
                    lacks += ["Strict-Transport-Security"] * needs_hsts
                    lacks += ["X-Content-Type-Options: nosniff"] * (
                        "nosniff" not in headers.get("x-content-type-options", "")
                    )
                if lacks:
                    yield Found(check, row.id, f"it is sent without {' or '.join(lacks)}", host)

    def _certificates(self) -> Iterator[Found]:
        site = self._site
        ends, now = audits.certificate_ends(site.crawl.db), site.crawl.db.now()
        for origin, row in self._first.items():
            if origin.startswith("https") and origin not in ends:
                site.counts["certificates"] += 1
            elif origin in ends and ends[origin] - now < site.limits.certificate_expiring * 86_400:
                day = datetime.fromtimestamp(ends[origin], UTC).date()
                yield Found(
                    "certificate-expiring",
                    row.id,
                    f"the certificate was valid until {day} when last seen",
                    host_of(row.url),
                )
