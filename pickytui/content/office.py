"""Word and OpenDocument texts: zip files of XML, which is read as a stream."""

import io
import zipfile
import zlib
from typing import IO
from xml.parsers import expat

from pickytui.content.document import MOST_CHARACTERS, Document, UnreadableError
from pickytui.model.reasons import Cause, Reason

#: The part that holds the text, with the part that holds the title.
_PARTS = {"word/document.xml": "docProps/core.xml", "content.xml": "meta.xml"}
_AFTER = {"p": "\n\n", "h": "\n\n", "tab": " ", "s": " ", "br": "\n", "line-break": "\n"}
_MOST_BYTES = 64 << 20


def _text_in(part: IO[bytes], *tags: str) -> tuple[str, bool]:
    """The text inside elements of these local names, and whether that is all of it."""
    text, depth, read = io.StringIO(), 0, 0

    def start(name: str, _attributes: object) -> None:
        nonlocal depth
        if name.rpartition(":")[2] in tags:
            depth += 1

    def end(name: str) -> None:
        nonlocal depth
        if (local := name.rpartition(":")[2]) in tags:
            depth -= 1
        text.write(_AFTER.get(local, ""))

    def characters(data: str) -> None:
        if depth:
            text.write(data)

    def refuse(*_: object) -> None:
        raise UnreadableError("the document declares XML entities")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse
    parser.CharacterDataHandler = characters
    while chunk := part.read(1 << 16):
        parser.Parse(chunk)
        if (read := read + len(chunk)) > _MOST_BYTES or text.tell() > MOST_CHARACTERS:
            return text.getvalue(), False
    parser.Parse(b"", True)
    return text.getvalue().strip(), True


def read_office(body: bytes, *, expected: bool) -> Document | None:
    """None for a zip file of another kind, unless a document was `expected`."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            for name in _PARTS.keys() & archive.namelist():
                text, whole = _text_in(archive.open(name), *(("t",) if name.startswith("word") else ("p", "h")))
                document = Document(text=text, shortfall=None if whole else Cause(Reason.TOO_LARGE, "of its text"))
                if _PARTS[name] in archive.namelist():
                    document.title = _text_in(archive.open(_PARTS[name]), "title")[0]
                return document
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError):
        pass
    if expected:
        raise UnreadableError("not a valid .docx or .odt file")
    return None
