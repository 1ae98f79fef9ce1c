"""PDFs, through PDFium."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pickytui.content.document import MOST_CHARACTERS, Document, UnreadableError
from pickytui.model.links import LinkKind, Written
from pickytui.model.reasons import Cause, Reason

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile("[\x02\ufffe]")  # What PDFium puts for a hyphen at the end of a line.


def _links(pdf: Any, page: Any) -> Iterator[Written]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
            raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
            yield buffer.value.decode(errors="replace"), "", LinkKind.ANCHOR


def read_pdf(body: bytes) -> Document:
    document, texts, size = Document(), [], 0
    try:
        with pypdfium2.PdfDocument(body) as pdf:
            document.title = pdf.get_metadata_value("Title")
            for page in pdf:
                texts.append(page.get_textpage().get_text_range())
                document.links += _links(pdf, page)
                page.close()
                if (size := size + len(texts[-1])) > MOST_CHARACTERS:
                    document.shortfall = Cause(Reason.TOO_LARGE, f"{MOST_CHARACTERS:,} characters of text")
                    break
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise UnreadableError("the PDF needs a password" if locked else "not a valid PDF") from None
    text = _BROKEN_WORD.sub("", "\n\n".join(texts).replace("\r\n", "\n"))
    document.text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return document
