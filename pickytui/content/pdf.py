"""PDFs, through PDFium."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pickytui.content.document import MOST_CHARACTERS, Document, UnreadableError
from pickytui.content.pdf_layout import Bookmark, Line, Sheet, lay_out
from pickytui.model.links import LinkKind, Written
from pickytui.model.reasons import Cause, Reason
from pickytui.util.text import one_line

_LIGATURE = re.compile("[\ufb00-\ufb06]")
#: A line's text, and the mark that PDFium puts for a hyphen at its end.
_LINE = re.compile(r"([^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?)([\x02\ufffe]?)")
_TYPEWRITER = re.compile(rb"(?i:mono(?!type)|courier|consol|menlo|typewriter)|CMS?L?TT|SFTT|txtt|MonL")
_MOST_BOOKMARKS = 20_000


def _links(pdf: Any, page: Any) -> Iterator[Written]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
            raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
            yield buffer.value.decode(errors="replace"), "", LinkKind.ANCHOR


def _is_typed(text_page: Any, index: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int(0)
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), flags)
    return bool(_TYPEWRITER.search(name.value))


def _size(text_page: Any, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    return max(round(float(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d), 1), 1)


def _lines(page: Any) -> Iterator[Line]:
    text_page, offset, end = page.get_textpage(), 0, 0
    text, x, y = text_page.get_text_range(), ctypes.c_double(), ctypes.c_double()
    for found in _LINE.finditer(text):
        offset += _units(text[end : found.start(1)])
        places = (offset, offset + _units(found[1]) // 2, offset + _units(found[1]) - 1)
        first, middle, last = (raw.FPDFText_GetCharIndexFromTextIndex(text_page, place) for place in places)
        offset, end = places[2] + 1, found.end(1)
        raw.FPDFText_GetCharOrigin(text_page, last, x, y)
        last_x = x.value
        raw.FPDFText_GetCharOrigin(text_page, first, x, y)
        size = sorted(_size(text_page, index) for index in (first, middle, last))[1]
        solid = (first, last) if found[1][len(found[1]) // 2] == " " else (first, middle, last)  # A space has no font.
        is_typed = all(_is_typed(text_page, index) for index in solid)
        words = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), found[1])
        left, right = sorted((x.value, last_x))
        yield Line(words, left, right + size / 2, y.value, size, is_typed, bool(found[2]))


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _bookmarks(pdf: Any) -> Iterator[Bookmark]:
    for bookmark in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        action = raw.FPDFBookmark_GetAction(bookmark)
        place = raw.FPDFBookmark_GetDest(pdf, bookmark) or (action and raw.FPDFAction_GetDest(pdf, action))
        if place and (page := raw.FPDFDest_GetDestPageIndex(pdf, place)) >= 0:
            yield Bookmark(one_line(bookmark.get_title())[:300], bookmark.level + 1, page)


def read_pdf(body: bytes) -> Document:
    document, sheets, size = Document(), list[Sheet](), 0
    try:
        with pypdfium2.PdfDocument(body) as pdf:
            document.title, bookmarks = pdf.get_metadata_value("Title"), list(_bookmarks(pdf))
            for page in pdf:
                sheets.append(Sheet(list(_lines(page)), page.get_height()))
                document.links += _links(pdf, page)
                page.close()
                if (size := size + sum(len(line.text) for line in sheets[-1].lines)) > MOST_CHARACTERS:
                    document.shortfall = Cause(Reason.TOO_LARGE, f"{MOST_CHARACTERS:,} characters of text")
                    break
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise UnreadableError("the PDF needs a password" if locked else "not a valid PDF") from None
    document.text, document.outline, document.text_around = lay_out(sheets, bookmarks)
    return document
