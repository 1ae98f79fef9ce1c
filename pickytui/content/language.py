"""A text's language: by CLD2 where that has a wheel, and elsewhere by turbohtml, which knows fewer languages."""

from importlib.util import find_spec

from turbohtml.detect import LanguageDetection, detect_language

from pickytui.util.text import printable

_SAMPLE = 600
_MODERN = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}
_AS_CLD2 = {"nb": "no", "fil": "tl"}
_SURE = LanguageDetection(threshold=0.5)
_FEWEST_CHARACTERS = 20


def by_cld2(text: str) -> str | None:
    import pycld2

    try:
        reliable, _, guesses = pycld2.detect(printable(text.replace("\n", " ")), isPlainText=True)
    except pycld2.error:  # It refuses a few more characters than a terminal does.
        reliable, _, guesses = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True)
    code: str = guesses[0][1]
    return _MODERN.get(code, code) if reliable and code != "un" and not code.startswith("xx") else None


def by_turbohtml(text: str) -> str | None:
    from babel.core import get_global

    code = detect_language(text, _SURE).language if len(text.encode(errors="replace")) >= _FEWEST_CHARACTERS else None
    short = code and str(get_global("language_aliases").get(code, code))  # turbohtml's codes have three letters.
    return short and _AS_CLD2.get(short, short)


_detect = by_cld2 if find_spec("pycld2") else by_turbohtml


def language_of(text: str) -> str | None:
    """An ISO 639 code, or None if the text is too short or too mixed to tell."""
    if len(text) > _SAMPLE:  # Three places, so that neither a banner nor a footer decides.
        third = _SAMPLE // 3
        starts = ((len(text) - third) * part // 6 for part in (1, 3, 5))
        text = " ".join(text[start : start + third] for start in starts)
    return _detect(text)
