"""A tree's text: complete, and meaning what the page did."""

import re

import turbohtml
from turbohtml import Element, PlainText, Text

_PLAIN = PlainText(bullet="", layout="strict")
#: turbohtml would number lists, pad tables into a grid and run the rest together, so these are read as plain blocks.
_BLOCKS = (
    *("ol", "table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th", "button", "option", "optgroup", "center"),
    *("legend", "menu", "dir", "search", "hgroup", "marquee", "noframes"),
)
_WRAPPED = ("noscript", "dialog", "select", "textarea")  # Blocks too, but others still look for them by name.
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ème|o|a|tm|sm|[®™©°ºª*†‡]+|\s.*|", re.I | re.S)
_NOTE_IN_BRACKETS = re.compile(r"\([^+*/−]*")
_BETWEEN_PARTS = {"mfrac": "/", "msup": "^", "msub": "_"}  # Of MathML.
_STUB = 300  # Characters.
_LONG = 20 * _STUB


def _character_before(element: Element) -> str:
    return element.previous_sibling.text[-1:] if element.previous_sibling is not None else ""


def mark_raised(root: turbohtml.Node) -> None:
    """2<sup>31</sup> becomes 2^31, and 101<sub>2</sub> 101_2. 1<sup>st</sup> and H<sub>2</sub>O stay words."""
    for element in list(root.iter_elements(("sup", "sub", *_BETWEEN_PARTS))):
        text = element.text
        if element.tag in _BETWEEN_PARTS:
            for part in element.select(":scope > :nth-child(2)"):
                part.insert_before(Text(_BETWEEN_PARTS[element.tag]))
        elif element.tag == "sub":
            if text[:1].isdigit() and (element.previous_sibling is None or _character_before(element).isdigit()):
                element.insert(0, Text("_"))
        elif (
            not _ORDINAL.fullmatch(text)
            and not (text.startswith("[") or _NOTE_IN_BRACKETS.fullmatch(text))
            and not _character_before(element).isspace()
        ):
            is_compound = bool(re.search(r"\w[\s+*/−-]+\w", text)) and not text.startswith("(")
            element.insert(0, Text("^(" if is_compound else "^"))
            if is_compound or (element.next_sibling is not None and element.next_sibling.text[:1].isalnum()):
                element.append(Text(")" if is_compound else " "))


def take_readings(root: turbohtml.Node) -> str:
    """Remove the readings of ruby, which would split its words, and return them."""
    notes = list(root.iter_elements(("rt", "rp")))
    readings = " ".join(note.text for note in notes if note.tag == "rt")
    for note in notes:
        note.extract()
    return readings


def plain_text(root: turbohtml.Node) -> str:
    """Returns the text, and changes the tree on the way."""
    for element in list(root.iter_elements(_BLOCKS + _WRAPPED)):
        if element.tag in _WRAPPED:
            element.wrap(Element("div"))
        else:
            element.tag = "div"
    return root.to_text(_PLAIN)


def _mains(tree: turbohtml.Document) -> tuple[list[Element], list[Element]]:
    """The elements that are marked as main, and the menus that were taken out of them."""
    marked = tree.select("main, [role=main]")[:20]
    mains = [main for main in marked if not any(above in marked for above in main.ancestors)]
    return mains, [menu.extract() for main in mains for menu in main.select("nav, [role=navigation]")]


def marked_main(tree: turbohtml.Document) -> list[Element]:
    """What the page marks as its main content, with any longer article beside it. Empty for a mere placeholder."""
    mains, _ = _mains(tree)
    if not mains or sum(len(main.text) for main in mains) >= _LONG:
        return mains
    return _with_articles(tree, mains, sum(len(main.to_text(_PLAIN)) for main in mains))


def _with_articles(tree: turbohtml.Document, mains: list[Element], size: int) -> list[Element]:
    outside = "article:not(main *, [role=main] *, article *, aside *, footer *, nav *)"
    beside = [one for one in tree.select(outside)[:20] if not one.select_one("main, [role=main]")]
    chosen = mains + [one for one in beside if len(one.to_text(_PLAIN)) > size]
    return [] if size < _STUB and len(chosen) == 1 and _has_prose_elsewhere(tree, size) else chosen


def _has_prose_elsewhere(tree: turbohtml.Document, main_size: int) -> bool:
    elsewhere = tree.select(":is(p, pre, h1):not(main *, [role=main] *, nav *, aside *, footer *, header *, dialog *)")
    return sum(len(one.text) for one in elsewhere[:200]) > max(2 * main_size, _STUB)


def _text_around(tree: turbohtml.Document, parts: list[Element]) -> str:
    stand_ins = [Element("div") for _ in parts]
    for part, stand_in in zip(parts, stand_ins, strict=True):
        part.replace_with(stand_in)
    text = plain_text(tree)
    for part, stand_in in zip(parts, stand_ins, strict=True):
        stand_in.replace_with(part)
    return text


def text_of(tree: turbohtml.Document) -> tuple[str, str]:
    """Returns the page's own text and the rest of what it shows, and changes the tree on the way."""
    mark_raised(tree)
    readings = take_readings(tree)
    mains, menus = _mains(tree)
    text = "\n\n".join(map(plain_text, mains)).strip()
    if mains and len(text) < _LONG and (chosen := _with_articles(tree, mains, len(text))) != mains:
        text, mains = "\n\n".join(map(plain_text, chosen)).strip(), chosen
    around = "\n\n".join([_text_around(tree, mains) if text else "", *map(plain_text, menus)]).strip()
    text = text or plain_text(tree)
    return f"{text}\n\n{readings}" if readings else text, around
