"""Encodings by the names that the web gives them."""

import codecs
import re
from urllib.parse import quote

import turbohtml

from pickytui.util.text import wide_encoding

# The WHATWG encodings that Python lacks under that name, or reads more narrowly.
_PYTHON_NAMES = {
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "x-mac-cyrillic": "mac-cyrillic",
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(_PYTHON_NAMES.get(encoding.lower(), encoding)).name
    except LookupError:
        return "utf-8"


def decode(body: bytes, charset: str | None, *, html: bool = False) -> tuple[str, str]:
    """The text and the name of its encoding: by BOM, header, `<meta>` in HTML, and then by its looks."""
    if wide := wide_encoding(body):
        return body.decode(wide, "replace"), "utf-8"
    # Ending the sample with a whole character keeps UTF-8 recognisable.
    sample = body if len(body) <= 8192 else body[:8192].rstrip(bytes(range(128, 256)))
    sample = sample if html else sample.replace(b"<", b" ")
    try:
        encoding = turbohtml.parse(sample, encoding=charset, detect_encoding=True).encoding or "utf-8"
    except LookupError:
        return decode(body, None, html=html)
    if sample.isascii() and not charset and encoding.lower() == "windows-1252":
        try:
            return body.decode(), "utf-8"
        except UnicodeDecodeError:
            pass
    return body.decode(_codec(encoding), "replace").removeprefix("\ufeff"), encoding


def encode_query(href: str, encoding: str) -> str:
    """A browser sends a link's path as UTF-8, but its query in the page's own encoding."""
    codec = _codec(encoding)
    if codec.startswith("utf"):
        return href
    path, mark, query = href.partition("?")

    def escape(run: re.Match[str]) -> str:
        return quote(run[0].encode(codec, "xmlcharrefreplace"), safe="@[\\]^`{|}")

    return path + mark + _NOT_ASCII.sub(escape, query)
