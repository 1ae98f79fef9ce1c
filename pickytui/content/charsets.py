"""A page's encoding. The HTML parser chooses it, once, and everything else is given that choice."""

import re

import turbohtml
import turbohtml.detect  # It registers the whatwg- codecs.

_META_CHARSET = re.compile(rb"<meta[^<>]{1,200}charset[^<>]{1,200}>", re.I)


def parse_html(body: bytes, charset: str | None, *, guess: bool = True, **options: bool) -> turbohtml.Document:
    """The parser chooses the encoding as a browser does: by BOM, header, `<meta>`, and then by the text's looks."""
    options = {"positions": False, "detect_encoding": guess, **options}
    try:
        return turbohtml.parse(body, encoding=charset, **options)
    except LookupError:  # A browser ignores a charset that it does not know.
        return turbohtml.parse(body, encoding=None, **options)


def encoding_of(body: bytes, charset: str | None, *, html: bool = False, guess: bool = True) -> str:
    """The parser's choice for a body that gets no tree. The tags are blanked, so that it builds none."""
    declaration = _META_CHARSET.search(body) if html else None
    return (
        parse_html(body.replace(b"<", b" ") + (declaration[0] if declaration else b""), charset, guess=guess).encoding
        or "utf-8"
    )


def decode(body: bytes, encoding: str) -> str:
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")
