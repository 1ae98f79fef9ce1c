"""The links and the headings of a Markdown file, as GitHub and its like show it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import turbohtml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from pickytui.content.html import candidates_in

#: Front matter, and a list of contributors that a bot writes with links to nowhere.
_NOT_READ = re.compile(
    r"\A---\n.*?\n(?:---|\.\.\.)$|^<!-- ALL-CONTRIBUTORS-LIST:START.*?(?:LIST:END -->|\Z)", re.S | re.M
)
_FOOTNOTE = re.compile(r"^( {0,3})\[\^[^\]\s]+\]:", re.M)


class Link(NamedTuple):
    href: str
    line: int
    text: str


class MarkdownFile(NamedTuple):
    links: list[Link]
    ids: list[str]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"store_labels": True})
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    assert parser.linkify
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


def _slug(heading: str) -> str:
    kept = (one for one in heading.lower() if one in " -_" or unicodedata.category(one)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _ids(tree: turbohtml.Document) -> list[str]:
    """A heading that repeats another gets a number."""
    repeats: dict[str, int] = {}
    for heading in tree.select("h1, h2, h3, h4, h5, h6"):
        slug = first = _slug(heading.text)
        while slug in repeats:
            repeats[first] += 1
            slug = f"{first}-{repeats[first]}"
        repeats[slug] = 0
    return [*repeats, *(one.attr(name) or "" for name in ("id", "name") for one in tree.select(f"[{name}]"))]


def _in_html(markup: str) -> Iterator[str]:
    for element in turbohtml.parse(markup, positions=False).select("a[href], img, source, video"):
        yield from filter(None, (element.attr("href"), element.attr("src")))
        yield from candidates_in(element.attr("srcset") or "")


def _written(block: Token, references: dict[str, Any]) -> Iterator[tuple[str, str, int | None]]:
    """Each link of a block with its text, and the line of its definition if that stands elsewhere."""
    if block.type == "html_block":
        yield from ((href, "", None) for href in _in_html(block.content))
    tokens = block.children or []
    for place, token in enumerate(tokens):
        if token.type == "html_inline":
            yield from ((href, "", None) for href in _in_html(token.content))
        elif token.type in ("link_open", "image"):
            definition = references.get(token.meta.get("label", ""))
            href, text = (
                token.attrs.get("href") or token.attrs.get("src") or "",
                token.content or tokens[min(place + 1, len(tokens) - 1)].content,
            )
            yield str(href), text, definition and definition["map"][0]


def read_markdown(text: str) -> MarkdownFile:
    text = re.sub(r"\r\n?", "\n", text)
    text = _FOOTNOTE.sub(r"\1", _NOT_READ.sub(lambda found: "\n" * found[0].count("\n"), text))
    environment: dict[str, Any] = {}
    parser, lines, links = _parser(), text.split("\n"), []
    tokens = parser.parse(text, environment)
    for block in tokens:
        if block.map and block.type in ("inline", "html_block"):
            at, column = block.map[0], 0  # Where the link before it ends.
            for href, words, defined_at in _written(block, environment.get("references", {})):
                for number in range(at, block.map[1]) if defined_at is None else ():
                    if (found := lines[number].find(href, column if number == at else 0)) >= 0:
                        at, column = number, found + len(href)
                        break
                links.append(Link(href.strip(), 1 + (at if defined_at is None else defined_at), words))
    markup = parser.renderer.render(tokens, parser.options, environment)
    return MarkdownFile(list(dict.fromkeys(links)), _ids(turbohtml.parse(markup, positions=False)))
