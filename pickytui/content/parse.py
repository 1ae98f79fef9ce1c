"""Choosing a parser for a body, and turning what it finds into a `ParsedPage`."""

import re
from collections.abc import Iterable
from hashlib import sha1

from pickytui.config.selectors import extract
from pickytui.content import sitemap
from pickytui.content.charsets import decode, encoding_of
from pickytui.content.document import Document, Source
from pickytui.content.fingerprint import fingerprints
from pickytui.content.html import read_html
from pickytui.content.language import language_of
from pickytui.content.links import add_links, refresh_target
from pickytui.model.media import is_text_type
from pickytui.model.packing import pack
from pickytui.model.urls import WEB, normalise, resolve
from pickytui.model.values import ParsedPage
from pickytui.util.text import one_line, printable

# Directives that take a value; any other word before a colon names the crawler that is addressed.
_VALUED = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def _document(body: bytes, source: Source) -> Document:
    if source.sitemap:
        return sitemap.read_sitemap(body)
    if source.media_type == "text/html":
        return read_html(body, source)
    if source.media_type == "application/xhtml+xml":
        from pickytui.content.xhtml import read_xhtml

        return read_xhtml(body, source)
    if is_text_type(source.media_type) and not body.startswith(b"%PDF-"):
        encoding = encoding_of(body, source.charset)
        return Document(text=decode(body, encoding), encoding=encoding)
    from pickytui.content.files import read_file

    return read_file(body, source)


def _directives(tags: Iterable[str], metas: Iterable[tuple[str, str]], token: str) -> set[str]:
    """What X-Robots-Tag headers and robots meta tags tell this crawler."""
    said = [content for name, content in metas if name in ("robots", token)]
    for tag in tags:
        ours = True
        for part in tag.lower().split(","):
            name, colon, rest = (word.strip() for word in part.partition(":"))
            if colon and name not in _VALUED and re.fullmatch(r"[a-z_*-]+", name):
                ours, part = name in (token, "*"), rest
            if ours:
                said.append(part)
    # In "max-image-preview: none" the word "none" is a value, not the directive.
    return set(re.split(r"[\s,;]+", re.sub(r":\s*\w+", "", ",".join(said).lower())))


def parse(body: bytes, source: Source) -> ParsedPage:
    return parsed_page(_document(body, source), body, source)


def parsed_page(document: Document, body: bytes, source: Source) -> ParsedPage:
    base = resolve(document.base, source.url) if document.base is not None else None
    base = base if base and base.startswith(WEB) else source.url
    directives = _directives(source.robots_tags, document.metas, source.token)
    title = printable(one_line((document.title or "")[:2000]), 500)
    canonical = resolve(document.canonical, base) if document.canonical else None
    page = ParsedPage(
        title=title or None,
        canonical=normalise(canonical)[:2048] if canonical and canonical.startswith(WEB) else None,
        noindex=bool(directives & {"noindex", "none"}),
        nofollow=bool(directives & {"nofollow", "none"}),
        lists=document.lists,
        encoding=document.encoding,
        language=language_of(document.text) if document.prose else None,
        packed_text=pack(document.text.encode(errors="replace")) if document.text else None,
        packed_body=pack(body) if source.keep_body else None,
        digest=int.from_bytes(sha1(body, usedforsecurity=False).digest()[:8], signed=True) if body else None,
        fingerprints=frozenset()
        if source.by_word is None
        else fingerprints(title, document.text, by_word=source.by_word),
        shortfall=document.shortfall,
    )
    refreshes = filter(None, map(refresh_target, (source.refresh, document.refresh)))
    most = sitemap.MAX_URLS if document.lists else source.max_links
    document.links[:0] = [(href, "") for href in refreshes]
    add_links(page, document, base, most)
    is_markup = source.media_type.endswith(("html", "xml")) and not source.flat
    if source.extract and is_markup and document.encoding:
        page.columns = extract(decode(body, document.encoding), source.extract)
    return page
