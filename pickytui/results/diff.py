"""A change word by word, for any front end to colour."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from pickytui.model.changes import Change
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import versions
from pickytui.util.text import printable

#: A run of words that was removed, was added, stayed, or is ours.
Piece = tuple[Literal["removed", "added", "same", "note"], str]

_CONTEXT = 12  # Words.
_MOST_PAIRS = 4_000_000  # Of words. Beyond that, a passage is shown as replaced whole.


def _same(words: list[str], *, is_first: bool, is_last: bool) -> str:
    if len(words) <= 2 * _CONTEXT:
        return " ".join(words)
    return " ".join([*([] if is_first else words[:_CONTEXT]), "…", *([] if is_last else words[-_CONTEXT:])])


def _words(old: list[str], new: list[str]) -> Iterator[Piece]:
    is_small = len(old) * len(new) <= _MOST_PAIRS
    steps = (
        SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if is_small
        else [("replace", 0, len(old), 0, len(new))]
    )
    for number, (kind, old_start, old_end, new_start, new_end) in enumerate(steps):
        if kind == "equal":
            yield "same", _same(old[old_start:old_end], is_first=not number, is_last=number == len(steps) - 1)
            continue
        if old_end > old_start:
            yield "removed", " ".join(old[old_start:old_end])
        if new_end > new_start:
            yield "added", " ".join(new[new_start:new_end])


def _passages(old: list[str], new: list[str]) -> Iterator[list[Piece]]:
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        went, came = old[old_start:old_end], new[new_start:new_end]
        if kind == "equal":
            continue
        pairs = zip(went, came, strict=True) if len(went) == len(came) else [(" ".join(went), " ".join(came))]
        yield from (list(_words(before.split(), after.split())) for before, after in pairs)


def diff_lines(crawl: Crawl, change: Change) -> Iterator[list[Piece]]:
    values, old_lines, new_lines = versions(crawl.db, change)
    for name, (before, after) in values.items():
        if name == "links":
            for url in before + after:
                yield [("note", "link:"), ("removed" if url in before else "added", printable(url))]
        else:
            yield [("note", f"{printable(name)}:"), *_words(_value(before).split(), _value(after).split())]
    yield from _passages(old_lines, new_lines)
    if not (values or old_lines or new_lines):
        for edit in change.edits:
            yield [("added", printable(edit.added))]


def _value(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else "" if value is None else printable(str(value))
