"""What a reader is given, and what it finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pickytui.reasons import Cause


class Source(NamedTuple):
    """A body's context. The body itself travels beside it."""

    url: str
    media_type: str
    charset: str | None = None
    robots_tags: tuple[str, ...] = ()
    refresh: str | None = None
    sitemap: bool = False
    combination: bool = False  # See `rules.families.is_combination`.
    token: str = ""
    max_links: int = 10_000
    flat: bool = False  # Read markup as a stream, since building its tree went past the limits.


@dataclass(slots=True)
class Document:
    title: str | None = None
    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)  # Each href as written, with its text.
    base: str | None = None
    canonical: str | None = None
    metas: list[tuple[str, str]] = field(default_factory=list)
    refresh: str | None = None
    encoding: str = "utf-8"
    lists: str | None = None
    shortfall: Cause | None = None
