"""HTML as Markdown. turbohtml writes it, from a tree that is first put in the shape that Markdown can hold."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from turbohtml import Element, Markdown, Text

from pickytui.content.derived.blocks import HEADINGS
from pickytui.content.derived.code import prepare_code
from pickytui.content.derived.formulas import FORMULA
from pickytui.content.derived.inline import MARKS, emphasised, prepare_emphasis
from pickytui.content.derived.lists import prepare_lists
from pickytui.content.derived.tables import simplify_tables
from pickytui.content.html import LAZY_SOURCES, candidates_in
from pickytui.model.urls import WEB, resolve
from pickytui.model.values import Outline
from pickytui.util.text import printable_block

_ANY_HEADING = ", ".join(HEADINGS)
_UNKNOWN_BLOCKS = ("center", "legend", "menu", "search", "hgroup", "marquee", "dialog", "button")
# A heading is followed through the writer by its number between these noncharacters.
_MARK = "\ufdd0"
_MARKED = re.compile(f"{_MARK}([0-9]{{1,7}}){_MARK}|{_MARK}")
_BULLET = re.compile("^[•◦▪■‣●–] *")
_ACTS = re.compile(r"<[A-Za-z/!?]|\]\(|`")
_ODD_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_MARKUP = re.compile(r"[\\`*\[<|~]|(?<!\w)_|&(?=#?\w+;)|^[#>=+-]", re.M)


def _formula(element: Element, _escaped: str) -> str:
    """What a reader without formulas would take for a tag or a link goes into code, in the way that GitHub reads."""
    if not (_ACTS.search(element.text) or (element.closest("a") and re.search(r"[][]", element.text))):
        return element.text
    tex = element.text.strip("$")
    ticks, space = "`" * (1 + max(map(len, re.findall("`+", tex)), default=0)), " " * ("`" in tex)
    return f"${ticks}{space}{tex}{space}{ticks}$"


# Left to itself, turbohtml writes all of a page's emphasis as HTML if one piece cannot be written otherwise.
_OPTIONS = Markdown(
    tables=Markdown.Tables(header="detect", cell_blocks="text"),
    converters={FORMULA: _formula, **{tag: partial(emphasised, mark) for tag, mark in MARKS.items()}},
)


class Rendered(NamedTuple):
    markdown: str
    fragments: dict[int, str]  # What a heading or a PDF's page is known by, by the number of its line from 0.


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def from_outline(text: str, outline: Outline) -> Rendered:
    """For a PDF. Each page's first line has the fragment by which a viewer opens that page."""
    levels, code = dict(outline.headings), set(outline.code)
    pages = {place: page for page, place in enumerate(outline.pages, 1)}
    paragraphs, fragments, line = list[str](), {}, 0
    for place, words in enumerate(map(printable_block, text.split("\n\n"))):
        if place in pages:
            fragments[line] = f"page={pages[place]}"
        if place in levels:
            paragraphs.append(f"{'#' * levels[place]} {escaped(words)}")
        else:
            paragraphs.append(_fenced(words) if place in code else _BULLET.sub("- ", escaped(words)))
        line += paragraphs[-1].count("\n") + 2
    return Rendered("\n\n".join(paragraphs), fragments)


def from_text(text: str, media_type: str, url: str) -> Rendered:
    """For what is no HTML, or has no stored body."""
    text = printable_block(text).strip("\n")
    is_plain = media_type == "text/plain"
    if media_type.endswith("markdown") or (is_plain and url.partition("?")[0].lower().endswith((".md", ".markdown"))):
        return Rendered(text, {})
    is_source = media_type.startswith("text/") or media_type.endswith(("json", "xml"))
    is_prose = "html" in media_type or not is_source or (is_plain and not re.search(r"^[ \t]+\S", text, re.M))
    if is_prose or not text:
        return Rendered(escaped("\n".join(line.strip() for line in text.split("\n"))), {})
    return Rendered(_fenced(text, "" if is_plain else re.split("[/+]", media_type)[-1].removeprefix("x-")), {})


