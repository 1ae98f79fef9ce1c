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

_PARTS = ("weights", "priors", "codes", "moves", "rows", "outputs")


def _detector_of(parts: Any) -> Any:
    weights, priors, codes, moves, rows, outputs = map(numpy.asarray, parts)
    return LanguageIdentifier(
        weights, priors, codes.tolist(), moves.data, outputs.data, norm_probs=True, tk_row=rows.data
    )


def load_detector() -> Any:
    folder = Path(platformdirs.user_cache_dir("pickytui"), f"py3langid-{py3langid.__version__}")
    with suppress(OSError, ValueError, EOFError):
        return _detector_of([numpy.load(folder / f"{name}.npy", mmap_mode="r") for name in _PARTS])
    parts = load_model(MODEL_DIR / MODEL_FILE)
    with suppress(OSError):  # Without a cache, each parser has a copy of its own.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as partial:
            for name, part in zip(_PARTS, parts, strict=True):
                numpy.save(file := Path(partial, f"{name}.npy"), part)
                file.replace(folder / file.name)
    return _detector_of(parts)
