"""Markdown without the addresses of its links and images, which cost a language model most of its tokens."""

import re

_FENCE = re.compile(r"[ >]*(?:[-*+] |\d+\. )?(`{3,}|~{3,})[^`]*")
_TEXT = r"(?:[^\[\]\\`]|\\.|`[^`]{0,500}`|\[[^\[\]]{0,200}\]){0,2000}+"
_TARGET = r"\((?:<[^<>]{0,5000}>|(?:[^()\\]|\\.|\([^()]{0,500}\)){0,5000}+)\)"
_KEPT = r"\\.|(?<!`)(?P<ticks>`++).{1,2000}?(?<!`)(?P=ticks)(?!`)"  # An escape, or code.
_IMAGE, _LINK = (re.compile(rf"{_KEPT}|{mark}\[(?P<text>{_TEXT})\]{_TARGET}") for mark in ("!", ""))


def _text_of(found: re.Match[str]) -> str:
    return found[0] if found["text"] is None else found["text"]


def without_link_targets(markdown: str) -> str:
    """A link becomes its text, and an image its description. Each line stays a line."""
    lines, fence = markdown.split("\n"), ""
    for number, line in enumerate(lines):
        if marks := _FENCE.fullmatch(line):
            fence = "" if fence and line.strip(" >").startswith(fence) else fence or marks[1]
        elif not fence and "](" in line:
            lines[number] = _LINK.sub(_text_of, _IMAGE.sub(_text_of, line))
    return "\n".join(lines)
