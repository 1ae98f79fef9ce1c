"""Cutting Markdown into pieces of bounded length: at headings, else at paragraphs, lines, sentences or words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pickytui.content.derived.markdown import Rendered

_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_CLOSING_MARKS = re.compile(r" #+ *$")
_UNDERLINE = re.compile(r"(?:(=)=*|--+) *")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
_FENCE = re.compile(r"([ >]*(?:[-*+] |\d+\. )?)(`{3,}|~{3,})[^`]*")
_LINK = re.compile(r"!?\[((?:[^\[\]\\]|\\.)*)\]\((?:<[^<>]*>|[^()]*)\)")
_MARKS = re.compile(r"\\(.)|[`*]")
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?] |[。！？]"), re.compile(r"\s"))


class Chunk(NamedTuple):
    fragment: str
    headings: list[str]
    text: str


@dataclass
class _Section:
    fragment: str = ""
    path: list[tuple[int, str]] = field(default_factory=list)  # The headings above it, each with its level.
    paragraphs: list[list[str]] = field(default_factory=lambda: [[]])  # Of lines. A block of code is within one.
    has_text: bool = False


def _plain(heading: str) -> str:
    return _MARKS.sub(lambda mark: mark[1] or "", _LINK.sub(r"\1", _CLOSING_MARKS.sub("", heading[:1000]))).strip()


def _underlined(lines: list[str], number: int) -> re.Match[str] | None:
    """A heading of served Markdown that has === or --- below it, read as if it began with #."""
    below = _UNDERLINE.fullmatch(lines[number + 1]) if number + 1 < len(lines) else None
    is_alone = not number or not lines[number - 1].strip() or (lines[number - 1] == "---" and number > 1)
    return _HEADING.fullmatch(f"{'#' if below[1] else '##'} {lines[number]}") if below and is_alone else None


def _sections(page: Rendered) -> Iterator[_Section]:
    """A heading with nothing under it goes with the next. Each page of a PDF starts a section too."""
    section, fence, pdf_page = _Section(), "", ""
    lines = page.markdown.split("\n")
    for number, line in enumerate(lines):
        heading = None if fence else _HEADING.fullmatch(line) or _underlined(lines, number)
        begins_page = page.fragments.get(number, "").startswith("page=")
        if (heading or begins_page) and section.has_text:
            yield section
            section = _Section(pdf_page, section.path)
        if begins_page:
            pdf_page = section.fragment = page.fragments[number]
        if heading:
            level = len(heading[1])
            section.path = [*(above for above in section.path if above[0] < level), (level, _plain(heading[2]))]
            section.fragment = page.fragments.get(number) or section.fragment
        elif marks := _FENCE.fullmatch(line):
            fence = "" if fence and line.strip(" >").startswith(fence) else fence or marks[2]
        if line.strip() or fence:
            section.paragraphs[-1].append(line)
            section.has_text |= not heading
        else:
            section.paragraphs.append([])
    yield section


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        ends = ([found.end() for found in kind.finditer(text, start + size // 4, start + size)] for kind in _BREAKS)
        end = next(filter(None, ends), [start + size])[-1]
        yield text[start:end].rstrip()
        start = end
    yield text[start:]


def _apart(lines: list[str], size: int) -> Iterator[list[str]]:
    """A list that is too long for one chunk is parted around its blocks of code."""
    if len("\n".join(lines)) <= size:
        yield lines
        return
    part, fence = list[str](), ""
    for line in lines:
        if not fence and (opening := _FENCE.fullmatch(line)):
            yield part
            part, fence = [line], opening[2]
            continue
        part.append(line)
        if fence and line.strip(" >").startswith(fence):
            yield part
            part, fence = [], ""
    yield part


def _pieces(lines: list[str], size: int) -> list[str]:
    """Each piece of a block of code gets its fences, and each piece of a table its head."""
    text, head, foot = "\n".join(lines), "", ""
    if len(text) > size and len(lines) > 2:
        if opening := _FENCE.fullmatch(lines[0]):
            head, foot = (lines[0] + "\n", "\n" + lines[-1]) if lines[-1].strip(" >") == opening[2] else ("", "")
        elif _TABLE_RULE.fullmatch(lines[1]):
            head = f"{lines[0]}\n{lines[1]}\n"
    if len(head + foot) > size // 2:
        head = foot = ""
    inner = text[len(head) : len(text) - len(foot)]
    return [head + piece + foot for piece in _cut(inner, size - len(head + foot)) if piece.strip()]


def _is_only_headings(text: str) -> bool:
    return all(map(_HEADING.fullmatch, text.split("\n\n")))


def chunks_of(page: Rendered, size: int) -> list[Chunk]:
    chunks = []
    for section in _sections(page):
        texts: list[str] = []
        for lines in (part for paragraph in section.paragraphs for part in _apart(paragraph, size)):
            # A heading is not left alone: what follows it is cut to fit beside it.
            is_after_heading = len(texts) == 1 and len(texts[0]) < size // 3 and _is_only_headings(texts[0])
            room = size - len(texts[0]) - 2 if is_after_heading else size
            for piece in _pieces(lines, room):
                if texts and len(texts[-1]) + 2 + len(piece) <= size:
                    texts[-1] += "\n\n" + piece
                else:
                    texts.append(piece)
        chunks += [Chunk(section.fragment, [title for _, title in section.path], text) for text in texts]
    return chunks
