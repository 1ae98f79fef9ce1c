"""Files that are not text. They are known by their first bytes, since servers often mislabel them."""

import re

from pickytui.content.document import MOST_CHARACTERS, Document, Source
from pickytui.model import media

_STRING = re.compile(rb"[\x20-\x7e]{4,}")


def read_file(body: bytes, source: Source) -> Document:
    if b"%PDF-" in body[:1024] or source.media_type == "application/pdf":
        from pickytui.content.pdf import read_pdf

        return read_pdf(body)
    labelled = source.media_type in (media.DOCX, media.ODT)
    if labelled or body.startswith(b"PK\x03\x04"):
        from pickytui.content.office import read_office

        if document := read_office(body, expected=labelled or media.suffix_of(source.url) in ("docx", "odt")):
            return document
    return Document(text=b"\n".join(_STRING.findall(body[:MOST_CHARACTERS])).decode(), prose=False)
