"""A text's language, by py3langid."""

from functools import cache
from typing import Any

from pickytui.util.processes import beyond_memory_limit

_SAMPLE, _STRETCH = 240, 1500  # Characters. A longer sample takes longer, and tells no more.
_LINES = 8
_FEWEST_BYTES = 20
_SURE = 0.6
#: Dialects go by their language, and a language by its shortest code. "zxx" is the detector's word for no language.
_USUAL = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "uzs": "uz", "sdh": "ku", "zxx": None}
_USUAL |= {"kik": "ki", "gug": "gn", "fuv": "ff"}


@cache
def _detector() -> Any:
    with beyond_memory_limit():
        from pickytui.content.language_model import load_detector

        return load_detector()


def _sample(text: str) -> str:
    """From three places, so that neither a banner nor a footer decides. Prose has the longest lines there."""
    if len(text) <= _SAMPLE:
        return text
    size = min(len(text) // 3, _STRETCH)
    stretches = (text[(start := (len(text) - size) * part // 6) : start + size] for part in (1, 3, 5))
    by_length = (" ".join(sorted(one.split("\n"), key=len, reverse=True)[:_LINES]) for one in stretches)
    return " ".join(one[: _SAMPLE // 3] for one in by_length)


def language_of(text: str) -> str | None:
    """An ISO 639 code, or None if the text is too short or too mixed to tell."""
    if len(text[:_FEWEST_BYTES].encode(errors="replace")) < _FEWEST_BYTES:
        return None
    code, confidence = _detector().classify(_sample(text))
    return _USUAL.get(code, code) if confidence >= _SURE else None
