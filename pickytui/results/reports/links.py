"""Reports that follow links: what is broken, and what redirects."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from pickytui.model.reasons import Reason
from pickytui.model.urls import url_key
from pickytui.results.export.records import Record
from pickytui.results.link_targets import PageLinks, Target, Targets
from pickytui.results.reports.context import ReportContext
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.queries.rows import Anchor, UrlRow
from pickytui.util.text import one_line, printable


def _with_links(db: Database, targets: Targets, page: UrlRow) -> tuple[tuple[UrlRow, list[Anchor]], PageLinks]:
    anchors = [] if page.redirect_to and not page.is_refresh else queries.anchors(db, page)
    urls = [anchor.url for anchor in anchors]
    fragments = [(place, one.fragment, one.text) for place, one in enumerate(anchors) if one.fragment]
    files = {place for place, one in enumerate(anchors) if one.needs_no_page}
    return (page, anchors), PageLinks(urls, [url_key(targets.here(url)) for url in urls], fragments, files)


def broken(asked: ReportContext) -> Iterator[Record]:
    """A filter is about the link's target, except for `source:`, which is about the page that holds it."""
    crawl, where, progress = asked.crawl, asked.where, asked.progress
    targets, everything = Targets(crawl, asked.settings.accept), crawl.urls()
    terms = everything.terms(where)
    of_source = [term._replace(field="url") for term in terms if term.field == "source"]
    filtered = everything.matching(term for term in terms if term.field != "source")

    @lru_cache(50_000)
    def is_listed(url_id: int) -> bool:
        return filtered is everything or filtered.find(url_id) is not None

    def is_shown(target: Target) -> bool:
        return any(is_listed(row.id) for row in (*target.redirects[:1], target.row))

    def record(source: str | None, url: str, text: str, target: Target, reason: str) -> Record:
        final = target.row.url if target.row.url not in (url, targets.here(url.partition("#")[0])) else None
        values = (source, printable(url), one_line(text), target.row.status, reason, final)
        return dict(zip(("source", "url", "text", "status", "reason", "final_url"), values, strict=True))

    for seeds in () if of_source else queries.all_seeds(crawl.db).batches():
        known = targets.of(set(seeds))
        for url in seeds:
            if (seed := known.get(url)) and seed.trouble and is_shown(seed):
                yield record(None, url, "", seed, seed.trouble)
    for row in everything:
        targets.note(row)
    sources = [crawl.urls(kind).matching(of_source) for kind in ("state:fetched,failed", "reason:tested type:text/css")]
    total = sum(listing.count() for listing in sources)
    pages = (_with_links(crawl.db, targets, page) for page in chain.from_iterable(sources))
    for done, ((page, anchors), faults) in enumerate(targets.faults(pages)):
        progress("reading links", done, total)
        reported = set()
        for place, target, fragment, text in sorted(faults, key=lambda fault: fault.place):
            url = anchors[place].url
            if target.trouble and url not in reported and is_shown(target):
                reported.add(url)
                yield record(page.url, url, anchors[place].text, target, target.trouble)
            elif fragment and not target.trouble and is_shown(target):
                yield record(page.url, f"{url}#{fragment}", text, target, "no such #fragment in the page")


def redirects(asked: ReportContext) -> Iterator[Record]:
    crawl, where = asked.crawl, asked.where
    for row in queries.redirecting(crawl.db).filtered(where):
        if row.redirect_to:
            hops = queries.redirects_from(crawl.db, row)
            end = hops[-1]
            urls = [hop.url for hop in hops] + ([end.redirect_to] if end.redirect_to else [])
            yield {
                "url": row.url,
                "status": row.status,
                "hops": len(urls) - 1,
                "final_url": urls[-1],
                "final_status": end.status,
                "loop": end.reason == Reason.LOOP,
                "chain": " → ".join(urls),
            }
