"""Which files count as binary, by suffix and by content type."""

import re

_BINARY_SUFFIXES = frozenset(
    """
    avif bmp gif heic ico jpeg jpg jxl png psd svg svgz tif tiff webp
    aac flac m4a mid mp3 oga ogg opus wav wma 3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv
    7z bz2 gz lz4 rar tar tgz xz zip zst apk bin deb dll dmg exe img iso jar msi pkg rpm whl wasm
    doc docx epub odp ods odt pdf ppt pptx ps rtf xls xlsx eot otf ttf woff woff2
    """.split()  # noqa: SIM905
)
#: Declared types that say nothing, so that a browser looks at the first bytes instead.
VAGUE_TYPES = (None, "unknown/unknown", "application/unknown")
_LOOKS_LIKE_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title"
    rb"|b|body|br|p|meta)[\s>/])",
    re.I,
)
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


def sniff(head: bytes) -> str:
    """The type of a body whose server did not say."""
    if _LOOKS_LIKE_HTML.match(head):
        return "text/html"
    if head.startswith(b"%PDF-"):
        return "application/pdf"
    if head.startswith(b"<?xml"):
        return "application/xhtml+xml" if b"<html" in head else "text/xml"
    return "application/octet-stream" if _BINARY_BYTE.search(head[:1445]) else "text/plain"


def suffix_of(path: str) -> str:
    name = path.partition("?")[0].rpartition("/")[2].partition(";")[0]
    return name.rpartition(".")[2].lower() if "." in name else ""


def binary_suffix(path: str) -> str | None:
    suffix = suffix_of(path)
    return suffix if suffix in _BINARY_SUFFIXES else None


def is_text_type(media_type: str) -> bool:
    if media_type.startswith("text/"):
        return True
    return media_type.startswith("application/") and media_type.endswith(("/xml", "+xml", "/json", "+json"))
