"""Formatted text, for a front end to wrap and colour."""

from typing import Literal, NamedTuple

Look = Literal["", "heading", "strong", "em", "code", "link", "dim", "good", "warn", "bad", "match", "chosen"]


class Run(NamedTuple):
    text: str
    look: Look = ""
    link: str | None = None


class Paragraph(NamedTuple):
    """Without runs it is a blank line."""

    runs: tuple[Run, ...] = ()
    lead: str = ""  # What stands before its first line, such as a bullet.
    fragment: str | None = None  # By which a link can lead here.
    is_headline: bool = False
