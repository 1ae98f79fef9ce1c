"""Lists in the shape that Markdown can hold. It counts only upward and in digits, and headings belong outside lists."""

import re
from collections.abc import Iterator
from itertools import pairwise

from turbohtml import Element, Text

_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?(lower|upper)-(alpha|latin|roman)")
_CLASS = re.compile(r"\b(lower|upper)-?(alpha|latin|roman)\b")  # As Sphinx and Asciidoctor write it.
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}
_ANY_HEADING = "h1, h2, h3, h4, h5, h6"


def _kind(items: Element) -> str:
    """As the attribute `type` has it."""
    if named := _STYLE.search(items.attr("style") or "") or _CLASS.search(items.attr("class") or ""):
        kind = "i" if named[2] == "roman" else "a"
        return kind.upper() if named[1] == "upper" else kind
    return kind if (kind := (items.attr("type") or "").strip()) in ("a", "A", "i", "I") else "1"


def _spelt(number: int, kind: str) -> str:
    if kind == "1" or not 0 < number < 4000:
        return str(number)
    word = ""
    if kind in "iI":
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            word += letters * count
    while number:
        number, last = divmod(number - 1, 26)
        word = chr(ord("a") + last) + word
    return word.upper() if kind.isupper() else word


def _number_in(element: Element, name: str, otherwise: int) -> int:
    found = re.match(r"\s*(-?[0-9]{1,8})", element.attr(name) or "")
    return int(found[1]) if found else otherwise


def _labels(ordered: Element, items: list[Element]) -> Iterator[str]:
    step = 1 if ordered.attr("reversed") is None else -1
    number = _number_in(ordered, "start", 1 if step > 0 else len(items)) - step
    for item in items:
        yield _spelt(number := _number_in(item, "value", number + step), _kind(ordered))


def _put_label(item: Element, label: str) -> None:
    """It goes into the item's first line."""
    first = next((one.parent for one in item.descendants if isinstance(one, Text) and one.data.strip()), None)
    line = first.closest(f"p, div, li, pre, td, th, {_ANY_HEADING}") if isinstance(first, Element) else None
    (line if line and line.tag not in ("li", "pre", "td", "th") else item).insert(0, Text(f"{label}. "))


def prepare_lists(root: Element) -> None:
    for one in root.select("ol, ul"):
        items = [child for child in one.children if isinstance(child, Element) and child.tag == "li"]
        labels = list(_labels(one, items)) if one.tag == "ol" else []
        has_headings = any(heading.text.strip() for heading in one.select(_ANY_HEADING))
        counts_up = all(map(str.isdigit, labels)) and all(int(a) + 1 == int(b) for a, b in pairwise(labels))
        if counts_up and not has_headings:
            continue
        for item, label in zip(items, labels, strict=False):
            _put_label(item, label)
        one.tag = "div" if has_headings else "ul"
        for item in items if has_headings else ():
            item.tag = "div"
