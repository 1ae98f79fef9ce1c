"""Pages that scripts fill."""

import re
from zlib import crc32

import turbohtml

from pickytui.content.document import Document
from pickytui.util.text import one_line

_LITTLE_TEXT = 1000  # Characters, as are the next three.
_WITH_A_FRAME = 5000
_SHELL_TEXT = 60
_PLACEHOLDER = 60
_SHOWS_SOMETHING = "img, video, audio, iframe, embed, object, form"
_FRAME = "header, nav, footer, aside, noscript, [role=banner], [role=navigation], [role=contentinfo]"
_FRAME += "".join(f", .{name}, #{name}" for name in ("header", "footer", "navbar", "menu"))
_MOUNTS = "div[id], main[id], div[data-reactroot], app-root, [ng-app], [ng-view]"
_APP_IDS = ("root", "app", "main", "content", "view", "__next", "__nuxt", "___gatsby", "svelte")
_APP_MOUNTS = "main, app-root, [ng-view], [data-reactroot]" + "".join(f", div[id$={name} i]" for name in _APP_IDS)
_WAITING = re.compile(
    r"^\W*$|\.\.\.|…|load|wait|moment|javascript|laden|lädt|charg|carg|caric|carreg|ładow|загруз|読み込|加载|載入|로딩",
    re.I,
)
_RUNS = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/babel")


def _scripts(tree: turbohtml.Document) -> list[turbohtml.Element]:
    return [one for one in tree.select("script") if _RUNS.fullmatch((one.attr("type") or "").strip().lower())]


def _is_placeholder(mount: turbohtml.Element) -> bool:
    """Whether a page says nothing, or that something is to come. "No posts yet" is what the page has to say."""
    text = one_line(mount.text)
    return len(text) < _PLACEHOLDER and bool(_WAITING.search(text)) and not mount.select_one("h1")


def _is_bare_shell(tree: turbohtml.Document, document: Document) -> bool:
    notices = " ".join(one_line(notice.text) for notice in tree.select("noscript"))
    shown = len(one_line(document.text)) - len(notices) - len(document.title or "")
    if shown > _SHELL_TEXT or any(not one.closest("noscript") for one in tree.select('a[href]:not([href^="#"])')):
        return False
    if "javascript" in notices.lower():
        return True
    if any(not one.closest("noscript") for one in tree.select(_SHOWS_SOMETHING)):
        return False
    return not document.text.strip() or any(map(_is_placeholder, tree.select(_MOUNTS)[:20]))


def _is_framed_shell(tree: turbohtml.Document) -> bool:
    """Between its header and its footer it has only an application's empty place. This changes the tree."""
    if (body := tree.select_one("body")) is None or not body.select_one(_APP_MOUNTS):
        return False
    body.remove("script, style, noscript")
    if not any(map(_is_placeholder, body.select(_APP_MOUNTS)[:20])):
        return False
    body.remove(_FRAME)
    return len(one_line(body.text)) <= _SHELL_TEXT and not body.select_one(f"{_SHOWS_SOMETHING}, a[href]")


def needs_javascript(tree: turbohtml.Document, document: Document) -> bool:
    """Whether the page is only a place for scripts to put the real one. This changes the tree."""
    if len(document.text) > _WITH_A_FRAME or document.refresh or not _scripts(tree):
        return False
    return (len(document.text) <= _LITTLE_TEXT and _is_bare_shell(tree, document)) or _is_framed_shell(tree)


def scripts_of(tree: turbohtml.Document) -> int | None:
    """Equal for pages that run the same scripts and have the same empty places. None for a page that runs none."""
    if not (scripts := _scripts(tree)) and not tree.select_one("body[onload]"):
        return None
    # An inline script often holds the page's own values, so only the words of its code count.
    parts = [one.attr("src") or re.sub(r"""(["'`]).*?\1|\W""", "", one.text[:300])[:60] for one in scripts[:50]]
    parts += [one.attr("id") or "" for one in tree.select(":is(div, section, ul, tbody, main)[id]:empty")[:50]]
    return crc32(" ".join(sorted({re.sub(r"\d+", "", part) for part in parts})).encode(errors="replace"))
