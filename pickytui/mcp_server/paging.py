"""A long page as several answers, each of a size that a model can take in."""

from typing import NamedTuple
from urllib.parse import unquote

from pickytui.content.derived.chunks import Chunk
from pickytui.errors import UsageError

_LONGEST = 16_000  # Characters.


class Document(NamedTuple):
    url: str
    title: str | None
    chunks: list[Chunk]
    lacks: str | None


def page_of(document: Document, number: int | None, asked_url: str) -> str:
    """Without a number, it is the page that holds the URL's fragment, or else the first."""
    pages, size = [list[Chunk]()], 0
    for chunk in document.chunks:
        if (size := size + len(chunk.text)) > _LONGEST:
            pages.append([])
            size = len(chunk.text)
        pages[-1].append(chunk)
    fragment = unquote(asked_url.strip().partition("#")[2])
    holding = (place for place, page in enumerate(pages, 1) if any(one.fragment == fragment for one in page))
    place = next(holding, None) if fragment else 1
    is_lost, number = not (number or place) and len(pages) > 1, number or place or 1
    if number > len(pages):
        raise UsageError(f"there is no page {number}: it has {len(pages)}")
    head: list[object] = [f"URL: {document.url}", document.title and f"Title: {document.title}"]
    head += [
        len(pages) > 1 and f"Page {number} of {len(pages)}",
        is_lost and f"No heading has the fragment #{fragment}, so it may be on a later page",
        document.lacks and f"Not read whole: {document.lacks}",
    ]
    text = "\n\n".join(chunk.text for chunk in pages[number - 1]) or "It has no text."
    more = f"\n\n(It goes on: ask for page {number + 1}.)" if number < len(pages) else ""
    return "\n".join(line for line in head if isinstance(line, str) and line) + f"\n\n{text}{more}"
