"""A change word by word, for any front end to colour."""

from collections.abc import Iterator
from typing import Literal

from pickytui.model.changes import LISTED, Change
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import versions
from pickytui.util.alignment import gaps
from pickytui.util.text import printable

#: A run of words that was removed, was added, stayed, or is ours.
Piece = tuple[Literal["removed", "added", "same", "note"], str]

_CONTEXT = 12  # Words.


def _same(words: list[str], *, is_first: bool, is_last: bool) -> str:
    if len(words) <= 2 * _CONTEXT:
        return " ".join(words)
    return " ".join([*([] if is_first else words[:_CONTEXT]), "…", *([] if is_last else words[-_CONTEXT:])])


def _words(old: list[str], new: list[str]) -> Iterator[Piece]:
    place = 0
    for went, came in gaps(old, new):
        if went.start > place:
            yield "same", _same(old[place : went.start], is_first=not place, is_last=False)
        if went:
            yield "removed", " ".join(old[went.start : went.stop])
        if came:
            yield "added", " ".join(new[came.start : came.stop])
        place = went.stop
    if place < len(old):
        yield "same", _same(old[place:], is_first=not place, is_last=True)


def _passages(old: list[str], new: list[str]) -> Iterator[list[Piece]]:
    for left, right in gaps(old, new):
        went, came = old[left.start : left.stop], new[right.start : right.stop]
        pairs = zip(went, came, strict=True) if len(went) == len(came) else [(" ".join(went), " ".join(came))]
        yield from (list(_words(before.split(), after.split())) for before, after in pairs)


def diff_lines(crawl: Crawl, change: Change) -> Iterator[list[Piece]]:
    values, old_lines, new_lines = versions(crawl.db, change)
    for name, (before, after) in values.items():
        if name in LISTED:
            for url in before + after:
                yield [("note", f"{LISTED[name]}:"), ("removed" if url in before else "added", printable(url))]
        else:
            yield [("note", f"{printable(name)}:"), *_words(_value(before).split(), _value(after).split())]
    yield from _passages(old_lines, new_lines)
    if not (values or old_lines or new_lines):
        for edit in change.edits:
            yield [("added", printable(edit.added))]


def _value(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else "" if value is None else printable(str(value))
