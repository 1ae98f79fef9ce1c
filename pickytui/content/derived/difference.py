"""Comparing two versions of a page. This runs in a parser process."""

import json
import pickle
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from turbohtml import Element, Text

from pickytui.config.selectors import select_elements
from pickytui.content.derived.blocks import Block, blocks_of
from pickytui.content.derived.facts import is_loaded
from pickytui.content.document import Source
from pickytui.content.trees import base_of, tree_of
from pickytui.model.changes import Difference, Edit
from pickytui.model.packing import pack, unpack, unpack_links
from pickytui.model.urls import hash64, normalise, resolve, url_key
from pickytui.util.text import one_line

_MOST_EDITS = 50
_LONGEST_EDIT = 600
_CONTEXT = 6  # Words.
_BREAK = "\u2028"
#: These often list where the visitor has been, which for a crawler differs every time.
_TRAILS = ":is(div, nav, p, ol, ul):is([class^=breadcrumb i], [class^=recently-viewed i], [aria-label^=breadcrumb i])"
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")  # An id or a class with a number in it may be new at each visit.


class Version(NamedTuple):
    """A page as it is stored."""

    values: dict[str, Any]  # Its title, canonical and the like, and the user's columns.
    links: bytes | None
    text: bytes | None
    body: bytes | None  # None unless it is HTML.
    charset: str | None


class _Read(NamedTuple):
    values: dict[str, Any]
    lines: list[str]
    links: dict[int, str]
    blocks: dict[str, Block]  # By their text.


def _read(version: Version, source: Source, selectors: tuple[str, ...], patterns: list[re.Pattern[str]]) -> _Read:
    """With a body, all of its text counts, and not only what is in its <main>."""

    def kept(text: str) -> str:
        text = one_line(text)
        for pattern in patterns:
            text = pattern.sub("", text)
        return " ".join(text.split())

    values, blocks = dict(version.values), dict[str, Block]()
    stored = unpack_links(version.links)
    named = {url for url, _, text in stored.anchors() if text == "rel=canonical" or is_loaded(text)}
    links = {url_key(url): url for url in stored.urls if url not in named}
    if version.body is None:
        lines = list(map(kept, unpack(version.text).decode().split("\n")))
    else:
        tree = tree_of(unpack(version.body), source._replace(charset=version.charset))
        base = base_of(tree, source.url)
        before = {link.url for link in tree.links()}
        for element in (element for selector in (_TRAILS, *selectors) for element in select_elements(tree, selector)):
            element.extract()
        for href in before - {link.url for link in tree.links()}:
            links.pop(url_key(normalise(resolve(href, base) or "")), None)
        described = tree.select_one("meta[name=description i]")
        values["description"] = (described.attr("content") or None) if described else None
        tree.remove("script, style, template")
        for line_break in tree.select("br"):
            line_break.replace_with(Text(_BREAK))
        body = tree.select_one("body")
        pairs = [(line, block) for block in (blocks_of(body) if body else ()) for line in map(kept, _lines_of(block))]
        lines, blocks = [line for line, _ in pairs], dict(pairs)
    values |= {
        name: kept(value) or None for name, value in values.items() if name in ("title", "description") and value
    }
    return _Read(values, list(filter(None, lines)), links, blocks)


def _lines_of(block: Block) -> list[str]:
    text = "".join(node.text for node in block.nodes)
    return re.split(f"[{_BREAK}\n]" if block.parent.tag == "pre" else _BREAK, text)


def _only_in(ours: list[str], theirs: list[str]) -> list[str]:
    surplus = Counter(ours) - Counter(theirs)
    return [line for line in dict.fromkeys(ours) if surplus[line]]


def _pairs(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each line that went with the one that took its place, so that edits side by side stay apart."""
    removed, added = _only_in(old, new)[:_MOST_EDITS], _only_in(new, old)[:_MOST_EDITS]
    if len(removed) == len(added):
        yield from zip(removed, added, strict=True)
        return
    left = {line[:300]: line for line in removed}
    for line in added:
        near = get_close_matches(line[:300], left, 1, 0.5)
        yield left.pop(near[0]) if near else "", line
    yield from ((line, "") for line in left.values())


def _same_start(old: list[str], new: list[str]) -> int:
    differing = (place for place, (ours, theirs) in enumerate(zip(old, new, strict=False)) if ours != theirs)
    return next(differing, min(len(old), len(new)))


def _edit(removed: str, added: str, block: Block | None = None) -> Edit:
    old, new = removed.split(), added.split()
    start = _same_start(old, new)
    end = _same_start(old[start:][::-1], new[start:][::-1])
    went, came = (" ".join(words[start : len(words) - end]) for words in (old, new))

    def shown(words: list[str]) -> str:
        if len(whole := " ".join(words)) <= _LONGEST_EDIT:
            return whole
        return " ".join(words[max(start - _CONTEXT, 0) : len(words) - max(end - _CONTEXT, 0)])[:_LONGEST_EDIT]

    return Edit(shown(old), shown(new), hash64(f"{went}\0{came}".encode()), _selector(block, came) if block else "")


def _selector(block: Block, words: str) -> str:
    """That of the smallest named element that holds the words and little else."""
    inner = [one for node in block.nodes if isinstance(node, Element) for one in (node, *node.select("*"))]
    around = [one for one in (block.parent, *block.parent.ancestors) if isinstance(one, Element)][:3]
    for element in (*reversed(inner), *around):
        if words.strip(".,:;()") in (text := one_line(element.text)) and len(text) < 500:
            names = [("#", element.attr("id") or ""), *((".", name) for name in (element.attr("class") or "").split())]
            if found := next((mark + name for mark, name in names if _NAME.fullmatch(name)), ""):
                return found
            if element.tag == "time":
                return "time"
    return ""


def _said(name: str, value: object) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return "" if value is None else f"{name}: {value}"


def difference(versions: bytes, source: Source, selectors: tuple[str, ...], patterns: tuple[str, ...]) -> Difference:
    """`versions` are the old and the new, pickled. Without the bodies of both, the stored texts are compared."""
    pair = list(map(Version._make, pickle.loads(versions)))
    if not all(version.body for version in pair):
        pair = [version._replace(body=None) for version in pair]
    old, new = (_read(version, source, selectors, list(map(re.compile, patterns))) for version in pair)
    shared = [name for name in new.values if name in old.values]
    values = {name: (old.values[name], new.values[name]) for name in shared if old.values[name] != new.values[name]}
    edits = [_edit(_said(name, before), _said(name, after)) for name, (before, after) in values.items()]
    fields, texts = list(values), None
    if " ".join(old.lines) != " ".join(new.lines):
        fields.append("text")
        edits += [_edit(removed, added, new.blocks.get(added)) for removed, added in _pairs(old.lines, new.lines)]
        edits = edits or [_edit("", "the same text in another order")]
        texts = pack(json.dumps([old.lines, new.lines], ensure_ascii=False).encode(errors="replace"))
    if old.links.keys() != new.links.keys():
        lost, gained = (
            [url for key, url in a.links.items() if key not in b.links][:_MOST_EDITS]
            for a, b in ((old, new), (new, old))
        )
        values["links"] = lost, gained
        if "text" not in fields:  # Otherwise the text tells of them.
            edits += [_edit(f"link: {url}", "") for url in lost] + [_edit("", f"link: {url}") for url in gained]
        fields.append("links")
    return Difference(fields, edits, values, texts)
