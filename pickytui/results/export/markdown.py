"""Pages as Markdown: a folder with a file for each, chunks of them, or llms.txt and its twin."""

import json
import re
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

from pickytui.content.derived.markdown import escaped
from pickytui.content.derived.page import Derived, Wanted
from pickytui.model.filenames import file_name
from pickytui.model.urls import hash64, host_of, split
from pickytui.model.values import UrlFlag
from pickytui.results.export.folders import filling_in_step
from pickytui.results.export.selection import Selection
from pickytui.results.export.tables import json_line
from pickytui.results.export.updates import Keys, Ledger, updates
from pickytui.rules.admission import is_only_embedded
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import one_line, plural, printable
from pickytui.util.units import iso_time

_IMAGE = re.compile(r"!\[[^\[\]]*\]\(([^()\n]*)")
_BATCH = 1000
_SAFE_IN_URL = "%/?:@&=+$,;~!*'#"


def _may_be_read(row: UrlRow) -> bool:
    return not (row.flags & UrlFlag.SITEMAP or is_only_embedded(row.flags))


class _Pages:
    """Of pages whose title, main content and images are the same, only the first."""

    def __init__(self, selection: Selection, *, chunk_size: int | None = None, metadata: bool = False) -> None:
        self._selection, self._extractor = selection, selection.extractor
        self._wanted = Wanted(
            True, True, chunk_size, metadata or selection.options.metadata, link_targets=selection.options.link_targets
        )
        self._kind = (self._wanted, selection.options.content_selector, selection.options.drop_selector)
        self.left: list[UrlRow] = []  # With --since, the pages that have left. It is filled as the others are given.

    def __iter__(self) -> Iterator[tuple[UrlRow, Derived]]:
        if self._selection.urls.since:
            yield from self._extractor.derive(self._updated(), self._wanted)
            return
        ledger, passed_over = Ledger(self._selection, self._kind), Counter[str]()

        def is_wanted(row: UrlRow) -> bool:
            passed_over["marked noindex"] += row.has_page and bool(row.noindex) and _may_be_read(row)
            return _is_for_reading(row)

        for row, derived in self._extractor.derive(filter(is_wanted, self._selection), self._wanted):
            if ledger.note(row.id, self._keys(row, derived)):
                yield row, derived
            else:
                passed_over["identical to another page" if derived.markdown else "without text"] += 1
        ledger.close()
        if counts := ", ".join(f"{count:,} {why}" for why, count in passed_over.items() if count):
            remedy = "; export --markdown -o pages.jsonl has noindex pages too" * bool(passed_over["marked noindex"])
            self._selection.notes.append(f"left out {counts}{remedy}")

    def _updated(self) -> Iterator[UrlRow]:
        for row, is_given in updates(self._selection, self._kind, self._keys_of):
            if is_given:
                yield row
            elif _may_be_read(row):
                self.left.append(row)

    def _keys(self, row: UrlRow, derived: Derived) -> Keys:
        # Copies differ in their Markdown, whose links to fragments name the page itself.
        twin_key = hash64(f"{row.title} {derived.content} {_IMAGE.findall(derived.markdown or '')}".encode())
        content = (row.title, row.language, derived.markdown, derived.chunks, _brief_metadata(derived))
        return Keys(
            self._extractor.inputs_of(row), twin_key if derived.markdown else None, hash64(repr(content).encode())
        )

    def _keys_of(self, rows: Iterable[UrlRow], ledger: Ledger) -> Iterator[tuple[UrlRow, Keys]]:
        """Only the pages whose inputs have changed are read again."""
        pages = filter(_is_for_reading, rows)
        while batch := list(islice(pages, _BATCH)):
            entries = ledger.entries(batch)
            keys = {id_: Keys(*entry[:3]) for id_, entry in entries.items()}
            unread = [
                row for row in batch if row.id not in keys or keys[row.id].inputs != self._extractor.inputs_of(row)
            ]
            keys |= {row.id: self._keys(row, derived) for row, derived in self._extractor.derive(unread, self._wanted)}
            yield from ((row, keys[row.id]) for row in batch)


def _is_for_reading(row: UrlRow) -> bool:
    return row.has_page and not row.noindex and _may_be_read(row)


def _brief_metadata(derived: Derived) -> dict[str, object]:
    return {name: value for name, value in derived.metadata.items() if name != "structured_data"}


def _file_of(row: UrlRow) -> str:
    return file_name(row.url, "md").as_posix()


def write_folder(selection: Selection, folder: Path) -> int:
    count, pages = 0, _Pages(selection)
    with filling_in_step(selection, folder, "markdown", lambda row: [_file_of(row)]) as (staging, left):
        for row, derived in pages:
            facts = {
                "url": row.url,
                "title": row.title,
                "language": row.language,
                "fetched_at": iso_time(row.fetched_at),
            }
            said = (facts | _brief_metadata(derived)).items()
            head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in said if value)
            head = head.replace("<", "\\u003c")  # Not every viewer knows front matter from text.
            path = staging / _file_of(row)
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"---\n{head}---\n\n{derived.markdown}\n", "utf-8")
            count += 1
        left += pages.left
    return count


def write_chunks(selection: Selection, out: BinaryIO) -> int:
    """An id depends on the page's URL and the chunk's text, so an edit elsewhere on the page leaves it alone."""
    count, pages = 0, _Pages(selection, chunk_size=selection.options.chunk_size)
    of_updates = {"deleted": False} if selection.urls.since else {}

    def write(row: UrlRow, repeat: int, chunk: tuple[str | None, list[str], str], more: Mapping[str, object]) -> None:
        fragment, headings, text = chunk
        id_ = sha256(f"{row.url}\n{repeat}\n{text}".encode()).hexdigest()[:24]
        url = f"{row.url}#{quote(fragment, _SAFE_IN_URL, errors='replace')}" if fragment else row.url
        record = {"id": id_, "url": url, "page_url": row.url, "title": row.title, "headings": headings, "text": text}
        out.write(json_line({**record, **more}).encode())

    for row, derived in pages:
        repeats = Counter[str]()
        for chunk in derived.chunks:
            repeats[chunk[2]] += 1
            write(row, repeats[chunk[2]], chunk, _brief_metadata(derived) | of_updates)
        count += len(derived.chunks)
        if of_updates and not derived.chunks:
            pages.left.append(row)
    for row in pages.left:
        write(row._replace(title=None), 1, (None, [], ""), {"deleted": True})
    if pages.left:
        selection.notes.append(f"{plural(len(pages.left), 'page')} to delete: their rows say deleted")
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
        for row, derived in _Pages(selection, metadata=True):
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
