"""Cutting a page down to its main content.

An article is left to an extractor, which is strict. Any other page loses only what is surely not its own, since
an extractor drops whole sections of a reference manual.
"""

import re
import warnings
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from pickytui.config.selectors import select_elements
from pickytui.content.derived.blocks import HEADINGS, LONG, Block, blocks_of, letters_of, shown_blocks
from pickytui.content.derived.hidden import strip_unseen
from pickytui.content.derived.template import drop_template
from pickytui.content.text import marked_main

_MENUS = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=dialog], .navheader, .navfooter"
    ", .breadcrumb, .breadcrumbs, .mw-editsection, button:not(h1 *, h2 *, h3 *, h4 *, summary *, dt *)"
)
_FRAME = ":is(header, footer, aside, [role=complementary]):not(article *, section *), .sidebar, #sidebar, #footer"
_BESIDE_AN_ARTICLE = "figcaption, [class*=caption], [class*=credit]"
_MANUAL_MAKERS = re.compile(
    "sphinx|docutils|docbook|mkdocs|docusaurus|doxygen|javadoc|rustdoc|asciidoc|antora|mediawiki|texinfo|makeinfo"
    "|vitepress|starlight|gitbook",
    re.I,
)
_CONTENTS = re.compile(r"(?<![a-z])toc(?![a-z])")
_ARTICLE_TYPE = re.compile(r"(?:Article|BlogPosting)\b")
_MOST_OF_IT = 0.8
_GAP = 3  # Blocks.


class Choices(NamedTuple):
    content_selector: str | None = None
    drop_selector: str | None = None
    shared: frozenset[int] = frozenset()  # The keys of the blocks that the site's pages share.


class MainContent(NamedTuple):
    parts: list[Element]
    headline: Element | None = None  # An article's, which is not among its parts.


def _is_article(tree: turbohtml.Document) -> bool:
    makers = " ".join(meta.attr("content") or "" for meta in tree.select("meta[name=generator i]"))
    if _MANUAL_MAKERS.search(makers):
        return False
    anchored = tree.select(':is(h2, h3):has(a[href^="#"]), :is(h2, h3, dt)[id]')
    if len(anchored) >= 2 and tree.select_one("pre") and not tree.select_one('meta[property="article:published_time"]'):
        return False
    return bool(
        tree.select_one(
            'meta[property="og:type"][content*=article i], meta[property^="article:"], [itemprop~=articleBody]'
        )
        or tree.select_one("[itemtype*=Article], [itemtype*=BlogPosting], .hentry, .h-entry, .entry-content")
        or any(_ARTICLE_TYPE.search(data.text) for data in tree.select('script[type="application/ld+json"]'))
    )


def main_content(tree: turbohtml.Document, choices: Choices) -> MainContent:
    """Returns the main content, and takes the tree apart for it."""
    is_article = _is_article(tree)
    if choices.drop_selector:
        for element in select_elements(tree, choices.drop_selector):
            element.extract()
    if choices.content_selector and (chosen := select_elements(tree, choices.content_selector)):
        for element in chosen:
            element.attrs.pop("hidden", None)
        strip_unseen(tree)
        return MainContent([one for one in chosen if not any(above in chosen for above in one.ancestors)])
    strip_unseen(tree)
    if (body := tree.select_one("body")) is None:
        return MainContent([])
    had_shared = drop_template(body, choices.shared, is_article=is_article)
    mains = marked_main(tree)
    is_manual = len(tree.select("pre, dt")) >= 3 or len(tree.select("h2[id], h3[id], :is(h2, h3):has(a[name])")) >= 4
    if (is_article or not (mains or had_shared or is_manual)) and (article := _article(tree, body, is_article)):
        return article
    for part in mains or [body]:
        for button in part.select("button[aria-expanded]"):
            if len(button.text.split()) > 2:  # It is the question of a list that folds, and no control.
                button.tag = "div"
        part.remove(_MENUS)
        _drop_contents(part)
    if not mains:
        for element in body.select(_FRAME):
            if not element.select_one("h1"):
                element.extract()
    return MainContent(mains or [body])


def _drop_contents(part: Element) -> None:
    """A page's table of its own contents only repeats its headings."""
    for element in part.select("[class*=toc], [id*=toc]"):
        if element.tag in ("div", "ul", "ol", "aside", "details") and _CONTENTS.search(
            f"{element.attr('class')} {element.attr('id')}"
        ):
            links = [link.attr("href") or "" for link in element.select("a[href]")]
            is_only_links = 2 * sum(len(link.text) for link in element.select("a")) > len("".join(element.text.split()))
            if links and all(href.startswith("#") for href in links) and is_only_links:
                element.extract()


