"""Kinds of file, by suffix and by content type: which are binary, and which the user asked for."""

import re
from functools import lru_cache

_BINARY_SUFFIXES = frozenset(
    """
    avif bmp gif heic ico jpeg jpg jxl png psd svg svgz tif tiff webp
    aac flac m4a mid mp3 oga ogg opus wav wma 3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv
    7z bz2 gz lz4 rar tar tgz xz zip zst apk bin deb dll dmg exe img iso jar msi pkg rpm whl wasm
    doc docx epub odp ods odt pdf ppt pptx ps rtf xls xlsx eot otf ttf woff woff2
    """.split()  # noqa: SIM905
)
HTML_TYPES = ("text/html", "application/xhtml+xml")
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
ODT = "application/vnd.oasis.opendocument.text"
_TYPES = {"docx": DOCX, "odt": ODT, "webp": "image/webp", "avif": "image/avif", "zip": "application/zip"}
_GROUPS = ("application", "audio", "font", "image", "text", "video")
#: Declared types that say nothing, so that a browser looks at the first bytes instead.
VAGUE_TYPES = (None, "unknown/unknown", "application/unknown")
_LOOKS_LIKE_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title"
    rb"|b|body|br|p|meta)[\s>/])",
    re.I,
)
# A name in a namespace, as in File:Map.png; a wiki's title; a forge's view of a file; a script's argument.
_PAGE_ABOUT_FILE = re.compile(
    r"/[^\d/:]{2,30}(?::|%3A)[^/]+$|/wiki/[^/]+$|/(?:blob|blame|src/branch)/|\.(?:php|cgi)/", re.I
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
    """None also where the address may well be that of a page about the file. Its content type then tells."""
    suffix = suffix_of(path)
    return suffix if suffix in _BINARY_SUFFIXES and not _PAGE_ABOUT_FILE.search(path.partition("?")[0]) else None


def is_generic(media_type: str | None) -> bool:
    """Whether it says only "some file", as application/octet-stream and application/force-download do."""
    return media_type is None or media_type.endswith(("octet-stream", "download", "/binary"))


def is_text_type(media_type: str) -> bool:
    if media_type.startswith("text/"):
        return True
    return media_type.startswith("application/") and media_type.endswith(("/xml", "+xml", "/json", "+json"))


def is_script(media_type: str) -> bool:
    return media_type.endswith(("javascript", "ecmascript"))


def is_document(media_type: str, path: str) -> bool:
    """Whether it is a binary file whose text can be read."""
    return is_among(("pdf", "docx", "odt"), media_type, path)


@lru_cache(256)
def type_of_suffix(suffix: str) -> str | None:
    import mimetypes

    return _TYPES.get(suffix) or mimetypes.guess_type(f"file.{suffix}", strict=False)[0]


def suffix_for(media_type: str, path: str) -> str:
    """The suffix that a file should be saved under. The type decides, so that an image cannot pose as a script."""
    import mimetypes

    suffix = suffix_of(path)
    if type_of_suffix(suffix) == media_type or (suffix in _BINARY_SUFFIXES and is_generic(media_type)):
        return suffix
    known = [suffix for suffix, other in _TYPES.items() if other == media_type]
    return known[0] if known else (mimetypes.guess_extension(media_type, strict=False) or ".bin")[1:]


def parse_type(value: object) -> str:
    """Read `pdf`, `.PDF`, `images`, `image/*` or `image/png`."""
    word = str(value).strip().lower().removeprefix("*").removeprefix(".").removesuffix("/*")
    if (group := word.removesuffix("s")) in _GROUPS:
        return group
    for suffix in (word, word.removesuffix("s")):
        if suffix in _BINARY_SUFFIXES or type_of_suffix(suffix):
            return suffix
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+", word):
        raise ValueError("must be a suffix such as pdf, a group such as image, or a type such as image/png")
    return word


def is_among(types: tuple[str, ...], media_type: str | None, path: str) -> bool:
    """Whether a file is of one of these types. Its suffix stands in for a type that is unknown or says nothing."""
    if is_generic(media_type) or media_type == "application/zip":
        if (suffix := suffix_of(path)) in types:
            return True
        media_type = type_of_suffix(suffix) or media_type
    media_type = media_type or ""
    return any(media_type in (kind, type_of_suffix(kind)) or media_type.startswith(f"{kind}/") for kind in types)
