"""WARC, from the bodies that the crawl kept. They were stored decoded, so the headers are made to match."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from pickytui.errors import UsageError
from pickytui.model.reasons import Reason, status_cause
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.extras import need
from pickytui.util.units import iso_time
from pickytui.version import __version__

_OF_THE_WIRE = ("content-encoding", "transfer-encoding", "content-length")


def write_warc(crawl: Crawl, rows: Iterable[UrlRow], out: BinaryIO, *, gzip: bool) -> int:
    if not queries.has_bodies(crawl.db):
        raise UsageError("WARC needs the bodies, which this crawl did not keep; run: pickytui recrawl --keep-bodies")
    warcio, count = need("warcio", "warc"), 0
    writer = warcio.WARCWriter(out, gzip=gzip, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": f"pickytui/{__version__}"}))
    for row in rows:
        body = b"" if row.redirect_to else queries.body(crawl.db, row)
        if body is None or row.state != "fetched":
            continue
        pairs = (line.partition(": ")[::2] for line in queries.headers(crawl.db, row).split("\n") if line)
        headers = [(name, value) for name, value in pairs if name.lower() not in _OF_THE_WIRE and value != "***"]
        headers.append(("Content-Length", str(len(body))))
        about = {"WARC-Date": iso_time(row.fetched_at)}
        about |= {"WARC-Truncated": "length"} if row.reason == Reason.TOO_LARGE else {}
        http = warcio.StatusAndHeaders(status_cause(row.status or 200).detail, headers, protocol="HTTP/1.1")
        record = writer.create_warc_record(
            row.url, "response", io.BytesIO(body), len(body), warc_headers_dict=about, http_headers=http
        )
        writer.write_record(record)
        count += 1
    return count
