"""A text's language, by CLD2, whose tables are part of its package."""

import pycld2

from pickytui.util.text import printable

_SAMPLE = 600
_MODERN = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}


def language_of(text: str) -> str | None:
    """An ISO 639 code, or None if the text is too short or too mixed to tell."""
    if len(text) > _SAMPLE:  # Three places, so that neither a banner nor a footer decides.
        third = _SAMPLE // 3
        starts = ((len(text) - third) * part // 6 for part in (1, 3, 5))
        text = " ".join(text[start : start + third] for start in starts)
    try:
        reliable, _, guesses = pycld2.detect(printable(text.replace("\n", " ")), isPlainText=True)
    except pycld2.error:  # It refuses a few more characters than a terminal does.
        reliable, _, guesses = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True)
    code: str = guesses[0][1]
    return _MODERN.get(code, code) if reliable and code != "un" and not code.startswith("xx") else None
