"""sitemap.xml, of the pages that a search engine should list."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote
from xml.sax.saxutils import escape

from pickytui.content.sitemap import MAX_BYTES, MAX_URLS
from pickytui.errors import UsageError
from pickytui.model.urls import as_uri, host_of, split, url_key
from pickytui.results.directives import Noindex
from pickytui.results.output import replacing
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural


def _listed(crawl: Crawl, rows: Iterable[UrlRow], remark: Callable[[str], None]) -> Iterator[str]:
    """A preview's pages are listed at the address where they will live."""
    noindex, production, hidden = Noindex(crawl), queries.production(crawl.db), 0
    for row in rows:
        is_page = row.status == 200 and row.has_page and (row.content_type or "").endswith(("html", "xhtml+xml", "pdf"))
        if not is_page or noindex.holds_for(row):
            hidden += is_page
            continue
        if row.canonical:
            is_first = url_key(production.on_preview(row.canonical) if production else row.canonical) == url_key(
                row.url
            )
        else:  # Its twin may be hidden by a header, which is not among the bytes that they share.
            is_first = not row.duplicate_of or noindex.holds_for(queries.url(crawl.db, row.duplicate_of))
        if is_first:
            yield as_uri(production.on_live(row.url) if production else row.url)
    if hidden:
        remark(f"left out {hidden:,} marked noindex")


def _write(out: BinaryIO, root: str, entry: str, urls: Iterable[str]) -> None:
    out.write(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'.encode()
    )
    out.writelines(f"<{entry}><loc>{escape(url)}</loc></{entry}>\n".encode() for url in urls)
    out.write(f"</{root}>\n".encode())


def _parts(urls: Iterable[str]) -> Iterator[list[str]]:
    part, size = list[str](), 0
    for url in urls:
        if len(part) == MAX_URLS or size > 0.9 * MAX_BYTES:
            yield part
            part, size = [], 0
        part.append(url)
        size += len(escape(url)) + 24
    yield part


def _of_first_host(urls: Iterable[str], remark: Callable[[str], None]) -> Iterator[str]:
    """The protocol allows a sitemap only one."""
    host, others = None, Counter[str]()
    for url in urls:
        host = host or host_of(url)
        if host_of(url) == host:
            yield url
        else:
            others[host_of(url)] += 1
    if others:
        example = others.most_common(1)[0][0]
        left_out = plural(others.total(), "page")
        remark(f"a sitemap holds one host, here {host}; {left_out} left out; for another, filter by host:{example}")


def write_sitemap(
    crawl: Crawl, rows: Iterable[UrlRow], out: BinaryIO, path: Path | None, remark: Callable[[str], None]
) -> int:
    """Past the protocol's limits, the file becomes an index of numbered files beside it."""
    parts = _parts(_of_first_host(_listed(crawl, rows, remark), remark))
    first = list(islice(parts, 2))
    if len(first) == 1:
        _write(out, "urlset", "url", first[0])
        return len(first[0])
    if path is None:
        raise UsageError(f"more than {MAX_URLS:,} pages need several files; name the first with -o sitemap.xml")
    names, count = [], 0
    with ExitStack() as files:  # None replaces an old file until all are written.
        for number, part in enumerate(chain(first, parts), 1):
            names.append(f"{path.stem}-{number}.xml")
            _write(files.enter_context(replacing(path.with_name(names[-1]))), "urlset", "url", part)
            count += len(part)
    _write(out, "sitemapindex", "sitemap", (f"{split(first[0][0])[0]}/{quote(name)}" for name in names))
    return count
