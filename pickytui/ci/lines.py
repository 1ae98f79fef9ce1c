"""The file and the line of a finding in a folder."""

import html
import os
import re
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import turbohtml
from turbohtml import Element

from pickytui.config.folder import PAGE_SUFFIXES, StaticSite
from pickytui.content.components import parse_whole
from pickytui.content.derived.facts import is_mute, json_trouble, skipped_heading
from pickytui.content.links import keys_of
from pickytui.content.trees import base_of
from pickytui.model.urls import url_key
from pickytui.results.audit.stored import Finding
from pickytui.util.text import printable, read_bytes

_LARGEST = 64 << 20
_PLAIN_FILE = re.compile(rb"[\w.-]+\.\w+")
_UP_TO_NAME = re.compile(rb"""<\w[^<>]{0,500}\s(?:href|src)=["'](?:[^"'<>]{0,500}/)?""")
_DESCRIPTION = "meta[name=description i]"
#: Where to look for a finding that is about no address. The first selector that matches wins.
_ELEMENTS = {
    **dict.fromkeys(("title-missing", "title-duplicate", "title-length"), ("title", "head")),
    **dict.fromkeys(("description-missing", "description-duplicate", "description-length"), (_DESCRIPTION, "head")),
    **dict.fromkeys(
        ("canonical-target", "canonical-missing", "canonical-outside-head"), ("link[rel~=canonical i]", "head")
    ),
    **dict.fromkeys(("lang-missing", "lang-mismatch"), ("html",)),
    **dict.fromkeys(("hreflang-return", "hreflang-invalid"), ("[hreflang]",)),
    **dict.fromkeys(("noindex", "site-noindex"), ("meta[content*=noindex i]",)),
    "viewport-missing": ("head",),
    "h1-missing": ("h1", "body"),
}


def _place(url: str) -> tuple[int, str]:
    address, _, fragment = url.partition("#")
    return url_key(address), fragment


class _File:
    def __init__(self, folder: StaticSite, name: str, findings: list[Finding], *, is_tangled: bool) -> None:
        self._wanted = {_place(finding.subject)[0] for finding in findings if finding.subject}
        self._data, self._url = read_bytes(folder.root / name, _LARGEST), folder.url_of(name)
        self._is_page = name.lower().endswith(PAGE_SUFFIXES) and not is_tangled

    @cached_property
    def _tree(self) -> turbohtml.Document:
        return parse_whole(self._data, None, positions=True)

    def _only_mention(self, url: str) -> int | None:
        """Where the tag begins that links to a file, if the page has that file's name nowhere else."""
        name = url.rpartition("/")[2].encode()
        if not _PLAIN_FILE.fullmatch(name) or self._data.count(name) != 1:
            return None
        place = self._data.index(name)
        start = max(self._data.rfind(b"<", 0, place), 0)
        is_comment = self._data.rfind(b"<!--", 0, place) > self._data.rfind(b"-->", 0, place)
        return start if _UP_TO_NAME.fullmatch(self._data, start, place) and not is_comment else None

    def _line_at(self, place: int) -> int:
        return len((self._data[:place] + b".").splitlines())

    @cached_property
    def _links(self) -> dict[tuple[int, str], list[Element]]:
        """Those that a finding is about. Each is listed with its fragment, and without."""
        found, base = dict[tuple[int, str], list[Element]](), base_of(self._tree, self._url)
        found[url_key(base), ""] = self._tree.select('a[href=""]')
        links = self._tree.links()
        addresses = [link.url.partition("#")[0] for link in links]
        distinct = list(dict.fromkeys(addresses))
        keys = dict(zip(distinct, keys_of(distinct, base, self._tree.encoding or "utf-8"), strict=True))
        for link, address in zip(links, addresses, strict=True):
            if (key := keys[address]) in self._wanted:
                for fragment in {"", printable(link.url.partition("#")[2].strip())}:
                    found.setdefault((key, fragment), []).append(link.element)
        return found

    def _element(self, tree: turbohtml.Document, finding: Finding) -> Element | None:
        check = finding.check
        if check == "structured-data-invalid":
            return next((one for one in tree.select('script[type*="ld+json" i]') if json_trouble(one.text)), None)
        if check == "h1-multiple":
            return next(iter(tree.select("h1")[1:]), None)
        if check == "heading-skipped" and (skip := skipped_heading(tree)):
            return skip[1]
        if check == "hreflang-invalid" and (
            coded := [one for one in tree.select("[hreflang]") if one.attr("hreflang") == finding.subject]
        ):
            return coded[0]
        linking = self._links.get(_place(finding.subject), []) if finding.subject else []
        if check == "alt-missing":
            linking = [one for one in linking if one.tag == "img" and one.attr("alt") is None]
        elif check == "link-text-empty":
            linking = list(filter(is_mute, linking))
        if linking and check not in ("canonical-target", "content-duplicate", "near-duplicate"):
            return linking[0]
        return next(filter(None, map(tree.select_one, _ELEMENTS.get(check, ()))), None)

    def line_of(self, finding: Finding) -> int:
        if self._is_page:
            if finding.check == "broken-link" and (place := self._only_mention(finding.subject or "")) is not None:
                return self._line_at(place)  # A fault in a template is in every file, and most need no tree then.
            if element := self._element(self._tree, finding):
                return element.source_line or 1
        # A stylesheet, a sitemap, or an attribute that only a script reads: the address's longest end that it holds.
        parts = (finding.subject or "").split("/")
        for end in filter(None, ("/".join(parts[start:]) for start in range(len(parts)))):
            for written in (end, html.escape(end), unquote(end)):
                if found := re.search(rb"(?<![\w.-])%s(?![\w./-])" % re.escape(written.encode()), self._data):
                    return self._line_at(found.start())
        return 1


def located(findings: list[tuple[Finding, str]], folder: StaticSite, tangled: set[str]) -> dict[Finding, Finding]:
    """Each finding comes with the URL of the file to edit. Every file is read once."""
    by_name: dict[str | None, list[Finding]] = {}
    for finding, url in findings:
        by_name.setdefault(folder.name_at(url), []).append(finding)
    placed = {finding: finding for finding in by_name.pop(None, ())}
    for name, its_findings in by_name.items():
        assert name is not None
        file = _File(folder, name, its_findings, is_tangled=folder.url_of(name) in tangled)
        path = printable(shown_path(folder.root / name))
        placed |= {finding: finding._replace(file=path, line=file.line_of(finding)) for finding in its_findings}
    return placed


def shown_path(path: Path) -> str:
    """From the working folder where it lies in that, since CI systems match files that way."""
    whole = Path(os.path.abspath(path))
    return str(whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else path)
