"""Which of a crawl's pages may be used for a purpose."""

from collections.abc import Iterator
from functools import lru_cache

from pickytui.content.derived.page import named_metas
from pickytui.content.document import Question, Source
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Reason
from pickytui.model.urls import split
from pickytui.model.values import UrlFlag
from pickytui.results.parser_client import Asked, ParserClient
from pickytui.rules.reservations import TDMREP_PATH, Reserved, TdmRules, recorded_metas, reserved_uses, tdmrep_rules
from pickytui.rules.robots import robots_names, usage_lines
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural

_MOST_REDIRECTS = 5


class Reservations:
    def __init__(self, crawl: Crawl, parsers: ParserClient) -> None:
        self._db, self._parsers, self._token = crawl.db, parsers, robots_names(crawl.settings())
        self._robots_lines = lru_cache(10_000)(self._read_robots)
        self._tdmrep = lru_cache(10_000)(self._read_tdmrep)
        self._without_tdmrep: set[str] = set()  # The origins where it is not known whether there is one.
        self.left_out: set[int] = set()  # URL ids.
        self._unchecked = 0

    def _read_robots(self, origin: str) -> list[tuple[int, str]]:
        return usage_lines(queries.robots_body(self._db, origin), self._token)

    def _read_tdmrep(self, origin: str) -> TdmRules:
        url = origin + TDMREP_PATH
        for _ in range(_MOST_REDIRECTS):
            if (row := queries.rows_at(self._db, [url]).get(url)) is None or not row.redirect_to:
                break
            url = row.redirect_to
        if not (row and (row.has_page or (row.reason == Reason.NO_SITEMAP and row.status not in (401, 403)))):
            self._without_tdmrep.add(origin)
        return tdmrep_rules(queries.text(self._db, row)) if row and row.has_page else ()

    def of(self, rows: list[UrlRow]) -> Iterator[tuple[UrlRow, Reserved]]:
        headers, metas = queries.headers_of(self._db, rows), queries.metas_of(self._db, rows)
        asked = ((row, None if row.page_id in metas else self._ask_for_metas(row)) for row in rows)
        for row, found in self._parsers.answers(asked):
            recorded = recorded_metas(found, self._token) if isinstance(found, list) else metas.get(row.page_id)
            self._unchecked += recorded is None and row.content_type in HTML_TYPES
            lines, tdmrep = self._robots_lines(origin := split(row.url)[0]), self._tdmrep(origin)
            reserved = reserved_uses(row.url, lines, headers.get(row.page_id, ""), recorded or "", self._token, tdmrep)
            yield row, ({"search": "noindex"} if row.noindex else {}) | reserved

    def _ask_for_metas(self, row: UrlRow) -> Asked:
        """Format 1 did not record them."""
        stored = queries.stored_body(self._db, row)
        if stored.packed is None or row.content_type not in HTML_TYPES:
            return None
        return Question(named_metas, Source(row.url, row.content_type or "", stored.charset)), stored.packed

    def allowing(self, rows: list[UrlRow], purpose: str) -> list[UrlRow]:
        pages = [row for row in rows if row.has_page and not row.flags & UrlFlag.TDMREP]
        allowed = [row for row, reserved in self.of(pages) if purpose not in reserved]
        self.left_out |= {row.id for row in pages} - {row.id for row in allowed}
        return allowed

    def remarks(self, purpose: str) -> Iterator[str]:
        yield f"left out {plural(len(self.left_out), 'page')} that reserved {purpose}"
        if self._without_tdmrep and purpose != "search":
            yield (
                f"the tdmrep.json of {plural(len(self._without_tdmrep), 'site')} was not read, so it was not obeyed; "
                "unless the site refuses it, run: pickytui recrawl --tdmrep"
            )
        if self._unchecked:
            yield (
                f"the meta tags of {plural(self._unchecked, 'page')} were not stored, so they were not checked; "
                "run: pickytui recrawl --keep-bodies"
            )
