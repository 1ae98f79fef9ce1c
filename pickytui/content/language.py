"""A text's language, by py3langid."""

from functools import cache
from typing import Any

from pickytui.util.processes import beyond_memory_limit

_SAMPLES = (240, 1200)  # Characters. The longer is for when the shorter leaves doubt.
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


def _sample(text: str, size: int) -> str:
    """From three places, so that neither a banner nor a footer decides."""
    if len(text) <= size:
        return text
    starts = ((len(text) - size // 3) * part // 6 for part in (1, 3, 5))
    return " ".join(text[start : start + size // 3] for start in starts)


def language_of(text: str) -> str | None:
    """An ISO 639 code, or None if the text is too short or too mixed to tell."""
    if len(text[:_FEWEST_BYTES].encode(errors="replace")) < _FEWEST_BYTES:
        return None
    for size in _SAMPLES:
        code, confidence = _detector().classify(_sample(text, size))
        if confidence >= _SURE:
            return _USUAL.get(code, code)
        if len(text) <= size:
            break
    return None
