"""Cutting a crawl's pages into passages, and indexing them. That waits for the first ranked search."""

import re
from collections.abc import Iterator

from pickytui.model.urls import hash64
from pickytui.model.values import UrlFlag
from pickytui.rules.admission import is_only_embedded
from pickytui.rules.relevance import Terms, impacts
from pickytui.rules.terms import has_stemmer, terms_of
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.crawl import Crawl
from pickytui.store.queries.links import newest_page_id
from pickytui.store.queries.rows import UrlRow
from pickytui.store.search import passages
from pickytui.store.search.passages import IndexState, NewSegment, StoredPassage
from pickytui.util.progress import Progress
from pickytui.version import __version__

_SIZE = 2000  # Characters, with the addresses of links.
_PAGES_AT_ONCE = 200
_SEGMENT, _SEGMENT_BESIDE_AN_ENGINE = 20_000, 2000  # Passages. An engine waits while a segment is written.
_ENOUGH_FOR_A_TEMPLATE = 40  # Pages.
_STALE_ALLOWED = 200
_LINK_TEXT = re.compile(r"\[([^\[\]]{1,300})\]\(")
_HEADING = re.compile(r"^#{1,6} .*", re.M)


def terms_in(passage: StoredPassage, title: str | None) -> Terms:
    headings = [terms_of(heading, passage.language) for heading in passage.headings]
    return Terms(terms_of(title or "", passage.language), headings, terms_of(passage.text, passage.language))


def _is_outdated(state: IndexState, fetched: int) -> bool:
    """Whether it was begun on too few pages to know the site's template, or is mostly of replaced pages."""
    began_early = state.first_pages < _ENOUGH_FOR_A_TEMPLATE and fetched > 2 * state.pages
    return began_early or state.pages > 2 * fetched + _STALE_ALLOWED


def _pages(crawl: Crawl, after: int, last: int) -> Iterator[UrlRow]:
    for start in range(after + 1, last + 1, _PAGES_AT_ONCE):
        ids = list(range(start, min(start + _PAGES_AT_ONCE, last + 1)))
        for row in sorted(queries.with_pages(crawl.db, crawl.urls(), ids), key=lambda row: row.page_id or 0):
            if row.has_page and not (row.flags & UrlFlag.SITEMAP or is_only_embedded(row.flags)):
                yield row


def _index_pages(crawl: Crawl, index: Database, stamp: int, last: int, progress: Progress) -> None:
    """Returns early if another process has indexed some meanwhile."""
    from pickytui.content.derived.link_targets import without_link_targets
    from pickytui.content.derived.page import Wanted
    from pickytui.results.export.extractor import Extractor
    from pickytui.results.export.options import Options
    from pickytui.results.parser_client import ParserClient

    segment = NewSegment(passages.index_state(index))
    first, most = segment.after.last_page_id, _SEGMENT_BESIDE_AN_ENGINE if index.is_running() else _SEGMENT
    languages = (language for language, *_ in queries.languages(crawl.db, crawl.urls()) if has_stemmer(language))
    usual = next(languages, None) or "en"
    with ParserClient() as parsers:
        extractor = Extractor(crawl, Options(), parsers)
        for row, derived in extractor.derive(_pages(crawl, first, last), Wanted(True, True, _SIZE)):
            assert row.page_id is not None
            segment.pages, fragment = segment.pages + 1, ""
            for own_fragment, headings, markdown in derived.chunks:
                fragment = own_fragment or fragment  # Otherwise the nearest one above it.
                text = without_link_targets(markdown)
                passage = StoredPassage(row.page_id, fragment, headings, text, row.language or usual)
                in_links = sum(map(len, _LINK_TEXT.findall(_HEADING.sub("", markdown))))
                segment.add(passage, impacts(terms_in(passage, row.title), min(in_links / (len(text) + 1), 1)))
            if not segment.pages % 10:
                progress("indexing", row.page_id - first, last - first)
            if len(segment.rows) >= most:
                passages.write_segment(index, segment, stamp, row.page_id)
                if (segment := NewSegment(passages.index_state(index))).after.last_page_id != row.page_id:
                    return
    passages.write_segment(index, segment, stamp, last)
    progress("indexing", last - first, last - first)


def update_passages(crawl: Crawl, index: Database, progress: Progress) -> IndexState:
    """Index the pages that are there now. `index` is the crawl's own database, unless that cannot be written."""
    status, last, state = crawl.status(), newest_page_id(crawl.db), passages.index_state(index)
    stamp = hash64(repr((__version__, status.settings.content_selector, status.settings.drop_selector)).encode())
    if state.stamp is not None and (
        state.stamp != stamp or (state.last_page_id < last and _is_outdated(state, status.fetched))
    ):
        passages.clear_passages(index, state)
    while (state := passages.index_state(index)).last_page_id < last:
        _index_pages(crawl, index, stamp, last, progress)
    return state
