"""Which pages are noindex for a search engine. The crawl's own `noindex` is what was said to the crawler."""

import re

from pickytui.rules.directives import SEARCH_ENGINE, robots_directives
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow

_TAG = re.compile(r"^x-robots-tag: (.*)", re.I | re.M)


def _says_noindex(headers: list[str], tags: list[tuple[str, str]]) -> bool:
    return bool(robots_directives(headers, tags, SEARCH_ENGINE) & {"noindex", "none"})


class Noindex:
    """A preview's host marks all as noindex in a header, which the live site will not send. There only tags count."""

    def __init__(self, crawl: Crawl) -> None:
        self._said: dict[int | None, bool] = {}  # By page id.
        self.by_preview_host = 0  # Pages.
        is_preview = queries.production(crawl.db) is not None
        for page_id, headers, metas in queries.directives(crawl.db, SEARCH_ENGINE):
            tags = [(name, content) for name, _, content in (line.partition(": ") for line in metas.split("\n"))]
            in_page, in_header = _says_noindex([], tags), _says_noindex(_TAG.findall(headers), [])
            self.by_preview_host += is_preview and in_header and not in_page
            self._said[page_id] = in_page or (in_header and not is_preview)

    def holds_for(self, row: UrlRow) -> bool:
        return self._said.get(row.page_id, bool(row.noindex))
