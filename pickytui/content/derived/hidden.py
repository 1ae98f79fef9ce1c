"""Taking out of a tree what a reader does not see."""

import re

import turbohtml
from turbohtml import Element, Text

from pickytui.content.derived.code_layout import flatten_code_blocks, restore_code_blocks
from pickytui.content.derived.formulas import unify_formulas
from pickytui.content.derived.panels import open_panels

_NEVER_SHOWN = (
    "script, style, template, noscript, iframe, svg, canvas, object, embed, video, audio, select, textarea, input"
    ", dialog:not([open])"
)
_MAY_BE_HIDDEN = (
    ':is([hidden], [style*="none" i], [style*="hidden" i], .hidden, .d-none):not([hidden=until-found], [role=tabpanel])'
)
_THE_PAGE_ITSELF = "html, body, main:not([hidden]), [itemprop~=articleBody]:has(p)"  # Hidden only until a script runs.
_HIDING_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWN_AT_SOME_WIDTH = re.compile(r":|\bd-\w+-")  # As in md:block and d-md-block.
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text, .visuallyhidden"
_STREAMED = re.compile(r"S:[0-9a-f]+")  # React sends late parts hidden, under such ids, and a script moves them.
_PERMALINK = re.compile(r"([\s¶#§🔗\u200b\ue000-\uf8ff]*)|permalink|link", re.I)


def _is_hidden(element: Element) -> bool:
    if element.attr("hidden") is not None or _HIDING_STYLE.search(element.attr("style") or ""):
        return True
    is_by_class = element.matches(".hidden, .d-none") and not _SHOWN_AT_SOME_WIDTH.search(element.attr("class") or "")
    return is_by_class and not element.select_one("pre")  # That is a tab of code.


def _put_in_words(tree: turbohtml.Document) -> None:
    """What says something without text: an icon that is all of a cell, a ticked box, an image for want of scripts."""
    for icon in tree.select("td :is(svg, i, span)[aria-label], td :is(" + _FOR_SCREEN_READERS + ")"):
        cell, label = icon.closest("td"), icon.attr("aria-label") or icon.text
        if cell and cell.text.strip() in ("", label.strip()) and not cell.select_one("a, img"):
            cell.set_text(label)
    for box in tree.select("li > input[type=checkbox]:first-child:not([id]), li > p > input[type=checkbox]"):
        box.replace_with(Text("☐" if box.attr("checked") is None else "☑"))
    for holder in tree.select("body noscript:has(> img[alt]:only-child)"):
        alt = holder.select("img")[0].attr("alt")
        beside = holder.parent.select("img") if isinstance(holder.parent, Element) else []
        if alt and sum(image.attr("alt") == alt for image in beside) == 1:  # Otherwise it has a lazy twin.
            holder.unwrap()


def strip_unseen(tree: turbohtml.Document) -> None:
    restore_code_blocks(tree)
    unify_formulas(tree)
    open_panels(tree)
    _put_in_words(tree)
    for part in tree.select("div[hidden][id]"):
        if _STREAMED.fullmatch(part.attr("id") or ""):
            del part.attrs["hidden"]
    for element in (*filter(_is_hidden, tree.select(_MAY_BE_HIDDEN)), *tree.select(_FOR_SCREEN_READERS)):
        if not (element.matches(_THE_PAGE_ITSELF) or element.select_one(f"{_THE_PAGE_ITSELF}, main, article h1")):
            element.extract()
    tree.remove(_NEVER_SHOWN)
    flatten_code_blocks(tree)
    for link in tree.select('a[href*="#"]'):
        if (mark := _PERMALINK.fullmatch(link.text)) and not link.select_one("img"):
            is_bare_mark = mark[1] is not None and (link.attr("href") or "").startswith("#")
            if is_bare_mark or link.closest("h1, h2, h3, h4, h5, h6, dt, caption, figcaption, p"):
                link.set_text("")
                del link.attrs["href"]  # Its id may be what the heading is known by.
