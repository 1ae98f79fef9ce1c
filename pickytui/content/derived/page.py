"""Everything that is asked of one body, in one pass. These functions run in a parser process."""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pickytui.config.selectors import Columns, extract, extract_each
from pickytui.content.charsets import decode, encoding_of
from pickytui.content.derived.blocks import shown_blocks
from pickytui.content.derived.chunks import Chunk, chunks_of
from pickytui.content.derived.hidden import strip_unseen
from pickytui.content.derived.link_targets import without_link_targets
from pickytui.content.derived.main_content import Choices, main_content
from pickytui.content.derived.markdown import Rendered, from_elements, from_outline, from_text
from pickytui.content.derived.metadata import metadata_of
from pickytui.content.document import Source
from pickytui.content.html import read_html
from pickytui.content.text import mark_raised, plain_text, take_readings
from pickytui.content.trees import base_of, tree_of
from pickytui.model.media import HTML_TYPES
from pickytui.model.values import Outline
from pickytui.util.text import printable_block


class Wanted(NamedTuple):
    content: bool = False  # With it comes the Markdown, if that is wanted too.
    markdown: bool = False
    chunk_size: int | None = None
    metadata: bool = False
    extract: tuple[str, ...] = ()
    each: str | None = None
    link_targets: bool = True


@dataclass
class Derived:
    content: str | None = None
    markdown: str | None = None
    chunks: list[Chunk] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    columns: Columns = field(default_factory=dict)
    matches: list[Columns] = field(default_factory=list)  # Of `each`.

    def take_markdown(self, rendered: Rendered, wanted: Wanted) -> None:
        if not wanted.link_targets:
            rendered = rendered._replace(markdown=without_link_targets(rendered.markdown))
        self.markdown = rendered.markdown
        if wanted.chunk_size:
            self.chunks = chunks_of(rendered, wanted.chunk_size)

    def take_text(self, text: str, source: Source, wanted: Wanted, outline: Outline | None = None) -> None:
        """For a file that is no HTML, and for a page whose body is not at hand."""
        self.content = printable_block(text).strip("\n")
        if wanted.markdown:
            rendered = from_outline(text, outline) if outline else from_text(text, source.media_type, source.url)
            self.take_markdown(rendered, wanted)


def block_keys(body: bytes, source: Source) -> frozenset[int]:
    tree = tree_of(body, source)
    strip_unseen(tree)
    root = tree.select_one("body")
    return frozenset(block.key for block in shown_blocks(root)) if root else frozenset()


def named_metas(body: bytes, source: Source) -> list[tuple[str, str]]:
    return read_html(body, source).metas


def derive(body: bytes, source: Source, wanted: Wanted, choices: Choices) -> Derived:
    derived, is_json = Derived(), source.media_type.endswith("json")
    if wanted.extract or wanted.each:
        text = decode(body, encoding_of(body, source.charset, html=not is_json))
        if wanted.each:
            derived.matches = extract_each(text, wanted.each, wanted.extract, is_json=is_json)
        else:
            derived.columns = extract(text, wanted.extract, is_json=is_json)
    if source.media_type not in HTML_TYPES or not (wanted.content or wanted.metadata):
        return derived
    tree = tree_of(body, source)
    base = base_of(tree, source.url)
    if wanted.metadata:
        derived.metadata = metadata_of(tree)
    if wanted.content:
        parts, headline = main_content(tree, choices)
        for part in (*parts, *filter(None, [headline])):
            mark_raised(part)
            take_readings(part)
        copies = map(copy.deepcopy, parts) if wanted.markdown else parts
        derived.content = printable_block("\n\n".join(filter(None, map(plain_text, copies))))
        if wanted.markdown:
            derived.take_markdown(from_elements([headline, *parts] if headline else parts, base), wanted)
    return derived
