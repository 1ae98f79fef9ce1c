"""Bold, italic and struck-out text, in the shape in which CommonMark reads its marks."""

import re
import unicodedata

from turbohtml import Element, Node, Text

from pickytui.content.derived.formulas import FORMULA

MARKS = {"em": "*", "i": "*", "strong": "**", "b": "**", "del": "~~"}
_STRUCK = "s, strike, del, [style*=line-through], .line-through, .strikethrough, .strike"
_INLINE = ("a", "span", "u", "font", "mark", "small", "ins", "abbr", *MARKS)
_BLOCKS = "p, div, li, td, th, dd, dt, h1, h2, h3, h4, h5, h6"


def emphasised(mark: str, element: Element, inner: str) -> str:
    if "|" in inner and element.closest("td, th"):
        inner = inner.replace("\\|", "|")  # The cell escapes it again.
    if element.select_one("pre, table, ul, ol, blockquote, h1, h2, h3, h4, h5, h6"):
        return inner
    return re.sub(r"\S(?:.*\S)?", lambda line: f"{mark}{line[0]}{mark}", inner)


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _neighbour(element: Element, *, after: bool) -> str:
    """The character beside it in its line."""
    node: Node | None = element
    while isinstance(node, Element) and node.tag in _INLINE:
        for one in node.next_siblings if after else node.previous_siblings:
            if isinstance(one, Element) and one.tag in ("br", "p", "div"):
                return ""
            if one.text:
                return one.text[0 if after else -1]
        node = node.parent
    return ""


def _free_edge(element: Element, *, at_end: bool) -> None:
    """Between punctuation and a letter, a mark neither opens nor closes. So the punctuation goes outside it."""
    if not _neighbour(element, after=at_end).isalnum():
        return
    put_beside = element.insert_after if at_end else element.insert_before
    texts = [one for one in element.descendants if isinstance(one, Text) and one.data]
    if not texts or not isinstance(holder := (text := texts[-1 if at_end else 0]).parent, Element):
        return
    if (inner := holder.closest(f"a, code, {FORMULA}")) and element in inner.ancestors:  # Its marks are punctuation.
        if element.tag == "del":  # That it is struck out matters more than the spacing.
            put_beside(Text(" "))
        else:
            element.tag = "span"
        return
    data = text.data[::-1] if at_end else text.data
    count = next((place for place, one in enumerate(data) if not (_is_punctuation(one) or one.isspace())), len(data))
    if count and not data[0].isspace():
        edge, rest = data[:count], data[count:]
        text.data = rest[::-1] if at_end else rest
        put_beside(Text(edge[::-1] if at_end else edge))


def prepare_emphasis(root: Element) -> None:
    for struck in root.select(f":is({_STRUCK}):not(pre *, code *)"):
        for part in [one for one in struck.select(_BLOCKS) if not one.select_one(_BLOCKS)] or [struck]:
            part.wrap_children(Element("del"))
        if struck.tag in ("s", "strike", "del"):
            struck.tag = "span"
    for inner in root.select("del del, :is(b, strong) :is(b, strong), :is(i, em) :is(i, em)"):
        inner.tag = "span"
    for later in root.select("em + em, i + i, strong + strong, b + b"):  # Their marks would run together.
        if isinstance(earlier := later.previous_sibling, Element):
            earlier.extend([child.extract() for child in list(later.children)])
            later.extract()
    for element in reversed(list(root.iter_elements(tuple(MARKS)))):
        _free_edge(element, at_end=True)
        _free_edge(element, at_end=False)
