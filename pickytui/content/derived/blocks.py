"""A page as a row of blocks of text, and the blocks that a site's pages share."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from turbohtml import Element, Node, Text

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_TAGS = frozenset(
    {*HEADINGS, "p", "pre", "div", "section", "article", "main", "aside", "header", "footer", "nav", "form", "address"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "blockquote", "figure", "figcaption", "details", "summary", "center"}
    | {"table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th", "fieldset", "body", "hr", "hgroup", "menu"}
)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_CALLOUT = re.compile(
    r"admonition|callout|deprecat|starlight-aside"
    r"|(?<![a-z])(?:warning|caution|danger|important|note|notecard|tip|hint|alert)(?![a-z])",
    re.I,
)
_PROMOTION = re.compile("cookie|consent|newsletter|subscri|sign-?up|promo|browser|adblock", re.I)
_LONGEST_CALLOUT = 3000  # Characters.
LONG = 80  # Letters.
FEWEST_PAGES = 3
SAMPLED_PAGES = 40
_SHARED_BY = 0.5
_VALUE_SHARED_BY = 0.85


def letters_of(text: str) -> str:
    """What is compared, since spacing and marks differ from one reader to the next."""
    return _NOT_A_LETTER.sub("", text).lower()


def is_callout(element: Element) -> bool:
    """Whether it is the box of a warning, a note or a tip."""
    names = f"{element.attr('class')} {element.attr('role')}"
    return (
        bool(_CALLOUT.search(names))
        and not _PROMOTION.search(names)
        and len(element.text) < _LONGEST_CALLOUT
        and not element.select_one("form, h1")
    )


class Block(NamedTuple):
    parent: Element
    nodes: list[Node]  # A run of text and inline elements.
    letters: str

    @property
    def key(self) -> int:
        """A key is odd for what may be a value, such as a price: a short number in the page's marked content."""
        is_value = (
            len(self.letters) < 20 and any(map(str.isdigit, self.letters)) and self.parent.closest("main, article")
        )
        return crc32(f"{self.parent.tag} {self.letters or self.images}".encode(errors="replace")) & ~1 | bool(is_value)

    @property
    def images(self) -> str:
        """The file names of the block's images, since the folders are written differently from page to page."""
        elements = [node for node in self.nodes if isinstance(node, Element)]
        images = [image for one in elements for image in ([one] if one.tag == "img" else one.select("img"))]
        return " ".join((image.attr("src") or "").rpartition("/")[2] for image in images)

    @property
    def is_links(self) -> bool:
        """Whether most of it is the text of links."""
        if self.parent.closest("a[href]"):
            return True
        elements = [node for node in self.nodes if isinstance(node, Element)]
        links = [link for one in elements for link in ([one] if one.tag == "a" else one.select("a"))]
        return sum(len(letters_of(link.text)) for link in links if link.attr("href")) >= 0.8 * len(self.letters)

    @property
    def flow(self) -> Node | None:
        """The container in which it follows other paragraphs."""
        return (self.parent.closest("ul, ol, dl, blockquote") or self.parent).parent

    @property
    def callout(self) -> Element | None:
        """The outermost warning, note or tip that it is in."""
        around = [one for one in (self.parent, *islice(self.parent.ancestors, 4)) if isinstance(one, Element)]
        return next(filter(is_callout, reversed(around)), None)

    def remove(self) -> None:
        for node in self.nodes:
            node.extract()


def blocks_of(root: Element) -> list[Block]:
    """In the page's order. A block may have no letters, as when it is only an image."""
    blocks: list[Block] = []
    stack = [(root, iter(list(root.children)))]
    run: list[Node] = []
    while stack:
        parent, children = stack[-1]
        child = next(children, None)
        is_block = isinstance(child, Element) and parent.tag != "pre" and _contains_blocks(child)
        if child is not None and not is_block:
            if isinstance(child, Element) or (isinstance(child, Text) and (run or child.text.strip())):
                run.append(child)
            continue
        if run:
            blocks.append(Block(parent, run, letters_of("".join(node.text for node in run))))
            run = []
        if isinstance(child, Element):
            stack.append((child, iter(list(child.children))))
        else:
            stack.pop()
    return blocks


def shown_blocks(root: Element) -> list[Block]:
    return [block for block in blocks_of(root) if block.letters or block.images]


def _contains_blocks(element: Element) -> bool:
    return element.tag in _BLOCK_TAGS or any(
        isinstance(one, Element) and one.tag in _BLOCK_TAGS for one in element.descendants
    )


def shared_blocks(pages: Iterable[frozenset[int]]) -> frozenset[int]:
    """The keys that half of these pages have, or for a value nearly all. Copies of a page count once."""
    distinct = set(filter(None, pages))
    counts = Counter(key for page in distinct for key in page)
    fewest = [max(FEWEST_PAGES, share * len(distinct)) for share in (_SHARED_BY, _VALUE_SHARED_BY)]
    return frozenset(key for key, count in counts.items() if count >= fewest[key & 1])
