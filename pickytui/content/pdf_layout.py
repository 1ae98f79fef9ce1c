"""From the lines of a PDF to paragraphs and headings. A PDF says only where each line stands, and in what font."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from pickytui.model.values import Outline

_LARGER = 1.15  # A heading's size, against that of the text.
_LONGEST_HEADING = 200
_MARGIN = 0.15  # Of a page's height.
_FEWEST_REPEATS = 3
_ITEM = re.compile(r"[•◦▪■‣●–*-] |\(?(?:\d{1,2}|[a-z])[.)] ")
_SENTENCE_END = re.compile(r"[.!?:。！？]\W*$")
_PAGE_NUMBER = re.compile(r"\d{1,5}")
_NO_SPACES = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_CHAPTER_NUMBER = re.compile(r"(?:chapter|appendix|part|section)?(?:\d*|[a-z]\d*|[ivx]+)")


class Line(NamedTuple):
    """Lengths are in points, from the page's lower left corner."""

    text: str
    left: float
    right: float
    base: float
    size: float
    is_typed: bool  # In a typewriter's font.
    breaks_word: bool = False


class Sheet(NamedTuple):
    lines: list[Line]
    height: float


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int  # From 0.


@dataclass
class _Paragraph:
    lines: list[Line]
    level: int = 0  # Of a heading.

    @property
    def is_code(self) -> bool:
        return not self.level and all(line.is_typed for line in self.lines)

    @property
    def text(self) -> str:
        if self.is_code:
            left = min(line.left for line in self.lines)
            indents = (min(round((line.left - left) / (0.55 * line.size)), 80) for line in self.lines)
            return "\n".join(" " * indent + line.text for indent, line in zip(indents, self.lines, strict=True))
        joints = ("" if _runs_on(*pair) else " " for pair in pairwise(self.lines))
        return self.lines[0].text + "".join(
            joint + line.text for joint, line in zip(joints, self.lines[1:], strict=True)
        )


def _runs_on(line: Line, following: Line) -> bool:
    is_unspaced = _NO_SPACES.match(line.text[-1]) and _NO_SPACES.match(following.text)
    return line.breaks_word or bool(is_unspaced or re.search(r"\w-$", line.text[-2:]))


def _marginal(sheet: Sheet) -> Iterator[Line]:
    """The top and the bottom line, if they stand apart in the margin."""
    lines = sorted(sheet.lines, key=lambda line: line.base)
    for line, inner in ((lines[0], lines[1]), (lines[-1], lines[-2])) if len(lines) > 1 else ():
        is_in_margin = not _MARGIN * sheet.height < line.base < (1 - _MARGIN) * sheet.height
        if is_in_margin and abs(line.base - inner.base) > 1.8 * line.size:
            yield line


def _running_lines(sheets: list[Sheet], size: float) -> set[tuple[int, Line]]:
    """Headers and footers, each with its page. They repeat, or have a number that counts along with the pages."""

    def keys(page: int, line: Line) -> list[object]:
        place = round(line.base)
        return [(place, line.text), *((place, int(number) - page) for number in _PAGE_NUMBER.findall(line.text))]

    found = [(page, one) for page, sheet in enumerate(sheets) for one in _marginal(sheet) if one.size < _LARGER * size]
    counts = Counter(key for one in found for key in set(keys(*one)))
    return {one for one in found if max(counts[key] for key in keys(*one)) >= _FEWEST_REPEATS}


def _continues(lines: list[Line], line: Line, pitch: float) -> bool:
    """`pitch` is the usual distance between lines, as a multiple of their size."""
    last = lines[-1]
    drop = (last.base - line.base) / last.size
    if last.breaks_word or abs(drop) < 0.6:
        return True
    if abs(line.size - last.size) > 0.1 * last.size or drop > pitch * (
        2.3 if last.is_typed and line.is_typed else 1.15
    ):
        return False
    if all(one.is_typed for one in lines[-3:]):
        return line.is_typed
    if _ITEM.match(line.text) and (
        _SENTENCE_END.search(last.text) or not line.text[0].isalnum() or _ITEM.match(lines[0].text)
    ):
        return False
    has_ended = bool(_SENTENCE_END.search(last.text))
    if drop < 0:  # The next column.
        return not has_ended
    first_word = (line.right - line.left) * min(len(line.text.split()[0]) + 1, 20) / len(line.text)
    room = max(one.right for one in (*lines[-3:], line)) - last.right
    is_indented = line.left > last.left + 0.8 * last.size and len(lines) > 1
    is_short = room > first_word + (1 if has_ended else 8 if line.text[0].islower() else 3) * last.size
    return not (is_short or (has_ended and is_indented))