def _extracted_lines(tree: turbohtml.Document, blocks: list[Block]) -> list[str]:
    """The extractor's slower second opinion is asked for only where its first leaves much of the prose out."""
    with warnings.catch_warnings(action="ignore"):  # Its downloader, which we do not use, misses a SOCKS library.
        import trafilatura

    markup, prose = tree.html, sum(len(block.letters) for block in blocks if len(block.letters) > 2 * LONG)
    for is_fast in (True, False):
        text = trafilatura.extract(markup, include_comments=False, favor_precision=True, fast=is_fast) or ""
        lines = list(filter(None, map(letters_of, text.split("\n"))))
        if sum(map(len, lines)) > max(_MOST_OF_IT * prose, LONG):
            break
    return lines


def _article(tree: turbohtml.Document, body: Element, is_strict: bool) -> MainContent | None:
    """Keep the blocks whose text the extractor kept. They stay as they are, with their code, links and images."""
    body.remove("nav:not(:has(h1, article)), [role=navigation]:not(:has(h1, article))")  # Less for it to read.
    lines = _extracted_lines(tree, blocks := blocks_of(body))
    whole, distinct = "".join(lines), set(lines)
    kept = [place for place, block in enumerate(blocks) if _was_extracted(block, whole, distinct)]
    solid = [place for place in kept if len(blocks[place].letters) > LONG and blocks[place].parent.tag != "h1"]
    if not solid or (not is_strict and _is_one_of_many(blocks[solid[0]])):
        return None
    headlines = [block.parent for block in blocks[: solid[0]] if block.parent.tag == "h1" and block.letters]
    headline = headlines[-1].extract() if headlines else None
    kept_set, seen = set(kept), set[str]()
    first, last = _span(kept_set, solid)
    last = _with_closing_figures(blocks, last)
    for place, block in enumerate(blocks):
        if block.parent == headline:
            continue
        if not first <= place <= last:
            block.remove()
            continue
        is_structure = not block.letters or block.parent.closest("pre, table") or (not is_strict and not block.is_links)
        is_kept = (
            place in kept_set
            or bool(is_structure)
            or (block.parent.tag in HEADINGS and place > solid[-1] and _opens_figure(blocks, place))
        )
        is_repeat = len(block.letters) > LONG and block.letters in seen
        is_noise = is_repeat or (is_strict and block.letters and _is_beside(block))
        if (is_kept and not is_noise) or _is_data(block):
            seen.add(block.letters)
        else:
            block.remove()
    return MainContent([body], headline)


def _span(kept: set[int], solid: list[int]) -> tuple[int, int]:
    """From the first long block to the last, with the short ones that adjoin them."""
    first, last = solid[0], solid[-1]
    while near := [place for place in range(first - _GAP, first) if place in kept]:
        first = near[0]
    while near := [place for place in range(last + 1, last + _GAP + 1) if place in kept]:
        last = near[-1]
    return first, last


def _is_one_of_many(block: Block) -> bool:
    """Whether it lies in a post of a thread or a card of a list, of which an extractor would keep one."""
    for part in (block.parent, *block.parent.ancestors):
        if isinstance(part, Element) and isinstance(part.parent, Element) and (look := part.attr("class")):
            alike = [one for one in part.parent.children if isinstance(one, Element) and one.attr("class") == look]
            if len(alike) > 2 and all(len(shown_blocks(one)) > 1 and one.select_one("a[href]") for one in alike[:3]):
                return True
    return False


def _is_data(block: Block) -> bool:
    """Code, a cell of a table with headings, or an item of a list that is more than links."""
    if block.parent.tag == "li" and isinstance(items := block.parent.parent, Element):
        return (
            not (items.attr("class") or block.parent.attr("class"))
            and len(items.text) < 5000
            and any(not one.is_links for one in shown_blocks(items))
        )
    table = block.parent.closest("table") if block.parent.tag in ("td", "th") else None
    return block.parent.tag == "pre" or bool(table and table.select_one("th"))


def _is_figure(block: Block) -> bool:
    return bool(block.parent.closest("pre, table") or (block.images and not block.letters))


def _opens_figure(blocks: list[Block], place: int) -> bool:
    return any(map(_is_figure, blocks[place + 1 : place + 2]))


def _with_closing_figures(blocks: list[Block], last: int) -> int:
    """An extractor stops at the last prose. Code, tables and images that follow it in the same flow still belong."""
    flow = blocks[last].parent.parent
    for place, block in enumerate(blocks[last + 1 :], last + 1):
        holder = block.parent.closest("table, figure") or block.parent
        is_heading = block.parent.tag in HEADINGS and _opens_figure(blocks, place)
        if flow not in (holder, holder.parent) or not (is_heading or _is_figure(block)):
            break
        last = place
    return last


def _is_beside(block: Block) -> bool:
    beside = block.parent.closest(_BESIDE_AN_ARTICLE)
    return (beside is not None and len(beside.text) < 1000) or (
        block.is_links and len(block.letters) > 25 and block.parent.tag not in HEADINGS
    )


def _was_extracted(block: Block, whole: str, lines: set[str]) -> bool:
    letters = block.letters
    if len(letters) < 25:
        return letters in lines
    pieces = [letters[start : start + 25] for start in range(0, len(letters) - 24, max(len(letters) // 8, 25))]
    return 2 * sum(piece in whole for piece in pieces) > len(pieces)
