"""The link graph, as CSV or GraphML."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO
from xml.sax.saxutils import escape

from pickytui.model.links import LinkKind
from pickytui.model.urls import WEB
from pickytui.results.export.records import Record
from pickytui.results.export.tables import write_csv
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import Anchor, UrlRow
from pickytui.util.text import one_line

_KEYS = {"url": "string", "title": "string", "state": "string", "status": "int", "depth": "int", "rank": "double"}


def write_links(crawl: Crawl, rows: Iterable[UrlRow], out: BinaryIO) -> int:
    count = 0

    def edges() -> Iterator[Record]:
        nonlocal count
        for row in rows:
            firsts: dict[str, Anchor] = {}
            for anchor in queries.anchors(crawl.db, row):
                if anchor.url not in firsts or not firsts[anchor.url].text:
                    firsts[anchor.url] = anchor
            for url, _, text, kind, *_ in firsts.values():
                if url.startswith(WEB) and url != row.url:
                    count += 1
                    link = {"source": row.url, "target": url, "text": one_line(text), "redirect": bool(row.redirect_to)}
                    yield link | {"kind": LinkKind(kind).name.lower()}

    write_csv(edges(), {"source": str, "target": str, "text": str, "redirect": bool, "kind": str}, out)
    return count


def write_graphml(crawl: Crawl, rows: Iterable[UrlRow], out: BinaryIO) -> int:
    """Edges come last, and only between the nodes that were written. One byte a URL remembers which those are."""
    keys = "".join(
        f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n' for name, kind in _KEYS.items()
    )
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    out.write(f'{keys}<graph edgedefault="directed">\n'.encode())
    written, count = bytearray(), 0
    for row in rows:
        if row.url.startswith(WEB):
            values = ((name, getattr(row, name)) for name in _KEYS)
            data = "".join(
                f'<data key="{name}">{escape(str(value))}</data>' for name, value in values if value is not None
            )
            out.write(f'<node id="n{row.id}">{data}</node>\n'.encode())
            written.extend(bytes(max(row.id + 1 - len(written), 0)))
            written[row.id], count = 1, count + 1
    for source, target in queries.edges(crawl.db):
        if max(source, target) < len(written) and written[source] and written[target]:
            out.write(b'<edge source="n%d" target="n%d"/>\n' % (source, target))
    out.write(b"</graph>\n</graphml>\n")
    return count