def _paragraphs(lines: list[Line], pitch: float) -> list[_Paragraph]:
    paragraphs: list[_Paragraph] = []
    for line in lines:
        if paragraphs and _continues(paragraphs[-1].lines, line, pitch):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(_Paragraph([line]))
    return paragraphs


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def _mark_bookmarked(pages: list[list[_Paragraph]], bookmarks: list[Bookmark]) -> None:
    """A bookmark that names no paragraph of its page becomes one, after the page's bookmarks before it."""
    after = Counter[int]()
    for title, level, page in bookmarks:
        paragraphs, letters = pages[page], _letters(title)
        alike = [
            (-one.lines[0].size, place)
            for place, one in enumerate(paragraphs)
            if not one.level and len(one.lines) < 4 and (own := _letters(one.text)).endswith(letters)
            if _CHAPTER_NUMBER.fullmatch(own.removesuffix(letters))
        ]
        place = min(alike)[1] if alike else after[page]
        if not alike:
            paragraphs.insert(place, _Paragraph([Line(title, 0, 0, 0, 0, False)]))
        paragraphs[place].level, after[page] = min(level, 6), place + 1


def _mark_large(paragraphs: list[_Paragraph], size: float) -> None:
    """Other headings are known by their size. They take the level of bookmarked ones that are as large."""
    large = [
        one
        for one in paragraphs
        if not one.level and one.lines[0].size >= _LARGER * size and not one.is_code
        if len(text := one.text) < _LONGEST_HEADING
        and re.search(r"[^\W\d]{2}", text)
        and not re.search(r"\. ?\. ?\d+$", text)
    ]
    known = {round(one.lines[0].size): one.level for one in paragraphs if one.level}
    sizes = sorted({round(one.lines[0].size) for one in large}, reverse=True)
    for one in large:
        own = round(one.lines[0].size)
        above = max((level for other, level in known.items() if other > own), default=0)
        one.level = min(known.get(own) or (max(above, 1) + 1 if known else sizes.index(own) + 1), 6)


def _join_across_pages(pages: list[list[_Paragraph]]) -> None:
    for before, page in pairwise(pages):
        if before and len(page) > 1 and not any(one.level or one.is_code for one in (before[-1], page[0])):
            last, first = before[-1].lines[-1], page[0].lines[0]
            if first.text[0].islower() and not _SENTENCE_END.search(last.text) and abs(first.size - last.size) < 0.5:
                before[-1].lines += page.pop(0).lines


def lay_out(sheets: list[Sheet], bookmarks: list[Bookmark]) -> tuple[str, Outline, str]:
    """Returns the text with a blank line between paragraphs, its outline, and the running headers and footers."""
    sizes, typed = Counter[float](), Counter[bool]()
    for line in (line for sheet in sheets for line in sheet.lines):
        sizes[line.size] += len(line.text)
        typed[line.is_typed] += len(line.text)
    size = max(sizes, key=sizes.__getitem__, default=10)
    if typed[True] > 4 * typed[False]:  # All of it is typed, so that is no sign of code.
        sheets = [Sheet([line._replace(is_typed=False) for line in lines], height) for lines, height in sheets]
    pairs = (pair for sheet in sheets for pair in pairwise(sheet.lines))
    drops = Counter(round((one.base - other.base) / size, 1) for one, other in pairs if one.size == other.size == size)
    pitch = max((drop for drop in drops if 0.9 < drop < 2.6), key=drops.__getitem__, default=1.2) + 0.05
    running = _running_lines(sheets, size)
    own_lines = ([line for line in sheet.lines if (page, line) not in running] for page, sheet in enumerate(sheets))
    pages = [_paragraphs(lines, pitch) for lines in own_lines]
    _mark_bookmarked(pages, [one for one in bookmarks if one.page < len(pages) and _letters(one.title)])
    _mark_large([one for page in pages for one in page], size)
    _join_across_pages(pages)
    paragraphs = [one for page in pages for one in page]
    outline = Outline(
        [0, *accumulate(map(len, pages[:-1]))],
        [(place, one.level) for place, one in enumerate(paragraphs) if one.level],
        [place for place, one in enumerate(paragraphs) if one.is_code],
    )
    around = "\n".join(dict.fromkeys(line.text for _, line in sorted(running)))
    return "\n\n".join(one.text for one in paragraphs), outline, around
