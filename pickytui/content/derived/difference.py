"""Comparing the contents of two versions of a page. This runs in a parser process."""

import json
import pickle
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Element, Text

from pickytui.config.selectors import as_text, select_elements
from pickytui.content.derived.blocks import Block, blocks_of
from pickytui.content.derived.facts import is_pixel
from pickytui.content.derived.json_lines import json_lines
from pickytui.content.document import Source
from pickytui.content.html import LAZY_SOURCES, candidates_in
from pickytui.content.trees import base_of, tree_of
from pickytui.model.changes import LISTED, MOST_EDITS, Difference, Edit, Version
from pickytui.model.compression import pack, unpack, unpack_text
from pickytui.model.links import LOADED, LinkKind, unpack_links
from pickytui.model.media import HTML_TYPES
from pickytui.model.urls import WEB, hash64, normalise, resolve, split, url_key
from pickytui.rules.changes import by_bytes, moved
from pickytui.rules.tokens import LONGEST_NOTICE, gist_of, without_tokens
from pickytui.util.text import one_line, printable

_LONGEST_EDIT = 600
_CONTEXT = 6  # Words.
_BREAK = "\u2028"
#: These often list where the visitor has been, which for a crawler differs every time.
_TRAILS = ":is(div, nav, p, ol, ul):is([class^=breadcrumb i], [class^=recently-viewed i], [aria-label^=breadcrumb i])"
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")  # An id or a class with a number in it may be new at each visit.
_WITHOUT_TEXT = ("image/", "audio/", "video/", "font/")
_KEPT_IF_EDITED = 0.6  # The share of a page's own words that an edit leaves, and a notice in its place does not.


class Options(NamedTuple):
    selectors: tuple[str, ...] = ()  # What these match is no change, and nor is what the patterns do.
    patterns: tuple[str, ...] = ()
    sites: Mapping[str, str] = {}  # The counterparts of the old version's sites.


@dataclass
class _Read:
    url: str
    values: dict[str, Any]
    text: str  # As it is stored.
    lines: list[str] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)  # By a line of their text, or by their picture.
    # Addresses, by what is compared of them:
    links: dict[object, str] = field(default_factory=dict)
    others: set[object] = field(default_factory=set)  # What it only loads, or names as its canonical.
    pictures: dict[object, str] = field(default_factory=dict)


class _Reader:
    def __init__(self, options: Options) -> None:
        self._options, self._patterns = options, list(map(re.compile, options.patterns))
        self._sites = sorted((*options.sites, *options.sites.values()), key=len, reverse=True)

    def _kept(self, text: str) -> str:
        text = one_line(text)
        for site in self._sites:
            text = text.replace(site, "(this site)")
        for pattern in self._patterns:
            text = pattern.sub("", text)
        return " ".join(text.split())

    def _key(self, url: str) -> int:
        return url_key(moved(url, self._options.sites))

    def read(self, version: Version, *, with_body: bool) -> _Read:
        """With the body, all of a page's text counts, and not only what is in its <main>."""
        read = _Read(version.url, dict(version.values), unpack_text(version.text, version.body))
        if with_body:
            ignored = self._read_body(version, read)
        else:
            lines = json_lines(read.text) if version.content_type.endswith("json") else None
            read.lines, ignored = list(filter(None, map(self._kept, lines or read.text.split("\n")))), set()
        self._read_links(version, read, ignored)
        for name in ("title", "description"):
            if isinstance(read.values.get(name), str):
                read.values[name] = self._kept(read.values[name]) or None
        if canonical := read.values.get("canonical"):
            read.values["canonical"] = moved(canonical, self._options.sites)
        return read

    def _read_links(self, version: Version, read: _Read, ignored: set[int]) -> None:
        """A fragment counts, unless it leads within the page: those are often made up anew each time."""
        stored, own_key, written = unpack_links(version.links), self._key(version.url), set()
        for url, href, _, kind in stored.anchors():
            written.add(url)
            if (key := self._key(url)) in ignored:
                continue
            fragment = "" if key == own_key or "#" in url else href.partition("#")[2].strip()
            if kind in LOADED or kind == LinkKind.CANONICAL:
                read.others.add((key, ""))
            elif key != own_key:
                read.links[key, fragment] = f"{url}#{fragment}" if fragment else url
        read.links |= {(self._key(url), ""): url for url in stored.urls if url not in written}  # A hook added these.

    def _read_body(self, version: Version, read: _Read) -> set[int]:
        """Returns the keys of the links that are only in what is ignored."""
        tree = tree_of(unpack(version.body), Source(version.url, version.content_type, version.charset))
        base, before = base_of(tree, version.url), {link.url for link in tree.links()}
        for selector in (_TRAILS, *self._options.selectors):
            for element in select_elements(tree, selector):
                element.extract()
        ignored = before - {link.url for link in tree.links()}
        described = tree.select_one("meta[name=description i]")
        read.values["description"] = (described.attr("content") or None) if described else None
        tree.remove("script, style, template")
        self._read_pictures(tree, base, read)
        for line_break in tree.select("br"):
            line_break.replace_with(Text(_BREAK))
        body = tree.select_one("body")
        for block in blocks_of(body) if body else ():
            for line in filter(None, map(self._kept, _lines_of(block))):
                read.lines.append(line)
                read.blocks[line] = block
        return {self._key(normalise(resolve(href, base) or "")) for href in ignored}

    def _read_pictures(self, tree: turbohtml.Document, base: str, read: _Read) -> None:
        """A picture is known by its path and query: sites spread files over hosts, and add tokens against caches."""
        for image in tree.iter_elements("img"):
            sources = [*map(image.attr, (*LAZY_SOURCES, "src")), *candidates_in(image.attr("srcset") or "")]
            if is_pixel(image) or not (url := resolve(next(filter(None, sources), "http://"), base)):
                continue
            key = without_tokens(split(moved(url, self._options.sites))[1]) if url.startswith(WEB) else url
            shown = read.pictures[key] = printable(url, 2000 if url.startswith(WEB) else 60)
            if isinstance(image.parent, Element):
                read.blocks[shown] = Block(image.parent, [image], "")


