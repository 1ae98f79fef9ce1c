"""py3langid's model. Unpacking it takes half a second and 100 MB, so it is done once, and parsers share the result."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy
import platformdirs
import py3langid
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
from py3langid.modelio import load_model

_PARTS = ("eighths", "priors", "codes", "moves", "rows", "outputs")


class _Weights:
    """The model's table, in eighths. As bytes it is half the size, and numpy reads it five times as fast."""

    def __init__(self, eighths: Any) -> None:
        self._eighths = eighths

    def __getitem__(self, rows: Any) -> Any:
        return self._eighths[rows] * numpy.float32(1 / 8)


def _detector_of(parts: Any) -> Any:
    weights, priors, codes, moves, rows, outputs = map(numpy.asarray, parts)
    return LanguageIdentifier(
        _Weights(weights), priors, codes.tolist(), moves.data, outputs.data, norm_probs=True, tk_row=rows.data
    )


def load_detector() -> Any:
    folder = Path(platformdirs.user_cache_dir("pickytui"), f"py3langid-{py3langid.__version__}")
    with suppress(OSError, ValueError, EOFError):
        return _detector_of([numpy.load(folder / f"{name}.npy", mmap_mode="r") for name in _PARTS])
    weights, *others = load_model(MODEL_DIR / MODEL_FILE)
    parts = [numpy.rint(weights * 8).clip(-128, 127).astype(numpy.int8), *others]
    with suppress(OSError):  # Without a cache, each parser has a copy of its own.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as partial:
            for name, part in zip(_PARTS, parts, strict=True):
                numpy.save(file := Path(partial, f"{name}.npy"), part)
                file.replace(folder / file.name)
    return _detector_of(parts)
