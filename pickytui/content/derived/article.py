"""The text of an article. An extractor proposes its paragraphs, and the page's structure adds those that it missed."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Node

from pickytui.content.derived.blocks import HEADINGS, LONG, Block, blocks_of, letters_of, shown_blocks
from pickytui.content.derived.formulas import FORMULA

_BESIDE_AN_ARTICLE = "figcaption, [class*=caption], [class*=credit]"
_APART = (
    "aside, footer, [role=complementary], [role=dialog], [id*=comment i], [class*=comment i], [id*=disqus]"
    ", [class*=related i], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]"
)
_MANUAL_MAKERS = re.compile(
    "sphinx|docutils|docbook|mkdocs|docusaurus|doxygen|javadoc|rustdoc|asciidoc|antora|mediawiki|texinfo|makeinfo"
    "|vitepress|starlight|gitbook",
    re.I,
)
_ARTICLE_TYPE = re.compile(r"(?:Article|BlogPosting)\b")
_MOST_OF_IT = 0.8
_FAR_MORE = 1.6
_GAP = 3  # Blocks.
_LEVELS_OF_A_LOOK = 3


class MainContent(NamedTuple):
    parts: list[Element]
    headline: Element | None = None  # An article's, which is not among its parts.


def says_it_is_an_article(tree: turbohtml.Document) -> bool:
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


def article_of(tree: turbohtml.Document, body: Element, is_strict: bool) -> MainContent | None:
    """Keep the blocks whose text the extractor kept. They stay as they are, with their code, links and images."""
    body.remove("nav:not(:has(h1, article)), [role=navigation]:not(:has(h1, article))")  # Less for it to read.
    lines = _extracted_lines(tree, blocks := blocks_of(body))
    whole, distinct = "".join(lines), set(lines)
    kept = [place for place, block in enumerate(blocks) if _was_extracted(block, whole, distinct)]
    solid = [place for place in kept if len(blocks[place].letters) > LONG and blocks[place].parent.tag != "h1"]
    if not solid or (not is_strict and _is_one_of_many(blocks[solid[0]])):
        return None
    if missed := _missed(body, blocks, solid):
        kept, solid = sorted({*kept, *missed}), sorted({*solid, *missed})
    headlines = [block.parent for block in blocks[: solid[0]] if block.parent.tag == "h1" and block.letters]
    headline = headlines[-1].extract() if headlines else None
    kept_set, seen = set(kept), set[str]()
    first, last = _span(kept_set, solid)
    last, flows = _with_closing_figures(blocks, last), {blocks[place].flow for place in solid}
    for place, block in enumerate(blocks):
        if block.parent == headline:
            continue
        if not first <= place <= last:
            block.remove()
            continue
        is_structure = not block.letters or _is_figure(block) or (not is_strict and not block.is_links)
        is_kept = (
            place in kept_set
            or bool(is_structure)
            or (not block.is_links and (block.callout is not None or _is_in_the_text(block, flows)))
            or (block.parent.tag in HEADINGS and place + 1 in missed)
            or (block.parent.tag in HEADINGS and place > solid[-1] and _opens_figure(blocks, place))
        )
        is_repeat = len(block.letters) > LONG and block.letters in seen
        is_noise = is_repeat or (is_strict and block.letters and _is_beside(block))
        if (is_kept and not is_noise) or _is_data(block):
            seen.add(block.letters)
        else:
            block.remove()
    return MainContent([body], headline)


def _look(block: Block) -> tuple[str, ...]:
    """The tags and classes around a block. Paragraphs of one text have the same, in whatever container they stand."""
    around = [one for one in (block.parent, *block.parent.ancestors) if isinstance(one, Element)]
    names = (" ".join([one.tag, *(one.attr("class") or "").split()[:1]]) for one in around[:_LEVELS_OF_A_LOOK])
    return tuple(re.sub(r"\d+", "", name) for name in names)


def _missed(body: Element, blocks: list[Block], solid: list[int]) -> set[int]:
    """The places of the article's paragraphs that the extractor left out. It often stops where a container ends."""
    first = blocks[solid[0]].parent
    prose = {
        place
        for place, block in enumerate(blocks)
        if len(block.letters) > LONG and not block.is_links and block.parent.tag != "h1" and not _is_beside(block)
        if (apart := block.parent.closest(_APART)) is None or apart in first.ancestors or apart.select_one("h1")
    }

    def size(places: Iterable[int]) -> int:
        return sum(len(blocks[place].letters) for place in places)

    def within(holder: Node | None) -> set[int]:
        return {place for place in prose if holder in (blocks[place].parent, *blocks[place].parent.ancestors)}

    # The extractor may have only a small part of what the page marks, or of the container with the most prose.
    found, flows = set(solid), Counter[Node | None]()
    for place in prose:
        flows[blocks[place].flow] += len(blocks[place].letters)
    for holder in (*body.select("[itemprop~=articleBody], article:has(h1)")[:3], *dict(flows.most_common(1))):
        if size(held := within(holder)) > _FAR_MORE * size(found):
            found |= held
    usual = Counter(_look(blocks[place]) for place in sorted(found)).most_common(1)[0][0]
    alike = {place: blocks[place].parent for place in prose if _look(blocks[place]) == usual}
    kept = [paragraph for place, paragraph in alike.items() if place in found]
    articles, containers = set(map(_story_of, kept)), {one.parent for one in kept}
    is_named = any(" " in level for level in usual) or None not in articles
    found.update(
        place for place, one in alike.items() if _story_of(one) in articles and (is_named or one.parent in containers)
    )
    return found.difference(solid)


def _story_of(paragraph: Element) -> Node | None:
    """Its `<article>`. Those without a headline are parts of what holds them."""
    article = paragraph.closest("article")
    return article if article is None or article.select_one("h1, header, time") else article.parent


def _is_in_the_text(block: Block, flows: set[Node | None]) -> bool:
    """Whether it is a quotation, or a plain paragraph, heading or item beside the article's own."""
    is_plain = block.parent.tag in ("p", "li", "dt", "dd", *HEADINGS) and not block.parent.attr("class")
    return bool(block.parent.closest("blockquote:not(aside *)")) or (is_plain and block.flow in flows)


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
    is_formula = any(
        isinstance(one, Element) and (one.tag == FORMULA or one.select_one(FORMULA)) for one in block.nodes
    )
    is_formula = is_formula and "".join(one.text for one in block.nodes).strip().startswith("$")
    return bool(block.parent.closest("pre, table") or is_formula or (block.images and not block.letters))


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