def _lines_of(block: Block) -> list[str]:
    text = "".join(node.text for node in block.nodes)
    return re.split(f"[{_BREAK}\n]" if block.parent.tag == "pre" else _BREAK, text)


def _only_in(ours: list[str], theirs: list[str]) -> list[str]:
    surplus = Counter(ours) - Counter(theirs)
    return [line for line in dict.fromkeys(ours) if surplus[line]]


def _pairs(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each line that went with the one that took its place, so that edits side by side stay apart."""
    removed, added = _only_in(old, new)[:MOST_EDITS], _only_in(new, old)[:MOST_EDITS]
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
    """The selector of the smallest named element that holds the words and little else."""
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


def _kept_share(old: str, new: str) -> float:
    words = Counter(old.split())
    return (words & Counter(new.split())).total() / words.total() if words else 1


def _is_replaced(old: _Read, new: _Read) -> bool:
    """Menus stay around a notice, so they do not count."""
    own = " ".join(line for line in old.lines if not (line in old.blocks and old.blocks[line].is_links))
    kept = min(_kept_share(old.text, new.text), _kept_share(own, " ".join(new.lines)))
    return kept < (_KEPT_IF_EDITED if old.values.get("title") == new.values.get("title") else 1)


def _compare(old: _Read, new: _Read) -> Difference:
    shared = [name for name in new.values if name in old.values]
    both = {name: (old.values[name], new.values[name]) for name in shared}
    values = {name: pair for name, pair in both.items() if as_text(pair[0]) != as_text(pair[1])}
    edits = [_edit(_said(name, before), _said(name, after)) for name, (before, after) in values.items()]
    found = Difference(list(values), edits, values)
    if " ".join(old.lines) != " ".join(new.lines):
        found.fields.append("text")
        pairs = list(_pairs(old.lines, new.lines)) or [("", "the same text in another order")]
        edits += [_edit(removed, added, new.blocks.get(added)) for removed, added in pairs]
        texts = json.dumps([old.lines, new.lines], ensure_ascii=False)
        found = found._replace(packed_texts=pack(texts.encode(errors="replace")))
        if len(new.text) < LONGEST_NOTICE and (gist := gist_of(new.text, new.url)) != gist_of(old.text, old.url):
            found = found._replace(gist=gist, is_replaced=_is_replaced(old, new))
        found = found._replace(is_emptied=2 * len(new.text) < len(old.text))
    for name, word in LISTED.items():
        lost, gained = (
            [
                url
                for key, url in getattr(ours, name).items()
                if not (key in getattr(theirs, name) or key in theirs.others)
            ]
            for ours, theirs in ((old, new), (new, old))
        )
        if lost or gained:
            found.fields.append(name)
            values[name] = lost, gained
        if name == "pictures" or "text" not in found.fields:  # The text tells of its links.
            edits += [_edit(f"{word}: {url}", "") for url in lost[:MOST_EDITS]]
            for url in gained[:MOST_EDITS]:
                selector = _selector(new.blocks[url], "") if name == "pictures" else ""
                edits.append(_edit("", f"{word}: {url}")._replace(selector=selector))
    return found


def difference(versions: bytes, _source: Source, options: Options) -> Difference:
    """`versions` are the old and the new, pickled. Without the bodies of both, the stored texts are compared."""
    old, new = pair = pickle.loads(versions)
    with_bodies = all(one.body and one.content_type in HTML_TYPES for one in pair)
    reader = _Reader(options)
    if new.content_type.startswith(_WITHOUT_TEXT):
        old, new = (one._replace(text=None) for one in pair)
    found = _compare(reader.read(old, with_body=with_bodies), reader.read(new, with_body=with_bodies))
    return found if found.fields or new.text or new.content_type in HTML_TYPES else by_bytes(old, new)
