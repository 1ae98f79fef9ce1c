"""Encoding a link's query as a browser does."""

import codecs
import re
from urllib.parse import quote

# The WHATWG encodings that Python lacks under that name, or has in a narrower form.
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


def codec_of(encoding: str) -> str:
    try:
        return codecs.lookup(_PYTHON_NAMES.get(encoding.lower(), encoding)).name
    except LookupError:
        return "utf-8"


def encode_query(href: str, encoding: str) -> str:
    """A browser sends a link's path as UTF-8, but its query in the page's own encoding."""
    codec = codec_of(encoding)
    if codec.startswith("utf"):
        return href
    path, mark, query = href.partition("?")

    def escape(run: re.Match[str]) -> str:
        return quote(run[0].encode(codec, "xmlcharrefreplace"), safe="@[\\]^`{|}")

    return path + mark + _NOT_ASCII.sub(escape, query)
