"""XHTML, which a browser parses as XML: there `<script/>` and `<title/>` close themselves."""

from parsel import Selector

from pickytui.content.charsets import decode, encoding_of
from pickytui.content.document import Document, Source
from pickytui.content.html import read_html


def read_xhtml(body: bytes, source: Source) -> Document:
    declared = Selector(text=body[:200].decode("latin-1"), type="text").re_first(
        r"^\s*<\?xml[^>]*encoding=[\"']([\w-]+)"
    )
    encoding = encoding_of(body, source.charset or declared)
    markup = decode(body, encoding)
    page = Selector(text=markup, type="xml")
    page.remove_namespaces()
    if source.flat or not page.xpath("/html/body") or not markup.rstrip().endswith("</html>"):
        return read_html(body, source)  # It is only labelled XHTML.
    # Written out again as HTML, it has its closing tags.
    as_html = Selector(root=page.root, type="html").get()
    document = read_html(as_html.encode(), source._replace(charset="utf-8"))
    document.encoding = encoding
    return document
