"""A page's encoding. The HTML parser chooses it, once, and everything else is given that choice."""

import codecs
import re
from urllib.parse import quote

import turbohtml
import turbohtml.detect  # It registers the whatwg- codecs.

# The whatwg- codecs only decode. To encode, these are the ones that Python lacks under that name, or has narrower.
_PYTHON_NAMES = {
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "x-mac-cyrillic": "mac-cyrillic",
}
_META_CHARSET = re.compile(rb"<meta[^<>]{1,200}charset[^<>]{1,200}>", re.I)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(_PYTHON_NAMES.get(encoding.lower(), encoding)).name
    except LookupError:
        return "utf-8"


def parse_html(body: bytes, charset: str | None, *, guess: bool = True) -> turbohtml.Document:
    """The parser chooses the encoding as a browser does: by BOM, header, `<meta>`, and then by the text's looks."""
    try:
        return turbohtml.parse(body, encoding=charset, positions=False, detect_encoding=guess)
    except LookupError:  # A browser ignores a charset that it does not know.
        return turbohtml.parse(body, positions=False, detect_encoding=guess)


def encoding_of(body: bytes, charset: str | None, *, html: bool = False, guess: bool = True) -> str:
    """The parser's choice for a body that gets no tree. The tags are blanked, so that it builds none."""
    declaration = _META_CHARSET.search(body) if html else None
    return (
        parse_html(body.replace(b"<", b" ") + (declaration[0] if declaration else b""), charset, guess=guess).encoding
        or "utf-8"
    )


def decode(body: bytes, encoding: str) -> str:
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def encode_query(href: str, encoding: str) -> str:
    """A browser sends a link's path as UTF-8, but its query in the page's own encoding."""
    codec = _codec(encoding)
    if codec.startswith("utf"):
        return href
    path, mark, query = href.partition("?")

    def escape(run: re.Match[str]) -> str:
        return quote(run[0].encode(codec, "xmlcharrefreplace"), safe="@[\\]^`{|}")

    return path + mark + _NOT_ASCII.sub(escape, query)
