"""Reading a response body: decoded in small steps, and cut at a limit.

aiohttp's own decoding inflates without limit and takes half a stream for a whole one, so it is off.
"""

import asyncio
import math
import zlib
from collections.abc import AsyncIterator, Iterator

import brotli

from pickytui.model.body import Body
from pickytui.model.compression import zstd
from pickytui.model.reasons import Cause, Reason

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"

_STEP = 128 << 10
_MOST_FOR_A_STREAM = 10  # Timeouts, for a file that does not say its length, and so may have no end.
_SLOWEST = 50 << 10  # Bytes a second, for a file. A radio stream is slower.

Chunks = AsyncIterator[bytes]


class BadBodyError(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        self.cause = Cause(reason, detail)


class _Zlib:
    """gzip, or deflate with or without its zlib wrapper. Bytes after the end are ignored, as browsers do."""

    def __init__(self, head: bytes) -> None:
        wrapped = head.startswith(GZIP_MAGIC) or (head[0] & 0x0F == 8 and int.from_bytes(head[:2]) % 31 == 0)
        self._bits = zlib.MAX_WBITS | 32 if wrapped else -zlib.MAX_WBITS
        self._stream = zlib.decompressobj(self._bits)

    def feed(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._stream.eof:
                if not (data and GZIP_MAGIC.startswith(data[:2])):
                    return
                self._stream = zlib.decompressobj(self._bits)  # Another gzip member.
            piece = self._stream.decompress(data, _STEP)
            data = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            yield piece
            if not data and len(piece) < _STEP:
                return

    def ended(self) -> bool:
        return self._stream.eof


class _Brotli:
    def __init__(self, _head: bytes) -> None:
        self._stream = brotli.Decompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._stream.is_finished():
            piece = self._stream.process(data, output_buffer_limit=_STEP)
            data = b""
            yield piece
            if not piece and self._stream.can_accept_more_data():
                return

    def ended(self) -> bool:
        return bool(self._stream.is_finished())


class _Zstd:
    def __init__(self, _head: bytes) -> None:
        self._stream = self._new()

    @staticmethod
    def _new() -> zstd.ZstdDecompressor:
        # RFC 9659 limits the window to 8 MiB, which is also what bounds the memory.
        return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 23})

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._stream.eof or self._stream.needs_input):
            if self._stream.eof:
                self._stream = self._new()
            yield self._stream.decompress(data, _STEP)
            data = self._stream.unused_data if self._stream.eof else b""

    def ended(self) -> bool:
        return self._stream.eof


_DECODERS: dict[str, type[_Zlib | _Brotli | _Zstd]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": _Zlib,
    "br": _Brotli,
    "zstd": _Zstd,
}


async def peek(chunks: Chunks, size: int) -> tuple[bytes, Chunks]:
    """At least the first `size` bytes, if there are that many, and the whole stream again."""
    head = b""
    while len(head) < size and (chunk := await anext(chunks, None)) is not None:
        head += chunk

    async def whole() -> Chunks:
        yield head
        async for chunk in chunks:
            yield chunk

    return head, whole()


async def _decode(chunks: Chunks, coding: str) -> Chunks:
    head, chunks = await peek(chunks, 2)
    if not head:
        return
    if "gzip" in coding and head[0] not in (0x1F, 0x78):
        raise BadBodyError(Reason.CORRUPT, "labelled gzip, but it is not")
    decoder = _DECODERS[coding](head)
    try:
        async for chunk in chunks:
            for piece in decoder.feed(chunk):
                yield piece
                if len(piece) >= _STEP:
                    await asyncio.sleep(0)  # A small chunk can unfold for a long time.
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise BadBodyError(Reason.CORRUPT, f"not a valid {coding} stream") from None
    if not decoder.ended():
        raise BadBodyError(Reason.CUT, f"the {coding} stream ends early")


def decoded(chunks: Chunks, content_encoding: str) -> Chunks:
    """Undo a Content-Encoding. Names that mean nothing, such as "utf-8", are passed over."""
    codings = [name for name in map(str.strip, content_encoding.lower().split(",")) if name in _DECODERS]
    if len(codings) > 3:
        raise BadBodyError(Reason.CORRUPT, "compressed more than three times")
    for coding in reversed(codings):
        chunks = _decode(chunks, coding)
    return chunks


def gunzip_head(head: bytes) -> bytes:
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, 8192)
    except zlib.error:
        return b""


async def earning_time(deadline: asyncio.Timeout, most: float, chunks: Chunks, *, has_length: bool) -> Chunks:
    """A large file cannot come in the time of a page. Each piece puts the deadline off, to `most` seconds from now."""
    latest = math.inf if has_length else (deadline.when() or 0) + _MOST_FOR_A_STREAM * most
    async for chunk in chunks:
        if not deadline.expired():
            earned = (deadline.when() or 0) + len(chunk) / _SLOWEST
            deadline.reschedule(min(earned, asyncio.get_running_loop().time() + most, latest))
        yield chunk


async def collect(chunks: Chunks, body: Body, limit: int) -> None:
    async for chunk in chunks:
        if body.size + len(chunk) > limit:
            body.write(chunk[: limit - body.size])
            body.cut_at = limit
            return
        body.write(chunk)
