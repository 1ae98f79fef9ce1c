"""Pages as Markdown: a folder with a file for each, chunks of them, or llms.txt and its twin."""

import json
import re
import tempfile
from array import array
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

from pickytui.content.derived.markdown import escaped
from pickytui.content.derived.page import Derived, Wanted
from pickytui.model.filenames import file_name
from pickytui.model.urls import hash64, host_of, split
from pickytui.model.values import UrlFlag
from pickytui.results.deriving import has_page
from pickytui.results.formats.tables import json_line
from pickytui.results.output import filling
from pickytui.results.selection import Selection
from pickytui.rules.admission import is_only_embedded
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import one_line, printable
from pickytui.util.units import iso_time

_IMAGE = re.compile(r"!\[[^\[\]]*\]\(([^()\n]*)")
_SAFE_IN_URL = "%/?:@&=+$,;~!*'#"


def _is_for_reading(row: UrlRow) -> bool:
    return has_page(row) and not (row.noindex or row.flags & UrlFlag.SITEMAP or is_only_embedded(row.flags))


def _pages(
    selection: Selection, *, chunk_size: int | None = None, metadata: bool = False
) -> Iterator[tuple[UrlRow, Derived]]:
    """Of pages whose title, main content and images are the same, only the first."""
    wanted = Wanted(True, True, chunk_size, metadata or selection.options.metadata)
    given: set[int] = set()
    for row, derived in selection.deriver.derive(filter(_is_for_reading, selection), wanted):
        # Copies differ in their Markdown, whose links to fragments name the page itself.
        key = hash64(f"{row.title} {derived.content} {_IMAGE.findall(derived.markdown or '')}".encode())
        if derived.markdown and key not in given:
            given.add(key)
            yield row, derived


def _brief_metadata(derived: Derived) -> dict[str, object]:
    return {name: value for name, value in derived.metadata.items() if name != "structured_data"}


def write_folder(selection: Selection, folder: Path) -> int:
    count = 0
    with filling(folder) as staging:
        for row, derived in _pages(selection):
            facts = {
                "url": row.url,
                "title": row.title,
                "language": row.language,
                "fetched_at": iso_time(row.fetched_at),
            }
            said = (facts | _brief_metadata(derived)).items()
            head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in said if value)
            head = head.replace("<", "\\u003c")  # Not every viewer knows front matter from text.
            path = staging / file_name(row.url, "md")
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"---\n{head}---\n\n{derived.markdown}\n", "utf-8")
            count += 1
    return count


def write_chunks(selection: Selection, out: BinaryIO) -> int:
    """An id depends on the page's URL and the chunk's text, so an edit elsewhere on the page leaves it alone."""
    count = 0
    for row, derived in _pages(selection, chunk_size=selection.options.chunk_size):
        repeats: dict[str, int] = {}
        for fragment, headings, text in derived.chunks:
            repeats[text] = repeats.get(text, 0) + 1
            id_ = sha256(f"{row.url}\n{repeats[text]}\n{text}".encode()).hexdigest()[:24]
            url = f"{row.url}#{quote(fragment, _SAFE_IN_URL, errors='replace')}" if fragment else row.url
            record = {"id": id_, "url": url, "title": row.title, "headings": headings, "text": text}
            out.write(json_line(record | _brief_metadata(derived)).encode())
            count += 1
    return count


def _section_of(url: str) -> tuple[str, str]:
    """The host, and the top folder if there is one."""
    folder, slash, _ = split(url)[1].partition("?")[0][1:].partition("/")
    return host_of(url), one_line(unquote(folder))[:100] if slash else ""


def _inline(text: str) -> str:
    return escaped(text).replace("]", "\\]")


def write_llms(selection: Selection, index: BinaryIO, full: BinaryIO | None) -> int:
    """The index has a section for each top folder. Its entries wait in a file, since pages come in any order."""
    sections: dict[tuple[str, str], array[int]] = {}
    head = b""
    with tempfile.TemporaryFile() as entries:
        for row, derived in _pages(selection, metadata=True):
            title, about = (
                _inline(row.title or row.url),
                _inline(printable(derived.metadata.get("description") or "", 300)),
            )
            address = quote(row.url, _SAFE_IN_URL + "[]")
            if not head:
                head = (f"# {_inline(row.title or host_of(row.url))}\n" + (f"\n> {about}\n" if about else "")).encode()
                for out in filter(None, (index, full)):
                    out.write(head)
            sections.setdefault(_section_of(row.url), array("Q")).append(entries.tell())
            entries.write(f"- [{title}]({address}){': ' if about else ''}{about}\n".encode())
            if full:
                heading = "" if (derived.markdown or "").startswith("# ") else f"# {title}\n\n"
                full.write(f"\n---\n\nSource: <{address}>\n\n{heading}{derived.markdown}\n".encode())
        has_many_hosts = len({host for host, _ in sections}) > 1
        for (host, folder), places in sections.items():
            name = f"{host}/{folder}".rstrip("/") if has_many_hosts else folder or "Pages"
            index.write(f"\n## {_inline(name)}\n\n".encode())
            for place in places:
                entries.seek(place)
                index.write(entries.readline())
    return sum(map(len, sections.values()))
