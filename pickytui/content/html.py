"""HTML as a browser reads it: turbohtml follows the WHATWG rules for encodings and for broken markup."""

import io
from collections.abc import Callable

import turbohtml
from turbohtml import PlainText, TokenType

from pickytui.content.charsets import decode
from pickytui.content.document import Document, Source
from pickytui.reasons import Cause, Reason

_LINKS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_TAGS = (*_LINKS, "base", "link", "meta", "title")
_PLAIN = PlainText(bullet="", layout="strict")
_MOST_TAGS = 200_000

Attribute = Callable[[str], str | None]


def note_element(document: Document, tag: str, attribute: Attribute) -> None:
    """Take what an element says of the page as a whole."""
    if tag == "base":
        if document.base is None:
            document.base = attribute("href")
    elif tag == "link":
        if document.canonical is None and "canonical" in (attribute("rel") or "").lower().split():
            document.canonical = attribute("href")
    elif tag == "meta" and (content := attribute("content")):
        if name := attribute("name"):
            document.metas.append((name.strip().lower(), content))
        if document.refresh is None and (attribute("http-equiv") or "").strip().lower() == "refresh":
            document.refresh = content


def _parse(body: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(body, encoding=charset, positions=False, detect_encoding=True)
    except LookupError:  # A browser ignores a charset that it does not know.
        return turbohtml.parse(body, positions=False, detect_encoding=True)


def read_html(body: bytes, source: Source) -> Document:
    if source.flat or (len(body) > 3 * _MOST_TAGS and body.count(b"<") > _MOST_TAGS):
        return _read_stream(body, source)
    tree = _parse(body, source.charset)
    tree.remove("template")  # A browser neither shows nor follows what these hold.
    document = Document(encoding=tree.encoding or "utf-8")
    links = document.links
    for element in tree.iter_elements(_TAGS):
        tag = element.tag
        if tag in _LINKS:
            href = element.attr(_LINKS[tag])
            if href is None and tag == "a" and element.namespace is turbohtml.Namespace.SVG:
                href = element.attr("xlink:href")
            if href is not None:
                links.append((href, element.text if tag == "a" else element.attr("alt") or ""))
        elif element.namespace is not turbohtml.Namespace.HTML:
            continue
        elif tag != "title":
            note_element(document, tag, element.attr)
        elif document.title is None:
            document.title = element.text
    document.text = tree.to_text(_PLAIN)
    return document


def _read_stream(body: bytes, source: Source) -> Document:
    """Read tags one by one, in time and memory that grow only with the length."""
    markup, encoding = decode(body, source.charset, html=True)
    document = Document(encoding=encoding, shortfall=Cause(Reason.TANGLED))
    words, inside = io.StringIO(), ""
    for token in turbohtml.tokenize(markup):
        if token.type is TokenType.START_TAG:
            inside = token.tag or ""
            if inside in _LINKS and (href := token.attr(_LINKS[inside])) is not None:
                document.links.append((href, ""))
            elif inside in _TAGS:
                note_element(document, inside, token.attr)
        elif token.type is TokenType.END_TAG:
            inside = ""
        elif token.type is TokenType.TEXT and inside not in ("script", "style"):
            if inside != "title":
                words.write(f"{token.data} ")
            elif document.title is None:
                document.title = token.data
    document.text = words.getvalue()
    return document
