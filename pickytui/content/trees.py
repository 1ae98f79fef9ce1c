"""The tree of a stored page, as it was read when it was crawled."""

from functools import partial

import turbohtml

from pickytui.content.charsets import parse_html
from pickytui.content.components import parse_whole
from pickytui.content.document import Source
from pickytui.model.urls import WEB, resolve


def tree_of(body: bytes, source: Source, *, as_written: bool = False) -> turbohtml.Document:
    """`as_written` leaves shadow roots and `srcdoc` frames where they are."""
    parse = partial(parse_html, allow_declarative_shadow_roots=False) if as_written else parse_whole
    if source.media_type == "application/xhtml+xml":
        from pickytui.content.xhtml import as_html

        if converted := as_html(body, source):
            return parse(converted.body, "utf-8")
    return parse(body, source.charset)


def base_of(tree: turbohtml.Document, url: str) -> str:
    declared = tree.select_one("base[href]")
    base = resolve(declared.attr("href") or "", url) if declared else None
    return base if base and base.startswith(WEB) else url
