"""Making foreign text safe to print, and reading the text files that people save."""

import re
from pathlib import Path

from pickytui.errors import UsageError, os_words

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
# Controls, bidi marks and overrides, lone surrogates and noncharacters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_UNSAFE_IN_BLOCK = re.compile(_UNSAFE.pattern.replace("\x00-\x1f", "\x00-\x08\x0b-\x1f"))
_OTHER_LINE_ENDS = re.compile("\r\n|[\v\f\r\x85\u2028\u2029]")
_SAVED_IN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def printable(text: str, limit: int | None = None) -> str:
    """One line that a terminal shows and does not act on."""
    if not text.isprintable():
        text = _UNSAFE.sub("", _BREAKS.sub(" ", text))
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no encoding can hold. Call this on what was read from JSON."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))


def printable_block(text: str) -> str:
    """Like `printable_lines`, but tabs stay, since they are part of code."""
    return _UNSAFE_IN_BLOCK.sub("", _OTHER_LINE_ENDS.sub("\n", text))


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over an argument's UTF-8 as escaped bytes."""
    try:
        return argument.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return argument.encode(errors="replace").decode()


_NUMBER = re.compile(r" *[+-](?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?:[eE][+-]?[0-9]+)? ?%? *")


def inert_cell(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. A number with a sign is none."""
    return "'" + text if text.lstrip()[:1] in ("=", "+", "-", "@") and not _NUMBER.fullmatch(text) else text


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def closest(word: str, known: list[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word, known, n=1)), None)


def did_you_mean(word: str, known: list[str]) -> str:
    return f'; did you mean "{near}"?' if (near := closest(word, known)) else ""


def saved_encoding(data: bytes) -> str:
    """Which of the encodings that editors and spreadsheets write a file is in. Its beginning is enough."""
    import chardet

    return chardet.detect(data, include_encodings=_SAVED_IN, max_bytes=len(data) or 1)["encoding"] or "utf-8"


def decode_saved(data: bytes) -> str:
    return data.decode(saved_encoding(data), "replace")


def ascii_compatible(data: bytes) -> bytes:
    """For a robots.txt or a sitemap, which are parsed as bytes: UTF-16 and UTF-32 become UTF-8."""
    return decode_saved(data).encode() if b"\0" in data[:64] else data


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
