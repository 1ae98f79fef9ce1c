"""What pages hold, and what is worked out from that: the index of words and the ranks."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from pickytui.model.packing import distinct, unpack, unpack_links
from pickytui.model.values import Attempt
from pickytui.store import index, ranks
from pickytui.store.database import among
from pickytui.store.facts import Facts
from pickytui.store.links import ids_in
from pickytui.store.listing import Listing
from pickytui.store.rows import Anchor, UrlRow

#: Told what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(_label: str, _done: int, _total: int) -> None:
    """For callers that show none."""


class Contents(Facts):
    def _content(self, column: str, rows: Iterable[UrlRow]) -> list[Any]:
        sql = f"SELECT id, {column} FROM content WHERE id IN (SELECT value FROM json_each(?)) AND {column} IS NOT NULL"
        return self.file.rows(sql, among(row.page_id for row in rows if row.page_id))

    def _one(self, column: str, row: UrlRow) -> Any:
        return self.file.value(f"SELECT {column} FROM content WHERE id = ?", row.page_id)

    def headers(self, row: UrlRow) -> str:
        return self._one("headers", row) or ""

    def text(self, row: UrlRow) -> str:
        return unpack(self._one("text", row)).decode()

    def body(self, row: UrlRow) -> bytes | None:
        """None unless the crawl kept bodies."""
        packed = self._one("body", row)
        return None if packed is None else unpack(packed)

    def links_from(self, rows: Iterable[UrlRow]) -> dict[int | None, list[str]]:
        """The distinct links of each page, by its `page_id`."""
        return {id_: unpack_links(links).urls for id_, links in self._content("links", rows)}

    def columns_of(self, rows: Iterable[UrlRow]) -> dict[int | None, dict[str, str | None]]:
        """What --extract took from each page, by its `page_id`."""
        return {id_: json.loads(columns) for id_, columns in self._content("columns", rows)}

    def anchors(self, row: UrlRow) -> list[Anchor]:
        """Each distinct link and fragment, with the first text that it has."""
        links, texts = unpack_links(self._one("links", row)), dict[tuple[int, str], str]()
        numbers = dict(zip(distinct(links.hrefs), links.numbers, strict=False))
        for written, text in zip(links.hrefs, links.texts, strict=True):
            href, _, fragment = written.partition("#")
            if (number := numbers.get(href)) is not None and not texts.get((number, fragment.strip())):
                texts[number, fragment.strip()] = text.strip()[:200]
        return [Anchor(links.urls[number], fragment[:200], text) for (number, fragment), text in texts.items()]

    def fragment_names(self, row: UrlRow) -> list[str] | None:
        """What a #fragment can name in the page. None where that is not known."""
        return None if row.reason else unpack_links(self._one("links", row)).ids

    def has_bodies(self) -> bool:
        return bool(self.file.value("SELECT 1 FROM content WHERE body IS NOT NULL LIMIT 1"))

    def requests(self) -> Listing[Attempt]:
        """Every request, in the order in which they ended."""
        return Listing(self.file, ", ".join(Attempt._fields), "request", "id", Attempt._make, {"time": "id"}, {})

    def edges(self) -> Iterator[tuple[int, int]]:
        """Every link, as the ids of its source and its target."""
        sql = "SELECT era, target_id, sources FROM link WHERE (era, target_id) > (?, ?) ORDER BY 1, 2 LIMIT 2000"
        rows = [(-1, 0, "")]
        while rows := self.file.rows(sql, *rows[-1][:2]):
            yield from ((source, target) for _, target, sources in rows for source in ids_in(sources))

    def pages_after(self, page_id: int | None) -> list[UrlRow]:
        """The next pages in the order of their commits, or with None the latest one."""
        sql = "ORDER BY id DESC LIMIT 1" if page_id is None else f"WHERE id > {page_id:d} ORDER BY id LIMIT 500"
        rows = self.with_pages(self.urls(), [id_ for (id_,) in self.file.rows(f"SELECT id FROM page {sql}")])
        return sorted(rows, key=lambda row: row.page_id or 0)

    def languages(self, urls: Listing[UrlRow]) -> list[tuple[str | None, int, int]]:
        """Each language with its numbers of pages and of hosts, the commonest first."""
        pages = urls.where("u.state = 'fetched' AND p.size > 0")
        return pages.grouped("p.language, count(*), count(DISTINCT u.host_id)", "2 DESC, 1 NULLS LAST")

    def depths(self) -> list[tuple[int, int]]:
        return self.urls("state:fetched").grouped("u.depth, count(*)", "1")

    def update_ranks(self, progress: Progress = no_progress) -> None:
        if self.file.can_write() and ranks.are_stale(self.file, running=self.is_running()):
            ranks.compute(self.file, lambda done, total: progress("ranking", done, total))
            progress("ranking", 1, 1)

    def update_index(self, progress: Progress = no_progress) -> None:
        """Index the pages that are there now. Beside an engine it takes turns, so as not to hold that up."""
        total = index.unindexed(self.file) if self.file.can_write() else 0
        goal = total + self.file.value("SELECT indexed FROM derived")
        while total and (left := goal - self.file.value("SELECT indexed FROM derived")) > 0:
            progress("indexing", total - left, total)
            running = self.is_running()
            index.index_some(self.file, 0.05 if running else 0.5)
            time.sleep(0.01 if running else 0)
        if total:
            progress("indexing", total, total)

    def pages_that_may_hold(self, words: list[str], size: int, *, open_ended: bool) -> Iterator[list[int]]:
        """Batches of `page_id`s, the likeliest first. With `open_ended`, the last word may go on."""
        for group in index.candidates(self.file, words, open_ended):
            while batch := list(islice(group, size)):
                yield batch
