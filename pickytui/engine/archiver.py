"""Keeping what is no page: large files, and for an archive also robots.txt, errors and the data that scripts fetch."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha1

from pickytui.config.settings import USUAL_LARGEST_PAGE
from pickytui.content.document import Source
from pickytui.content.pool import ParserPool
from pickytui.engine.committer import Committer
from pickytui.engine.context import Context
from pickytui.engine.http.client import Request, Response
from pickytui.model.body import Body, digest_from
from pickytui.model.compression import pack
from pickytui.model.media import is_document, is_script, is_text_type
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import hash64, split
from pickytui.model.values import Exchange, FilePart, ParsedPage
from pickytui.rules.files import LARGEST_SCRIPT
from pickytui.rules.login import without_secrets
from pickytui.util.units import show_bytes

_PART, _PARTS_A_COMMIT = 1 << 20, 4


def note_use(context: Context, request: Request, url_id: int) -> int:
    """Note that a URL needs the answer to this request. Returns the request's key."""
    key = hash64(f"{request.method} {request.url} {request.form!r}".encode())
    if context.settings.current.archive:
        context.batch.exchange_uses.append((url_id, key))
    return key


def record_exchange(
    context: Context, request: Request, response: Response, url_id: int, secrets: Sequence[str] = ()
) -> None:
    """`secrets` are those of a login. A script may repeat them anywhere, and be given further ones."""
    if not (context.settings.current.archive and response.status and response.cause is None):
        return
    body = response.body or response.error_page
    data, is_cut = (body.read(), body.cut_at is not None) if body else (b"", False)
    parts = (request.url.encode(), (response.request_headers or "").encode(), request.form or b"", data)
    url, headers, form, data = (without_secrets(part, secrets) for part in parts)
    digest = hash64(f"{response.status} {response.location}".encode() + data)
    asked = (url.decode(), request.method, context.now(), headers.decode(), form or None)
    answer = (response.status, response.headers or "", pack(data), int(is_cut))
    context.batch.exchanges.append(Exchange(note_use(context, request, url_id), digest, *asked, *answer))


def _digest_of(body: Body) -> int:
    hashed = sha1(usedforsecurity=False)
    for chunk in body.chunks():
        hashed.update(chunk)
    return digest_from(hashed.digest())


class LargeFiles:
    """A large file stays on disk. Only pieces of it pass through this process, to a parser and to the store."""

    def __init__(self, context: Context, parsers: ParserPool, committer: Committer) -> None:
        self._batch, self._parsers, self._committer = context.batch, parsers, committer
        self._one_at_a_time = asyncio.Lock()

    async def parse(self, source: Source, body: Body) -> ParsedPage | Cause:
        source, kind = source._replace(keep_body=False), source.media_type
        loads_others = (kind == "text/css" or is_script(kind)) and body.size <= LARGEST_SCRIPT
        if source.only_embedded and not loads_others:
            return ParsedPage(lists="assets")
        if loads_others or is_document(kind, split(source.url)[1]) or next(body.chunks()).startswith(b"%PDF-"):
            return await self._parsers.parse(source, body)
        with closing(Body()) as head:
            head.write(next(body.chunks(USUAL_LARGEST_PAGE)))
            page = await self._parsers.parse(source, head)
        if isinstance(page, ParsedPage) and is_text_type(kind):
            page.shortfall = Cause(Reason.NO_TEXT, f"only the first {show_bytes(USUAL_LARGEST_PAGE)}")
        return page

    async def store(self, url_id: int, body: Body, *, keep: bool) -> int:
        """Returns the file's digest."""
        digest = await asyncio.to_thread(_digest_of, body)
        async with self._one_at_a_time:
            for number, chunk in enumerate(body.chunks(_PART) if keep else ()):
                data = await asyncio.to_thread(pack, chunk)
                self._batch.file_parts.append(FilePart(url_id, digest, number, data))
                if not (number + 1) % _PARTS_A_COMMIT:
                    await self._committer.next_commit()
        return digest
