"""From a finding in a built site to the line that its author must edit.

Generators rewrite links, so a link is known by the names in its path: `../use/set-up.md#keys` is `/use/set-up/#keys`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pickytui.ci.baseline import Paths
from pickytui.ci.lines import shown_path
from pickytui.ci.verdict import Checked
from pickytui.config.folder import StaticSite
from pickytui.config.repository import files_in
from pickytui.model.checks import CHECKS, Trait
from pickytui.results.audit.stored import Finding
from pickytui.util.text import plural, printable, read_bytes

_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt", ".ipynb", ".qmd", ".org")
_ENDING = re.compile(rf"(?:{'|'.join(map(re.escape, _PROSE))}|\.x?html?|\.astro|\.njk|\.vue)$")
_NO_NAMES = ("", ".", "..", "index", "_index", "readme")
_ORDER = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d{1,3})[-_]")  # Before a file's name, and not in its page's.
#: Anything with a slash, a dot or a #; and a bare word where only an address can stand.
_ADDRESS = re.compile(r"""[^\s"'<>()\[\]{}`,|\\]*[/.#:][^\s"'<>()\[\]{}`,|\\]+|(?:(?<=\]\()|(?<=href=["']))[\w-]+""")
_LARGEST = 2 << 20
_LONGEST_LINE = 5000


class _Address(NamedTuple):
    names: tuple[str, ...]
    fragment: str

    @classmethod
    def of(cls, text: str) -> "_Address":
        path, _, fragment = unquote(re.sub(r"^\w+=", "", text)).lower().partition("#")
        names = (_ORDER.sub("", _ENDING.sub("", name)) for name in path.partition("?")[0].split("/"))
        return cls(tuple(name for name in names if name not in _NO_NAMES), fragment)


class _Mention(NamedTuple):
    file: str
    line: int
    address: _Address


def _ends_with(names: tuple[str, ...], end: tuple[str, ...]) -> bool:
    return names[max(len(names) - len(end), 0) :] == end


class _Sources:
    def __init__(self, root: Path, built: Path | None, last_names: set[tuple[str, ...]]) -> None:
        """Only the addresses that end with one of `last_names` are noted."""
        output = Path(os.path.realpath(built)) if built else None
        names = [name for name in files_in(root) if not os.path.islink(root / name) and os.path.isfile(root / name)]
        names = [name for name in names if not (output and Path(os.path.realpath(root / name)).is_relative_to(output))]
        self._pages: dict[tuple[str, ...], list[str]] = {}  # By each end of their names.
        self._mentions: dict[tuple[str, ...], list[_Mention]] = {}  # By the last name.
        for name in sorted(names, key=lambda name: (name.count("/"), not name.endswith(_PROSE), name)):
            own = _Address.of(name).names
            for start in range(len(own) + 1) if _ENDING.search(name.lower()) else ():
                if own[start:] or Path(name).stem.lower() in _NO_NAMES:
                    self._pages.setdefault(own[start:], []).append(name)
            for line, address in _addresses_in(root / name):
                if address.names[-1:] in last_names:
                    self._mentions.setdefault(address.names[-1:], []).append(_Mention(name, line, address))

    def file_of(self, page: _Address) -> str | None:
        """A page's address may begin with a language or a date that its file's name lacks."""
        ends = (page.names[start:] for start in range(max(len(page.names), 1)))
        return next((self._pages[end][0] for end in ends if end in self._pages), None)

    def mention_of(self, link: _Address, page: _Address, *, needs_fragment: bool) -> _Mention | None:
        """In the page's own file, or else in a template, or else in the only other file that has it."""
        own = self.file_of(page)
        found = [
            one
            for one in (*self._mentions.get(link.names[-1:], ()), *self._mentions.get((), ()))
            if (not needs_fragment or one.address.fragment == link.fragment)
            and (_ends_with(link.names, one.address.names) or _ends_with(one.address.names, link.names))
            and (one.address.names or (needs_fragment and link.names == page.names))
        ]
        found.sort(
            key=lambda one: (abs(len(one.address.names) - len(link.names)), one.address.fragment != link.fragment)
        )
        in_own, in_template = (
            [one for one in found if one.file == own],
            [one for one in found if not one.file.endswith(_PROSE)],
        )
        return next(iter(in_own or in_template or (found if len({one.file for one in found}) == 1 else [])), None)


def _addresses_in(path: Path) -> Iterator[tuple[int, _Address]]:
    data = read_bytes(path, _LARGEST + 1)
    if len(data) <= _LARGEST and b"\0" not in data:
        for number, line in enumerate(data.splitlines(), 1):
            for word in line.decode(errors="replace").split() if len(line) <= _LONGEST_LINE else ():
                yield from ((number, _Address.of(text.rstrip(".;"))) for text in _ADDRESS.findall(word[:500]))


def point_at_sources(checked: Checked, root: Path, paths: Paths, folder: StaticSite | None) -> None:
    """A finding whose source is not found keeps its place in the built site."""

    def address(url: str) -> _Address:
        return _Address.of(paths.relative(url, paths.base))

    def link_of(finding: Finding) -> _Address | None:
        is_link = finding.subject and re.match(r"/|\w+:\S", finding.subject) and "duplicate" not in finding.check
        return address(finding.subject) if finding.subject and is_link else None

    def placed(finding: Finding) -> Finding:
        page, link = address(finding.url), link_of(finding)
        if link:
            mention = sources.mention_of(link, page, needs_fragment=finding.check == "broken-fragment")
            file, line = (mention.file, mention.line) if mention else (None, 1)
        else:
            file, line = None if Trait.OF_HOST in CHECKS[finding.check].traits else sources.file_of(page), 1
        return finding._replace(file=printable(shown_path(root / file)), line=line) if file else finding

    before = checked.findings
    last_names = {(), *(link.names[-1:] for link in map(link_of, before) if link)}
    sources = _Sources(root, folder.root if folder else None, last_names if before else set())
    checked.groups = [(fix, list(map(placed, findings))) for fix, findings in checked.groups]
    if unplaced := sum(old is new for old, new in zip(before, checked.findings, strict=True)):
        checked.remarks.append(f"{plural(unplaced, 'finding')} not traced to {root}")
