"""Cutting a page down to its main content.

An article is left to an extractor, which is strict. Any other page loses only what is surely not its own, since
an extractor drops whole sections of a reference manual.
"""

import re
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from pickytui.config.selectors import select_elements
from pickytui.content.derived.article import MainContent, article_of, says_it_is_an_article
from pickytui.content.derived.blocks import is_callout
from pickytui.content.derived.hidden import strip_unseen
from pickytui.content.derived.template import drop_template
from pickytui.content.text import marked_main

_MENUS = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=dialog], .navheader, .navfooter"
    ", .breadcrumb, .breadcrumbs, .mw-editsection, button:not(h1 *, h2 *, h3 *, h4 *, summary *, dt *)"
)
_FRAME = ":is(header, footer, aside, [role=complementary]):not(article *, section *), .sidebar, #sidebar, #footer"
_CONTENTS = re.compile(r"(?<![a-z])toc(?![a-z])")


class Choices(NamedTuple):
    content_selector: str | None = None
    drop_selector: str | None = None
    shared: frozenset[int] = frozenset()  # The keys of the blocks that the site's pages share.


def main_content(tree: turbohtml.Document, choices: Choices) -> MainContent:
    """Returns the main content, and takes the tree apart for it."""
    is_article = says_it_is_an_article(tree)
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
    if (is_article or not (mains or had_shared or is_manual)) and (article := article_of(tree, body, is_article)):
        return article
    for part in mains or [body]:
        part.remove(_MENUS)
        _drop_contents(part)
    if not mains:
        for element in body.select(_FRAME):
            if not (element.select_one("h1") or is_callout(element)):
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
