"""Translations, as hreflang names them in a page, in its headers or in a sitemap. All three count alike."""

import re
from array import array
from collections.abc import Iterator
from functools import cache
from itertools import islice

from pickytui.content.derived.facts import Facts
from pickytui.content.sitemap import alternates_in
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, normalise, resolve, url_key
from pickytui.results.audit.site import Found, Site, is_page
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable

_HREFLANG = re.compile(r"([a-z]{2})(?:-[a-z]{4})?(?:-([a-z]{2}))?")
_ENTRIES_AT_ONCE = 300


@cache
def _is_hreflang(code: str) -> bool:
    """A language of ISO 639-1, perhaps with a script and a country."""
    from babel import Locale

    match, names = _HREFLANG.fullmatch(code), Locale("en")
    is_place = match and (not match[2] or (match[2].upper() in names.territories and match[2] not in ("eu", "un")))
    return code == "x-default" or bool(match and match[1] in (*names.languages, "iw") and is_place)


class Alternates:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._named, self._wanted = array("q"), array("q")  # Hashes of pairs of keys: each link, and its return.
        self._ids = array("q")  # Of each page that wants one, and of its alternate.
        self._groups: dict[int, int] = {}  # By a page's id, a key that stands for it and all its translations.

    def are_translations(self, id_: int, other_id: int) -> bool:
        return id_ in self._groups and self._groups[id_] == self._groups.get(other_id)

    def add_sitemaps(self) -> Iterator[Found]:
        site = self._site
        for sitemap in site.sitemaps:
            entries = alternates_in(queries.body(site.crawl.db, sitemap) or b"")
            while part := list(islice(entries, _ENTRIES_AT_ONCE)):
                urls = {href: normalise(resolve(href, sitemap.url) or sitemap.url) for href, _ in part}
                targets = site.targets.of(set(urls.values()))
                for href, written in part:
                    if (target := targets.get(urls[href])) and is_page(row := target.row):
                        named = [(printable(code), resolve(one, sitemap.url)) for code, one in written]
                        partial = [printable(one, 300) for _, one in written if not one.lower().startswith(WEB)]
                        alternates = [(code, normalise(url)) for code, url in named if url]
                        yield from self._add(row, alternates, partial, is_judged=site.is_indexable(row))

    def add(self, row: UrlRow, facts: Facts, *, has_content: bool) -> Iterator[Found]:
        if facts.alternates:
            yield from self._add(row, facts.alternates, facts.partial_alternates, is_judged=has_content)

    def _add(
        self, row: UrlRow, alternates: list[tuple[str, str]], partial: list[str], *, is_judged: bool
    ) -> Iterator[Found]:
        site, own = self._site, url_key(row.url)
        ends = [target.row for target in site.targets.of({url for _, url in alternates}).values()]
        self._named.extend(hash((own, url_key(end.url))) for end in ends)
        self._groups[row.id] = min([own, *(url_key(end.url) for end in ends)])
        if not is_judged:
            return
        site.counts["alternates"] += sum(end.reason == Reason.SCOPE for end in ends)
        for other in {end.id: end for end in (row, *ends) if is_page(end) and site.is_indexable(end)}.values():
            self._wanted.append(hash((url_key(other.url), own)))
            self._ids.extend((row.id, other.id))
        for href in partial[:1]:
            yield Found("hreflang-invalid", row.id, "an alternate needs a full URL", subject=href, variant="partial")
        for code, url in dict.fromkeys(alternates):
            if not _is_hreflang(code.strip().lower()):
                yield Found(
                    "hreflang-invalid", row.id, f"this is no code of a language or a region; it is for {url}", code
                )
            elif trouble := site.why_not_indexable(url):
                yield Found("hreflang-invalid", row.id, f"the alternate for {code} {trouble}", url)

    def end(self) -> Iterator[Found]:
        if not self._wanted:
            return
        import numpy as np

        lacking = np.flatnonzero(np.isin(self._wanted, self._named, invert=True)).tolist()
        for id_, other_id in dict.fromkeys(tuple(self._ids[2 * place : 2 * place + 2]) for place in lacking):
            if id_ == other_id:
                yield Found("hreflang-invalid", id_, "it is not among its own alternates", variant="itself")
            else:
                other = queries.url(self._site.crawl.db, other_id).url
                yield Found("hreflang-return", id_, "this alternate does not name the page in return", other)
