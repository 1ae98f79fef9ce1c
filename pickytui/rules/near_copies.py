"""Texts that differ in a few words of hundreds. They are compared by their runs of three words."""

import re
from bisect import bisect_left
from zlib import crc32

BANDS = 8  # Of a sketch. Near copies share one in all but 3 of 100,000 cases.
_BAND = (1 << 32) // BANDS
_RUNS_A_BAND = 3
_SORTED_A_BAND = 12  # About so many. The smallest are among them.
_FEWEST_WORDS = 100
_LONGEST_SKETCHED = 30_000  # Characters.
_SIMILARITY = 0.9
_MOST_DIFFERING = 36  # Runs, so six words or so. More is a page's own text beside a long template.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}")


def _runs(text: str) -> set[int]:
    words = (text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)).encode(errors="replace").split()
    runs = zip(words, words[1:], words[2:], strict=False) if len(words) >= _FEWEST_WORDS else ()
    return set(map(crc32, map(b" ".join, runs)))


def sketch_of(text: str) -> tuple[int, ...]:
    """A number for each band, made of the smallest runs in its part of their range. Empty for a short text."""
    every = _runs(text[:_LONGEST_SKETCHED])
    early = _BAND * BANDS * _SORTED_A_BAND // (len(every) or 1)
    runs = sorted([run for run in every if run % _BAND < early])
    starts = [bisect_left(runs, band * _BAND) for band in range(BANDS if runs else 0)]
    return tuple(sum(runs[start : start + _RUNS_A_BAND]) for start in starts)


def are_near_copies(text: str, other: str) -> bool:
    ours, theirs = _runs(text), _runs(other)
    differing = len(ours ^ theirs)
    return differing <= min(_MOST_DIFFERING, (1 - _SIMILARITY) * len(ours | theirs))
