"""XHTML, which a browser parses as XML: there `<script/>` and `<title/>` close themselves."""

from parsel import Selector

from pickytui.content.charsets import decode
from pickytui.content.document import Document, Source
from pickytui.content.html import note_element, read_html


def read_xhtml(body: bytes, source: Source) -> Document:
    declared = Selector(text=body[:200].decode("latin-1"), type="text").re_first(
        r"^\s*<\?xml[^>]*encoding=[\"']([\w-]+)"
    )
    markup, encoding = decode(body, source.charset or declared)
    page = Selector(text=markup, type="xml")
    page.remove_namespaces()
    if source.flat or not page.xpath("/html/body") or not markup.rstrip().endswith("</html>"):
        return read_html(body, source)  # It is only labelled XHTML.
    document = Document(title=page.xpath("string(/html/head/title)").get(), encoding=encoding)
    for element in page.xpath("//base | //link | //meta"):
        note_element(document, element.root.tag, element.attrib.get)
    for element in page.xpath("//a[@href] | //area[@href] | //frame[@src] | //iframe[@src]"):
        href = element.attrib.get("href", element.attrib.get("src", ""))
        document.links.append((href, element.xpath("string()").get("")))
    document.text = "".join(page.xpath("/html/body//text()[not(ancestor::script | ancestor::style)]").getall())
    return document
