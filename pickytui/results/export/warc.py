"""WARC, from the bodies that the crawl kept. They were stored decoded, so the headers are made to match."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, NamedTuple

from pickytui.errors import UsageError
from pickytui.model.compression import unpack
from pickytui.model.reasons import status_cause
from pickytui.model.urls import split, without_post_mark
from pickytui.model.values import Exchange, State
from pickytui.results.export.left_out import is_cut
from pickytui.results.export.selection import Selection
from pickytui.rules.login import may_hold_secret
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural
from pickytui.util.units import iso_time
from pickytui.version import __version__

_OF_THE_WIRE = ("content-encoding", "transfer-encoding", "content-length")
_IN_MEMORY = 8 << 20


class Capture(NamedTuple):
    """One request with its answer."""

    url: str
    at: float
    status: int
    headers: str
    body: Iterable[bytes]
    request_headers: str | None
    is_cut: bool
    method: str = "GET"
    request_body: bytes = b""
    row: UrlRow | None = None


def _of_exchange(one: Exchange) -> Capture:
    answer = (one.status, one.headers, [unpack(one.body)])
    return Capture(
        one.url, one.at, *answer, one.request_headers, bool(one.is_cut), one.method, bytes(one.request_body or b"")
    )


def captures_of(selection: Selection) -> Iterator[Capture]:
    db, lacking = selection.crawl.db, 0
    is_archive = selection.crawl.settings().archive
    if not (queries.has_bodies(db) or is_archive):
        raise UsageError("WARC needs the bodies, which this crawl did not keep; run: pickytui recrawl --keep-bodies")
    origins: set[str] = set()
    beside: dict[tuple[int, int | None], list[int]] = {}  # By a URL's id and its latest page's: its exchanges.

    def with_earlier(rows: list[UrlRow]) -> list[UrlRow]:
        earlier = queries.earlier_pages(db, rows)
        beside.clear()
        exchanges = queries.exchange_ids(db, [row.id for row in rows])
        beside.update({(row.id, row.page_id): exchanges[row.id] for row in rows if row.id in exchanges})
        return [capture for row in rows for capture in (*earlier.get(row.id, ()), row)]

    captured_id, written = None, set[int]()
    for row in selection.rows_of(selection.urls, with_earlier):
        origins.update([split(row.url)[0]] if row.host_id else [])
        if row.state == State.FETCHED and "#" not in (url := without_post_mark(row.url)):  # A route is no request.
            captured_id = row.id
            body = queries.body_in_pieces(db, row)
            if body is None and not row.redirect_to:
                lacking += not is_cut(row)
            else:
                at, headers = row.captured_at or row.fetched_at or 0, queries.headers(db, row)
                asked = queries.request_headers(db, row)
                capture = Capture(url, at, row.status or 200, headers, body or [], asked, is_cut(row), row=row)
                if url != row.url and (errand := queries.errand_of(db, row)):
                    sent = "" if may_hold_secret(errand.body or "") else errand.body or ""
                    capture = capture._replace(method="POST", request_body=sent.encode(), row=None)
                yield capture
        ids = [id_ for id_ in beside.pop((row.id, row.page_id), ()) if id_ not in written]
        written.update(ids)
        for one in map(partial(queries.exchange, db), ids):
            # A replay shows the latest answer, so a passing failure would hide the page.
            if not (one.url == row.url and row.id == captured_id and one.status not in (404, 410)):
                yield _of_exchange(one)
    of_robots = map(partial(queries.exchange, db), queries.exchange_ids(db, [0]).get(0, ()))
    yield from (_of_exchange(one) for one in of_robots if split(one.url)[0] in origins)
    if lacking:
        selection.notes.append(
            f"left out {plural(lacking, 'URL')} with no stored body; for those, run: pickytui recrawl --keep-bodies"
        )


def header_pairs(stored_headers: str) -> list[tuple[str, str]]:
    """Without those whose value was secret."""
    pairs = (line.partition(": ")[::2] for line in stored_headers.split("\n") if line)
    return [(name, value) for name, value in pairs if value != "***"]


class WarcWriter:
    def __init__(self, out: BinaryIO, agent: str, *, gzip: bool) -> None:
        import warcio

        self._http, self._agent = warcio.StatusAndHeaders, agent
        self._writer = warcio.WARCWriter(out, gzip=gzip, warc_version="1.1")
        self._writer.write_record(self._writer.create_warcinfo_record("", {"software": f"pickytui/{__version__}"}))

    def write_response(self, capture: Capture) -> Any:
        """Returns the record's own headers."""
        about = {"WARC-Date": iso_time(capture.at)} | ({"WARC-Truncated": "length"} if capture.is_cut else {})
        with SpooledTemporaryFile(_IN_MEMORY) as body:
            size = sum(map(body.write, capture.body))
            body.seek(0)
            headers = [pair for pair in header_pairs(capture.headers) if pair[0].lower() not in _OF_THE_WIRE]
            status = status_cause(capture.status).detail
            http = self._http(status, [*headers, ("Content-Length", str(size))], protocol="HTTP/1.1")
            record = self._writer.create_warc_record(
                capture.url, "response", body, size, warc_headers_dict=about, http_headers=http
            )
            self._writer.write_record(record)
        return record.rec_headers

    def write_request(self, capture: Capture, of_response: Any) -> None:
        origin, path = split(capture.url)
        stored = capture.request_headers or f"Host: {origin.partition('://')[2]}\nUser-Agent: {self._agent}"
        http = self._http(f"{capture.method} {path} HTTP/1.1", header_pairs(stored), is_http_request=True)
        about = {"WARC-Date": of_response["WARC-Date"], "WARC-Concurrent-To": of_response["WARC-Record-ID"]}
        sent = capture.request_body
        self._writer.write_record(
            self._writer.create_warc_record(
                capture.url, "request", io.BytesIO(sent), len(sent), warc_headers_dict=about, http_headers=http
            )
        )


def write_warc(selection: Selection, out: BinaryIO, *, gzip: bool) -> int:
    captures, count = captures_of(selection), 0
    first = list(islice(captures, 1))  # So that a crawl without bodies is refused before anything is written.
    writer = WarcWriter(out, selection.crawl.settings().agent, gzip=gzip)
    for capture in chain(first, captures):
        writer.write_request(capture, writer.write_response(capture))
        count += 1
    return count
