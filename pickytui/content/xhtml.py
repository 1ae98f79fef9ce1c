"""XHTML, which a browser parses as XML: there `<script/>` and `<title/>` close themselves."""

import re
from html.entities import html5
from typing import NamedTuple

from parsel import Selector

from pickytui.content.charsets import decode, encoding_of
from pickytui.content.document import Document, Source
from pickytui.content.html import read_html

_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;)(\w+;)")


class Converted(NamedTuple):
    body: bytes  # In UTF-8.
    encoding: str  # That it came in.


def as_html(body: bytes, source: Source) -> Converted | None:
    """Written out again as HTML, it has its closing tags. None if it is only labelled XHTML."""
    declared = Selector(text=body[:200].decode("latin-1"), type="text").re_first(
        r"^\s*<\?xml[^>]*encoding=[\"']([\w-]+)"
    )
    encoding = encoding_of(body, source.charset or declared)
    markup = _ENTITY.sub(_numbered, decode(body, encoding))
    page = Selector(text=markup, type="xml")
    page.remove_namespaces()
    is_html = markup.startswith("<!doctype html>")  # XML has this in capitals. A rendered page begins so.
    if source.flat or is_html or not page.xpath("/html/body") or not markup.rstrip().endswith("</html>"):
        return None
    return Converted(Selector(root=page.root, type="html").get().encode(), encoding)


def _numbered(entity: re.Match[str]) -> str:
    """The XML parser reads no DTD, so it would drop names such as &eacute;."""
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def read_xhtml(body: bytes, source: Source) -> Document:
    if (converted := as_html(body, source)) is None:
        return read_html(body, source)
    document = read_html(converted.body, source._replace(charset="utf-8"))
    document.encoding = converted.encoding
    return document
