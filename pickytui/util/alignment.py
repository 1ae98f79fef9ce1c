"""Where two sequences differ, in time that grows about linearly with their length.

It is patience diff: what stands once on each side anchors the rest. difflib, which may take cubic time, gets only
the short stretches between anchors.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

#: The places in the old sequence that gave way to those in the new. Either may be empty.
Gap = tuple[range, range]

_SHORT = 2500  # Pairs of items.
_WIDTHS = (1, 3, 8)  # Where no item stands alone, as in a table of small numbers, a run of them may.
_MOST_LEVELS = 12


def gaps(old: Sequence[str], new: Sequence[str]) -> Iterator[Gap]:
    """The stretches that differ, in order. All between them is equal."""
    return _gaps(old, new, range(len(old)), range(len(new)), _MOST_LEVELS)


def _gaps(old: Sequence[str], new: Sequence[str], left: range, right: range, levels: int) -> Iterator[Gap]:
    while left and right and old[left[0]] == new[right[0]]:
        left, right = left[1:], right[1:]
    while left and right and old[left[-1]] == new[right[-1]]:
        left, right = left[:-1], right[:-1]
    ours, theirs = old[left.start : left.stop], new[right.start : right.stop]
    if set(ours).isdisjoint(theirs):
        yield from [(left, right)] if left or right else ()
    elif len(ours) * len(theirs) <= _SHORT:
        for tag, start, end, new_start, new_end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            if tag != "equal":
                yield left[start:end], right[new_start:new_end]
    elif levels and (anchors := next(filter(None, (_anchors(ours, theirs, width) for width in _WIDTHS)), None)):
        start = new_start = 0
        for end, new_end in (*anchors, (len(ours), len(theirs))):
            yield from _gaps(old, new, left[start:end], right[new_start:new_end], levels - 1)
            start, new_start = end + 1, new_end + 1
    elif len(ours) == len(theirs):
        yield from ((left[n : n + 1], right[n : n + 1]) for n in range(len(ours)) if ours[n] != theirs[n])
    else:
        yield left, right


def _lone_runs(items: Sequence[str], width: int) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(items[shift:] for shift in range(width)), strict=False))
    counts = Counter(runs)
    return {run: place for place, run in enumerate(runs) if counts[run] == 1}


def _anchors(old: Sequence[str], new: Sequence[str], width: int) -> list[tuple[int, int]]:
    """The most pairs of places, rising on both sides, where a run begins that stands once on each side."""
    in_new = _lone_runs(new, width)
    pairs = [(place, in_new[run]) for run, place in _lone_runs(old, width).items() if run in in_new]
    ends: list[int] = []  # For each length, the lowest place in `new` where a chain of that length ends.
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
