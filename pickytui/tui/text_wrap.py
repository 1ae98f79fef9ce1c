"""Formatted text cut into lines, with the hits of a phrase marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

from pickytui.model.readable import Paragraph, Run


class Line(NamedTuple):
    runs: tuple[Run, ...]
    paragraph: int


class Wrapped(NamedTuple):
    lines: list[Line]
    hits: list[int]  # For each hit, the line where it begins.
    links: list[tuple[int, int]]  # For each link, its line and its first run there.


def _cuts(text: str, width: int) -> Iterator[int]:
    """Where each line ends."""
    start, is_narrow = 0, text.isascii()
    while True:
        end = start + width
        while not is_narrow and (over := cell_len(text[start:end]) - width) > 0 and end > start + 1:
            end = min(end, len(text)) - (over + 1) // 2
        if end >= len(text):
            yield len(text)
            return
        start = text.rfind(" ", start + 1, end) + 1 or max(end, start + 1)
        yield start


def wrap(paragraphs: Sequence[Paragraph], width: int, phrase: str) -> Wrapped:
    wrapped = Wrapped([], [], [])
    sought = re.compile(r"\s+".join(map(re.escape, phrase.split())), re.I) if phrase.strip() else None
    for number, (runs, lead, *_) in enumerate(paragraphs):
        text, lead = "".join(run.text for run in runs), lead[-width // 2 :]
        hits = [found.span() for found in sought.finditer(text)] if sought else []
        starts, ends = {start for start, _ in hits}, {end for _, end in hits}
        cuts, run_ends = set(_cuts(text, width - len(lead))), list(accumulate(len(run.text) for run in runs))
        pieces, done, place, in_hit = [Run(lead, "dim")], 0, 0, False
        for edge in sorted({*cuts, *run_ends, *starts, *ends}):
            if edge > done:
                while run_ends[place] <= done:
                    place += 1
                if done in starts:
                    wrapped.hits.append(len(wrapped.lines))
                in_hit, run = done in starts or (in_hit and done not in ends), runs[place]
                if run.link and run.link != pieces[-1].link:
                    wrapped.links.append((len(wrapped.lines), len(pieces)))
                pieces.append(Run(text[done:edge], "match" if in_hit else run.look, run.link))
                done = edge
            if edge in cuts:
                wrapped.lines.append(Line(tuple(pieces), number))
                pieces = [Run(re.sub("[^│]", " ", lead), "dim")]
    return wrapped
