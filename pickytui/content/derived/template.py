"""Taking a site's template off a page, without taking what pages merely have in common."""

from collections.abc import Iterator

from turbohtml import Element, Node

from pickytui.content.derived.blocks import HEADINGS, LONG, Block, shown_blocks

_BOXES = "div, footer, aside, nav, form"


def _outline(heading: Element) -> tuple[object, ...]:
    """Equal for the headings of one series of sections."""
    section = heading.parent
    assert isinstance(section, Element)
    is_wrapped = len(section.select(heading.tag)) == 1
    return heading.tag, heading.attr("class"), *((section.parent, section.attr("class")) if is_wrapped else (section,))


def _sections(blocks: list[Block]) -> Iterator[tuple[Element, range]]:
    """Each heading below the title, with its place and those of the blocks up to the next or to its parent's end."""
    starts = [place for place, block in enumerate(blocks) if block.parent.tag in HEADINGS[1:]]
    for start, bound in zip(starts, [*starts[1:], len(blocks)], strict=False):
        heading, end = blocks[start].parent, start + 1
        while end < bound and heading.parent in (blocks[end].parent, *blocks[end].parent.ancestors):
            if blocks[end].parent.closest(_BOXES) != heading.closest(_BOXES) and not blocks[end].parent.closest(
                "pre, table"
            ):
                break
            end += 1
        yield heading, range(start, end)


def _in_common_sections(blocks: list[Block], is_shared: list[bool]) -> set[int]:
    """A manual's "Return value" may read the same on every page. It stands in one series with the page's own."""
    sections = [(_outline(heading), places) for heading, places in _sections(blocks)]
    own = [outline for outline, places in sections if not all(is_shared[place] for place in places[1:])]
    return {
        place
        for outline, places in sections
        if outline in own and all(is_shared[place] for place in places[1:])
        if not all(blocks[place].is_links for place in places[1:])
        for place in places
    }


def _table_of(block: Block) -> Element | None:
    """For a short cell that has neighbours in its row."""
    is_cell = block.parent.tag in ("td", "th") and block.parent.matches(":not(:only-child)")
    table = block.parent.closest("table") if is_cell else None
    return table if table and (table.select_one("th") or not (block.is_links or len(block.letters) > LONG)) else None


def _stands_in(callout: Element, flows: set[Node | None]) -> bool:
    """Otherwise it is a banner of the whole site."""
    return callout.parent in flows and not callout.matches("body > *")


def drop_template(body: Element, shared: frozenset[int], *, is_article: bool) -> bool:
    """What stands among a page's own blocks stays, although every page has it: "Parameters", or a warning."""
    blocks = shown_blocks(body) if shared else []
    is_shared = [block.key in shared for block in blocks]
    unshared = [place for place in range(len(blocks)) if not is_shared[place]]
    if not unshared or len(unshared) == len(blocks):
        return False
    own = [place for place in unshared if not blocks[place].is_links] or unshared
    first, last = own[0], own[-1]
    own_tables = {_table_of(blocks[place]) for place in own} - {None}
    in_sections = set() if is_article else _in_common_sections(blocks, is_shared)
    flows = {blocks[place].flow for place in own}
    for place, block in enumerate(blocks):
        if not is_shared[place] or place in in_sections or (own_tables and _table_of(block) in own_tables):
            continue
        if (callout := block.callout) and (first < place < last or _stands_in(callout, flows)):
            continue
        if not is_article and first < place < last and block.flow in flows and not block.is_links:
            continue
        is_structure = block.parent.tag in ("pre", *HEADINGS[1:], "th", "dt") and first - 2 <= place < last
        if not is_structure and (not first < place < last or len(block.letters) > LONG or block.is_links):
            block.remove()
    return True
