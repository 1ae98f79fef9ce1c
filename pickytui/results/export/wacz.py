"""WACZ 1.1.1: a zip file of a WARC, its index and its list of pages, which a browser can replay with no server."""

import hashlib
import json
import re
import shutil
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO
from urllib.parse import unquote_plus, urlencode

from pickytui.model.media import HTML_TYPES
from pickytui.model.urls import split
from pickytui.model.values import UrlFlag
from pickytui.results.export.selection import Selection
from pickytui.results.export.warc import Capture, WarcWriter, captures_of, header_pairs
from pickytui.rules.admission import is_only_embedded
from pickytui.util.units import iso_time
from pickytui.version import __version__

_WARC = "data.warc.gz"
_HEAD_OF_PAGES = {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}


def sort_key(url: str) -> str:
    """The form by which an index is sorted and searched, called SURT: com,example)/page?a=1&b=2."""
    origin, path = split(url.lower())
    host, port = re.fullmatch(r"\w+://(?:www\d*\.)?(.*?)(:\d+)?", origin).groups("")  # type: ignore[union-attr]
    path, mark, query = path.partition("?")
    return f"{','.join(host.split('.')[::-1])}{port}){path}{mark}{'&'.join(sorted(query.split('&')))}"


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    elif name:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _body_as_query(body: bytes) -> str:
    """A replay finds the answer to a POST by its body, written as a query. A repeated name gets a number."""
    with suppress(ValueError, RecursionError):
        counts, pairs = Counter[str](), []
        for name, value in _leaves(json.loads(body)):
            counts[name] += 1
            pairs.append((f"{name}.{counts[name]}_" if counts[name] > 1 else name, value))
        return urlencode(pairs)
    return unquote_plus(body.decode(errors="replace"))


def _index_line(capture: Capture, digest: str, offset: int, length: int) -> str:
    kinds = [value for name, value in header_pairs(capture.headers) if name.lower() == "content-type"]
    entry = {"url": capture.url, "mime": kinds[-1].partition(";")[0].strip() if kinds else "unk"}
    entry |= {"status": str(capture.status), "digest": digest, "length": str(length), "offset": str(offset)}
    url = capture.url
    if capture.method != "GET":
        entry |= {"method": capture.method, "requestBody": _body_as_query(capture.request_body)}
        url += f"{'&' if '?' in url else '?'}__wb_method={capture.method}&{entry['requestBody']}".rstrip("&")
    key = re.sub(r"\s", "%20", sort_key(url))
    return f"{key} {time.strftime('%Y%m%d%H%M%S', time.gmtime(capture.at))} {json.dumps(entry | {'filename': _WARC})}\n"


def _page_entry(capture: Capture) -> dict[str, object] | None:
    row = capture.row
    if not (row and row.has_page and row.content_type in HTML_TYPES) or is_only_embedded(row.flags):
        return None
    entry: dict[str, object] = {"id": f"page-{row.page_id}", "url": row.url, "ts": iso_time(capture.at)}
    return entry | {"title": row.title or row.url} | ({"seed": True} if row.flags & UrlFlag.SEED else {})


def _add(package: zipfile.ZipFile, path: str, content: IO[bytes]) -> dict[str, object]:
    """Nothing is compressed again, so that a reader can seek in it. Returns what the package's list says of it."""
    content.seek(0)
    digest = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    info = zipfile.ZipInfo(path, time.localtime()[:6])
    info.file_size, info.external_attr = content.seek(0, 2), 0o644 << 16
    content.seek(0)
    with package.open(info, "w") as member:
        shutil.copyfileobj(content, member)
    return {"name": path.rpartition("/")[2], "path": path, "hash": f"sha256:{digest}", "bytes": info.file_size}


def write_wacz(selection: Selection, out: BinaryIO) -> int:
    index, pages = list[str](), list[dict[str, object]]()
    with TemporaryFile() as warc:
        writer = WarcWriter(warc, selection.crawl.settings().agent, gzip=True)
        for capture in captures_of(selection):
            offset, headers = warc.tell(), writer.write_response(capture)
            index.append(_index_line(capture, headers["WARC-Payload-Digest"], offset, warc.tell() - offset))
            writer.write_request(capture, headers)
            pages += filter(None, [_page_entry(capture)])
        listed = "".join(json.dumps(entry) + "\n" for entry in (_HEAD_OF_PAGES, *pages))
        with zipfile.ZipFile(out, "w") as package:
            resources = [
                _add(package, f"archive/{_WARC}", warc),
                _add(package, "indexes/index.cdx", BytesIO("".join(sorted(index)).encode())),
                _add(package, "pages/pages.jsonl", BytesIO(listed.encode())),
            ]
            about = {"profile": "data-package", "wacz_version": "1.1.1", "title": selection.crawl.db.stem}
            about |= {"created": iso_time(time.time()) or "", "software": f"pickytui {__version__}"}
            added = _add(
                package, "datapackage.json", BytesIO(json.dumps({**about, "resources": resources}, indent=2).encode())
            )
            _add(
                package,
                "datapackage-digest.json",
                BytesIO(json.dumps({name: added[name] for name in ("path", "hash")}).encode()),
            )
    return len(index)
