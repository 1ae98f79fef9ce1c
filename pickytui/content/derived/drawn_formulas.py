"""MathML for a formula of which a page has only the drawing. A drawing has its parts in the order of painting them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from turbohtml import Element

_TOKENS = ("mi", "mn", "mo", "mtext")
_GROUPS = (
    *("math", "mrow", "texatom", "mstyle", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover"),
    *("munderover", "mtable", "mtr", "mtd"),
)
_CODE = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
_RAISED = re.compile(r"translate\([-\d.]+,\s*\d")
_HEIGHT = re.compile(r"top:\s*(-?\d+(?:\.\d+)?)em")
_SUBSCRIPT_BELOW = -2.75  # KaTeX puts a subscript lower than this, and a superscript higher.


def _node(tag: str, *children: Element, text: str = "") -> Element:
    node = Element(tag)
    node.set_text(text)
    node.extend(children)
    return node


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def _characters(token: Element) -> str:
    codes = [one.attr("data-c") or "".join(_CODE.findall(one.attr("class") or "")[:1]) for one in token.select("*")]
    drawn = "".join(chr(int(code, 16)) for code in codes if re.fullmatch("[0-9A-F]{2,5}", code))
    return unicodedata.normalize("NFKC", drawn or token.text).encode(errors="ignore").decode()


def _has_limits_beside(element: Element) -> bool:
    """As in a line of text. Then the upper one comes before the lower."""
    raised = _RAISED.search(_children(element)[1].attr("transform") or "") if len(_children(element)) == 3 else None
    return bool(raised) or element.attr("limits") == "false"


def _of_mathjax(element: Element) -> Iterator[Element]:
    """Its SVG and its HTML both name the MathML that each part stands for."""
    tag = (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()
    if tag in _TOKENS:
        yield _node(tag, text=_characters(element))
        return
    parts = [part for child in _children(element) for part in _of_mathjax(child)]
    if tag in ("msqrt", "mroot"):
        parts = [part for part in parts if part.text != "√"]
    if len(parts) == 3 and (tag == "msubsup" or (tag == "munderover" and _has_limits_beside(element))):
        parts = [parts[0], parts[2], parts[1]]
    elif tag in ("mover", "munderover", "mroot") and element.tag.startswith("mjx-"):  # The upper part comes first.
        parts = [*(_children(parts[1]) if tag == "munderover" and parts[1:] else parts[1:]), *parts[:1]]
    yield from [_node(tag, *parts)] if tag in _GROUPS else parts


def _stacked(element: Element) -> list[tuple[float, Element]]:
    """What KaTeX has put one above the other, each with its height."""
    stack = element.select_one(".vlist")
    rows = [(_HEIGHT.search(row.attr("style") or ""), _of_katex(row)) for row in (_children(stack) if stack else ())]
    return [(float(height[1]) if height else 0, row) for height, row in rows if row.text]


def _of_katex(element: Element) -> Element:
    if not (children := _children(element)):
        return _node("mi", text=element.text.replace("\u200b", ""))
    if element.matches(".mfrac, .op-limits") and len(rows := [row for _, row in _stacked(element)]) > 1:
        return (
            _node("mfrac", *rows[::-1])
            if element.has_class("mfrac")
            else _node("munderover", rows[1], rows[0], *rows[2:])
        )
    if element.has_class("mtable"):
        columns = [[cell for _, cell in _stacked(one)] for one in children if one.matches("[class*=col-align]")]
        return _node("mtable", *(_node("mtr", *row) for row in zip_longest(*columns, fillvalue=_node("mrow"))))
    parts: list[Element] = []
    for child in children:
        for height, script in _stacked(child) if child.has_class("msupsub") else ():
            parts.append(_node("msub" if height > _SUBSCRIPT_BELOW else "msup", _node("mrow"), script))
        if not child.matches(".msupsub, .root, .katex-root, svg"):
            parts.append(_of_katex(child))
    if element.has_class("sqrt") and children[0].matches(".root, .katex-root"):
        return _node("mroot", _node("mrow", *parts), _of_katex(children[0]))
    return _node("msqrt" if element.has_class("sqrt") else "mrow", *parts)


def mathml_of_drawing(holder: Element) -> Element | None:
    if drawing := holder.select_one("[data-mml-node=math], mjx-math"):
        return next(_of_mathjax(drawing))
    return _of_katex(drawing) if (drawing := holder.select_one(".katex-html")) else None
