"""Making foreign text safe to print, and reading the text files that people save."""

import codecs
import difflib
import re
from pathlib import Path

from pickytui.errors import UsageError, os_words

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
# Controls, bidi marks and overrides, lone surrogates and noncharacters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def printable(text: str, limit: int | None = None) -> str:
    """One line that a terminal shows and does not act on."""
    if not text.isprintable():
        text = _UNSAFE.sub("", _BREAKS.sub(" ", text))
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over an argument's UTF-8 as escaped bytes."""
    try:
        return argument.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return argument.encode(errors="replace").decode()


def inert_cell(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return "'" + text if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def did_you_mean(word: str, known: list[str]) -> str:
    near = difflib.get_close_matches(word, known, n=1)
    return f'; did you mean "{near[0]}"?' if near else ""


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec that these first bytes call for, with or without a BOM."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    if len(head) >= 4 and head[0] and head[2] and not (head[1] or head[3]):
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not (head[0] or head[2]):
        return "utf-16-be"
    return None


def decode_saved(data: bytes) -> str:
    """Decode a file as editors and spreadsheets write them."""
    if encoding := wide_encoding(data):
        return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_bytes(path: str | Path, limit: int) -> bytes:
    """The first `limit` bytes of a file that the user named."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {os_words(error)}") from None


def read_lines(path: str | Path, limit: int = 8 << 20) -> list[tuple[int, str]]:
    """The numbered lines of a small file that the user named, without the blank ones."""
    data = read_bytes(path, limit + 1)
    if len(data) > limit:
        raise UsageError(f"{path} is larger than {limit >> 20} MiB")
    lines = re.split("\r\n|\r|\n", decode_saved(data))
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
