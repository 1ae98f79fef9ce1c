"""What it means for a text to hold a phrase, and the words by which an index can narrow the search.

Wherever `find` succeeds, the phrase's `words` occur in a row among the text's, the last perhaps as the
beginning of one. So the index misses nothing.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

# Scripts that put no spaces between words, or join particles to them. Each character counts as a word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3005-\u3007\u3040-\u30ff\u3100-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_WORD = rf"[^\W_{_UNSPACED}]+|[^\W_]"
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_EITHER = {"'": "['’]", "’": "['’]"}


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    """A class this large takes 7 ms to compile, so that waits for its first use."""
    return re.compile(expression)


def _is_letter(text: str, position: int) -> bool:
    character = text[position : position + 1]
    return character.isalnum() and not is_unspaced(character)


def is_unspaced(character: str) -> bool:
    return not character.isascii() and bool(_compiled(f"[{_UNSPACED}]").match(character))


def tidy(text: str) -> str:
    """The text as it is searched: composed, and without soft hyphens and the like."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def words(text: str) -> str:
    """The words of a tidy text, without case and with spaces between."""
    if text.isascii():
        return text.lower().translate(_ASCII_BREAKS)
    return " ".join(_compiled(_WORD).findall(text.replace("İ", "i").replace("ı", "i"))).casefold()


def ends_word(found: re.Match[str]) -> bool:
    return not (_is_letter(found.string, found.end() - 1) and _is_letter(found.string, found.end()))


def pattern(phrase: str, *, case: bool) -> re.Pattern[str]:
    """Matches a tidy phrase, with any white space for its spaces."""
    phrase = " ".join(phrase.split())
    pieces = re.findall("." if case else "(?i)ss|.", phrase)
    parts = []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        sharp = not case and piece.casefold() == "ss"
        parts.append(r"\s+" if piece == " " else "(?:ss|ß)" if sharp else _EITHER.get(piece, re.escape(piece)))
        if is_unspaced(piece) and is_unspaced(following):
            parts.append(r"[ \n]?")  # Lines are wrapped anywhere in such a script.
    return re.compile("".join(parts), re.NOFLAG if case else re.IGNORECASE)


def find(phrase: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that do not begin in the middle of a word."""
    position = 0
    while found := phrase.search(text, position):
        start = found.start()
        inside = start and _is_letter(text, start) and _is_letter(text, start - 1)
        position = start + 1 if inside else found.end()
        if not inside:
            yield found
