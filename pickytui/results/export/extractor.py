"""Main content, Markdown, metadata and columns for a crawl's pages."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from pickytui.content.derived.blocks import FEWEST_PAGES, SAMPLED_PAGES, shared_blocks
from pickytui.content.derived.main_content import Choices
from pickytui.content.derived.page import Derived, Wanted, block_keys, derive
from pickytui.content.document import Question, Source
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Cause
from pickytui.model.urls import hash64
from pickytui.results.export.options import Options
from pickytui.results.parser_client import Asked, ParserClient
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural
from pickytui.version import __version__

_KEYS_KEPT = 5_000_000  # Four bytes each.
_KEYS_A_HOST = 30  # What an entry costs by itself.


@dataclass
class Shortfalls:
    """The pages that could not give all that was asked."""

    without_body: int = 0
    too_hard: int = 0
    first_too_hard: str = ""

    def note_too_hard(self, url: str, cause: Cause) -> None:
        self.too_hard += 1
        self.first_too_hard = self.first_too_hard or f"{url}: {cause.detail}"

    def remarks(self) -> Iterator[str]:
        if self.without_body:
            yield (
                f"{plural(self.without_body, 'page')} had no stored body, so only the text was at hand; "
                "for the rest, run: pickytui recrawl --keep-bodies"
            )
        if self.too_hard:
            yield f"{plural(self.too_hard, 'page')} gave only the text, such as {self.first_too_hard}"


@dataclass
class Extractor:
    crawl: Crawl
    options: Options
    parsers: ParserClient
    shortfalls: Shortfalls = field(default_factory=Shortfalls)

    def __post_init__(self) -> None:
        options, settings = self.options, self.crawl.settings()
        self.choices = Choices(
            options.content_selector or settings.content_selector, options.drop_selector or settings.drop_selector
        )
        self._shared = LRUCache[int, "array[int]"](_KEYS_KEPT, lambda keys: len(keys) + _KEYS_A_HOST)
        self._templates: dict[int | None, int] = {}  # By host: a hash of its shared blocks.

    def stored(self, row: UrlRow) -> tuple[Source, bytes] | None:
        """The body, packed, with its context."""
        found = queries.stored_body(self.crawl.db, row)
        return None if found.packed is None else (Source(row.url, row.content_type or "", found.charset), found.packed)

    def derive(self, rows: Iterable[UrlRow], wanted: Wanted) -> Iterator[tuple[UrlRow, Derived]]:
        for row, answer in self.parsers.answers((row, self._question(row, wanted)) for row in rows):
            if isinstance(answer, Cause):
                self.shortfalls.note_too_hard(row.url, answer)
            derived = answer if isinstance(answer, Derived) else Derived()
            if wanted.content and derived.content is None and row.has_page:
                source, outline = Source(row.url, row.content_type or ""), queries.outline(self.crawl.db, row)
                derived.take_text(self.crawl.text(row), source, wanted, outline)
            yield row, derived

    def _question(self, row: UrlRow, wanted: Wanted) -> Asked:
        if not (row.has_page and row.size):
            return None
        is_html, has_selectors = row.content_type in HTML_TYPES, bool(wanted.extract or wanted.each)
        is_selectable = is_html or (row.content_type or "").endswith(("xml", "json"))
        if not ((has_selectors and is_selectable) or (is_html and (wanted.content or wanted.metadata))):
            return None
        if (stored := self.stored(row)) is None:
            self.shortfalls.without_body += 1
            return None
        choices = self.choices
        if is_html and wanted.content and row.host_id:
            choices = choices._replace(shared=self.shared_on(row.host_id))
        return Question(derive, stored[0], (wanted, choices)), stored[1]

    def inputs_of(self, row: UrlRow) -> int:
        """Stands for all that a page's main content depends on."""
        if (template := self._templates.get(row.host_id)) is None:
            template = self._templates[row.host_id] = hash64(
                array("I", sorted(self._shared_on(row.host_id or 0))).tobytes()
            )
        return hash64(repr((__version__, row.page_id, template, self.choices)).encode())

    def shared_on(self, host_id: int) -> frozenset[int]:
        """The keys of the blocks that a host's pages share."""
        return frozenset(self._shared_on(host_id))

    def _shared_on(self, host_id: int) -> "array[int]":
        """The sample ignores any filter, so that a page comes out the same in every export."""
        if (keys := self._shared.get(host_id)) is None:
            sample = queries.sample_of_pages(self.crawl.db, host_id, SAMPLED_PAGES)
            bodies = filter(None, map(self.stored, sample if len(sample) >= FEWEST_PAGES else ()))
            answers = self.parsers.answers((None, (Question(block_keys, source), body)) for source, body in bodies)
            pages = (answer for _, answer in answers if not isinstance(answer, Cause))
            keys = self._shared[host_id] = array("I", shared_blocks(pages))
        return keys
