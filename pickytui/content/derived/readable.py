"""A stored page as formatted text, and as source. These functions run in a parser process."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from pickytui.content.charsets import decode, encoding_of
from pickytui.content.derived.hidden import strip_unseen
from pickytui.content.derived.markdown import from_elements
from pickytui.content.document import Source
from pickytui.content.text import mark_raised, take_readings
from pickytui.content.trees import base_of, tree_of
from pickytui.model.media import HTML_TYPES
from pickytui.model.readable import Look, Paragraph, Run
from pickytui.model.urls import resolve
from pickytui.util.text import printable, printable_block

_WIDEST_CELL = 30
_LOOKS: dict[str, Look] = {"strong": "strong", "em": "em", "link": "link", "code_inline": "code", "image": "dim"}


def source_lines(body: bytes, source: Source) -> list[str]:
    text = decode(body, encoding_of(body, source.charset, html=source.media_type in HTML_TYPES))
    return printable_block(text).expandtabs(4).split("\n")


def readable(body: bytes, source: Source) -> list[Paragraph]:
    """The whole page, with its menus, so that every link and every hit of a search is in it."""
    tree = tree_of(body, source)
    base = base_of(tree, source.url)
    strip_unseen(tree)
    if (root := tree.select_one("body")) is None:
        return []
    mark_raised(root)
    take_readings(root)
    markdown, fragments = from_elements([root], base)
    blocks = SyntaxTreeNode(MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)).children
    return list(_blocks(blocks, fragments, "", "", is_tight=False))


def _runs(node: SyntaxTreeNode, look: Look = "", link: str | None = None) -> Iterator[Run]:
    look = look if look == "link" else _LOOKS.get(node.type, look)
    link = resolve(str(node.attrs["href"])) if node.type == "link" else link
    if link and node.type == "link" and "#" not in link:
        link += "".join(str(node.attrs["href"]).partition("#")[1:])
    if node.type == "image":
        yield Run(f"[{printable(node.content) or 'image'}]", look, link)
    elif node.type.endswith("break"):
        yield Run("\n" if node.type == "hardbreak" else " ")
    elif node.type in ("text", "code_inline") and node.content:
        yield Run(printable(node.content), look, link)
    else:
        for child in node.children:
            yield from _runs(child, look, link)


def _blocks(
    nodes: Sequence[SyntaxTreeNode], fragments: dict[int, str], lead: str, indent: str, *, is_tight: bool
) -> Iterator[Paragraph]:
    """`lead` goes before the first line, and `indent` before the others."""
    for number, node in enumerate(nodes):
        if number:
            lead = indent
            yield from [] if is_tight else [Paragraph()]
        if node.type.endswith("_list"):
            for place, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                mark = "• " if node.type == "bullet_list" else f"{place}. "
                yield from _blocks(item.children, fragments, lead + mark, indent + " " * len(mark), is_tight=True)
                lead = indent
        elif node.type == "blockquote":
            yield from _blocks(node.children, fragments, lead + "│ ", indent + "│ ", is_tight=False)
        elif node.type == "table":
            yield from _table(node, indent)
        elif node.type in ("fence", "code_block"):
            for line in node.content.expandtabs(4).splitlines():
                yield Paragraph((Run(printable(line), "code"),), indent + "  ")
        elif node.type == "heading":
            runs = (Run("#" * int(node.tag[1]) + " ", "dim"), *_runs(node, "heading"))
            yield Paragraph(runs, lead, fragments.get(node.map[0]) if node.map else None, node.tag == "h1")
        elif node.type == "hr":
            yield Paragraph((Run("─" * 20, "dim"),), lead)
        else:
            left = _runs(node)
            while runs := tuple(takewhile(lambda run: run.text != "\n", left)):
                yield Paragraph(runs, lead)
                lead = indent


def _table(table: SyntaxTreeNode, indent: str) -> Iterator[Paragraph]:
    rows = [
        [list(_runs(cell, "strong" if cell.type == "th" else "")) for cell in row.children]
        for part in table.children
        for row in part.children
    ]
    sizes = [[sum(cell_len(run.text) for run in cell) for cell in row] for row in rows]
    widths = [min(max(column), _WIDEST_CELL) for column in zip(*sizes, strict=True)]
    for row, its_sizes in zip(rows, sizes, strict=True):
        runs: list[Run] = []
        for cell, size, width in zip(row, its_sizes, widths, strict=True):
            runs += [*cell, Run(" " * (width - size) + " │ ", "dim")]
        if any(its_sizes):
            yield Paragraph(tuple(runs[:-1]), indent)
