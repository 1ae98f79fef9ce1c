"""WARC, from the bodies that the crawl kept. They were stored decoded, so the headers are made to match."""

import io
from typing import Any, BinaryIO

from pickytui.errors import UsageError
from pickytui.model.reasons import Reason, status_cause
from pickytui.model.urls import split
from pickytui.results.export.selection import Selection
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural
from pickytui.util.units import iso_time
from pickytui.version import __version__

_OF_THE_WIRE = ("content-encoding", "transfer-encoding", "content-length")


def _pairs(stored_headers: str) -> list[tuple[str, str]]:
    """Without those whose value was secret."""
    pairs = (line.partition(": ")[::2] for line in stored_headers.split("\n") if line)
    return [(name, value) for name, value in pairs if value != "***"]


def _response(warcio: Any, writer: Any, row: UrlRow, stored_headers: str, body: bytes) -> Any:
    headers = [(name, value) for name, value in _pairs(stored_headers) if name.lower() not in _OF_THE_WIRE]
    headers.append(("Content-Length", str(len(body))))
    about = {"WARC-Date": iso_time(row.captured_at or row.fetched_at)}
    about |= {"WARC-Truncated": "length"} if row.reason == Reason.TOO_LARGE else {}
    http = warcio.StatusAndHeaders(status_cause(row.status or 200).detail, headers, protocol="HTTP/1.1")
    return writer.create_warc_record(
        row.url, "response", io.BytesIO(body), len(body), warc_headers_dict=about, http_headers=http
    )


def _request(warcio: Any, writer: Any, row: UrlRow, stored_headers: str | None, agent: str) -> Any:
    origin, path = split(row.url)
    headers = _pairs(stored_headers or f"Host: {origin.partition('://')[2]}\nUser-Agent: {agent}")
    http = warcio.StatusAndHeaders(f"GET {path} HTTP/1.1", headers, is_http_request=True)
    return writer.create_warc_record(row.url, "request", io.BytesIO(), 0, http_headers=http)


def write_warc(selection: Selection, out: BinaryIO, *, gzip: bool) -> int:
    db, agent = selection.crawl.db, selection.crawl.settings().agent
    if not queries.has_bodies(db):
        raise UsageError("WARC needs the bodies, which this crawl did not keep; run: pickytui recrawl --keep-bodies")
    import warcio

    count = lacking = 0
    writer = warcio.WARCWriter(out, gzip=gzip, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": f"pickytui/{__version__}"}))

    def with_earlier(rows: list[UrlRow]) -> list[UrlRow]:
        earlier = queries.earlier_pages(db, rows)
        return [capture for row in rows for capture in (*earlier.get(row.id, ()), row)]

    captures = selection.rows_of(selection.urls, with_earlier)
    for row in (row for row in captures if row.state == "fetched" and "#" not in row.url):  # A route is no request.
        body = queries.served_body(db, row)
        if (body := body or b"" if row.redirect_to else body) is None:
            lacking += 1
            continue
        response = _response(warcio, writer, row, queries.headers(db, row), body)
        request = _request(warcio, writer, row, queries.request_headers(db, row), agent)
        writer.write_request_response_pair(request, response)
        count += 1
    if lacking:
        selection.notes.append(
            f"left out {plural(lacking, 'URL')} with no stored body; for those, run: pickytui recrawl --keep-bodies"
        )
    return count