def from_elements(parts: Sequence[Element], base: str) -> Rendered:
    """Returns the elements as Markdown, and changes them on the way."""
    root, names = Element("div"), list[str]()
    for part in parts:
        if part.tag in ("html", "body", "td", "th", "li", "dd"):  # They mean nothing without their parents.
            part.tag = "div"
        root.append(part.extract())
        part.wrap(Element("div"))
    prepare_code(root)
    _prepare_spaces(root)
    _prepare_images(root, base)
    simplify_tables(root)
    for heading in root.select(_ANY_HEADING):
        if heading.text.strip():
            names.append(_fragment_of(heading))
            heading.append(Text(f"{_MARK}{len(names) - 1}{_MARK}"))
        else:
            heading.tag = "div"
    prepare_lists(root)
    _prepare_links(root, base)
    _prepare_blocks(root)
    prepare_emphasis(root)
    for element in root.select("table, table :not(a, img)"):  # In case turbohtml gives up and writes it as HTML.
        element.attrs.clear()

    lines, fragments = printable_block(root.to_markdown(_OPTIONS)).split("\n"), {}
    for number, line in enumerate(lines):
        if _MARK in line:
            mark = _MARKED.search(line)
            if mark and mark[1] and int(mark[1]) < len(names):
                fragments[number] = names[int(mark[1])]
            lines[number] = _MARKED.sub("", line).rstrip()
    return Rendered("\n".join(lines), fragments)


def _fragment_of(heading: Element) -> str:
    """A heading's own id, an anchor inside it or just beside it, or the id of the section that it opens."""
    places = [heading, *heading.select("[id], a[name]")[:1]]
    before = next((one for one in heading.previous_siblings if isinstance(one, Element) or one.text.strip()), None)
    for above in list(heading.ancestors)[:5]:
        if isinstance(above, Element) and above.text.lstrip().startswith(heading.text.strip()):
            places += [above] if above.tag == "section" or "sect" in (above.attr("class") or "") else []
    if isinstance(before, Element) and not before.text.strip():
        places += [before, *before.select("[id], a[name]")[:1]]
    after = next((one for one in heading.next_siblings if isinstance(one, Element) or one.text.strip()), None)
    if isinstance(after, Element) and after.matches("a[id]:last-child") and not after.text.strip():
        places.append(after)
    return next(filter(None, (one.attr("id") or (one.tag == "a" and one.attr("name")) for one in places)), "") or ""


def _prepare_spaces(root: Element) -> None:
    """At the edge of a line, turbohtml would write an unusual space as an entity."""
    for text in root.descendants:
        if isinstance(text, Text) and not text.data.isascii() and isinstance(text.parent, Element):
            plain = _ODD_SPACE.sub(" ", text.data)
            if plain != text.data and not text.parent.closest("pre"):
                text.data = plain


def _absolute(href: str, base: str) -> str | None:
    """None for what is no web or mail address."""
    url = resolve(href, base)
    if not (url and url.startswith((*WEB, "mailto:"))):
        return None
    fragment = href.strip().partition("#")[2]
    return f"{url}#{fragment}" if fragment else url


def _prepare_images(root: Element, base: str) -> None:
    for image in root.select("img"):
        sets = [image.attr(name) or "" for name in ("data-srcset", "data-lazy-srcset", "srcset")]
        sources = [*map(image.attr, LAZY_SOURCES), *candidates_in(sets[0] or sets[1]), image.attr("src")]
        sources += candidates_in(sets[2])
        if picture := image.closest("picture"):
            sources += [url for one in picture.select("source") for url in candidates_in(one.attr("srcset") or "")]
        address = next(filter(None, (_absolute(one, base) for one in sources if one and one.strip())), None)
        if address and image.attr("width") not in ("0", "1"):
            alt = image.attr("alt") or ""
            image.attrs.clear()
            image.attrs.update(src=address, alt=alt)
        else:
            image.replace_with(Text(image.attr("alt") or ""))


def _prepare_links(root: Element, base: str) -> None:
    for code in root.select("code:has(> a:only-child):not(pre *)"):  # Markdown has code in a link, not the reverse.
        if (inner := code.select("a")[0]).text == code.text:
            code.tag, inner.tag = "a", "code"
            code.attrs["href"] = inner.attr("href") or ""
    for link in root.select("a"):
        address = _absolute(href, base) if (href := link.attr("href")) is not None else None
        if not (address and (link.text.strip() or link.select_one("img"))):
            link.unwrap()
        elif heading := link.select_one(_ANY_HEADING):  # A card. A Markdown link cannot hold blocks.
            heading.wrap_children(Element("a")).attrs["href"] = address
            link.tag = "div"
        else:
            link.attrs.clear()
            link.attrs["href"] = address


def _prepare_blocks(root: Element) -> None:
    for element in list(root.iter_elements(_UNKNOWN_BLOCKS)):
        element.tag = "span" if element.tag == "button" else "div"
    for formula in root.select(f"{FORMULA}:not(:is(td, th, a, {_ANY_HEADING}) *)"):
        if formula.text.startswith("$$"):
            formula.wrap(Element("div"))
    for item in reversed(root.select(":is(li, blockquote, p, div):not(pre *)")):
        if not item.text.strip() and not item.select_one("img, hr"):
            item.replace_with(Element("div"))  # It still keeps its neighbours apart.
